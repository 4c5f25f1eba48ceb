"""A pytest plugin: what each test needs, and in which order and on which worker the tests run.

With --plan=FILE it writes what the selection needs, for the Makefile to provision and build:
the number of workers, and then the package sets of rig/packages.
"""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from harness.stack import OURS, Stack
from harness.topology import Topology

# In the order in which they can be installed.
PACKAGE_SETS = ["unit", "demo", "test", "services", "kernels", "rt", "debug", "install",
                "libibverbs", "history", "secure-boot", "compilers"]
SET_OF_KERNEL = dict.fromkeys(["5.10", "6.1", "newest"], "kernels") | {"rt": "rt", "debug": "debug"}


def uses_guests(item: pytest.Item) -> bool:
    return "guests" in getattr(item, "fixturenames", [])


def topology_of(item: pytest.Item) -> Topology:
    usual = "debug" if item.get_closest_marker("prefers_debug_kernel") else Topology.kernel
    kernel = item.config.getoption("kernel") or usual
    fields: dict[str, Any] = {"kernel": kernel}
    if kernel == "debug":
        # It is slow to boot, so its guests have what most tests could ask for.
        fields |= {"cpus": 2, "taps": True}
    for marker in reversed(list(item.iter_markers("topology"))):
        fields.update(marker.kwargs)
    if fields.get("ethernet") == "model":
        # It has its own cable, and drivers use several queues only with several CPUs.
        fields = {"cpus": 2} | fields | {"taps": False}
    return Topology(**fields)


def stack_of(item: pytest.Item) -> Stack:
    stack: Stack = item.callspec.params.get("stack", OURS) if hasattr(item, "callspec") else OURS
    return stack


def is_last(item: pytest.Item) -> bool:
    return bool(item.get_closest_marker("last_on_these_guests"))


def lane_of(item: pytest.Item) -> str:
    """Tests of one lane share guests or trees, so one worker runs them all."""
    if not uses_guests(item):
        return item.path.parent.name
    fields, usual = asdict(topology_of(item)), asdict(Topology())
    unusual = [f"{name}={value}" for name, value in fields.items() if value != usual[name]]
    return ",".join(unusual).replace(" ", "") or "usual"


def package_sets_of(item: pytest.Item) -> set[str]:
    sets = {name for marker in item.iter_markers("packages") for name in marker.args}
    if item.path.parent.name == "unit":
        sets.add("unit")
    if "clean" in getattr(item, "fixturenames", []):
        sets.add("install")
    if uses_guests(item):
        sets |= {"demo", "test", SET_OF_KERNEL.get(topology_of(item).kernel, "demo")}
    return sets


def count_workers(items: list[pytest.Item]) -> int:
    """None for a single lane, so that pytest's -s and --pdb work."""
    workers = min(len(os.sched_getaffinity(0)), len(set(map(lane_of, items))))
    return workers if workers > 1 else 0


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--kernel", help="the series that guests boot")
    parser.addoption("--plan", type=Path, help="where to write what the selected tests need")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Groups the tests by hardware and then by driver, to boot and load as seldom as possible."""
    groups: dict[Topology, dict[tuple[str, str, bool], list[pytest.Item]]] = {}
    for item in sorted(items, key=is_last):
        item.add_marker(pytest.mark.xdist_group(lane_of(item)))
        key = (stack_of(item).driver, str(stack_of(item).device), is_last(item))
        groups.setdefault(topology_of(item), {}).setdefault(key, []).append(item)
    items[:] = [item for stacks in groups.values() for group in stacks.values() for item in group]


def pytest_collection_finish(session: pytest.Session) -> None:
    if path := session.config.getoption("plan"):
        sets = {name for item in session.items for name in package_sets_of(item)}
        words = [str(count_workers(session.items)), *sorted(sets, key=PACKAGE_SETS.index)]
        path.write_text(" ".join(words))
