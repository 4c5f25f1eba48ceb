"""More queues than the first interrupt block can describe, and counts that are no power of two."""

import pytest

from harness.ethernet import (
    assert_each_queue_receives,
    assert_each_queue_transmits,
    borrowed_ethernet,
    rebind_pair,
    run_together,
    start_echo_server,
)

CPUS = 9

pytestmark = pytest.mark.topology(ethernet="model", kernel="6.12", cpus=CPUS)


@pytest.fixture
def pair(cluster):
    """The server runs stock vmxnet3, as the witness."""
    for guest in cluster.guests:
        start_echo_server(guest)
    with borrowed_ethernet(cluster) as pair:
        yield pair


def assert_queues_work(cluster, ethernet, peer, count):
    nic = cluster.nic(ethernet.guest)
    status = nic.status()
    assert (len(status["tx_queues"]), len(status["rx_queues"])) == (count, count)
    assert bool(status["interrupts"]["extended"]) == (count > 8)
    assert set(status["rss"]["table"]) == set(range(count))
    assert_each_queue_receives(cluster, ethernet, peer)
    assert_each_queue_transmits(cluster, ethernet, peer)

    # Events have the last interrupt.
    for up, state in (False, "down"), (True, "up"):
        nic.configure(link_up=up)
        ethernet.guest.wait_until(f"grep -x {state} {ethernet.sysfs}/net/*/operstate")


@pytest.mark.parametrize("settings, count", [
    ({"revision": 6}, CPUS),
    ({"revision": 6, "max_tx_queues": 3, "max_rx_queues": 3}, 3),
    ({"revision": 6, "max_tx_queues": 0, "max_rx_queues": 0}, 8),
    ({"revision": 4}, 8),
], ids=["a queue for each CPU", "the host's limit", "no limit given", "revision 4"])
def test_both_drivers_take_as_many_queues(cluster, pair, settings, count):
    rebind_pair(cluster, pair, **settings)
    for ethernet, peer in pair, reversed(pair):
        assert_queues_work(cluster, ethernet, peer, count)


def test_any_count_can_be_chosen_from_revision_6(cluster, pair):
    server, client = pair
    for count in 5, CPUS, 8:
        client.run(f"ethtool -L $dev combined {count}")
        assert_queues_work(cluster, client, server, count)

    rebind_pair(cluster, pair, revision=4)
    assert client.guest.attempt(client.script("ethtool -L $dev combined 3")).status
    run_together(pair, lambda each: each.ping_command())
