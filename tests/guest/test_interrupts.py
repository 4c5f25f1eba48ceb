"""Devices that have fewer interrupt vectors than causes."""

import pytest

from harness.workloads import perftest, perftest_figures


@pytest.mark.parametrize(
    "interrupts",
    [
        pytest.param(kind, marks=pytest.mark.topology(interrupts=kind))
        for kind in ["msix2", "msix1", "msi", "intx"]
    ],
)
def test_events_with_fewer_vectors(cluster, interrupts):
    assert perftest_figures(perftest(cluster, "ib_send_lat -e -F -n 100"))[1] == 100
    vectors = cluster.client.run("grep -c pvrdma-any@ /proc/interrupts")
    assert int(vectors) == (2 if interrupts == "msix2" else 1)
