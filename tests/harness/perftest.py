"""Runs Debian's perftest programs between the guests, and counts what one run costs."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from harness.cluster import RDMA_CM_LISTENING, Cluster, tcp_listening
from harness.guest import CommandFailed
from harness.workloads import Cost, cost_of

PERFTEST_PORT = 18515

# perftest times the CPU's clock, and gives up if the host stalls the guest between two readings.
MISTIMED = "Correlation coefficient r^2"
ATTEMPTS = 3


@dataclass(frozen=True)
class Run:
    uses_cm: bool
    report: str  # the client's
    cost: Cost  # at the client's device
    server_cost: Cost

    @property
    def figures(self) -> list[float]:
        """The last row of the report, which starts with the message size and the iterations."""
        rows = [line.split() for line in self.report.splitlines()]
        return [float(word) for word in [row for row in rows if row and row[0].isdigit()][-1]]

    def check_timed(self) -> None:
        """With -F, a bandwidth test that cannot time the clock succeeds with a rate of 0."""
        if MISTIMED in self.report:
            raise CommandFailed(self.report)

    def check_sent_once(self) -> None:
        size, iterations = self.figures[:2]
        extra = self.cost.messages - iterations, self.cost.bytes - iterations * size
        if self.uses_cm:
            # The connection manager sends messages too, and perftest then has no socket.
            assert 0 < extra[0] < iterations and extra[1] > 0, self.cost
        else:
            assert extra == (0, 0), self.cost


def first_well_timed[T](attempt: Callable[[], T]) -> T:
    """Repeats an attempt in which perftest could not time the clock, and no other.

    Whatever the caller counts, it must count within the attempt.
    """
    for _ in range(ATTEMPTS - 1):
        try:
            return attempt()
        except CommandFailed as error:
            if MISTIMED not in "".join([str(error), *getattr(error, "__notes__", [])]):
                raise
            print("perftest could not time the CPU's clock; running it again", file=sys.stderr)
    return attempt()


def run_once(cluster: Cluster, server: str, client: str) -> Run:
    uses_cm = "-R" in server.split()
    ready = RDMA_CM_LISTENING if uses_cm else tcp_listening(PERFTEST_PORT)
    with cost_of(cluster, cluster.client) as cost, cost_of(cluster, cluster.server) as theirs:
        report = cluster.run_pair(server, client, ready)[1]
    return Run(uses_cm, report, cost, theirs)


def client_of(cluster: Cluster, command: str) -> str:
    return f"{command} {cluster.server.adapter.ipv4}"


def perftest_pair(cluster: Cluster, server: str, client: str) -> Run:
    return first_well_timed(lambda: run_once(cluster, server, client))


def perftest(cluster: Cluster, command: str) -> Run:
    """Runs the command on both guests, with the server's address added on the client."""
    return perftest_pair(cluster, command, client_of(cluster, command))


def timed_perftest(cluster: Cluster, command: str) -> Run:
    """Like perftest(), for a caller that needs the report's times or rates."""
    def attempt() -> Run:
        run = run_once(cluster, command, client_of(cluster, command))
        run.check_timed()
        return run

    return first_well_timed(attempt)
