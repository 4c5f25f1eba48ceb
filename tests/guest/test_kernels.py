"""The oldest and the newest supported kernel: the module builds with no warning, and works."""

from dataclasses import replace

import pytest

from harness import device
from harness.kernel import Kernel
from harness.stack import OURS
from harness.workloads import program, rping

# The range that the README promises.
OLDEST, NEWEST = (6, 1), (7, 3)


@pytest.mark.parametrize(
    "series",
    [pytest.param(each, marks=pytest.mark.topology(kernel=each)) for each in ["6.1", "newest"]],
)
def test_traffic_bad_input_recovery_and_unload(cluster, series):
    guest = cluster.client
    running = Kernel(guest.run("uname -r")).version
    assert running == OLDEST if series == "6.1" else running >= NEWEST, running

    guest.run("abandoned_posts stop; abandoned_posts deregister")
    for provider in ["ours", "stock"]:
        cluster.load(replace(OURS, provider=provider))
        assert program(cluster, "compare_bytes")[1] == "60 transfers compared\n"
    guest.run("bad_requests")

    survivor = guest.start("survivor flowing")
    guest.wait_until("[ -e flowing ]")
    with device.recovering(cluster, guest):
        cluster.model.inject(guest.adapter, "fatal")
    assert survivor.wait() == "survived a fatal event\n"
    guest.console.expect("resetting the device")
    assert rping(cluster).count("ping data") == 3

    cluster.unload()
    assert not any(cluster.status(guest)["objects"].values())
