"""Network configurations that a change of driver would break, for guests booted from disks.

Each guest also has a plain VMXNET3 in an earlier slot, with an address of its own.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from harness.disk import INTERFACE, DiskCluster
from harness.topology import PLAIN_NIC_SLOT, Adapter, Topology
from harness.tree import Tree
from harness.wait import PATIENCE
from harness.workloads import rping

PLAIN_MAC, PLAIN_ADDRESS = "52:54:00:12:34:56", "198.51.100.1"

# Only the drivers that the guests need, so that they can pack it themselves in little time.
SMALL_INITRAMFS = """
echo MODULES=list >/etc/initramfs-tools/conf.d/small
printf '%s\\n' virtio_pci virtio_blk ext4 vmxnet3 >/etc/initramfs-tools/modules
"""

NETWORK_FILE = """
printf '[Match]\\n{match}\\n[Network]\\nAddress={address}/28\\n' \\
    >/etc/systemd/network/{name}.network
"""

RENAME = """
echo 'SUBSYSTEM=="net", DRIVERS=="vmxnet3", ATTR{address}=="@MAC@", NAME="lan0"' \\
    >/etc/udev/rules.d/70-lan.rules
"""


@dataclass(frozen=True)
class Case:
    match: str
    interface: str = INTERFACE
    plain_interface: str = f"enp0s{PLAIN_NIC_SLOT}"
    setup: str = ""
    arguments: str = ""

    def configure(self, number: int) -> str:
        """A script for the tree of that guest. networkd takes the first file that matches."""
        adapter = Adapter(number, 0)
        return (
            NETWORK_FILE.format(name="plain", match=f"Name={self.plain_interface}",
                                address=PLAIN_ADDRESS)
            + NETWORK_FILE.format(name="pvrdma", match=self.match, address=adapter.ipv4)
            + f"echo 'GRUB_CMDLINE_LINUX=\"{self.arguments}\"' >/etc/default/grub\n"
            + self.setup.replace("@MAC@", adapter.mac)
            + SMALL_INITRAMFS
        )


CASES = {
    "driver": Case("Driver=vmxnet3"),
    "pattern": Case("Driver=vmx*"),
    "udev": Case("Name=lan0", "lan0", setup=RENAME),
    "ifnames": Case("Name=eth1", "eth1", "eth0", arguments="net.ifnames=0"),
}


def boot_cases(tree: Tree, cases: Sequence[Case]) -> DiskCluster:
    return DiskCluster(tree, Topology(plain_nic=True), [case.arguments for case in cases])


def check_addresses(cluster: DiskCluster, cases: Sequence[Case]) -> None:
    """Each is on the right MAC address and name, and the guests reach each other."""
    for guest, case in zip(cluster.guests, cases):
        guest.wait_until(f"ip address | grep {PLAIN_ADDRESS}/")
        found = {
            address["local"]: (link["address"], link["ifname"])
            for link in json.loads(guest.run("ip -json address"))
            for address in link["addr_info"] if address["scope"] == "global"
        }
        assert found == {guest.adapter.ipv4: (guest.adapter.mac, case.interface),
                         PLAIN_ADDRESS: (PLAIN_MAC, case.plain_interface)}, case
    cluster.client.run(f"ping -c 1 -w {PATIENCE} {cluster.server.adapter.ipv4}")


def check_rdma_beside_vmxnet3(cluster: DiskCluster) -> None:
    for guest in cluster.guests:
        driver = guest.run(f"readlink /sys/bus/pci/devices/{guest.adapter.pci_address(0)}/driver")
        assert driver.endswith("/vmxnet3\n"), driver
        guest.run("test -e /sys/module/vmw_pvrdma/parameters/ethernet")
        guest.wait_until("grep ACTIVE /sys/class/infiniband/*/ports/1/state && "
                         "grep -s :ffff: /sys/class/infiniband/*/ports/1/gids/? | grep .")
    assert rping(cluster).count("ping data") == 3
