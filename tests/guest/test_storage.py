"""The kernel's own clients: fio writes and verifies over NFS and NVMe-oF."""

import time

import pytest

from harness import device
from harness.ethernet import Ethernet
from harness.model import UNTIL_CLEARED
from harness.stack import AWKWARD, OURS
from harness.storage import (
    MIB,
    Nfs,
    Nfs42,
    Nvme,
    NvmeWithSrq,
    check_fio,
    fio_command,
    take_reconnection_warnings,
    verify_by_rdma,
)
from harness.wait import wait_for

PAUSE_S = 60


def rdma_bytes(cluster):
    return sum(cluster.status(guest)["bytes"] for guest in cluster.guests)


@pytest.mark.prefers_debug_kernel
@pytest.mark.parametrize("kind", [Nfs, Nvme, NvmeWithSrq])
@pytest.mark.parametrize("stack", [OURS, AWKWARD], ids=["plain", "awkward"])
def test_fio_verifies(cluster, kind):
    check_fio(cluster, kind(cluster))


def reset(cluster, guest):
    with device.recovering(cluster, guest):
        cluster.model.inject(guest.adapter, "fatal")


@pytest.mark.topology(kernel="6.12")
def test_nfs_4_2_verifies_before_and_after_a_reset(cluster):
    """Unlike version 3, it has a session and a backchannel to bind to the new connection."""
    storage = Nfs42(cluster)
    storage.connect()
    cluster.client.run("grep 'vers=4.2,.*proto=rdma' /proc/mounts")
    verify_by_rdma(cluster, storage)
    reset(cluster, cluster.client)
    verify_by_rdma(cluster, storage)
    storage.disconnect()
    take_reconnection_warnings(cluster)


@pytest.mark.prefers_debug_kernel
def test_a_disconnect_during_a_reset_is_completed(cluster):
    """NFS leaks a connection that stays half closed, and crashes on it at the next unload.

    The server is reset too, so that it cannot close the connection from its end.
    """
    storage = Nfs(cluster)
    storage.connect()
    with device.recovering(cluster, cluster.client), device.recovering(cluster, cluster.server):
        for guest in cluster.guests:
            cluster.model.inject(guest.adapter, "refuse_activate", count=4)
            cluster.model.inject(guest.adapter, "fatal")
    cluster.client.wait_until("rdma resource show cm_id >cm_ids && [ ! -s cm_ids ]")
    storage.disconnect()
    take_reconnection_warnings(cluster)


def flap_link(cluster, guest):
    guest.machine.qmp("set_link", name="link0", up=False)
    guest.wait_until(f"grep DOWN {device.IBDEV}/ports/1/state")
    guest.machine.qmp("set_link", name="link0", up=True)
    guest.wait_until(f"grep ACTIVE {device.IBDEV}/ports/1/state")


def stall_until_a_restart(cluster, guest):
    cluster.model.inject(guest.adapter, "quiesce")
    Ethernet(guest).run("ip link set $dev mtu 1400; ip link set $dev mtu 1500")


def pause_within_a_command(cluster, guest):
    resets = device.counter(guest, "resets")
    faults = cluster.status(guest)["faults"]
    order = {"on": "create_pd", "delay_ms": UNTIL_CLEARED}
    with cluster.model.injected(guest.adapter, "delay_reply", **order):
        program = guest.start("create_each")
        wait_for("the command", lambda: cluster.status(guest)["faults"] > faults)
        guest.machine.qmp("stop")
    time.sleep(PAUSE_S)
    guest.machine.qmp("cont")
    assert program.wait() == "all created\n"
    assert device.counter(guest, "resets") == resets


@pytest.mark.prefers_debug_kernel
def test_no_write_is_lost_to_resets_a_link_flap_or_a_pause(cluster):
    """Both at once, to share the pause. Throttled, fio spends its time writing."""
    stores = [Nfs(cluster), NvmeWithSrq(cluster)]
    for storage in stores:
        storage.connect()
    loop = "while [ ! -e enough ]; do {}; done"
    cluster.client.run("rm -f enough")
    writers = [cluster.client.start(loop.format(fio_command(s, 8, "--rate=,2m"))) for s in stores]

    for disturb, guest in [
        (reset, cluster.client),
        (reset, cluster.server),
        (flap_link, cluster.client),
        (stall_until_a_restart, cluster.client),
        (pause_within_a_command, cluster.client),
    ]:
        # Linux's NVMe host gives up for good if its target is reset in the middle of a connect.
        cluster.client.wait_until("grep live /sys/class/nvme/nvme0/state")
        start = rdma_bytes(cluster)
        wait_for("traffic", lambda: rdma_bytes(cluster) > start + MIB)
        disturb(cluster, guest)
        assert not [ended.output[-2000:] for writer in writers if (ended := writer.poll())]

    cluster.client.run("touch enough")
    for writer in writers:
        assert "err= 0" in writer.wait(240)
    for storage in stores:
        storage.disconnect()
    take_reconnection_warnings(cluster)
