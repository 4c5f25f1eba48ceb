"""Random verbs programs see the same on our pair as on the in-tree pair."""

import re
from dataclasses import replace

import pytest

from harness.parity.generate import generate
from harness.parity.transcripts import difference, play
from harness.stack import IN_TREE, OURS

pytestmark = pytest.mark.topology(cpus=2)

SEEDS_PER_EFFORT = 200
SCRIPTS_SHOWN = 3
ALWAYS_RECORDED = {"poll", "poll_once", "collect", "await_events", "checksum", "leave"}

# Each also has one of the two other settings that change what the provider must do.
DEVICES = {
    "at_once": {"completions": "at_once", "no_header_type": True},
    "held": {"completions": "held", "lazy_flush": True},
}


def usual_seeds(effort):
    return range(1, SEEDS_PER_EFFORT * effort + 1)


def claim_refusals_of_deep_queues(cluster):
    """The in-tree driver leaves it to the device to refuse a queue that is too deep."""
    for guest in cluster.guests:
        guest.console.allow("failed to write request error reg: -22|could not create queuepair")
    complaints = cluster.model.take_complaints("driver")
    assert not [each for each in complaints if not re.search(r"a work queue of \d+ slots", each)]


def is_whole(transcript, script):
    """Two transcripts that are cut short, or say nothing, would agree for no good reason."""
    recorded = {line.partition(":")[0] for line in transcript.lines}
    return transcript.outcome == "complete" and all(
        f"{number} {step.action}" in recorded for number, step in enumerate(script.steps, 1)
        if step.action in ALWAYS_RECORDED)


def report(scripts, findings):
    """Has the lines that were found for each seed, and the first few scripts."""
    seeds = " ".join(map(str, findings))
    parts = [f"{len(findings)} of {len(scripts)} seeds; repeat one with --seed=N: {seeds}"]
    for nth, script in enumerate(each for each in scripts if each.seed in findings):
        parts += [f"\n=== {script.title}", *findings[script.seed]]
        if nth < SCRIPTS_SHOWN:
            parts += ["--- its script", script.numbered()]
    return "\n".join(parts)


def test_the_seeds_use_all_that_the_player_can_do(guests):
    used = set().union(*(generate(seed).vocabulary() for seed in usual_seeds(effort=1)))
    assert used == set(guests.client.run("play_verbs vocabulary").split())


@pytest.mark.parametrize("device", DEVICES)
def test_programs_see_the_same(request, guests, effort, device):
    scripts = list(map(generate, request.config.getoption("seed") or usual_seeds(effort)))

    guests.load(replace(IN_TREE, device=DEVICES[device]))
    expected = play(guests, scripts)
    claim_refusals_of_deep_queues(guests)
    if broken := {each.seed: [str(expected[each.seed])]
                  for each in scripts if not is_whole(expected[each.seed], each)}:
        pytest.fail(f"the in-tree pair did not finish {report(scripts, broken)}", pytrace=False)

    guests.load(replace(OURS, device=DEVICES[device]))
    seen = play(guests, scripts)
    if different := {seed: difference(expected[seed], seen[seed])
                     for seed in sorted(expected) if seen[seed] != expected[seed]}:
        pytest.fail(f"ours differs in {report(scripts, different)}", pytrace=False)
