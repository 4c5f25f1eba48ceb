"""Guests that systemd boots stay reachable, whatever their configuration or the device does."""

import pytest

from harness.disk import INTERFACE, DiskCluster, logged_in, make_disks, watched
from harness.doctor import Answer
from harness.installation import INSTALL_MODULE_PACKAGE
from harness.network_cases import CASES, boot_cases, check_addresses, check_rdma_beside_vmxnet3
from harness.topology import Adapter, Topology

pytestmark = pytest.mark.packages("demo", "test")

FAULTS = ["refuse_activate", "no_interrupts"]
HAND_OVER = "handing the Ethernet function to vmxnet3"
FAILURES = ("NETDEV WATCHDOG|a queue has stopped|refused to activate"
            "|probe with driver vmw_pvrdma_eth failed")

BOTH = ["vmw_pvrdma", "vmxnet3"]
LIST_MODULES = "cut -d ' ' -f 1 /proc/modules | grep -x -e vmxnet3 -e vmw_pvrdma | sort"
# Administrators have this for the in-tree driver. Our softdep leads the other way.
SOFTDEP_LOOP = "echo softdep vmw_pvrdma pre: vmxnet3 >/etc/modprobe.d/order.conf"


class FaultyCluster(DiskCluster):
    """Each guest's device has one of the faults, from the start, under any driver but vmxnet3."""

    def _start_machine(self, number):
        self.model.nic(Adapter(number, 0)).inject(FAULTS[number], count=0, ours_only=True)
        return super()._start_machine(number)


def test_addresses_stay_on_their_macs_after_installing(clean, module_package):
    """The slow tests have every case, installed and removed in running guests."""
    cases = [CASES["driver"], CASES["ifnames"]]
    make_disks([clean.staged(case.configure(number) + INSTALL_MODULE_PACKAGE)
                for number, case in enumerate(cases)])
    with watched(boot_cases(clean, cases)) as cluster:
        check_addresses(cluster, cases)
        check_rdma_beside_vmxnet3(cluster)


@pytest.fixture(scope="module")
def failed_over(clean, from_clone):
    make_disks([from_clone, from_clone])
    with watched(FaultyCluster(clean, Topology(ethernet="model"))) as cluster:
        # Nothing is sent for the tests' sake until the guests have helped themselves.
        for guest in cluster.guests:
            guest.wait_until(f"readlink /sys/class/net/{INTERFACE}/device/driver | grep vmxnet3")
        cluster.expect_in_logs(HAND_OVER, also=FAILURES)
        yield cluster


def test_vmxnet3_takes_over_a_device_that_fails_our_driver(failed_over):
    failed_over.wait_for_addresses()
    failed_over.check_interface("vmxnet3")
    check_rdma_beside_vmxnet3(failed_over)
    for guest in failed_over.guests:
        answer = Answer.parse(guest.attempt(logged_in("pvrdma-doctor --json")))
        assert answer.verdict == (0, ["memlock-low", "stock-ethernet"])


def test_unloading_either_driver_leaves_the_other_serving(failed_over):
    cluster = failed_over
    for guest in cluster.guests:
        cluster.nic(guest).clear_faults()

    for command, modules, driver in [
        ("rmmod vmw_pvrdma vmxnet3; modprobe vmxnet3", BOTH, "vmw_pvrdma_eth"),
        ("modprobe -r vmxnet3", ["vmw_pvrdma"], "vmw_pvrdma_eth"),
        ("modprobe -r vmw_pvrdma", ["vmxnet3"], "vmxnet3"),
        ("modprobe vmw_pvrdma; modprobe -r vmw_pvrdma", ["vmxnet3"], "vmxnet3"),
        (f"{SOFTDEP_LOOP}; rmmod vmxnet3; modprobe vmxnet3", BOTH, "vmxnet3"),
    ]:
        for output in cluster.run_on_both(f"{command}; {LIST_MODULES}"):
            assert output.split() == modules, command
        cluster.wait_for_addresses()
        cluster.check_interface(driver)
