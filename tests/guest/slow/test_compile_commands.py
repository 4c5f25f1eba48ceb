"""The target compile_commands.json tells an editor how each file of the product is compiled."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.kernel import Kernel
from harness.paths import CHECKOUT

pytestmark = pytest.mark.packages("demo", "compilers")

# Not compiled: the stand-in for the Ethernet driver on an old kernel.
UNUSED = "drivers/net/absent.c"


def test_every_source_is_listed_even_after_a_build(tmp_path):
    tree = tmp_path / "tree"
    shutil.copytree(CHECKOUT, tree, ignore=shutil.ignore_patterns("build", ".git"))
    headers = f"/lib/modules/{Kernel.find('6.12').release}/build"
    make = ["make", "-s", f"-j{os.cpu_count()}", "-C", tree, f"KDIR={headers}"]
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    # bear talks to its compilers over loopback, which is down in the rig's network namespace.
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for goals in ["modules", "provider", "doctor"], ["compile_commands.json"]:
        subprocess.run([*make, *goals], env=environment, check=True, timeout=900)

    entries = json.loads((tree / "compile_commands.json").read_text())
    listed = {Path(each["directory"], each["file"]) for each in entries}
    sources = {path for folder in ("drivers", "providers", "tools/doctor")
               for path in (tree / folder).rglob("*.c") if path.parent.name != "probes"}
    assert sources - listed == {tree / UNUSED}
