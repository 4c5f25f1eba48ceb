"""Running guests keep their addresses on the right MACs across install, reboot and removal."""

from dataclasses import replace

import pytest

from harness.disk import make_disks, watched
from harness.installation import INSTALL_MODULE_PACKAGE
from harness.network_cases import CASES, boot_cases, check_addresses, check_rdma_beside_vmxnet3

pytestmark = pytest.mark.packages("demo", "test")

TIMEOUT = 1800
PREPARATION = "update-initramfs -u; cp /mnt/shared/modules/*.deb /srv/modules.deb"


@pytest.mark.parametrize("names", ["driver-pattern", "udev-ifnames"])
def test_install_reboot_remove_reboot(clean, module_package, names):
    cases = [CASES[name] for name in names.split("-")]
    make_disks([clean.staged(case.configure(number) + PREPARATION)
                for number, case in enumerate(cases)])

    with watched(boot_cases(clean, cases), power_off=True) as cluster:
        check_addresses(cluster, cases)
        for output in cluster.run_on_both("dpkg --install /srv/modules.deb", TIMEOUT):
            assert "vmxnet3 gets the Ethernet function" in output
        check_addresses(cluster, cases)

    with watched(boot_cases(clean, cases), power_off=True) as cluster:
        check_addresses(cluster, cases)
        check_rdma_beside_vmxnet3(cluster)
        cluster.run_on_both("dpkg --purge pvrdma-modules-$(uname -r)", TIMEOUT)
        check_addresses(cluster, cases)

    with watched(boot_cases(clean, cases)) as cluster:
        check_addresses(cluster, cases)
        assert not any("vmw_pvrdma" in modules for modules in cluster.run_on_both("lsmod"))


def test_opting_in_moves_the_names_and_the_boot_argument_rescues(clean, module_package):
    """Both have ethernet=1 in the initramfs. The second was configured for the names that gives."""
    rescued = replace(CASES["ifnames"], arguments="net.ifnames=0 vmw_pvrdma.ethernet=0")
    settled = replace(CASES["ifnames"], match="Name=eth0", interface="eth0", plain_interface="eth1")
    opt_in = f"{INSTALL_MODULE_PACKAGE}; pvrdma-ethernet on"
    make_disks([clean.staged(case.configure(number) + opt_in)
                for number, case in enumerate([CASES["ifnames"], settled])])

    with watched(boot_cases(clean, [rescued, settled])) as cluster:
        check_addresses(cluster, [rescued, settled])
        parameters = cluster.run_on_both("cat /sys/module/vmw_pvrdma/parameters/ethernet")
        assert parameters == ["N\n", "Y\n"]

        # As an upgrade finds a guest that never made a choice.
        upgrade = "rm /etc/modprobe.d/*vmw_pvrdma*; pvrdma-ethernet configure; pvrdma-ethernet"
        left, kept = cluster.run_on_both(upgrade)
        assert "vmxnet3 gets" in left and "/proc/cmdline has vmw_pvrdma.ethernet=0" in left
        assert "our driver gets" in kept and "have settled under our driver" in kept
