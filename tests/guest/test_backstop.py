"""The driver's timer, and what a process that leaves doorbells to it may do."""

import math

import pytest

from harness import device
from harness.workloads import cost_of, growth

# A test of the timer asks for the checkers. Their kernel has no seccomp and no mount namespaces.
with_checkers = pytest.mark.prefers_debug_kernel

SLOTS = 63
RINGS_PER_TICK = 16


def read_counters(guest):
    names = ["starts", "ticks", "misses"]
    return {name: device.counter(guest, f"backstop_{name}") for name in names}


def run_counted(guest, command):
    before = read_counters(guest)
    guest.run(command)
    return growth(before, read_counters(guest))


def start_ticking(guest, prefix=""):
    guest.run("rm -f ticking")
    process = guest.start(f"{prefix} raw_notes keep_ticking")
    guest.wait_until("[ -e ticking ]")
    await_a_miss(guest)
    return process


def await_a_miss(guest):
    misses = device.counter(guest, "backstop_misses")
    guest.wait_until(f"[ $(cat {device.IBDEV}/ports/1/hw_counters/backstop_misses) -gt {misses} ]")


@pytest.mark.parametrize("how", ["stop", "spin_in_real_time"])
def test_the_timer_rings_for_a_process_that_does_not(cluster, how):
    assert run_counted(cluster.client, f"abandoned_posts {how}")["misses"] > 0


@pytest.mark.parametrize(
    "how", ["die", "execute", "close_device", "deregister", "fail_qp", "allocate"]
)
def test_no_command_overtakes_a_post(cluster, how):
    assert run_counted(cluster.client, f"abandoned_posts {how}")["starts"] == 0


@pytest.mark.parametrize(
    "freedom", ["count_threads", "exit_last_thread", "change_namespaces", "drop_root"]
)
def test_a_process_keeps_its_freedoms(cluster, freedom):
    assert run_counted(cluster.client, f"process_freedoms {freedom}")["starts"] > 0


def test_posts_ring_at_once_if_the_timer_may_not_be_started(cluster):
    cluster.client.run("process_freedoms refuse_ioctl")


def test_an_idle_context_runs_no_timer(cluster):
    guest = cluster.client
    guest.run("rm -f idle")
    before = read_counters(guest)
    guest.start("raw_notes idle")
    guest.wait_until("[ -e idle ]")
    # Two find the note and its clearing, and the timer lingers for two more than that, plus one.
    assert growth(before, read_counters(guest))["ticks"] <= 7
    assert run_counted(guest, "sleep 0.5")["ticks"] <= 1  # the one that follows is_ticking


@with_checkers
def test_a_tick_does_bounded_work(cluster):
    with cost_of(cluster, cluster.client) as cost:
        counted = run_counted(cluster.client, "raw_notes own_queue")
    assert cost.exits["send"] == counted["misses"] == SLOTS
    # One more tick finds the last notes cleared, and the timer lingers for two more than all those.
    busy_ticks = math.ceil(SLOTS / RINGS_PER_TICK) + 1
    assert counted["ticks"] >= 2 * busy_ticks + 2, "a tick rang for too many notes"


@with_checkers
def test_a_note_reaches_no_other_context(cluster):
    with cost_of(cluster, cluster.client) as cost:
        cluster.client.run("raw_notes other_queues")
    assert cost.exits["total"] == cost.exits["register"]


def test_the_timer_watches_a_bounded_number_of_contexts(cluster):
    cluster.client.run("raw_notes many_contexts")


@with_checkers
@pytest.mark.parametrize("how", ["reset", "suspend", "unbind", "unload"])
def test_the_timer_ends_with_the_context(cluster, how):
    guest = cluster.client
    ticking = start_ticking(guest)
    cluster.mark_disturbed()
    if how in ["reset", "suspend"]:
        cluster.model.inject(guest.adapter, "excuse")
    guest.run(
        {
            "reset": device.pci_reset_command(guest),
            "suspend": device.SUSPEND_AND_RESUME,
            "unbind": f"{device.unbind_command(guest)}; {device.bind_command(guest)}",
            "unload": "rmmod vmw_pvrdma; modprobe vmw_pvrdma",
        }[how]
    )
    assert ticking.wait() == "EIO\n"

    cluster.links_up()
    assert run_counted(guest, "abandoned_posts stop")["misses"] > 0


@with_checkers
def test_the_timer_rings_again_for_a_context_that_outlived_a_reset(cluster):
    guest = cluster.client
    program = device.CuedProgram(guest, "kept_context leave_doorbell_to_timer")
    device.cause_outage(cluster, guest, "pci_reset")
    misses = device.counter(guest, "backstop_misses")
    program.finish()
    assert device.counter(guest, "backstop_misses") == misses + 1


@with_checkers
@pytest.mark.topology(cpus=2)
def test_the_timer_outlives_its_cpu(cluster):
    guest = cluster.client
    ticking = start_ticking(guest, "taskset 2")
    guest.run("echo 0 >/sys/devices/system/cpu/cpu1/online")
    await_a_miss(guest)
    guest.run("echo 1 >/sys/devices/system/cpu/cpu1/online; rm ticking")
    assert ticking.wait() == "rang to the end\n"
    guest.console.allow("no longer affine to cpu1")
