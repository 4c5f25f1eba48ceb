"""A failed queue of the kernel is replaced alone, and no program notices."""

from contextlib import contextmanager

import pytest

from harness import device
from harness.stack import Stack
from harness.wait import wait_for
from harness.workloads import rping

pytestmark = pytest.mark.prefers_debug_kernel


@contextmanager
def repairing(cluster):
    """For a block after which the client's driver must repair a queue."""
    guest = cluster.client
    bystander = device.CuedProgram(guest, "bystander")
    before = cluster.status(guest)

    def has_reacted():
        now = cluster.status(guest)
        assert now["resets"] == before["resets"], "the device was reset"
        return device.counter(guest, "queue_repairs") > repairs

    repairs = device.counter(guest, "queue_repairs")
    yield
    wait_for("a repair", has_reacted)
    assert rping(cluster).count("ping data") == 3

    after = cluster.status(guest)
    assert (after["resets"], after["objects"]) == (before["resets"], before["objects"])
    bystander.finish()


@pytest.mark.parametrize("stack", [Stack(provider="stock", device={"long_datagram_fails": True})])
def test_a_long_datagram_from_an_ordinary_user(cluster):
    """Only the stock provider lets such a user send with QP 1's Q_Key."""
    cluster.client.run("chmod 666 /dev/infiniband/*")
    with repairing(cluster):
        cluster.client.run("send_to_gsi 300")


@pytest.mark.parametrize("kind", ["qp", "cq"])
def test_an_error_event_for_a_queue_of_the_connection_manager(cluster, kind):
    with repairing(cluster):
        device.fail_gsi_queue(cluster, cluster.client, kind)


def test_a_corrupt_index_of_a_kernel_cq(cluster):
    adapter = cluster.client.adapter
    handle = cluster.model.queues(adapter)["qp"][0]["recv_cq"]
    with repairing(cluster):
        cluster.model.inject(adapter, "corrupt_index", ring="cq", handle=handle, value=1 << 30)
        cluster.model.inject(adapter, "notify", handle=handle, count=1)
