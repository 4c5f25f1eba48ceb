"""Starting and resizing the Ethernet function, with each allocation failed in turn."""

import pytest

from harness.checkers import FAIL_ALLOCATIONS, MISSING_IRQ_ENTRY, dma_mappings, leaks
from harness.device import unbind_command
from harness.ethernet import Ethernet

pytestmark = pytest.mark.topology(kernel="debug", cpus=2, kmemleak=True)

# When a node of its index cannot be had, Linux 6.12's page pool sleeps with bottom halves off. So
# only pages and kmalloc() fail here, which is all that the driver itself asks for.
ONLY_KMALLOC = """
for cache in /sys/kernel/slab/kmalloc-*; do echo 1 >$cache/failslab; done
echo Y >/sys/kernel/debug/failslab/cache-filter
"""

# Two queues have at least this many rings, tables and pools, without which they cannot start.
ESSENTIAL_ALLOCATIONS = 2 * 11


def test_each_allocation_of_an_open_and_of_a_resize_fails_in_turn(cluster):
    guest = cluster.client
    client = Ethernet(guest)
    cluster.mark_disturbed()
    # What RDMA and IPv6 allocate for a link that comes up is not the subject here.
    client.run(f"""
        {FAIL_ALLOCATIONS}{ONLY_KMALLOC}
        {unbind_command(guest)}
        echo 1 >/proc/sys/net/ipv6/conf/$dev/disable_ipv6
        ip link set $dev down
        ethtool -G $dev tx 32 rx 32 rx-jumbo 32""")
    while_down = dma_mappings(guest, client.address)

    assert int(client.run("netdev_allocations open $dev")) >= ESSENTIAL_ALLOCATIONS
    assert dma_mappings(guest, client.address) == while_down, "a failed open left memory mapped"

    client.run("ip link set $dev up")
    assert int(client.run("netdev_allocations rings $dev")) >= ESSENTIAL_ALLOCATIONS
    client.run(f"{client.ping_command()}; ip link set $dev down")
    assert dma_mappings(guest, client.address) == while_down, "a failed resize left memory mapped"

    guest.run("echo N >/sys/kernel/debug/failslab/cache-filter")
    assert not leaks(guest)
    guest.console.expect(r"page_pool_create\w*\(\) gave up with errno -12")
    guest.console.allow_bug_of_linux(MISSING_IRQ_ENTRY)
