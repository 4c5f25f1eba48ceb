"""A device that misbehaves earns errors, and costs the guest nothing."""

import pytest

from harness import device
from harness.model import UNTIL_CLEARED
from harness.stack import OURS, Stack
from harness.wait import wait_for
from harness.workloads import rping

pytestmark = pytest.mark.prefers_debug_kernel

NOTIFICATION_SLOTS = 1024
CREATES = [f"create_{kind}" for kind in ["uc", "pd", "mr", "cq", "srq", "qp"]]


@pytest.fixture
def guest(cluster):
    """The guest to test, which must end with the objects and memory that it began with."""
    guest = cluster.client
    before = cluster.status(guest)["objects"], device.dma_bytes(guest)
    yield guest
    assert (cluster.status(guest)["objects"], device.dma_bytes(guest)) == before


@pytest.mark.parametrize("fault", ["refuse", "refuse_in_reply"])
def test_each_command_is_refused_in_turn(cluster, guest, fault):
    for command in [*CREATES, "modify_qp"]:
        with cluster.model.injected(guest.adapter, fault, on=command):
            errno = "EINVAL" if command == "modify_qp" else "EREMOTEIO"
            assert guest.run("create_each") == f"{command} {errno}\n"
    assert "the device refused CREATE_" in guest.run("dmesg")


@pytest.mark.parametrize("stack", [Stack(device={"max_uar": 2})])
def test_refused_context_gives_back_the_only_doorbell_page(cluster, guest):
    with cluster.model.injected(guest.adapter, "refuse", on="create_uc"):
        assert guest.run("create_each") == "create_uc EREMOTEIO\n"
    assert guest.run("create_each") == "all created\n"


@pytest.mark.parametrize("command", ["create_pd", "create_cq", "create_srq", "create_qp"])
def test_handle_out_of_range(cluster, guest, command):
    with cluster.model.injected(guest.adapter, "bad_handle", on=command, value=1 << 24):
        assert guest.run("create_each") == f"{command} EPROTO\n"
    guest.console.expect("handle 0x1000000: too large|QP number")


def test_large_handle_of_a_region(cluster, guest):
    with cluster.model.injected(guest.adapter, "bad_handle", on="create_mr", value=0xFFFFFFF0):
        assert guest.run("create_each") == "all created\n"


def test_signals_abandon_no_command(cluster, guest):
    with cluster.model.injected(guest.adapter, "delay_reply", delay_ms=10, count=0):
        assert guest.run("create_each signals") == "all created\n" * 5


def test_stray_and_lost_interrupts(cluster, guest):
    for cause in ["response", "async", "cq"]:
        cluster.model.inject(guest.adapter, "interrupt", cause=cause)
    with cluster.model.injected(guest.adapter, "drop_interrupt", cause="response", count=0):
        assert guest.run("create_each") == "all created\n"


def test_late_reply_answers_no_other_command(cluster, guest):
    pds = cluster.status(guest)["objects"]["pd"]
    order = {"on": "create_pd", "delay_ms": UNTIL_CLEARED}
    with cluster.model.injected(guest.adapter, "delay_reply", **order):
        assert guest.run("create_each") == "create_pd ETIMEDOUT\n"
    guest.wait_until("create_each | grep 'all created'")
    assert cluster.status(guest)["objects"]["pd"] == pds, "the late reply's PD has no owner"
    guest.console.expect("CREATE_PD was not answered")


def test_events_for_nothing_are_ignored(cluster, guest):
    events = device.counter(guest, "async_events")
    types = [0, 1, 14, 16, 11, 19, 0xFFFFFFFF]
    for event in types:
        cluster.model.inject(guest.adapter, "event", event=event, handle=0xFFFFFF00)
    cluster.model.inject(guest.adapter, "notify", handle=0xFFFFFFFF, count=3)
    assert rping(cluster).count("ping data") == 3
    assert device.counter(guest, "async_events") == events + len(types)


@pytest.mark.parametrize("qp_handle", ["huge", "unused", "real"])
def test_stray_completion_blocks_no_kernel_cq(cluster, guest, qp_handle):
    dropped = device.counter(guest, "bad_cqes")
    queues = cluster.model.queues(guest.adapter)
    qp = {"huge": 0xFFFFFFFF, "unused": 100, "real": queues["qp"][0]["handle"]}[qp_handle]
    cluster.model.inject(guest.adapter, "cqe", handle=queues["cq"][0]["handle"], value=qp)
    assert rping(cluster).count("ping data") == 3
    assert device.counter(guest, "bad_cqes") == dropped + 1


def test_corrupt_indices_of_a_program_are_errors(cluster, guest):
    guest.run("rm -f ready go")
    program = guest.start("corrupt_rings")
    guest.wait_until("[ -e ready ]")
    queues = cluster.model.queues(guest.adapter)
    for ring, kind in ("cq", "cq"), ("sq", "qp"), ("rq", "qp"):
        handle, = [each["handle"] for each in queues[kind] if each["context"]]
        order = {"ring": ring, "handle": handle, "value": 1 << 30}
        cluster.model.inject(guest.adapter, "corrupt_index", **order)
    guest.run("touch go")
    assert program.wait() == "all refused\n"


def test_refused_gid_does_not_stop_a_recovery_and_is_bound_later(cluster, guest):
    resets = device.counter(guest, "resets")
    gids = cluster.status(guest)["objects"]["gid"]
    with cluster.model.injected(guest.adapter, "refuse", on="create_bind"):
        device.cause_outage(cluster, guest, "fatal")
    wait_for("the refused GID", lambda: cluster.status(guest)["objects"]["gid"] == gids)
    assert device.counter(guest, "resets") == resets + 1


@pytest.mark.parametrize("command", ["create_pd", "create_mr", "create_cq", "create_qp"])
def test_recovery_starts_again_after_a_refusal(cluster, guest, command):
    device.clear_back_off(cluster, guest)
    with cluster.model.injected(guest.adapter, "refuse", on=command):
        with device.recovering(cluster, guest):
            cluster.model.inject(guest.adapter, "fatal")
    guest.console.expect("it reported a fatal error")
    assert device.take_failed_recoveries(cluster, guest) == 1
    assert rping(cluster).count("ping data") == 3


def test_overrun_of_the_notification_ring_loses_no_wakeup(cluster, guest):
    overruns = device.counter(guest, "event_ring_overruns")
    guest.run("rm -f armed go posted")
    program = guest.start("wake_all")
    guest.wait_until("[ -e armed ]")
    with cluster.model.injected(guest.adapter, "hold_interrupts", cause="cq"):
        guest.wait_until("touch go; [ -e posted ]")
    assert program.wait() == "1100 woken\n"
    assert device.counter(guest, "event_ring_overruns") > overruns


def test_a_full_notification_ring_counts_as_overrun(cluster, guest):
    """A device that drops what does not fit leaves no other trace."""

    def counters():
        return [device.counter(guest, each) for each in ("cq_notifications", "event_ring_overruns")]

    notifications, overruns = counters()
    for count in NOTIFICATION_SLOTS - 1, NOTIFICATION_SLOTS:
        with cluster.model.injected(guest.adapter, "hold_interrupts", cause="cq"):
            cluster.model.inject(guest.adapter, "notify", handle=0xFFFFFFFF, count=count)
        notifications += count
        overruns += count == NOTIFICATION_SLOTS
        wait_for(f"the count of {count} entries", lambda: counters() == [notifications, overruns])


def test_each_command_of_a_probe_is_refused_in_turn(cluster):
    guest = cluster.client
    cluster.mark_disturbed()
    guest.run(device.unbind_command(guest))
    nrefused = 0
    while True:
        cluster.model.inject(guest.adapter, "refuse", skip=nrefused)
        bound = not guest.attempt(device.bind_command(guest)).status
        if bound:
            guest.wait_until(f"grep ACTIVE {device.IBDEV}/ports/1/state")
        unspent = cluster.model.withdraw_faults(guest.adapter)
        if bound:
            guest.run(device.unbind_command(guest))
        assert not any(cluster.status(guest)["objects"].values())
        if unspent:
            break
        nrefused += 1
    assert bound, "the probe failed with nothing refused"
    assert nrefused >= 10
    guest.console.expect(r"\] (infiniband |vmw_pvrdma|add_roce_gid|__ib_cache_gid_add|ib_mad)")


@pytest.mark.parametrize(
    "settings, reason",
    [
        ({"version": 16}, "its version is below 17"),
        ({"gid_types": 3}, "no single RoCE version"),
        ({"max_qp": 0}, "it allows no queue pair"),
        ({"max_uar": 0}, "it has no doorbell page"),
    ],
)
def test_unusable_capabilities_are_refused(unloaded, settings, reason):
    guest = unloaded.client
    unloaded.model.configure(guest.adapter, **settings)
    guest.run("modprobe vmw_pvrdma")
    assert not guest.run("ls /sys/class/infiniband")
    guest.console.expect(reason)


HUGE = {name: 0xFFFFFFFF for name in "max_qp max_cq max_cqe max_qp_wr max_uar max_mr".split()}


@pytest.mark.parametrize("stack", [Stack(device=HUGE)], ids=["huge"])
def test_huge_limits_work(unloaded):
    unloaded.run_on_both("modprobe -a vmxnet3 vmw_pvrdma rdma_ucm")
    assert unloaded.client.run("ls /sys/class/infiniband"), "the device was refused"
    unloaded.links_up()
    assert rping(unloaded).count("ping data") == 3


@pytest.mark.parametrize("stack", [OURS, Stack(device=HUGE)], ids=["usual", "huge"])
def test_idle_memory(unloaded):
    """Without the RDMA core's own CQ and QP, which are refused."""
    guest = unloaded.client
    with unloaded.model.injected(guest.adapter, "refuse", on="create_cq", count=0):
        guest.run("modprobe vmw_pvrdma")
    guest.console.expect("infiniband vmw_pvrdma")
    assert 0 < device.dma_bytes(guest) <= 64 << 10
