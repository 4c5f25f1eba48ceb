"""Collects gcov's line counts from the guests. As a program, reports them: "make coverage"."""

import base64
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from harness.cluster import Cluster
from harness.paths import BUILD, CHECKOUT

ENABLED = bool(os.environ.get("COVERAGE"))

FOLDERS = ["drivers/rdma", "drivers/dev", "drivers/net", "drivers/pair", "include/uapi",
           "providers/pvrdma", "tools/doctor"]

# Holds a tree of counts for each user, since none can add to another's.
IN_GUEST = "/run/gcov"
COUNT_FOR_NOBODY = f"GCOV_PREFIX={IN_GUEST}/nobody " if ENABLED else ""
COUNT_FOR_ROOT = f"GCOV_PREFIX={IN_GUEST}/root " if ENABLED else ""
FROM_GUESTS = BUILD / "rig/counts"

# Only the debug kernel has gcov. It keeps the counts of a module across unloading.
PACK_COUNTS = f"""
mkdir -p {IN_GUEST}/root /run/debugfs
mount -t debugfs debugfs /run/debugfs
[ ! -d /run/debugfs/gcov{CHECKOUT} ] || cp -r /run/debugfs/gcov{CHECKOUT} {IN_GUEST}/root
cd {IN_GUEST}
find . -name '*.gcda' | tar --create --files-from=- | gzip -1 | base64
"""

# By source file and line number.
type Executed = dict[Path, dict[int, bool]]


def start_counting(cluster: Cluster) -> None:
    if ENABLED:
        cluster.run_on_both(f"mkdir -m 777 {IN_GUEST}")
        for guest in cluster.guests:
            guest.environment["GCOV_PREFIX"] = f"{IN_GUEST}/root"


def save_counts(cluster: Cluster) -> None:
    if not ENABLED:
        return
    FROM_GUESTS.mkdir(exist_ok=True)
    for packed in cluster.run_on_both(PACK_COUNTS):
        directory = Path(tempfile.mkdtemp(dir=FROM_GUESTS))
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode(packed))) as archive:
            archive.extractall(directory, filter="data")
        # gcov looks for the compiler's notes beside the counts.
        for counts in directory.rglob("*.gcda"):
            notes = counts.with_suffix(".gcno")
            _user, *path = notes.relative_to(directory).parts
            notes.symlink_to(Path("/", *path))


def read_counts() -> Executed:
    """Notes with no counts beside them give the lines of what never ran."""
    executed: Executed = defaultdict(dict)
    for notes in BUILD.rglob("*.gcno"):
        command = ["gcov", "--json-format", "--stdout", str(notes)]
        unit = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        for file in unit["files"]:
            lines = executed[Path(unit["current_working_directory"], file["file"]).resolve()]
            for line in file["lines"]:
                number = line["line_number"]
                lines[number] = lines.get(number, False) or line["count"] > 0
    return executed


def list_unexecuted(executed: Executed) -> str:
    rows = []
    for source, lines in sorted(executed.items()):
        text = source.read_text().splitlines()
        rows += [f"{source.relative_to(CHECKOUT)}:{number}: {text[number - 1].strip()}\n"
                 for number in sorted(lines) if not lines[number]]
    return "".join(rows)


def main(listing: Path) -> None:
    executed = read_counts()
    listing.write_text("")
    print("| Folder | Lines | Executed |\n|---|---|---|")
    for folder in FOLDERS:
        inside = {path: lines for path, lines in executed.items()
                  if path.is_relative_to(CHECKOUT / folder)}
        ran = [each for lines in inside.values() for each in lines.values()]
        share = f"{sum(ran) / len(ran):.1%}" if ran else "not built for these tests"
        print(f"| `{folder}` | {len(ran)} | {share} |")
        with listing.open("a") as file:
            file.write(list_unexecuted(inside))
    print(f"\nThe lines that never ran are in build/{listing.name}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
