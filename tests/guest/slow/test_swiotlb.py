"""The storage tests with bounce buffers, where a missing or misplaced DMA sync loses data.

Only the client has them. Linux 6.12's own servers lose data with them: nvmet-rdma maps a buffer
before it fills it, and svcrdma reads one before it unmaps it.
"""

import pytest

from guest.test_storage import *  # noqa: F401, F403

pytestmark = pytest.mark.topology(client_arguments="swiotlb=force")


def test_the_drivers_buffers_are_bounced(cluster):
    guest = cluster.client
    guest.run("mount -t debugfs debugfs /sys/kernel/debug")
    slots_in_use = "cat /sys/kernel/debug/swiotlb/io_tlb_used"
    with_driver = int(guest.run(slots_in_use))
    cluster.unload()
    assert int(guest.run(slots_in_use)) < with_driver
