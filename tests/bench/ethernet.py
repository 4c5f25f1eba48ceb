"""Our Ethernet driver against stock vmxnet3, on QEMU's device and on the model.

Usage: python3 -m bench.ethernet [KERNEL [ROUNDS [DEVICE...]]]

The drivers alternate in one pair of guests. A machine's speed drifts, so each round gives a ratio
of its own, and the verdict rests on those.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial

from bench.figures import CONFIDENCE, paired_ratio, print_head, print_row, spread
from harness.cluster import Cluster, tcp_listening
from harness.ethernet import OUR_DRIVER, STOCK_DRIVER, Ethernet, Pair, run_together
from harness.stack import OURS
from harness.topology import Topology
from harness.vmxnet3 import traced_accesses

IPERF_PORT, NETPERF_PORT = 5201, 12865
DRIVERS = OUR_DRIVER, STOCK_DRIVER
EXITS = "Exits per packet"
ROUND_TRIPS, REQUESTS = 2000, 500
TCP_PAYLOAD, UDP_PAYLOAD = 1448, 1400

# TCP sizes its packets by its own speed, so a slow moment would also count as more exits.
TSO_SEGMENTS = 45
FULL_TSO_PACKETS = f"echo {TSO_SEGMENTS} >/proc/sys/net/ipv4/tcp_min_tso_segs"
# CUBIC ends its slow start at any jump in the delay, which a busy host causes at random.
NO_HYSTART = "echo 0 >/sys/module/tcp_cubic/parameters/hystart"

# By workload, figure and driver; one for each round.
type Samples = dict[tuple[str, str, str], list[float]]


@dataclass(frozen=True)
class Run:
    speed: float
    # On the wire, without acknowledgements. The drivers' own counts mean different things.
    packets: float


def iperf(options: str, payload: int, cluster: Cluster) -> Run:
    command = f"iperf3 --json --time 1 --client {cluster.server.adapter.ipv4} {options}"
    totals = json.loads(cluster.client.run(command))["end"]
    on_the_wire = totals["sum_sent" if "--udp" in options else "sum_received"]["bytes"]
    return Run(totals["sum_received"]["bits_per_second"] / 1e6, on_the_wire / payload)


def ping_pong(cluster: Cluster) -> Run:
    """With one packet in flight, the exits hardly depend on timing."""
    report = cluster.client.run(f"ping -q -f -c {ROUND_TRIPS} {cluster.server.adapter.ipv4}")
    [milliseconds] = re.findall(r"packet loss, time (\d+)ms", report)
    return Run(ROUND_TRIPS / int(milliseconds), 2 * ROUND_TRIPS)


def tcp_requests(cluster: Cluster) -> Run:
    """One full TSO packet in flight. In a stream, a slow receiver saves exits by lagging behind."""
    size = TSO_SEGMENTS * TCP_PAYLOAD
    rate = cluster.client.run(
        f"netperf -H {cluster.server.adapter.ipv4} -t TCP_RR -l -{REQUESTS} -P 0 "
        f"-- -r {size},{size} -o TRANSACTION_RATE")
    return Run(float(rate) / 1e3, 2 * REQUESTS * TSO_SEGMENTS)


@dataclass(frozen=True)
class Workload:
    name: str
    unit: str
    offloads: str  # of both guests
    run: Callable[[Cluster], Run]
    rx_usecs: int = 0  # which only the model has


WORKLOADS = [
    Workload("Ping", "Round trips/ms", "tso on lro on", ping_pong),
    Workload("TCP requests", "Round trips/ms", "tso on lro on", tcp_requests),
    Workload("TCP stream", "Mbit/s", "tso on lro on", partial(iperf, "", TCP_PAYLOAD)),
    Workload("TCP stream, rx-usecs 1000", "Mbit/s", "tso on lro on",
             partial(iperf, "", TCP_PAYLOAD), rx_usecs=1000),
    Workload("UDP", "Mbit/s", "tso on lro on",
             partial(iperf, f"--udp --bitrate 0 --length {UDP_PAYLOAD}", UDP_PAYLOAD)),
    Workload("TCP stream without TSO and LRO", "Mbit/s", "tso off lro off",
             partial(iperf, "", TCP_PAYLOAD)),
]


def on_model(cluster: Cluster, workload: Workload) -> tuple[float, float]:
    """Returns the speed, and both guests' exits per packet."""
    def exits() -> int:
        return sum(cluster.nic(guest).status()["exits"]["total"] for guest in cluster.guests)

    before = exits()
    run = workload.run(cluster)
    return run.speed, (exits() - before) / run.packets


def on_qemu(cluster: Cluster, workload: Workload) -> tuple[float, float]:
    """Likewise. QEMU's tracing is slow, so the exits come from a run of their own."""
    speed = workload.run(cluster).speed
    with ExitStack() as traces:
        accesses = [traces.enter_context(traced_accesses(each.machine)) for each in cluster.guests]
        run = workload.run(cluster)
    return speed, sum(map(len, accesses)) / run.packets


def play(cluster: Cluster, pair: Pair, driver: str, samples: Samples) -> None:
    is_model = cluster.topology.ethernet == "model"
    run_together(pair, lambda each: each.rebind_command(driver))
    cluster.client.run(pair[1].ping_command())
    for workload in [each for each in WORKLOADS if is_model or not each.rx_usecs]:
        settings = f"ethtool -K $dev {workload.offloads}\n"
        if is_model:
            settings += f"ethtool -C $dev rx-usecs {workload.rx_usecs}"
        run_together(pair, lambda _: settings)
        speed, exits = (on_model if is_model else on_qemu)(cluster, workload)
        samples[workload.name, workload.unit, driver].append(speed)
        samples[workload.name, EXITS, driver].append(exits)


def measure(cluster: Cluster, rounds: int) -> Samples:
    pair = Ethernet(cluster.server), Ethernet(cluster.client)
    cluster.load(OURS)
    for guest in cluster.guests:
        guest.run(f"{FULL_TSO_PACKETS}; {NO_HYSTART}")
    cluster.server.start("iperf3 --server >/dev/null")
    cluster.server.start("netserver -D -N >/dev/null")
    for port in IPERF_PORT, NETPERF_PORT:
        cluster.server.wait_until(tcp_listening(port))

    # The first use of any code is slow, while the guest loads it and QEMU translates it.
    for driver in DRIVERS:
        play(cluster, pair, driver, defaultdict(list))
    samples: Samples = defaultdict(list)
    for number in range(rounds):
        for driver in reversed(DRIVERS) if number % 2 else DRIVERS:
            play(cluster, pair, driver, samples)
    return samples


def comparison(figure: str, ours: list[float], stock: list[float]) -> list[str]:
    ratio = paired_ratio(ours, stock)
    above, below = ("**more**", "fewer") if figure == EXITS else ("faster", "**slower**")
    neither = "no difference shown"
    if not ratio.interval:
        return [str(ratio), "too few rounds"]
    return [str(ratio), above if ratio.is_above_one else below if ratio.is_below_one else neither]


def print_table(samples: Samples) -> None:
    print_head(["Workload", "Figure", "Ours", "Stock", "Ratio", "Verdict"])
    for name, figure in dict.fromkeys(key[:2] for key in samples):
        ours, stock = (samples[name, figure, driver] for driver in DRIVERS)
        print_row([name, figure, spread(ours), spread(stock), *comparison(figure, ours, stock)])


def main(kernel: str = Topology.kernel, rounds: str = "9", *devices: str) -> None:
    topologies = {
        "qemu": Topology(kernel=kernel, taps=True),
        "model": Topology(kernel=kernel, ethernet="model"),
    }
    print(f"Medians and ranges of {rounds} rounds. The ratio is the median of the rounds' own,")
    print(f"with its {CONFIDENCE:.0%} confidence interval.")
    for device in devices or topologies:
        with closing(Cluster(topologies[device])) as cluster:
            samples = measure(cluster, int(rounds))
            problems = cluster.take_problems()
        print(f"\nDevice: {device}\n")
        print_table(samples)
        if problems:
            sys.exit("\n".join(problems))


if __name__ == "__main__":
    main(*sys.argv[1:])
