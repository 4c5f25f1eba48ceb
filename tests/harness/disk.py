"""Guests that systemd boots from a disk, with the disk's own kernel and initramfs."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from harness.cluster import Cluster
from harness.console import BUG_REPORT, warnings_in
from harness.machine import KERNEL_ARGUMENTS, Machine
from harness.topology import Adapter, Topology
from harness.tree import Tree
from harness.wait import PATIENCE

# What the interface is called under vmxnet3. If the name changed, it would get no address.
INTERFACE = "enp0s5f0"

# systemd's progress on the console would be taken for warnings of the kernel.
DISK_ARGUMENTS = f"{KERNEL_ARGUMENTS} root=/dev/vda rw systemd.show_status=error"

# The bind mount leaves out what is mounted on the root.
MOUNT_ROOT = """
mkdir /mnt/root /mnt/empty
mount --bind / /mnt/root
"""
LEAVE_OUT_ARCHIVE = "mount --bind /mnt/empty /mnt/root/srv/archive\n"

MAKE_DISK = """
cd /mnt/shared
rm -f {name}.disk
mkfs.ext4 -q -O ^has_journal -d /mnt/root {name}.disk 4G
chmod 666 {name}.disk
"""

# The boot loader's job.
EXTRACT_NEWEST_KERNEL = """
cd /mnt/shared
release=$(debugfs -R 'ls -p /boot' {name}.disk | grep -o '/vmlinuz-[^/]*' | sort -V | tail -n 1)
release=${{release#/vmlinuz-}}
debugfs -R "dump /boot/vmlinuz-$release {name}.kernel" {name}.disk
debugfs -R "dump /boot/initrd.img-$release {name}.initramfs" {name}.disk
chmod 666 {name}.kernel {name}.initramfs
"""

# Unless the test has brought its own.
CONFIGURE_NETWORK = """
[ -e /etc/systemd/network/pvrdma.network ] || cat >/etc/systemd/network/pvrdma.network <<END
[Match]
Name={interface}
[Network]
Address={address}/28
END
"""

CONFIGURE_BOOT = """
systemctl enable systemd-networkd
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
"""

# Each unit takes a second under emulation. These have no bearing on modules, devices or logins.
MASK_IDLE_UNITS = """
systemctl --quiet mask getty.target timers.target modprobe@.service ldconfig e2scrub_reap \
    dev-hugepages.mount dev-mqueue.mount run-lock.mount sys-fs-fuse-connections.mount \
    sys-kernel-config.mount proc-sys-fs-binfmt_misc.automount systemd-binfmt systemd-random-seed \
    systemd-journal-catalog-update systemd-journal-flush systemd-sysusers systemd-update-done \
    systemd-udev-load-credentials systemd-network-generator systemd-networkd-persistent-storage
"""


def make_disks(trees: Sequence[Tree], preparation: str = LEAVE_OUT_ARCHIVE) -> None:
    """One for each guest. The preparation can change /mnt/root, which becomes the disk."""
    for number, tree in enumerate(trees):
        tree.fork().run(
            CONFIGURE_NETWORK.format(interface=INTERFACE, address=Adapter(number, 0).ipv4)
            + CONFIGURE_BOOT
            + MASK_IDLE_UNITS
            + MOUNT_ROOT
            + preparation
            + MAKE_DISK.format(name=f"guest{number}")
        )


class DiskMachine(Machine):
    session_shell = ["/usr/bin/setsid", "sh"]

    def __init__(self, number: int, topology: Topology, directory: Path, tree: Tree,
                 arguments: str = "") -> None:
        self._own_arguments = arguments
        self._files = tree.shared / f"guest{number}"
        tree.fork().run(EXTRACT_NEWEST_KERNEL.format(name=self._files.name))
        super().__init__(number, topology, directory)

    def _boot_options(self) -> list[tuple[str, str]]:
        return [
            ("-kernel", f"{self._files}.kernel"),
            ("-initrd", f"{self._files}.initramfs"),
            ("-append", f"{DISK_ARGUMENTS} {self._own_arguments}"),
            ("-drive", f"id=disk,file={self._files}.disk,format=raw,if=none,cache=unsafe"),
            ("-device", "virtio-blk-pci,drive=disk,addr=2"),
        ]


class DiskCluster(Cluster):
    """Each guest boots the newest kernel on the disk that make_disks() made from a fork of tree."""

    def __init__(self, tree: Tree, topology: Topology = Topology(),
                 arguments: Sequence[str] = ("", "")) -> None:
        self._tree = tree
        self._arguments = arguments
        super().__init__(topology)

    def _start_machine(self, number: int) -> Machine:
        return DiskMachine(number, self.topology, self.directory, self._tree,
                           self._arguments[number])

    def _boot(self) -> None:
        super()._boot()
        self.run_on_both("systemctl is-system-running --wait")
        self.wait_for_addresses()

    def wait_for_addresses(self) -> None:
        for guest in self.guests:
            guest.wait_until(f"ip address | grep {guest.adapter.ipv4}/")

    def check_interface(self, driver: str) -> None:
        """It has its usual name and MAC address, has this driver, and works."""
        for guest in self.guests:
            facts = guest.run(f"cd /sys/class/net/{INTERFACE}; cat address; readlink device/driver")
            mac, link = facts.split()
            assert (mac, link.split("/")[-1]) == (guest.adapter.mac, driver), facts
        self.client.run(f"ping -c 1 -w {PATIENCE} {self.server.adapter.ipv4}")

    def take_problems(self) -> list[str]:
        """The driver loads while they boot, among the warnings of a whole distribution."""
        logs = self._take_our_warnings()
        return super().take_problems() + [
            f"{guest.name}: {each}" for guest, log in zip(self.guests, logs) for each in log
        ]

    def _take_our_warnings(self) -> list[list[str]]:
        logs = self.run_on_both("dmesg --read-clear --level=emerg,alert,crit,err,warn")
        return [[each for each in warnings_in(log) if BUG_REPORT.search(each) or "pvrdma" in each]
                for log in logs]

    def expect_in_logs(self, pattern: str, also: str) -> None:
        """Each guest has warned of the first since it booted, and of nothing but the two."""
        for guest, log in zip(self.guests, self._take_our_warnings()):
            assert any(re.search(pattern, each) for each in log), log
            assert all(re.search(f"{pattern}|{also}", each) for each in log), log
            guest.console.allow(f"{pattern}|{also}")

    def power_off(self) -> None:
        for guest in self.guests:
            guest.machine.qmp("set-action", shutdown="pause")
            guest.detach("sleep 0.2; systemctl poweroff")
        for guest in self.guests:
            guest.machine.wait_until_shut_down()


@contextmanager
def watched(cluster: DiskCluster, power_off: bool = False) -> Iterator[DiskCluster]:
    """Guests that are not powered off may lose what they wrote to their disks."""
    with closing(cluster):
        yield cluster
        assert not (problems := cluster.take_problems()), "\n".join(problems)
        if power_off:
            cluster.power_off()


@contextmanager
def booted(tree: Tree, ethernet_driver: str, power_off: bool = False) -> Iterator[DiskCluster]:
    with watched(DiskCluster(tree), power_off) as cluster:
        cluster.check_interface(ethernet_driver)
        yield cluster


def logged_in(script: str) -> str:
    """A command that runs the script as the ordinary user."""
    return f"runuser --login user -c {shlex.quote(f'set -e; {script}')}"
