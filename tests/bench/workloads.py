"""What the RDMA benchmark runs."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from harness.cluster import Cluster, tcp_listening
from harness.perftest import timed_perftest
from harness.stack import Stack
from harness.storage import DISK_MIB, LAST_KEEP_ALIVE, MIB, Nfs, Nvme, Storage
from harness.workloads import UCX_PORT, cost_of

RATE, BANDWIDTH = "thousand/s", "MB/s"
TIME, MEDIAN, TAIL = "µs", "median µs", "99th percentile µs"
EXITS = "exits"
CHART_SIZES = [8, 64, 512, 4096, 65536]

# The stock provider cannot have UCX's default queues, and marks no datagram as IPv4.
UCX_FOR_STOCK = (
    "UCX_RC_VERBS_RX_QUEUE_LEN=1024 UCX_UD_VERBS_RX_QUEUE_LEN=1024 UCX_IB_GID_INDEX=0"
)

type Figures = dict[str, float]


@dataclass(frozen=True)
class Workload:
    name: str
    run: Callable[[Cluster, Stack], Figures]
    cpus: int = 1
    on_soft_roce: bool = False


@dataclass
class Exits:
    total: int = 0


@contextmanager
def exits_of_both(cluster: Cluster) -> Iterator[Exits]:
    exits = Exits()
    with ExitStack() as counters:
        costs = [counters.enter_context(cost_of(cluster, guest)) for guest in cluster.guests]
        yield exits
    exits.total = sum(cost.exits["total"] for cost in costs)


def run_perftest(cluster: Cluster, command: str, count: int) -> tuple[list[float], float]:
    """Returns perftest's figures and the exits for each message, set-up included."""
    run = timed_perftest(cluster, f"{command} -F -n {count}")
    return run.figures, (run.cost.exits["total"] + run.server_cost.exits["total"]) / count


def rate(command: str, count: int) -> Workload:
    def run(cluster: Cluster, stack: Stack) -> Figures:
        # Soft-RoCE would take minutes over as many.
        messages = count // 20 if stack.provider == "rxe" else count
        figures, per_message = run_perftest(cluster, f"{command} -N", messages)
        return {RATE: figures[4] * 1e3, EXITS: per_message}

    return Workload(f"`{command}`", run, on_soft_roce=True)


def beside_a_busy_process(workload: Workload) -> Workload:
    """The client has one CPU, so it is descheduled in mid-batch."""
    def run(cluster: Cluster, stack: Stack) -> Figures:
        rival = cluster.client.start("while :; do :; done")
        figures = workload.run(cluster, stack)
        rival.stop()
        return figures

    return Workload(f"{workload.name}, beside a busy process", run)


def writes_of(size: int) -> str:
    return f"ib_write_bw -s {size}"


def latency(command: str) -> Workload:
    def run(cluster: Cluster, stack: Stack) -> Figures:
        figures, exits = run_perftest(cluster, command, 1000)
        return {MEDIAN: figures[4], TAIL: figures[7], EXITS: exits}

    return Workload(f"`{command}`", run, on_soft_roce=True)


def ucx_tag_rate(cluster: Cluster, stack: Stack) -> Figures:
    count, warm_up = 10000, 100
    settings = f"UCX_TLS=rc_verbs,ud_verbs {UCX_FOR_STOCK if stack.provider == 'stock' else ''}"
    command = f"{settings} ucx_perftest -t tag_bw -s 8 -n {count} -w {warm_up} </dev/tty1"
    with exits_of_both(cluster) as exits:
        client = f"{command} {cluster.server.adapter.ipv4}"
        output = cluster.run_pair(command, client, tcp_listening(UCX_PORT))[1]
    final = output.split("Final:")[1].splitlines()[0]
    return {RATE: float(final.split()[-1]) / 1e3, EXITS: exits.total / (count + warm_up)}


def reads(name: str, kind: type[Storage], options: str, unit: str) -> Workload:
    def run(cluster: Cluster, stack: Stack) -> Figures:
        storage = kind(cluster)
        storage.connect()
        cluster.client.run(f"[ -b {storage.path} ] || truncate -s {DISK_MIB}M {storage.path}")
        with exits_of_both(cluster) as exits:
            report = cluster.client.run(
                f"fio --name=read --filename={storage.path} --direct=1 --ioengine=libaio "
                f"--readonly --output-format=json {options}"
            )
        storage.disconnect()
        if stack.driver == "ours":
            cluster.client.console.allow(LAST_KEEP_ALIVE)
        read = json.loads(report)["jobs"][0]["read"]
        figure = read["iops"] / 1e3 if unit == RATE else read["bw_bytes"] / 1e6
        return {unit: figure, EXITS: exits.total / read["total_ios"]}

    return Workload(name, run)


def pattern(name: str, argument: str, count: int) -> Workload:
    def run(cluster: Cluster, stack: Stack) -> Figures:
        with exits_of_both(cluster) as set_up:
            cluster.client.run(f"time_pattern {argument} 0")
        with exits_of_both(cluster) as whole:
            microseconds = float(cluster.client.run(f"time_pattern {argument} {count}"))
        return {TIME: microseconds, EXITS: (whole.total - set_up.total) / (2 * count)}

    return Workload(name, run, cpus=2)


RANDOM_READS = "--rw=randread"
SEQUENTIAL_READS = "--rw=read --bs=128k"

WORKLOADS = [
    # perftest has no events for writes.
    *[latency(f"ib_{each}") for each in ["send_lat", "write_lat", "read_lat"]],
    *[latency(f"ib_{each} -e") for each in ["send_lat", "read_lat"]],
    rate(writes_of(8), 40000),
    beside_a_busy_process(rate(writes_of(8), 20000)),
    rate("ib_read_bw -s 8", 40000),
    *[rate(writes_of(size), 10000) for size in CHART_SIZES[1:]],
    rate("ib_send_bw -s 8", 10000),
    rate("PVRDMA_BATCH=all ib_send_bw -s 8", 10000),
    rate("ib_write_bw -s 8 -l 32", 128000),
    Workload("`ucx_perftest -t tag_bw -s 8`", ucx_tag_rate),
    reads("NVMe-oF 4 KiB random read, depth 16", Nvme,
          f"{RANDOM_READS} --iodepth=16 --io_size={16 * MIB}", RATE),
    reads("NVMe-oF 4 KiB random read, depth 1", Nvme, f"{RANDOM_READS} --io_size={4 * MIB}", RATE),
    reads("NFS sequential read, depth 4", Nfs, f"{SEQUENTIAL_READS} --iodepth=4 --loops=4",
          BANDWIDTH),
    reads("NFS sequential read, depth 1", Nfs, f"{SEQUENTIAL_READS} --loops=2", BANDWIDTH),
    pattern("Poll an idle CQ", "poll_idle_cq", 2000),
    pattern("Create an address handle", "create_ah", 200),
    pattern("Register and deregister 4 KiB", "register_small", 500),
    pattern("Register and deregister 256 MiB", "register_large", 5),
    pattern("Post, then spin on memory", "post_then_spin", 3000),
    pattern("Unsignalled ping-pong", "ping_pong", 1000),
    pattern("An inline send to itself", "send_inline", 1500),
    pattern("A send to itself by `ibv_wr_*`", "send_by_builders", 1500),
    pattern("A burst of 8, then silence", "burst_then_silence", 600),
    pattern("Post on one QP, wait on another CQ", "wait_on_other_cq", 1500),
    pattern("One thread posts, another polls", "post_and_poll_apart", 3000),
    pattern("1000 QPs with one WR each", "thousand_qps", 3000),
]
