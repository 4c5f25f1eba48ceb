"""The device can go, fail or sleep with programs running, and the guest goes on."""

import pytest

from harness import device
from harness.stack import OURS, Stack
from harness.workloads import rping

pytestmark = pytest.mark.prefers_debug_kernel

# Our provider would stop ringing once its queue is full; the stock one never does.
PROVIDERS = [OURS, Stack("ours", "stock")]


def expect_news_of_the_loss(guest):
    guest.console.expect("resetting the device: the device is gone")
    # The second is QEMU's own remark on a configuration space of all ones.
    guest.console.allow("it does not answer|invalid PCI interrupt pin 255")


def start_survivor(guest, gone=False):
    """With gone, the device will not come back before the survivor has ended."""
    guest.run("rm -f flowing")
    survivor = guest.start("survivor flowing gone" if gone else "survivor flowing")
    guest.wait_until("[ -e flowing ]")
    return survivor


def check_rdma_works(cluster):
    assert rping(cluster).count("ping data") == 3


@pytest.mark.parametrize("how", ["unbind", "remove", "unload"])
@pytest.mark.parametrize("stack", PROVIDERS)
def test_device_leaves_under_traffic(cluster, stack, how):
    guest = cluster.client
    leave, come_back = {
        "unbind": (device.unbind_command(guest), device.bind_command(guest)),
        "remove": (
            f"echo 1 >/sys/bus/pci/devices/{guest.adapter.pci_address(1)}/remove",
            "echo 1 >/sys/bus/pci/rescan",
        ),
        "unload": ("rmmod vmw_pvrdma", f"rmmod vmxnet3; {stack.load_command()}"),
    }[how]
    survivor = start_survivor(guest, gone=True)

    # The survivor ends only after the event, so a removal that waited for it would never return.
    guest.run(leave)
    assert survivor.wait() == "survived a fatal event\n"
    assert not any(cluster.status(guest)["objects"].values())

    guest.run(come_back)
    cluster.links_up()
    check_rdma_works(cluster)


@pytest.mark.parametrize(
    "fault, order, message",
    [
        ("fatal", {}, "it reported a fatal error"),
        ("lose_reply", {"on": "create_pd"}, "CREATE_PD was not answered"),
        ("duplicate_handle", {"on": "create_cq"}, r"it gave CQ handle \d+ twice"),
    ],
    ids=["fatal", "lost_reply", "duplicate_handle"],
)
def test_recovery_from_failure(cluster, fault, order, message):
    guest = cluster.client
    objects = cluster.status(guest)["objects"]
    survivor = start_survivor(guest)

    with device.recovering(cluster, guest), cluster.model.injected(guest.adapter, fault, **order):
        guest.run("create_each")

    assert survivor.wait() == "survived a fatal event\n"
    guest.console.expect(f"resetting the device: {message}")
    assert cluster.status(guest)["objects"] == objects
    check_rdma_works(cluster)


def test_device_vanishes_and_returns(cluster):
    guest = cluster.client
    survivor = start_survivor(guest, gone=True)

    with cluster.model.injected(guest.adapter, "vanish"):
        assert guest.run("create_each") == "create_uc EIO\n"
        assert survivor.wait() == "survived a fatal event\n"
        assert "DOWN" in guest.run(f"cat {device.IBDEV}/ports/1/state")

    guest.wait_until(f"grep ACTIVE {device.IBDEV}/ports/1/state")
    expect_news_of_the_loss(guest)
    check_rdma_works(cluster)


def test_unbind_of_a_vanished_device(cluster):
    guest = cluster.client
    survivor = start_survivor(guest, gone=True)
    cluster.mark_disturbed()

    with cluster.model.injected(guest.adapter, "vanish"):
        guest.run(device.unbind_command(guest))

    assert survivor.wait() == "survived a fatal event\n"
    expect_news_of_the_loss(guest)


def test_suspend_and_resume(cluster):
    guest = cluster.client
    resets = cluster.status(guest)["resets"]
    survivor = start_survivor(guest)

    device.cause_outage(cluster, guest, "suspend")

    assert survivor.wait() == "survived a fatal event\n"
    assert cluster.status(guest)["resets"] == resets + 1
    cluster.links_up()
    check_rdma_works(cluster)


def test_pci_reset(cluster):
    guest = cluster.client
    survivor = start_survivor(guest)

    device.cause_outage(cluster, guest, "pci_reset")

    assert survivor.wait() == "survived a fatal event\n"
    check_rdma_works(cluster)
