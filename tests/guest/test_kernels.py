"""The oldest and the newest supported kernels: the module builds with no warning, and works."""

import re
from dataclasses import replace

import pytest

from harness import device
from harness.kernel import Kernel
from harness.paths import CHECKOUT
from harness.stack import OURS
from harness.workloads import program, rping

# The end of the range that the README promises.
NEWEST = (7, 3)
ETHERNET_DRIVERS = {"5.10": "vmxnet3", "6.1": "vmw_pvrdma", "newest": "vmw_pvrdma"}
ETHERNET_PARAMETER = "/sys/module/vmw_pvrdma/parameters/ethernet"

on_each_kernel = pytest.mark.parametrize(
    "series",
    [pytest.param(each, marks=pytest.mark.topology(kernel=each)) for each in ETHERNET_DRIVERS],
)


def ethernet_driver_info(guest):
    netdev = f"$(ls /sys/bus/pci/devices/{guest.adapter.pci_address(0)}/net)"
    return dict(re.findall(r"(\S+): (.*)", guest.run(f"ethtool -i {netdev}")))


@on_each_kernel
def test_the_module_has_its_version_and_the_halves_that_the_kernel_can_carry(cluster, series):
    guest = cluster.client
    major, minor = Kernel(guest.run("uname -r")).version
    assert (major, minor) >= NEWEST if series == "newest" else f"{major}.{minor}" == series

    [version] = re.findall('PACKAGE_VERSION="(.+)"', (CHECKOUT / "dkms.conf").read_text())
    assert guest.run("cat /sys/module/vmw_pvrdma/version") == f"{version}\n"

    info = ethernet_driver_info(guest)
    assert info["driver"] == ETHERNET_DRIVERS[series]
    has_ethernet = info["driver"] == "vmw_pvrdma"
    assert (info["version"] == version) == has_ethernet
    assert ("vmw_pvrdma_eth" in guest.run("modinfo -F alias vmw_pvrdma").split()) == has_ethernet
    assert guest.run(f"cat {ETHERNET_PARAMETER}") == ("Y\n" if has_ethernet else "N\n")


@on_each_kernel
def test_sysfs_has_our_files_and_counts_what_a_program_sends(cluster, series):
    guest = cluster.client
    files = guest.run(f"ls {device.IBDEV}/").split()
    assert "dma_bytes" in files and "hw_counters" not in files  # only the port has counters

    before = device.counter(guest, "tx_messages")
    program(cluster, "compare_bytes")
    assert device.counter(guest, "tx_messages") - before >= 60
    standard = f"cat {device.IBDEV}/ports/1/counters/unicast_xmit_packets"
    assert device.read_number(guest, standard) == device.counter(guest, "tx_messages")


@on_each_kernel
def test_traffic_bad_input_recovery_and_unload(cluster, series):
    guest = cluster.client
    guest.run("abandoned_posts stop; abandoned_posts deregister")
    for provider in ["ours", "stock"]:
        cluster.load(replace(OURS, provider=provider))
        assert program(cluster, "compare_bytes")[1] == "60 transfers compared\n"
    guest.run("bad_requests")

    survivor = guest.start("survivor flowing")
    guest.wait_until("[ -e flowing ]")
    with device.recovering(cluster, guest):
        cluster.model.inject(guest.adapter, "fatal")
    assert survivor.wait() == "survived a fatal event\n"
    guest.console.expect("resetting the device")
    assert rping(cluster).count("ping data") == 3

    cluster.unload()
    assert not any(cluster.status(guest)["objects"].values())


@pytest.mark.topology(kernel="5.10")
def test_without_the_ethernet_half_either_module_may_load_first(unloaded):
    unloaded.server.run("modprobe vmxnet3; modprobe vmw_pvrdma")
    unloaded.client.run("modprobe vmw_pvrdma ethernet=1; modprobe vmxnet3")
    assert unloaded.client.run(f"cat {ETHERNET_PARAMETER}") == "N\n"

    unloaded.run_on_both("modprobe rdma_ucm")
    unloaded.links_up()
    assert rping(unloaded).count("ping data") == 3
