"""Our driver and provider say to the device what the in-tree pair says, or we know why not."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from harness.device import IBDEV
from harness.differences import assert_differences_are_listed
from harness.ethernet import Ethernet
from harness.paths import BUILD
from harness.perftest import perftest
from harness.stack import IN_TREE, OURS
from harness.statements import BUSY_REGISTERS, register_access, statements
from harness.storage import Nfs
from harness.workloads import rping

DIFFERENCES = Path(__file__).with_name("trace_differences.toml")
TRACES = BUILD / "traces"

PERFTESTS = [
    "ib_write_bw -s 64 -l 4",
    "ib_read_bw -s 5000",
    "ib_atomic_bw",
    "ib_atomic_bw -A CMP_AND_SWAP",
    "ib_send_lat -e",
    "ib_send_bw -s 64 -c UD",
    "ib_send_bw -s 64 --use-srq",
]
SCENARIOS = ["srq_events", "datagram_header", "wrong_key"]


def change_gids(guest):
    bound = f"grep -qs ffff:c633:6401 {IBDEV}/ports/1/gids/?"
    guest.run(f"""
        netdev=$(ls /sys/bus/pci/devices/{guest.adapter.pci_address(0)}/net)
        ip address add 198.51.100.1/32 dev $netdev
        until {bound}; do sleep 0.05; done
        ip address del 198.51.100.1/32 dev $netdev
        while {bound}; do sleep 0.05; done""")


def flap_link(cluster):
    ethernet = Ethernet(cluster.client)
    ethernet.set_carrier(False)
    ethernet.set_carrier(True)
    cluster.links_up()


def use_nfs(cluster):
    nfs = Nfs(cluster)
    nfs.connect()
    cluster.client.run(f"""
        head -c 256K /dev/urandom >data
        dd if=data of={nfs.path} bs=128K oflag=direct
        dd if={nfs.path} bs=128K iflag=direct | cmp - data""")
    nfs.disconnect()


def live(cluster, stack):
    cluster.run_on_both(stack.load_command())
    cluster.links_up()
    change_gids(cluster.client)
    flap_link(cluster)
    for command in PERFTESTS:
        perftest(cluster, f"{command} -F -n 20")
    cluster.client.run("; ".join(f"model_scenario {name}" for name in SCENARIOS))
    rping(cluster)
    use_nfs(cluster)
    cluster.unload()


def control_counts(guest, trace):
    """Statements of how often each register was written. The others do not say how often."""
    writes = Counter(
        register_access(record)
        for record in trace
        if record["type"] == "write" and record["name"] not in BUSY_REGISTERS
    )
    return {f"{guest.name} {write}: count={count}" for write, count in writes.items()}


def said_by(cluster, stack):
    cluster.prepare(stack)
    TRACES.mkdir(exist_ok=True)
    traces = []
    with ExitStack() as tracing:
        for guest in cluster.guests:
            path = TRACES / f"{stack.driver}.{guest.name}.jsonl"
            traces.append(tracing.enter_context(cluster.model.tracing(guest.adapter, path)))
        live(cluster, stack)
    return statements(traces).union(*map(control_counts, cluster.guests, traces))


def test_every_difference_is_listed_and_every_entry_differs(guests):
    theirs, ours = said_by(guests, IN_TREE), said_by(guests, OURS)
    assert_differences_are_listed(DIFFERENCES, ours=ours, in_tree=theirs)
