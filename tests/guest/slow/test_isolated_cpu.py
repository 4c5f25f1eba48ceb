"""A CPU that the administrator has set aside does none of the kernel clients' work."""

import re

import pytest

from guest.tracepoints import recording
from harness.storage import Nfs, Nvme, check_fio

# Where the device's interrupts go is the administrator's business too.
pytestmark = pytest.mark.topology(cpus=3, client_arguments="isolcpus=1 irqaffinity=0")


class NvmeWithTwoQueues(Nvme):
    """Linux's block layer cannot connect a queue that only an isolated CPU would use."""

    connect_options = "--nr-io-queues=2"


def test_completion_handlers_run_on_every_cpu_but_the_isolated_one(cluster):
    guest = cluster.client
    assert guest.run("cat /sys/devices/system/cpu/isolated") == "1\n"
    # The RDMA core's completion handlers do nothing but schedule the polling.
    with recording(guest, "rdma_core:cq_schedule") as calls:
        for kind in Nfs, NvmeWithTwoQueues:
            check_fio(cluster, kind(cluster))
    assert {int(re.search(r" \[(\d+)\] ", call)[1]) for call in calls} == {0, 2}
