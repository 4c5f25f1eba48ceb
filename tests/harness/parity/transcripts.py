"""Plays scripts in the guests, and compares what they recorded."""

import difflib
import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.cluster import Cluster
from harness.parity.script import Script
from harness.paths import BUILD
from harness.wait import PATIENCE

# The player's limits, in seconds with no progress. The short one applies only after a script has
# hung, when the test is failing anyway.
HANG_PATIENCE = PATIENCE // 4
PATIENCE_AFTER_A_HANG = 1

SCRIPTS_PER_RUN = 200  # the guest agent keeps only so much output


@dataclass(frozen=True)
class Transcript:
    lines: list[str]  # what the steps recorded, by step, and then any error messages
    outcome: str  # complete, died or hung

    def __str__(self) -> str:
        return "\n".join([*self.lines, self.outcome])


def parse(script: Script, text: str) -> Transcript:
    title, *lines, outcome = text.splitlines()
    assert title == script.title, text
    recorded, messages = [], []
    for line in lines:
        number, _, result = line.partition(" ")
        if number.isdigit():
            recorded.append((int(number), result))
        else:
            messages.append(line)
    # Threads that run together record in any order.
    recorded.sort(key=lambda each: each[0])
    lines = [f"{step} {script.steps[step - 1].action}: {result}" for step, result in recorded]
    return Transcript(lines + messages, outcome)


def play_in_both_guests(cluster: Cluster, scripts: list[Script],
                        patience: int) -> dict[int, Transcript]:
    """A seed always goes to the same guest, since datagrams carry its address."""
    transcripts = {}
    with tempfile.TemporaryDirectory(dir=BUILD) as directory:
        runs = []
        for number, guest in enumerate(cluster.guests):
            if share := [each for each in scripts if each.seed % len(cluster.guests) == number]:
                path = Path(directory, guest.name)
                path.write_text("".join(map(str, share)))
                command = f"play_verbs {path} {patience} {PATIENCE_AFTER_A_HANG}"
                runs.append((share, guest.start(command)))
        for share, run in runs:
            texts = run.wait(PATIENCE + 5 * len(share)).strip().split("\n\n")
            for script, text in zip(share, texts, strict=True):
                transcripts[script.seed] = parse(script, text)
    return transcripts


def play(cluster: Cluster, scripts: list[Script]) -> dict[int, Transcript]:
    """On the stack that is loaded. The result is by seed."""
    transcripts: dict[int, Transcript] = {}
    for some in itertools.batched(scripts, SCRIPTS_PER_RUN):
        has_hung = any(each.outcome == "hung" for each in transcripts.values())
        patience = PATIENCE_AFTER_A_HANG if has_hung else HANG_PATIENCE
        transcripts |= play_in_both_guests(cluster, list(some), patience)
    return transcripts


def difference(in_tree: Transcript, ours: Transcript) -> list[str]:
    old, new = str(in_tree).splitlines(), str(ours).splitlines()
    return list(difflib.unified_diff(old, new, "in-tree", "ours", n=1, lineterm=""))
