"""Send queues and CQs beyond the device's: see docs/provider.md."""

import pytest

from harness import device
from harness.perftest import perftest
from harness.stack import AWKWARD, OURS, Stack

ON_IN_TREE_DRIVER = Stack("in-tree", "ours")
DEVICES = [OURS, pytest.param(AWKWARD, id="awkward")]


@pytest.mark.parametrize("stack", [*DEVICES, ON_IN_TREE_DRIVER])
@pytest.mark.parametrize("case", ["unsignalled_runs", "datagrams", "sleep_on_the_send_cq", "drain"])
def test_deep_send_queue(cluster, case):
    cluster.client.run(f"deep_sends {case}")


@pytest.mark.parametrize("stack", DEVICES)
def test_a_sleeper_on_another_cq_keeps_a_deep_send_queue_going(cluster):
    cluster.client.run("deep_sends sleep_on_another_cq")


@pytest.mark.parametrize("stack", DEVICES)
def test_perftest_with_a_deep_send_queue(cluster):
    cost = perftest(cluster, "ib_write_bw -s 8 -t 4096 -n 10000").cost
    assert (cost.messages, cost.bytes) == (10000, 80000)


@pytest.mark.parametrize("stack", DEVICES)
@pytest.mark.parametrize("case", ["as_spdk", "one_event_per_arm"])
def test_growing_cq(cluster, case):
    cluster.client.run(f"growing_cq {case}")


@pytest.mark.prefers_debug_kernel
def test_a_grown_cq_answers_an_arm_that_overtakes_an_event(cluster):
    """On one of the two CPUs, the program runs beside the interrupt."""
    for cpu in 0, 1:
        cluster.client.run(f"taskset -c {cpu} growing_cq arms_in_quick_succession")


@pytest.mark.parametrize("stack, setting", [(OURS, "off"), (ON_IN_TREE_DRIVER, "on")])
def test_a_cq_that_cannot_grow(cluster, setting):
    cluster.client.run(f"PVRDMA_DEEP_QUEUES={setting} growing_cq refused")


def test_a_cq_that_its_qps_have_outgrown_says_so_once(cluster):
    assert cluster.client.run("growing_cq too_late 2>&1 >/dev/null") == (
        "libpvrdma: a CQ of 64 cannot grow to 128: its QPs, with 65 WRs, would keep the old size\n"
    )


@pytest.mark.prefers_debug_kernel
@pytest.mark.parametrize(
    "command", ["growing_cq overflow", "growing_cq bad_joins", "deep_sends sleep_on_another_cq"]
)
def test_the_drivers_cq_methods(cluster, command):
    cluster.client.run(command)


@pytest.mark.prefers_debug_kernel
def test_a_reset_wakes_a_grown_cq_once(cluster):
    program = device.CuedProgram(cluster.client, "growing_cq across_a_reset")
    device.cause_outage(cluster, cluster.client, "pci_reset")
    program.finish()
