"""The kernels that a guest can boot. As a program, prints the release of a series."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.paths import BUILD, CHECKOUT

USUAL_FLAVOUR = "(?<!-rt)-amd64"
PATTERNS = {"newest": f".*{USUAL_FLAVOUR}", "debug": ".*-debug", "rt": r"6\.12\..*-rt-amd64"}


@dataclass(frozen=True)
class Kernel:
    release: str

    @classmethod
    def find(cls, series: str) -> "Kernel":
        """The latest release of a series such as "6.12", or the "newest", "debug" or "rt" one."""
        images = Path("/boot").glob("vmlinuz-*")
        releases = [image.name.removeprefix("vmlinuz-") for image in images]
        pattern = PATTERNS.get(series, rf"{re.escape(series)}\..*{USUAL_FLAVOUR}")
        matching = [each for each in releases if re.fullmatch(pattern, each)]
        if not matching:
            raise LookupError(f"no kernel {series} in the rig, which has {', '.join(releases)}")
        return cls(max(matching, key=lambda each: [int(n) for n in re.findall(r"\d+", each)]))

    @property
    def version(self) -> tuple[int, int]:
        major, minor = re.findall(r"\d+", self.release)[:2]
        return int(major), int(minor)

    @property
    def image(self) -> Path:
        return Path(f"/boot/vmlinuz-{self.release}")

    @property
    def initramfs(self) -> Path:
        return BUILD / "rig/kernel" / self.release / "initramfs"

    @property
    def our_module(self) -> Path:
        return BUILD / "rig/kernel" / self.release / "vmw_pvrdma.ko"

    @property
    def in_tree_module(self) -> Path:
        return Path("/usr/lib/rig") / self.release / "vmw_pvrdma.ko"


@cache
def build_guest_files(series: str) -> None:
    """On demand, so that a run of a few tests does not compile the module for every kernel."""
    make = ["flock", f"/tmp/build-{series}.lock"]  # pytest's workers may want the same kernel
    make += ["make", "-s", f"-j{os.cpu_count()}", "-f", "tests/rig.mk", f"KERNEL={series}"]
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    subprocess.run([*make, "guest-files"], cwd=CHECKOUT, env=environment, check=True, timeout=900)


if __name__ == "__main__":
    try:
        print(Kernel.find(sys.argv[1]).release)
    except LookupError as error:
        sys.exit(str(error))
