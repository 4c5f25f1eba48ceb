"""An object that the device refuses to destroy keeps its memory, and costs no reset."""

import pytest

from harness import device
from harness.wait import wait_for
from harness.workloads import cost_of, growth

pytestmark = pytest.mark.prefers_debug_kernel

MAX_QUARANTINED = 1024
QP_STATE_RESET = 0

# What each object of create_each refers to, and so keeps on the device.
PARENTS = {
    "uc": [],
    "pd": ["uc"],
    "cq": ["uc"],
    "mr": ["pd", "uc"],
    "srq": ["pd", "uc"],
    "qp": ["cq", "pd", "uc"],
}


def holdings(cluster):
    guest = cluster.client
    memory = {"dma_bytes": device.dma_bytes(guest), "pinned": device.pinned_pages(guest)}
    return cluster.status(guest)["objects"] | memory


def pages_given_to(kind, records):
    requests = [each["request"] for each in records if each.get("name") == f"create_{kind}"]
    return sum(each.get("nchunks", 0) + each.get("total_chunks", 0) for each in requests)


@pytest.mark.parametrize("kind", PARENTS)
def test_memory_is_kept_until_the_device_lets_go(cluster, kind):
    """The second run would get any doorbell page or page directory that the first had freed.

    The model complains of a doorbell page that is in use, and of a directory that has changed.
    """
    guest, kept = cluster.client, [kind, *PARENTS[kind]]
    before, resets = holdings(cluster), cluster.status(guest)["resets"]
    quarantined = device.counter(guest, "quarantined")

    with cluster.model.injected(guest.adapter, "refuse", on=f"destroy_{kind}", count=0):
        with cluster.model.tracing(guest.adapter) as records, cost_of(cluster, guest) as cost:
            outputs = guest.run("create_each; create_each")
        assert cluster.status(guest)["resets"] == resets
        assert outputs == "all created\n" * 2
        held = growth(before, holdings(cluster))
        qps = [each for each in cluster.model.queues(guest.adapter)["qp"] if each["context"]]

    pages = sum(pages_given_to(each, records) for each in kept)
    assert held["pinned"] == pages, "the device still has these pages"
    assert bool(held["dma_bytes"]) == bool(pages)
    assert {each for each in PARENTS if held[each]} == set(kept)
    assert not any(cost.commands[f"destroy_{each}"] for each in PARENTS[kind])
    assert [each["state"] for each in qps] == [QP_STATE_RESET] * held["qp"]

    wait_for("the retries to free it all", lambda: holdings(cluster) == before)
    assert device.counter(guest, "quarantined") == quarantined + 2 * len(kept)
    assert cluster.status(guest)["resets"] == resets


def test_too_many_objects_reset_the_device(cluster):
    guest = cluster.client
    before, resets = holdings(cluster), cluster.status(guest)["resets"]
    cluster.model.inject(guest.adapter, "refuse", on="destroy_mr", count=0)
    guest.run(f"register_often {MAX_QUARANTINED - len(PARENTS['mr'])} 1")
    assert cluster.status(guest)["resets"] == resets

    with device.recovering(cluster, guest):
        guest.run("register_often 1 1")
    guest.console.expect("resetting the device: it has refused to destroy too much")
    wait_for("the reset to free it all", lambda: holdings(cluster) == before)
