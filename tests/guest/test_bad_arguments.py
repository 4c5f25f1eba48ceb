"""A bad argument to any verb gives the right errno and changes nothing."""

import pytest

from harness.device import dma_bytes
from harness.stack import Stack
from harness.workloads import cost_of

pytestmark = pytest.mark.prefers_debug_kernel


def check_changes_nothing(cluster, command):
    guest = cluster.client
    before = cluster.status(guest)["objects"], dma_bytes(guest)
    with cost_of(cluster, guest) as cost:
        guest.run(command)
    assert (cluster.status(guest)["objects"], dma_bytes(guest)) == before
    return cost


@pytest.mark.parametrize("verbs", "query mr cq qp modify post opcode srq ah".split())
def test_through_our_provider(cluster, verbs):
    cost = check_changes_nothing(cluster, f"bad_arguments {verbs}")
    assert cost.messages == 1, "only the good message that ends the program may reach the device"
    if verbs == "modify":
        # The model would refuse a bad one with the same errno.
        ways_to_rts, read_depths = 2 * 3, 2  # the device is left to judge those depths
        assert cost.commands["modify_qp"] == ways_to_rts + read_depths


@pytest.mark.parametrize("stack", [Stack("ours", "stock")])
def test_straight_to_the_driver(cluster):
    cost = check_changes_nothing(cluster, "bad_requests")
    # One of each for the reply that cannot be written, and the program's own PD, CQ and QP.
    created = {kind: cost.commands[f"create_{kind}"] for kind in ("pd", "cq", "srq", "qp")}
    assert created == {"pd": 2, "cq": 2, "srq": 1, "qp": 2}
