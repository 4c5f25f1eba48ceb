"""The commands of docs/debugging.md show what the page says they do."""

import re

from guest.tracepoints import TRACEFS
from harness import device
from harness.manual import documented, tabled
from harness.stack import OURS
from harness.workloads import rping


def test_the_counters_to_compare_are_shown(cluster):
    output = cluster.client.run(*documented("debugging.md", "Counters and objects"))
    for name in tabled("debugging.md", "Counters and objects", "What has grown"):
        assert re.search(rf"\b{name} \d+", output)
    assert re.search(r"type GSI state RTS.*\s+drv_handle \d+", output), output


def test_commands_are_traced(cluster):
    guest = cluster.client
    guest.run(f"mount -t tracefs tracefs {TRACEFS}")
    trace = guest.run(*documented("debugging.md", "Commands and events"))
    guest.run(f"umount {TRACEFS}")
    assert f"pvrdma_command: {guest.adapter.pci_address(1)} CREATE_UC err=0" in trace


def test_a_reset_can_be_provoked(cluster):
    guest = cluster.client
    cluster.model.inject(guest.adapter, "excuse")
    with device.recovering(cluster, guest):
        guest.run(*documented("debugging.md", "Provoking a reset"))
    assert rping(cluster).count("ping data") == 3


def test_the_stock_provider_can_be_chosen(cluster):
    settings = tabled("debugging.md", "Whose fault is it?", "Do")
    (setting,) = [each for each in settings if each.startswith("RDMAV_DRIVERS=")]
    assert OURS.rdmav_drivers() in cluster.client.run("which_provider")
    assert "libvmw_pvrdma" in cluster.client.run(f"{setting} which_provider")
