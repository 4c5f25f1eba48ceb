"""Lends tests a pair of guests, which stays up while tests pass and want the same hardware.

A test asks for "cluster" to get the guests with a stack loaded: ours, unless it has a parameter
named "stack". It asks for "unloaded" to get them with the stack ready for modprobe.
"""

import pytest

from harness.cluster import Cluster
from harness.in_tree import chosen_stack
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
    usual = "debug" if item.get_closest_marker("prefers_debug_kernel") else Topology.kernel
    kernel = item.config.getoption("kernel") or usual
    fields = {"kernel": kernel, "cpus": 2 if kernel == "debug" else 1}
    for marker in reversed(list(item.iter_markers("topology"))):
        fields.update(marker.kwargs)
    return Topology(**fields)


def is_last(item):
    return bool(item.get_closest_marker("last_on_these_guests"))


def lane_of(item):
    """Tests of one lane share guests, trees or the names of taps, so one worker runs them all."""
    if "guests" not in item.fixturenames:
        return item.path.parent.name
    topology = topology_of(item)
    if topology.taps:
        return "taps"
    return "usual" if topology == Topology() else f"{topology.kernel}-{topology.cpus}"


def pytest_addoption(parser):
    parser.addoption("--kernel", help="the series that guests boot")
    parser.addoption("--effort", type=int, default=1, help="makes random runs this much longer")


def pytest_configure(config):
    config.stash[LENDER] = Lender()
    config.add_cleanup(config.stash[LENDER].discard)


def pytest_make_parametrize_id(val):
    return str(val) if isinstance(val, Stack) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Groups the tests by hardware and then by driver, to boot and load as seldom as possible."""
    groups = {}
    for item in sorted(items, key=is_last):
        item.add_marker(pytest.mark.xdist_group(lane_of(item)))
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


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed"):
        for name, value in report.user_properties:
            terminalreporter.line(f"{report.head_line}: {name}: {value}")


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
def cluster(request, guests, stack):
    guests.load(chosen_stack(request.config, stack))
    return guests


@pytest.fixture
def unloaded(request, guests, stack):
    guests.prepare(chosen_stack(request.config, stack))
    yield guests
    guests.mark_disturbed()
