"""A CPU that the administrator has set aside does none of the kernel clients' work."""

import re

import pytest

from guest.tracepoints import recording
from harness.storage import Nfs, Nvme, check_fio

# Where the device's interrupts go is the administrator's business too.
pytestmark = pytest.mark.topology(cpus=3, kernel_arguments="isolcpus=1 irqaffinity=0")


def test_completion_handlers_run_on_every_cpu_but_the_isolated_one(cluster):
    guest = cluster.client
    assert guest.run("cat /sys/devices/system/cpu/isolated") == "1\n"
    # The RDMA core's completion handlers do nothing but schedule the polling.
    with recording(guest, "rdma_core:cq_schedule") as calls:
        for kind in Nfs, Nvme:
            check_fio(cluster, kind(cluster))
    assert {int(re.search(r" \[(\d+)\] ", call)[1]) for call in calls} == {0, 2}
