"""Holds the sources to the layers of docs/architecture.md. "make lint" runs this too."""

import graphlib
import re
from pathlib import Path

import pytest

from harness.paths import CHECKOUT
from harness.sources import c_files, code

# What each directory may include of ours, besides its own headers.
ALLOWED = {
    "include/uapi": [],
    "drivers/hw": ["include/uapi"],
    "drivers/compat": [],
    "drivers/pair": ["drivers/compat", "drivers/hw/pvrdma_hw.h"],  # for the PCI ID
    "drivers/net": ["drivers/hw", "drivers/pair", "drivers/compat"],
    "drivers/dev": ["include/uapi", "drivers/hw", "drivers/compat/compat.h"],
    "drivers/rdma": ["include/uapi", "drivers/dev", "drivers/pair", "drivers/compat"],
    "drivers/module.c": ["drivers/net/driver.h", "drivers/rdma/driver.h"],
    "providers": ["include/uapi"],
    # Not the ring: a mistake shared with the driver would cancel itself out.
    "tests/model": ["drivers/hw", "include/uapi/pvrdma/queue.h"],
}

# What each may not say at all.
FORBIDDEN = {
    "include/uapi": r"#include <(?!linux/types\.h>)",
    "drivers/hw": r"\binline\b",
    "drivers/net": r"#include <rdma/",
    "drivers/dev": r"#include <rdma/",
    "drivers/rdma": r"\b((read|write)[bwlq](_relaxed)?|io(read|write)\d+\w*"
    r"|pvrdma_regs_\w+|pvrdma_mbox_exec)\(",
    "drivers": r"LINUX_VERSION_CODE|KERNEL_VERSION",
}

# These define the main structure of their layer, with the inline accessors that all of its files
# call. So each counts as a file of its own, which lies below the source file of the same name.
STRUCTURE_HEADERS = ["drivers/dev/dev.h", "drivers/net/nic.h", "drivers/rdma/object.h"]


def our_includes(source):
    search_path = [source.parent, CHECKOUT / "drivers", CHECKOUT / "include/uapi", CHECKOUT]
    for name in re.findall(r'#\s*include\s*["<](.*?)[">]', source.read_text()):
        found = [directory / name for directory in search_path if (directory / name).is_file()]
        if found:
            yield str(found[0].resolve().relative_to(CHECKOUT))


def is_within(path, places):
    return any(Path(path).is_relative_to(place) for place in places)


def test_every_source_of_the_driver_has_a_layer():
    paths = [source.relative_to(CHECKOUT) for source in c_files("drivers")]
    assert not [path for path in paths if not is_within(path, ALLOWED)]


@pytest.mark.parametrize("layer", ALLOWED)
def test_includes_go_down(layer):
    allowed = (layer, *ALLOWED[layer])
    strays = [
        f"{source.name} includes {header}"
        for source in c_files(layer)
        for header in our_includes(source)
        if not is_within(header, allowed)
    ]
    assert not strays


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_layer_keeps_to_its_job(layer):
    forbidden = re.compile(FORBIDDEN[layer])
    assert not [path.name for path in c_files(layer) if forbidden.search(path.read_text())]


@pytest.mark.parametrize("product", ["drivers", "providers"])
def test_probe_results_stay_in_compat(product):
    outside = [path for path in c_files(product) if "compat" not in path.parts]
    assert not [path.name for path in outside if re.search(r"\bHAVE_", path.read_text())]


def definitions(path):
    """The words before the name, the name and the body of each function that a file defines."""
    text = re.sub(r"__attribute__\(\(\w+\)\) ", "", code(path))
    found = re.findall(r"^(\w[\w\s*]*?)\b(\w+)\([^;{]*\)\n{\n(.*?)^}$", text, re.M | re.DOTALL)
    # Only a function's opening brace stands alone on its line, so this shows that none was missed.
    assert len(found) == text.count("\n{\n"), path
    return found


def offered_functions(path):
    """Those that other files can call: all of a header's, and a source's global ones."""
    return [
        name
        for specifiers, name, _ in definitions(path)
        if path.suffix == ".h" or "static" not in specifiers.split()
    ]


def called_names(path):
    return {name for _, _, body in definitions(path) for name in re.findall(r"(\w+)\(", body)}


def unit(path):
    """A header's inline functions count as part of the source file of the same name."""
    name = path.relative_to(CHECKOUT)
    return str(name if str(name) in STRUCTURE_HEADERS else name.with_suffix(""))


@pytest.mark.parametrize("product", ["drivers", "providers"])
def test_no_files_call_each_other_in_a_cycle(product):
    paths = c_files(product)
    homes = {function: unit(path) for path in paths for function in offered_functions(path)}
    assert homes["pvrdma_poll_cq"].endswith("/poll")
    calls = graphlib.TopologicalSorter()
    for path in paths:
        callees = {homes[name] for name in called_names(path) if name in homes}
        calls.add(unit(path), *callees - {unit(path)})
    calls.prepare()
