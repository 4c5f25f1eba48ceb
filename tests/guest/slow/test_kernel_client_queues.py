"""A storage client's CQ fails. Its QPs fail with it, and the client connects again."""

import pytest

from harness import device
from harness.storage import Nvme, fio_command
from harness.wait import wait_for

pytestmark = pytest.mark.prefers_debug_kernel

RC_QP_TYPE = 2


def connected_qps(cluster):
    qps = cluster.model.queues(cluster.client.adapter)["qp"]
    return [each for each in qps if each["type"] == RC_QP_TYPE]


@pytest.mark.parametrize(
    "refused, nresets",
    [([], 0), (["destroy_qp", "modify_qp"], 1)],
    ids=["repaired", "qp_does_not_stop"],
)
def test_nvme_outlives_the_failure_of_its_cq(cluster, refused, nresets):
    guest, storage = cluster.client, Nvme(cluster)
    storage.connect()
    resets = cluster.status(guest)["resets"]
    qp = connected_qps(cluster)[-1]

    for command in refused:
        cluster.model.inject(guest.adapter, "refuse", on=command)
    cluster.model.inject(guest.adapter, "event", event=device.CQ_ERR, handle=qp["recv_cq"])
    wait_for("the QP to go", lambda: qp not in connected_qps(cluster))
    assert "err= 0" in guest.run(fio_command(storage, 1))
    storage.disconnect()

    assert cluster.status(guest)["resets"] == resets + nresets
    assert len(guest.console.allow("the device: it would not stop a kernel QP")) == nresets
    for each in cluster.guests:
        each.console.allow("nvme")
