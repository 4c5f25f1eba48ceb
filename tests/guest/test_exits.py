"""What the data path costs in VM exits, as the model counts them, and in instructions.

How many posts share a doorbell, and how often a waiting poll rings, follow the clock.
tests/unit/provider asserts that on a clock of its own, and the benchmark measures it in guests.
"""

import pytest

from harness.instructions import count_verbs
from harness.perftest import perftest
from harness.stack import IN_TREE, OURS, Stack
from harness.workloads import cost_of, program

HELD = Stack(device={"completions": "held"})
COMPLETION_MODES = [OURS, HELD]
WRITES = 5120


@pytest.mark.parametrize("stack", COMPLETION_MODES)
def test_small_writes_are_sent_once_and_ring_no_more_than_once(cluster):
    cost = perftest(cluster, f"ib_write_bw -s 8 -n {WRITES}").cost
    assert (cost.messages, cost.bytes) == (WRITES, 8 * WRITES)
    assert 0 < cost.exits["send"] <= WRITES


@pytest.mark.parametrize(
    "command, writes_per_doorbell", [("PVRDMA_BATCH=off ib_write_bw", 1), ("ib_write_bw -l 32", 32)]
)
def test_posts_that_never_wait_ring_once_each(cluster, command, writes_per_doorbell):
    cost = perftest(cluster, f"{command} -s 8 -n {WRITES}").cost
    assert (cost.messages, cost.exits["send"]) == (WRITES, WRITES // writes_per_doorbell)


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


@pytest.mark.parametrize("stack, polls", [(OURS, 1), (HELD, 1 + 1000)])
def test_a_waiting_poll_rings_on_every_turn_only_if_completions_are_held(cluster, polls):
    with cost_of(cluster, cluster.client) as cost:
        cluster.client.run("waiting_poll 1000")
    assert cost.exits["poll"] == polls


@pytest.mark.parametrize("stack", COMPLETION_MODES)
def test_a_round_trip_rings_once_for_each_post(cluster):
    run = perftest(cluster, "ib_send_lat -n 200")
    for cost in run.cost, run.server_cost:
        assert (cost.exits["send"], cost.exits["recv"], cost.exits["arm"]) == (200, 200, 0)


def test_no_verb_of_a_ping_pong_takes_a_quarter_more_instructions_than_stock(cluster):
    ours = count_verbs(cluster.client)
    cluster.load(IN_TREE)
    stock = count_verbs(cluster.client)
    for verb, locked in {"post_recv": 1, "post_send": 2, "poll_send": 1, "poll_recv": 2}.items():
        assert ours[verb].instructions <= 1.25 * stock[verb].instructions, (verb, ours, stock)
        assert ours[verb].locked == locked, (verb, ours)
