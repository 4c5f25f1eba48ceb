"""Programs that run between the two guests, and what they cost at the device."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from harness.cluster import RDMA_CM_LISTENING, Cluster, tcp_listening
from harness.guest import Guest
from harness.wait import wait_for

PERFTEST_PORT = 18515
UCX_PORT = 13337
PROGRAM_PORT = 18600  # PEER_PORT in tests/guest/programs/lib/peer.c


def perftest(cluster: Cluster, command: str) -> str:
    """Runs a perftest program on both guests, and returns the client's report."""
    ready = RDMA_CM_LISTENING if "-R" in command.split() else tcp_listening(PERFTEST_PORT)
    return cluster.run_pair(command, f"{command} {cluster.server.adapter.ipv4}", ready)[1]


def perftest_figures(report: str) -> list[float]:
    """The last row of a report, which starts with the message size and the iterations."""
    rows = [line.split() for line in report.splitlines()]
    return [float(word) for word in [row for row in rows if row and row[0].isdigit()][-1]]


def rping(cluster: Cluster, options: str = "-V -C 3", address: str | None = None) -> str:
    """Returns the client's output, which has a line for each ping."""
    common = f"{options} -a {address or cluster.server.adapter.ipv4}"
    return cluster.run_pair(f"rping -s {common}", f"rping -c -v {common}", RDMA_CM_LISTENING)[1]


def program(cluster: Cluster, command: str) -> tuple[str, str]:
    """Runs one of tests/guest/programs on both guests, joined by peer_open()."""
    client = f"{command} {cluster.server.adapter.ipv4}"
    return cluster.run_pair(f"{command} listen", client, tcp_listening(PROGRAM_PORT))


@dataclass
class Cost:
    exits: Counter[str] = field(default_factory=Counter)
    commands: Counter[str] = field(default_factory=Counter)
    messages: int = 0
    bytes: int = 0


@contextmanager
def cost_of(cluster: Cluster, guest: Guest) -> Iterator[Cost]:
    """Yields a record that is filled in, from the model's counters, when the block ends."""
    cost = Cost()
    before = cluster.status(guest)
    yield cost
    after = cluster.status(guest)
    cost.exits = Counter(after["exits"]) - Counter(before["exits"])
    cost.commands = Counter(after["commands"]) - Counter(before["commands"])
    cost.messages = after["messages"] - before["messages"]
    cost.bytes = after["bytes"] - before["bytes"]


def check_write_outlasts_a_stall(cluster: Cluster) -> None:
    """Quiesces the client's device under a write, which must wait for the link to return."""
    guest = cluster.client
    with cost_of(cluster, guest) as stalled:
        rung = cluster.status(guest)["exits"]["send"]
        cluster.model.inject(guest.adapter, "quiesce")
        writer = guest.start("model_scenario checked_write")
        wait_for("the doorbell", lambda: cluster.status(guest)["exits"]["send"] > rung)
    assert stalled.messages == 0
    netdev = f"$(ls /sys/bus/pci/devices/{guest.adapter.pci_address(0)}/net)"
    guest.run(f"ip link set {netdev} down")
    cluster.links_up()
    writer.wait(30)
