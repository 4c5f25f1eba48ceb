"""iperf3 over our Ethernet driver and over stock vmxnet3, alternating in one pair of guests.

Usage: python3 -m bench.ethernet [KERNEL [ROUNDS]]
"""

import itertools
import json
import statistics
import sys
from collections import defaultdict
from contextlib import ExitStack, closing

from bench.report import spread
from harness.cluster import Cluster, tcp_listening
from harness.ethernet import OUR_DRIVER, STOCK_DRIVER, Ethernet
from harness.stack import OURS
from harness.topology import Topology
from harness.vmxnet3 import traced_accesses

IPERF_PORT = 5201
DRIVERS = OUR_DRIVER, STOCK_DRIVER
RATE, EXITS = "Mbit/s", "Exits per packet"

# By workload, figure and driver.
type Samples = dict[tuple[str, str, str], list[float]]

# The offloads of both guests, and iperf3's options.
WORKLOADS = {
    "TCP": ("tso on lro on", ""),
    "TCP without TSO and LRO": ("tso off lro off", ""),
    "UDP": ("tso on lro on", "--udp --bitrate 0 --length 1400"),
}


def iperf(cluster: Cluster, options: str) -> float:
    """Returns the Mbit/s that the server received."""
    command = f"iperf3 --json --time 1 --client {cluster.server.adapter.ipv4} {options}"
    report = json.loads(cluster.client.run(command))
    return float(report["end"]["sum_received"]["bits_per_second"]) / 1e6


def packets_sent(ethernets: list[Ethernet]) -> int:
    """On QEMU both drivers count a TSO packet once."""
    command = "cat /sys/class/net/$dev/statistics/tx_packets"
    return sum(int(each.run(command)) for each in ethernets)


def exits_per_packet(cluster: Cluster, ethernets: list[Ethernet], options: str) -> float:
    """Of both guests. Tracing is slow, so this is a run of its own."""
    before = packets_sent(ethernets)
    with ExitStack() as traces:
        accesses = [traces.enter_context(traced_accesses(each.machine)) for each in cluster.guests]
        iperf(cluster, options)
    return sum(map(len, accesses)) / (packets_sent(ethernets) - before)


def measure(cluster: Cluster, rounds: int) -> Samples:
    ethernets = [Ethernet(guest) for guest in cluster.guests]
    samples: Samples = defaultdict(list)
    cluster.server.start("iperf3 --server >/dev/null")
    cluster.server.wait_until(tcp_listening(IPERF_PORT))

    for number in range(rounds):
        for driver in reversed(DRIVERS) if number % 2 else DRIVERS:
            for each in ethernets:
                each.rebind(driver)
            for workload, (offloads, options) in WORKLOADS.items():
                cluster.run_on_both(ethernets[0].script(f"ethtool -K $dev {offloads}"))
                samples[workload, RATE, driver].append(iperf(cluster, options))
                exits = exits_per_packet(cluster, ethernets, options)
                samples[workload, EXITS, driver].append(exits)
    return samples


def main(kernel: str = Topology.kernel, rounds: str = "5") -> None:
    with closing(Cluster(Topology(kernel=kernel, taps=True))) as cluster:
        cluster.load(OURS)
        samples = measure(cluster, int(rounds))

    print(f"Medians and ranges of {rounds} rounds.\n")
    print("| Workload | Figure | Ours | Stock | Ratio |\n|---|---|---|---|---|")
    for workload, figure in itertools.product(WORKLOADS, (RATE, EXITS)):
        ours, stock = (samples[workload, figure, driver] for driver in DRIVERS)
        ratio = statistics.median(ours) / statistics.median(stock)
        print(f"| {workload} | {figure} | {spread(ours)} | {spread(stock)} | {ratio:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
