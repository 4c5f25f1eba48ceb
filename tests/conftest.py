"""Lends tests a pair of guests, which stays up while tests pass and want the same hardware.

A test asks for "cluster" to get the guests with a stack loaded: ours, unless it has a parameter
named "stack". It asks for "unloaded" to get them with the stack ready for modprobe.
"""

import pytest

from harness import coverage
from harness.cluster import Cluster
from harness.ethernet import borrowed_ethernet
from harness.in_tree import chosen_stack
from harness.kernel import build_guest_files
from harness.plan import is_last, topology_of, uses_guests
from harness.stack import OURS, Stack


class Lender:
    def __init__(self):
        self.cluster = None
        self.spoiled = False  # by a failure, or by a test that ends the guests

    def lend(self, topology):
        if self.cluster and (self.spoiled or self.cluster.topology != topology):
            self.discard()
        if not self.cluster:
            build_guest_files(topology.kernel)
            self.cluster = Cluster(topology)
            self.spoiled = False
            coverage.start_counting(self.cluster)
        return self.cluster

    def spoil(self):
        """For a test that will leave the guests unable to answer."""
        coverage.save_counts(self.cluster)
        self.spoiled = True

    def discard(self):
        cluster, self.cluster = self.cluster, None
        if not cluster:
            return
        try:
            if not self.spoiled:
                coverage.save_counts(cluster)
        finally:
            cluster.close()


LENDER = pytest.StashKey[Lender]()


def check_for_problems(cluster):
    if problems := cluster.take_problems():
        pytest.fail("\n".join(problems), pytrace=False)


def pytest_addoption(parser):
    parser.addoption("--effort", type=int, default=1, help="multiplies rounds and random runs")
    parser.addoption("--seed", type=int, action="append", help="the parity test plays only this")


def pytest_configure(config):
    config.stash[LENDER] = Lender()


def pytest_make_parametrize_id(val):
    return str(val) if isinstance(val, Stack) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield
    if uses_guests(item):
        cluster = item.config.stash[LENDER].cluster
        cluster.end_test()
        check_for_problems(cluster)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    lender = item.config.stash[LENDER]
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"a test may not skip: {report.longrepr}"
    if report.failed and uses_guests(item) and lender.cluster:
        report.sections += lender.cluster.logs().items()
        lender.spoiled = True
    return report


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed"):
        for name, value in report.user_properties:
            terminalreporter.line(f"{report.head_line}: {name}: {value}")


@pytest.fixture(scope="session")
def lender(request):
    yield request.config.stash[LENDER]
    request.config.stash[LENDER].discard()


@pytest.fixture
def guests(request, lender):
    """The guests, with no driver loaded or with a device that is idle."""
    cluster = lender.lend(topology_of(request.node))
    if is_last(request.node):
        lender.spoil()
    yield cluster
    if not lender.spoiled:
        cluster.settle()
        check_for_problems(cluster)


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
def no_past_faults(guests):
    """The doctor gives advice on faults since the module was loaded, even an earlier test's."""
    counters = "/sys/class/infiniband/*/ports/1/hw_counters"
    if any(guests.run_on_both(f"grep -svx 0 {counters}/resets {counters}/retry_errors || true")):
        guests.mark_disturbed()


@pytest.fixture
def unloaded(request, guests, stack):
    guests.prepare(chosen_stack(request.config, stack))
    yield guests
    guests.mark_disturbed()


@pytest.fixture
def pair(cluster):
    """The server's and the client's Ethernet function."""
    with borrowed_ethernet(cluster) as pair:
        yield pair
