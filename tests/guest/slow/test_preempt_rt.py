"""A kernel where most locks sleep, and most timers and interrupt handlers run in a thread.

It runs the tests of the main job and of storage, on two CPUs so that completions cross between
them, and a test of the backstop.
"""

import pytest

from guest.test_smoke import *  # noqa: F401, F403
from guest.test_storage import *  # noqa: F401, F403
from harness.workloads import rping

pytestmark = pytest.mark.topology(kernel="rt", cpus=2)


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
