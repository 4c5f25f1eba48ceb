"""What the data path costs in VM exits, as the model counts them."""

import pytest

from harness.stack import OURS, Stack
from harness.workloads import cost_of, perftest, program

COMPLETION_MODES = [OURS, Stack(device={"completions": "held"})]


@pytest.mark.parametrize("stack", COMPLETION_MODES)
def test_small_writes_share_doorbells(cluster):
    with cost_of(cluster, cluster.client) as cost:
        perftest(cluster, "ib_write_bw -s 8")
    assert cost.messages in (5000, 2 * 5000)  # twice if perftest failed to time the clock
    assert cost.exits["total"] <= 0.1 * cost.messages


@pytest.mark.parametrize("stack, exits_per_poll", [(OURS, 0), (Stack("ours", "stock"), 1)])
def test_idle_poll(cluster, exits_per_poll):
    with cost_of(cluster, cluster.client) as cost:
        cluster.client.run("idle_poll 1000")
    assert cost.exits["total"] - cost.exits["register"] == 1000 * exits_per_poll


@pytest.mark.parametrize("stack", COMPLETION_MODES)
def test_unpolled_burst_arrives(cluster):
    with cost_of(cluster, cluster.client) as cost:
        server_output, _ = program(cluster, "unpolled_burst")
    assert server_output == "101 writes arrived\n"
    assert cost.exits["poll"] == 0
