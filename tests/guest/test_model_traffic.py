"""The in-tree driver and stock provider work on ESXi, so they must work on the model."""

import pytest

from harness.stack import IN_TREE
from harness.workloads import cost_of, perftest, perftest_figures, rping

pytestmark = pytest.mark.parametrize("stack", [IN_TREE])

ITERATIONS = 200


@pytest.mark.parametrize(
    "command, size",
    [
        ("ib_write_bw", 65536),
        ("ib_read_bw -s 5000", 5000),
        ("ib_send_bw -s 64 -R", 64),
        ("ib_send_bw -s 64 --use-srq", 64),
        ("ib_send_lat -e", 2),
        ("ib_send_lat -c UD", 2),
        ("ib_write_lat", 2),
        ("ib_atomic_bw", 8),
    ],
)
def test_perftest_runs_and_is_counted(cluster, command, size):
    with cost_of(cluster, cluster.client) as cost:
        report = perftest(cluster, f"{command} -n {ITERATIONS}")
    assert perftest_figures(report)[:2] == [size, ITERATIONS]
    assert cost.messages >= ITERATIONS
    assert cost.bytes >= ITERATIONS * size
    assert cost.exits["send"] == cost.messages


@pytest.mark.parametrize("family", ["ipv4", "ipv6"])
def test_rping_validates_its_data(cluster, family):
    assert rping(cluster, address=getattr(cluster.server.adapter, family)).count("ping data") == 3


def test_unloading_leaves_nothing(cluster):
    cluster.unload()
    status = cluster.status(cluster.client)
    assert not status["active"]
    for kind in ("uc", "pd", "mr", "cq", "qp", "srq", "bind"):
        assert status["commands"][f"create_{kind}"] == status["commands"][f"destroy_{kind}"]
