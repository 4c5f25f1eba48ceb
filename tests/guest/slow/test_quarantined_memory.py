"""The bound on quarantined memory. It takes an emulated guest long to touch that much."""

from harness import device
from harness.wait import wait_for


def test_more_than_a_quarter_of_ram_resets_the_device(cluster):
    guest = cluster.client
    pinned, resets = device.pinned_pages(guest), cluster.status(guest)["resets"]
    ram_bytes = int(guest.run("grep MemTotal /proc/meminfo").split()[1]) << 10
    cluster.model.inject(guest.adapter, "refuse", on="destroy_mr", count=0)
    guest.run(f"register_often 12 {ram_bytes // 50}")
    assert cluster.status(guest)["resets"] == resets

    with device.recovering(cluster, guest):
        guest.run(f"register_often 1 {ram_bytes // 50}")
    guest.console.expect("resetting the device: it has refused to destroy too much")
    wait_for("the reset to unpin it all", lambda: device.pinned_pages(guest) == pinned)
