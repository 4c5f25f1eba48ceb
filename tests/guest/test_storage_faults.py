"""Storage when the device fails at a bad moment, or when a program has taken all that it can."""

import re
from collections import Counter

import pytest

from guest.reconnect import reconnecting
from guest.tracepoints import TRACEFS, recording
from harness import device
from harness.personalities import SMALL_DEVICE
from harness.stack import Stack
from harness.storage import Nfs, Nvme, take_reconnection_warnings


def write_and_read(storage):
    storage.client.run(f"""
        head -c 64K /dev/urandom >data
        dd if=data of={storage.path} bs=64K oflag=direct
        dd if={storage.path} bs=64K count=1 iflag=direct | cmp - data""")


@pytest.mark.prefers_debug_kernel
@pytest.mark.parametrize("kind, fault", [(Nfs, "refusal"), (Nvme, "reset")])
def test_a_fault_in_a_reconnect_reaches_no_program(cluster, kind, fault):
    """A sample of slow/test_reconnect_sweep.py: the new QP's first MODIFY_QP."""
    with reconnecting(cluster, kind(cluster)) as reconnector:
        step = next(each for each in reconnector.rehearse() if each.detail == "init")
        reconnector.reconnect_with(fault, step)


@pytest.mark.prefers_debug_kernel
@pytest.mark.parametrize("stack", [Stack(device=SMALL_DEVICE)], ids=["small"])
def test_a_program_cannot_take_what_a_mount_needs(cluster):
    guest = cluster.client
    guest.run("rm -f hoarded")
    guest.start("hoard >hoarded")
    guest.wait_until("[ -s hoarded ]")
    taken = cluster.status(guest)["objects"]

    storage = Nfs(cluster)
    storage.connect()
    write_and_read(storage)
    storage.disconnect()

    assert guest.run("cat hoarded").split() == ["ENOMEM"] * 4
    # A device this small keeps a quarter of each kind for the kernel, and no more.
    shown = dict(re.findall(r"max_(\w+):\s+(\d+)", guest.run("ibv_devinfo -v")))
    for kind in "pd", "cq", "qp", "mr":
        assert taken[kind] == int(shown[kind]) == SMALL_DEVICE[f"max_{kind}"] * 3 // 4


@pytest.mark.topology(kernel="6.12")
def test_unbinding_a_halted_device_waits_for_no_retries(cluster):
    """The connection manager would send each message 16 times, over more than a minute."""
    guest = cluster.client
    cluster.mark_disturbed()
    stores = nfs, _ = Nfs(cluster), Nvme(cluster)
    for storage in stores:
        storage.connect()

    with recording(guest, "ib_mad:ib_mad_ib_send_mad") as trace:
        with cluster.model.injected(guest.adapter, "refuse_activate", count=0):
            cluster.model.inject(guest.adapter, "fatal")
            guest.console.expect("it refused ACTIVATE")
            guest.wait_until(f"grep ib_mad_ib_send_mad {TRACEFS}/trace")
            guest.run(f"echo unbinding >{TRACEFS}/trace_marker; {device.unbind_command(guest)}")
    before, _, during = "\n".join(trace).partition("unbinding")
    message = re.compile(r"tid (0x\w+) attr_id (0x\w+)")
    assert message.search(before)
    # Once as if lost, before the driver has begun to leave, and once to fail.
    assert max(Counter(message.findall(during)).values(), default=0) <= 2

    guest.run(device.bind_command(guest))
    cluster.links_up()
    write_and_read(nfs)
    for storage in stores:
        storage.disconnect()
    take_reconnection_warnings(cluster)
