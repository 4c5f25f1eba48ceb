"""An adapter's Ethernet function, as the guest's administrator sees it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from harness.cluster import Cluster, tcp_listening
from harness.guest import Guest
from harness.stack import link_up_command
from harness.topology import Adapter
from harness.wait import PATIENCE
from harness.workloads import growth

OUR_DRIVER = "vmw_pvrdma_eth"
STOCK_DRIVER = "vmxnet3"
RDMA_DRIVER = "vmw_pvrdma"

# For the server and the client. An echo then has stock as both the peer and the witness.
STOCK_AND_OURS = STOCK_DRIVER, OUR_DRIVER

# As in ip_echo.c.
ECHO_PORT = 18700
ECHO_DATAGRAMS = 17

type Pair = tuple[Ethernet, Ethernet]


def bind_command(address: str, driver: str) -> str:
    return f"echo {address} >/sys/bus/pci/drivers/{driver}/bind\n"


def unbind_command(address: str) -> str:
    return f"echo {address} >/sys/bus/pci/devices/{address}/driver/unbind\n"


def driver_of(guest: Guest, address: str) -> str:
    """Empty if the function has none."""
    link = guest.run(f"cd /sys/bus/pci/devices/{address}; [ ! -e driver ] || readlink driver")
    return link.strip().rpartition("/")[2]


class Ethernet:
    def __init__(self, guest: Guest, adapter: Adapter | None = None) -> None:
        self.guest = guest
        self.adapter = adapter or guest.adapter
        self.address = self.adapter.pci_address(0)
        self.sysfs = f"/sys/bus/pci/devices/{self.address}"

    def script(self, commands: str) -> str:
        """Lets the commands call the netdev $dev, whatever its name is by then."""
        return f"set -- {self.sysfs}/net/*; dev=${{1##*/}}\n{commands}\n"

    def run(self, commands: str) -> str:
        return self.guest.run(self.script(commands))

    def counters(self) -> dict[str, int]:
        """Stock's names come once for each queue, and are summed."""
        totals: dict[str, int] = {}
        for name, value in re.findall(r"(\S.*): (\d+)", self.run("ethtool -S $dev")):
            totals[name] = totals.get(name, 0) + int(value)
        return totals

    def features(self) -> dict[str, bool]:
        """Whether each is on, by name."""
        [report] = json.loads(self.run("ethtool --json -k $dev"))
        return {name: each["active"] for name, each in report.items() if name != "ifname"}

    def assert_nothing_was_damaged(self) -> None:
        """A retransmission would hide a bad checksum from the program that compares the data."""
        counts = self.run("nstat -asz '*CsumErrors' '*InHdrErrors'").splitlines()[1:]
        assert counts and all(line.split()[1] == "0" for line in counts), counts
        assert self.run("cat /sys/class/net/$dev/statistics/?x_errors").split() == ["0", "0"]

    def probe_command(self, driver: str) -> str:
        """Gives it to a driver afresh, which leaves it down."""
        return (
            f"[ -d /sys/bus/pci/drivers/{driver} ] || modprobe {driver}\n"
            + unbind_command(self.address)
            + bind_command(self.address, driver)
        )

    def rebind_command(self, driver: str) -> str:
        """Likewise, and brings it up."""
        return self.probe_command(driver) + link_up_command(self.adapter)

    def rebind(self, driver: str) -> None:
        self.guest.run(self.rebind_command(driver))

    def ping_command(self) -> str:
        """Succeeds at the peer's first reply."""
        return f"ping -q -c 1 -i 0.1 -w {PATIENCE} {self.adapter.peer.ipv4}"

    def set_carrier(self, up: bool) -> None:
        """Pulls or plugs the cable, and waits until the guest has taken note."""
        self.guest.machine.qmp("set_link", name=self.adapter.link, up=up)
        state = "up" if up else "down"
        self.guest.wait_until(f"grep -x {state} {self.sysfs}/net/*/operstate")


def start_echo_server(guest: Guest) -> None:
    """For tests/guest/programs/ip_echo.c."""
    guest.start("ip_echo listen")
    guest.wait_until(tcp_listening(ECHO_PORT))


def echo_command(peer: Ethernet, protocols: str = "both") -> str:
    """Over IPv4 and IPv6."""
    return f"ip_echo {protocols} {peer.adapter.ipv4} {peer.adapter.ipv6}"


def pin_xdp_command(path: str, steps: str) -> str:
    """For tests/guest/programs/pin_xdp.c. The path must be under /sys/fs/bpf."""
    return f"grep -q bpf /proc/mounts || mount -t bpf bpf /sys/fs/bpf; pin_xdp {path} {steps}"


def run_together(pair: Pair, commands: Callable[[Ethernet], str]) -> list[str]:
    """Gives each its own commands, and returns both outputs."""
    processes = [each.guest.start(each.script(commands(each))) for each in pair]
    return [process.wait() for process in processes]


def rebind_pair(
    cluster: Cluster, pair: Pair, drivers: tuple[str, str] = STOCK_AND_OURS, **settings: Any
) -> None:
    """Binds the server's and the client's driver afresh, on a model with those settings."""
    for each in pair:
        cluster.nic(each.guest).configure(**settings)
    run_together(pair, lambda each: each.rebind_command(drivers[each.adapter.guest]))


@contextmanager
def model_counts(cluster: Cluster, pair: Pair) -> Iterator[list[dict[str, int]]]:
    """Yields a list that gets the growth of each one's counters in the model."""
    nics = [cluster.nic(each.guest) for each in pair]
    before = [nic.counters() for nic in nics]
    used: list[dict[str, int]] = []
    yield used
    used += [growth(start, nic.counters()) for start, nic in zip(before, nics)]


def assert_each_queue_receives(cluster: Cluster, ethernet: Ethernet, peer: Ethernet) -> None:
    """The key is random, so the table sends everything to one receive queue at a time."""
    nic = cluster.nic(ethernet.guest)

    def packets() -> list[int]:
        return [queue["packets"] for queue in nic.status()["rx_queues"]]

    for queue in range(len(packets())):
        ethernet.run(f"ethtool -X $dev start {queue} equal 1")
        before = packets()[queue]
        ethernet.run(echo_command(peer))
        assert packets()[queue] - before >= 2 * ECHO_DATAGRAMS, (queue, packets())
    ethernet.run("ethtool -X $dev default")


def assert_each_queue_transmits(cluster: Cluster, ethernet: Ethernet, peer: Ethernet) -> None:
    """XPS gives the first CPU one queue at a time. With a single queue it has no files."""
    nic = cluster.nic(ethernet.guest)
    count = len(nic.status()["tx_queues"])
    for queue in range(count):
        steer = "".join(
            f"echo {int(each == queue)} >/sys/class/net/$dev/queues/tx-{each}/xps_cpus\n"
            for each in range(count) if count > 1
        )
        before = nic.status()["tx_queues"][queue]["packets"]
        ethernet.run(f"{steer}taskset 1 ip_echo udp {peer.adapter.ipv4}")
        assert nic.status()["tx_queues"][queue]["packets"] - before >= ECHO_DATAGRAMS, queue


@contextmanager
def borrowed_ethernet(cluster: Cluster) -> Iterator[Pair]:
    """Yields the server's and the client's first adapter, and gives both their defaults back."""
    pair = Ethernet(cluster.server), Ethernet(cluster.client)
    yield pair
    run_together(pair, lambda each: each.rebind_command(OUR_DRIVER))
