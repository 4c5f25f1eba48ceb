"""A kernel where most locks sleep, and most timers and interrupt handlers run in a thread.

It runs the tests of the main job and of storage, on two CPUs so that posts and completions run
at once, and a test of the backstop.
"""

import re

import pytest

from guest.test_smoke import *  # noqa: F401, F403
from guest.test_storage import *  # noqa: F401, F403
from guest.tracepoints import recording
from harness.storage import LAST_KEEP_ALIVE, Nvme, fio_command
from harness.workloads import rping

pytestmark = pytest.mark.topology(kernel="rt", cpus=2)


def test_completion_handlers_stay_in_the_interrupts_thread(cluster):
    """From ksoftirqd they crash a kernel whose softirqs can preempt each other, as in Linux 7.3."""
    guest, storage = cluster.client, Nvme(cluster)
    storage.connect()
    with recording(guest, "rdma_core:cq_schedule") as calls:
        guest.run(fio_command(storage, 2, "--cpus_allowed=0"))
        guest.run(fio_command(storage, 2, "--cpus_allowed=1"))
    storage.disconnect()
    guest.console.allow(LAST_KEEP_ALIVE)
    threads = {re.search(r"-(\d+) +\[\d+\] ", call)[1] for call in calls}
    assert len(threads) == 1
    assert guest.run(f"cat /proc/{threads.pop()}/comm").startswith("irq/")


@pytest.mark.topology(cpus=1)
@pytest.mark.last_on_these_guests
def test_the_timer_rings_beneath_a_real_time_thread(cluster):
    guest = cluster.client
    assert "PREEMPT_RT" in guest.run("uname -v")

    # Without these, the kernel would let its own threads run for a twentieth of each second.
    guest.run("""
        mount -t debugfs debugfs /sys/kernel/debug
        echo 0 >/sys/kernel/debug/sched/fair_server/cpu0/runtime
        echo -1 >/proc/sys/kernel/sched_rt_runtime_us
        abandoned_posts spin_in_real_time""")
    guest.console.expect("Fair server disabled in CPU 0")
    guest.run("raw_notes own_queue; raw_notes other_queues; abandoned_posts deregister")
    assert rping(cluster).count("ping data") == 3
    cluster.unload()
