"""Programs that run between the two guests, and what they cost at the device."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from harness.cluster import RDMA_CM_LISTENING, Cluster, tcp_listening
from harness.guest import Guest
from harness.wait import wait_for

UCX_PORT = 13337
PINGPONG_PORT = 18515
PROGRAM_PORT = 18600  # PEER_PORT in tests/guest/programs/lib/peer.c


def ipv4_gid_index(guest: Guest) -> int:
    path = guest.run("grep -l :0000:ffff: /sys/class/infiniband/*/ports/1/gids/?")
    return int(path.rsplit("/", 1)[1])


def rping(cluster: Cluster, options: str = "-V -C 3", address: str | None = None) -> str:
    """Returns the client's output, which has a line for each ping."""
    common = f"{options} -a {address or cluster.server.adapter.ipv4}"
    return cluster.run_pair(f"rping -s {common}", f"rping -c -v {common}", RDMA_CM_LISTENING)[1]


def program(cluster: Cluster, command: str) -> tuple[str, str]:
    """Runs one of tests/guest/programs on both guests, joined by peer_open()."""
    client = f"{command} {cluster.server.adapter.ipv4}"
    return cluster.run_pair(f"{command} listen", client, tcp_listening(PROGRAM_PORT))


def growth(before: dict[str, int], after: dict[str, int]) -> dict[str, int]:
    """Not a Counter, in which a name that does not exist would read as zero."""
    return {name: count - before[name] for name, count in after.items()}


@dataclass
class Cost:
    exits: dict[str, int] = field(default_factory=dict)
    commands: dict[str, int] = field(default_factory=dict)
    messages: int = 0
    bytes: int = 0


@contextmanager
def cost_of(cluster: Cluster, guest: Guest) -> Iterator[Cost]:
    """Yields a record that is filled in, from the model's counters, when the block ends."""
    cost = Cost()
    before = cluster.status(guest)
    yield cost
    after = cluster.status(guest)
    cost.exits = growth(before["exits"], after["exits"])
    cost.commands = growth(before["commands"], after["commands"])
    cost.messages = after["messages"] - before["messages"]
    cost.bytes = after["bytes"] - before["bytes"]


@contextmanager
def moves_by_rdma(cluster: Cluster, nbytes: int) -> Iterator[None]:
    """The model counts only what function 1 carries, so TCP adds nothing."""
    with cost_of(cluster, cluster.client) as client, cost_of(cluster, cluster.server) as server:
        yield
    assert client.bytes + server.bytes >= nbytes, "the data went some other way than by RDMA"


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
    writer.wait()
