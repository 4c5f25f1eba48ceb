"""Guests that systemd boots from a disk, with the disk's own kernel and initramfs."""

from collections.abc import Sequence
from pathlib import Path

from harness.cluster import Cluster
from harness.machine import KERNEL_ARGUMENTS, Machine
from harness.topology import Adapter, Topology
from harness.tree import Tree

# What the interface is called under vmxnet3. If the name changed, it would get no address.
INTERFACE = "enp0s5f0"

# The bind mount leaves out what is mounted on the root. Nothing reads the archive after a boot.
MAKE_DISK = """
mkdir /mnt/root /mnt/empty
mount --bind / /mnt/root
mount --bind /mnt/empty /mnt/root/srv/archive
cd /mnt/shared
rm -f {name}.*
mkfs.ext4 -q -O ^has_journal -d /mnt/root {name}.disk 2G
release=$(ls /lib/modules | sort -V | tail -n 1)
cp /boot/vmlinuz-$release {name}.kernel
cp /boot/initrd.img-$release {name}.initramfs
chmod 666 {name}.*
"""

CONFIGURE_NETWORK = """
cat >/etc/systemd/network/pvrdma.network <<END
[Match]
Name={interface}
[Network]
Address={address}/28
END
systemctl enable systemd-networkd
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
"""


class DiskMachine(Machine):
    def __init__(self, number: int, topology: Topology, directory: Path, tree: Tree) -> None:
        self._files = tree.shared / f"guest{number}"
        address = Adapter(number, 0).ipv4
        tree.fork().run(
            CONFIGURE_NETWORK.format(interface=INTERFACE, address=address)
            + MAKE_DISK.format(name=self._files.name)
        )
        super().__init__(number, topology, directory)

    def _boot_options(self) -> list[tuple[str, str]]:
        return [
            ("-kernel", f"{self._files}.kernel"),
            ("-initrd", f"{self._files}.initramfs"),
            ("-append", f"{KERNEL_ARGUMENTS} root=/dev/vda rw"),
            ("-drive", f"id=disk,file={self._files}.disk,format=raw,if=none,cache=unsafe"),
            ("-device", "virtio-blk-pci,drive=disk,addr=2"),
        ]


class DiskCluster(Cluster):
    """Each guest boots the newest kernel of its tree."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self._trees = trees
        super().__init__(Topology())

    def _start_machine(self, number: int) -> Machine:
        return DiskMachine(number, self.topology, self.directory, self._trees[number])

    def _boot(self) -> None:
        super()._boot()
        self.run_on_both("systemctl is-system-running --wait")
        for guest in self.guests:
            guest.wait_until(f"ip address show {INTERFACE} | grep {guest.adapter.ipv4}")
