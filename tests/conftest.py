"""Lends tests a pair of guests, which stays up while tests pass and want the same hardware.

A test asks for "cluster" to get the guests with a stack loaded: ours, unless it has a parameter
named "stack". It asks for "unloaded" to get them with the stack ready for modprobe.
"""

import pytest

from harness.cluster import Cluster
from harness.kernel import build_guest_files
from harness.stack import OURS, Stack
from harness.topology import Topology


class Lender:
    def __init__(self):
        self.cluster = None
        self.lent = False

    def lend(self, topology):
        if self.cluster and self.cluster.topology != topology:
            self.discard()
        if not self.cluster:
            build_guest_files(topology.kernel)
            self.cluster = Cluster(topology)
        self.lent = True
        return self.cluster

    def discard(self):
        cluster, self.cluster, self.lent = self.cluster, None, False
        if cluster:
            cluster.close()


LENDER = pytest.StashKey[Lender]()
FAILED = pytest.StashKey[bool]()


def topology_of(item):
    kernel = item.config.getoption("kernel")
    fields = {"kernel": kernel, "cpus": 2 if kernel == "debug" else 1}
    for marker in reversed(list(item.iter_markers("topology"))):
        fields.update(marker.kwargs)
    return Topology(**fields)


def is_last(item):
    return bool(item.get_closest_marker("last_on_these_guests"))


def pytest_addoption(parser):
    parser.addoption("--kernel", default=Topology.kernel, help="the series that guests boot")
    parser.addoption("--effort", type=int, default=1, help="makes random runs this much longer")


def pytest_configure(config):
    config.stash[LENDER] = Lender()
    config.add_cleanup(config.stash[LENDER].discard)


def pytest_make_parametrize_id(val):
    return str(val) if isinstance(val, Stack) else None


def pytest_collection_modifyitems(items):
    """Groups the tests by hardware and then by driver, to boot and load as seldom as possible."""
    groups = {}
    for item in items:
        stack = item.callspec.params.get("stack", OURS) if hasattr(item, "callspec") else OURS
        key = (stack.driver, str(stack.device), is_last(item))
        groups.setdefault(topology_of(item), {}).setdefault(key, []).append(item)
    items[:] = [item for stacks in groups.values() for group in stacks.values() for item in group]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield
    lender = item.config.stash[LENDER]
    if lender.lent:
        for guest in lender.cluster.guests:
            guest.stop_processes()
        if problems := lender.cluster.take_problems():
            pytest.fail("\n".join(problems), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    lender = item.config.stash[LENDER]
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"a test may not skip: {report.longrepr}"
    if report.failed and lender.lent:
        report.sections += lender.cluster.logs().items()
        item.stash[FAILED] = True
    return report


@pytest.fixture
def guests(request):
    """The guests in whatever state the last test left them."""
    lender = request.config.stash[LENDER]
    yield lender.lend(topology_of(request.node))
    lender.lent = False
    if request.node.stash.get(FAILED, False) or is_last(request.node):
        lender.discard()


@pytest.fixture
def effort(request):
    return request.config.getoption("effort")


@pytest.fixture
def stack():
    return OURS


@pytest.fixture
def cluster(guests, stack):
    guests.load(stack)
    return guests


@pytest.fixture
def unloaded(guests, stack):
    guests.prepare(stack)
    yield guests
    guests.mark_disturbed()
