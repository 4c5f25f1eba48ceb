"""Holds what two drivers said to a device against a list of the allowed differences."""

import tomllib
from pathlib import Path


def assert_differences_are_listed(path: Path, ours: set[str], in_tree: set[str]) -> None:
    """Every statement that only one makes is in the file with a reason, and nothing else is."""
    differences = tomllib.loads(path.read_text())["difference"]
    assert all(difference["reason"].strip() for difference in differences)
    problems = []
    for side, found in ("ours", ours - in_tree), ("in_tree", in_tree - ours):
        listed = {each for difference in differences for each in difference.get(side, [])}
        problems += [f"new in {side}: {each}" for each in sorted(found - listed)]
        problems += [f"stale in {side}: {each}" for each in sorted(listed - found)]
    assert not problems, "\n".join([f"{path.name} is out of date:", *problems])
