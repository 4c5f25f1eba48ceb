"""The module compiles with no warning under clang and for arm64. Nothing here is booted."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.paths import CHECKOUT

pytestmark = pytest.mark.packages("compilers")

TREES = Path("/usr/lib/rig/compilers")
ARM64 = ["ARCH=arm64", "CROSS_COMPILE=aarch64-linux-gnu-"]


def compile_module(directory, tree, arguments):
    """Stops short of modpost, since no kernel was linked that could resolve the symbols."""
    for name in "Kbuild", "dkms.conf":
        shutil.copy(CHECKOUT / name, directory)
    for name in "drivers", "include":
        built = shutil.ignore_patterns("*.o", ".*.cmd", "probed.h")
        shutil.copytree(CHECKOUT / name, directory / name, ignore=built)
    make = ["make", "-s", f"-j{os.cpu_count()}", "-C", TREES / tree, f"M={directory}", "W=1"]
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    command = [*make, *arguments, "vmw_pvrdma.o"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize(
    "tree, arguments, trace",
    [("clang", ["CC=clang"], "clang version"), ("arm64", ARM64, "AArch64")],
    ids=["clang", "arm64"],
)
def test_both_halves_compile_with_no_warning(tmp_path, tree, arguments, trace):
    result = compile_module(tmp_path, tree, arguments)
    assert (result.returncode, result.stderr) == (0, "")

    readelf = ["readelf", "--file-header", "--string-dump=.comment", "--string-dump=.modinfo"]
    description = subprocess.check_output([*readelf, tmp_path / "vmw_pvrdma.o"], text=True)
    assert trace in description
    assert "alias=vmw_pvrdma_eth" in description


def test_larger_pages_are_refused_with_the_reason(tmp_path):
    result = compile_module(tmp_path, "arm64-64k", ARM64)
    errors = [line for line in result.stderr.splitlines() if "error:" in line]
    assert result.returncode and errors
    assert all("vmw_pvrdma needs a kernel with 4 KiB pages" in line for line in errors), errors
