"""What storage costs in VM exits.

How many completions share a pass follows the clock, so these are bounds that hold at any speed.
test_kunit.py asserts the exact doorbells of a pass.
"""

from contextlib import ExitStack, contextmanager

import pytest

from harness.device import counter
from harness.stack import OURS, Stack
from harness.storage import LAST_KEEP_ALIVE, Nfs, Nvme
from harness.workloads import cost_of

READS = 1024


@contextmanager
def one_arm_for_each_event(cluster, guest):
    events = counter(guest, "cq_notifications")
    with cost_of(cluster, guest) as cost:
        yield cost
    events = counter(guest, "cq_notifications") - events
    # Each CQ may have had its event, and not yet its arm, when the count began.
    spare = cluster.status(guest)["objects"]["cq"]
    assert cost.exits["arm"] <= events + spare, "a CQ was armed twice for one event"


@pytest.mark.parametrize("kind", [Nfs, Nvme])
@pytest.mark.parametrize(
    "stack", [OURS, Stack(device={"completions": "held"})], ids=["at_once", "held"]
)
def test_reads_cost_no_needless_doorbell(cluster, kind):
    storage = kind(cluster)
    storage.connect()
    cluster.client.run(f"[ -b {storage.path} ] || truncate -s {4 * READS}K {storage.path}")
    with ExitStack() as counts:
        costs = [counts.enter_context(one_arm_for_each_event(cluster, g)) for g in cluster.guests]
        cluster.client.run(
            f"fio --name=read --filename={storage.path} --direct=1 --ioengine=libaio --readonly "
            f"--rw=randread --iodepth=16 --size={4 * READS}K"
        )
    storage.disconnect()
    cluster.client.console.allow(LAST_KEEP_ALIVE)

    # A tenth more is for opening the file, scanning for partitions and keep-alives.
    for cost in costs:
        assert cost.messages >= READS
        assert max(cost.exits["send"], cost.exits["recv"]) <= 1.1 * READS
