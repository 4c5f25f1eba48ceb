"""Guests that boot as under vSphere's Secure Boot: firmware, then signed shim, GRUB and kernel."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.disk import DISK_ARGUMENTS, DiskCluster, DiskMachine
from harness.machine import Machine
from harness.topology import Topology
from harness.tree import Tree

FILES = Path("/usr/lib/rig/secure-boot")
SHIM = FILES / "loaders/usr/lib/shim/shimx64.efi.signed"
GRUB = FILES / "loaders/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed"
FIRMWARE = Path("/usr/share/OVMF/OVMF_CODE_4M.secboot.fd")
# Secure Boot is on, with Microsoft's keys.
FACTORY_VARIABLES = Path("/usr/share/OVMF/OVMF_VARS_4M.ms.fd")

SHIM_GUID = "605dab50-e046-4300-abb6-3dd810dd8b23"
NON_VOLATILE, BOOT_SERVICE_ACCESS = 1, 2

# On a busy host Linux can misjudge the TSC's rate tenfold, and udev then gives up on the disk.
GRUB_SCRIPT = f"""
search --file --set=root /vmlinuz
linux /vmlinuz {DISK_ARGUMENTS} clocksource=hpet
initrd /initrd.img
boot
"""

# Options of virt-fw-vars, which stands in for the person at the console.
Enrolment = Sequence[str | Path]


def in_mok_list(certificate: Path) -> Enrolment:
    return ["--add-mok", SHIM_GUID, certificate]


def in_db(certificate: Path) -> Enrolment:
    return ["--add-db", SHIM_GUID, certificate]


def validation_off(directory: Path) -> Enrolment:
    """What "mokutil --disable-validation" leads to."""
    variable = {"name": "MokSBState", "guid": SHIM_GUID, "data": "01",
                "attr": NON_VOLATILE | BOOT_SERVICE_ACCESS}
    path = directory / "validation-off.json"
    path.write_text(json.dumps({"version": 2, "variables": [variable]}))
    return ["--set-json", path]


def add_key_tools_archive(tree: Tree) -> None:
    """Lets apt install mokutil and openssl."""
    shutil.copytree(FILES / "archive", tree.shared / "key-tools", dirs_exist_ok=True)
    tree.run("echo 'deb [trusted=yes] copy:/mnt/shared/key-tools ./' >>/etc/apt/sources.list\n"
             "apt-get update")


def make_system_partition(directory: Path) -> None:
    """QEMU presents the directory as a FAT disk."""
    for each in "BOOT", "debian":
        (directory / "EFI" / each).mkdir(parents=True)
    shutil.copy(SHIM, directory / "EFI/BOOT/BOOTX64.EFI")
    shutil.copy(GRUB, directory / "EFI/BOOT/grubx64.efi")
    (directory / "EFI/debian/grub.cfg").write_text(GRUB_SCRIPT)


class SecureBootMachine(DiskMachine):
    def __init__(self, number: int, topology: Topology, directory: Path, tree: Tree,
                 enrolment: Enrolment) -> None:
        self._partition = directory / f"guest{number}.efi"
        self._variables = directory / f"guest{number}.variables"
        make_system_partition(self._partition)
        subprocess.run(["virt-fw-vars", "--loglevel", "warning", "--input", FACTORY_VARIABLES,
                        "--output", self._variables, *enrolment], check=True)
        super().__init__(number, topology, directory, tree)

    def _boot_options(self) -> list[tuple[str, str]]:
        return [
            # Only the firmware's SMM code may write the variables.
            ("-machine", "smm=on"),
            ("-global", "driver=cfi.pflash01,property=secure,value=on"),
            ("-drive", f"if=pflash,format=raw,readonly=on,file={FIRMWARE}"),
            ("-drive", f"if=pflash,format=raw,file={self._variables}"),
            ("-drive", f"id=efi,if=none,format=raw,readonly=on,file=fat:{self._partition}"),
            ("-device", "virtio-blk-pci,drive=efi,addr=3,bootindex=0"),
            # The firmware connects only the disks that it may boot from, and GRUB needs this one.
            ("-drive", f"id=disk,if=none,format=raw,cache=unsafe,file={self._files}.disk"),
            ("-device", "virtio-blk-pci,drive=disk,addr=2,bootindex=1"),
        ]


class SecureBootCluster(DiskCluster):
    """Boots the disks of make_disks(), each guest with its own keys in the firmware."""

    def __init__(self, tree: Tree, enrolments: Sequence[Enrolment]) -> None:
        self._enrolments = enrolments
        super().__init__(tree)

    def _start_machine(self, number: int) -> Machine:
        return SecureBootMachine(number, self.topology, self.directory, self._tree,
                                 self._enrolments[number])
