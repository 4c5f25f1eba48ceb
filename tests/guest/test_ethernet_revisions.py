"""Traffic at each revision of the Ethernet function, and through what the later ones add.

Except on the debug kernel the server runs stock vmxnet3. An echo gives both ends the same work,
so stock bears witness that the model and the test are right.
"""

import pytest

from harness.ethernet import (
    ECHO_DATAGRAMS,
    OUR_DRIVER,
    assert_each_queue_receives,
    assert_each_queue_transmits,
    borrowed_ethernet,
    echo_command,
    model_counts,
    rebind_pair,
    run_together,
    start_echo_server,
)
from harness.wait import PATIENCE

pytestmark = pytest.mark.topology(ethernet="model")
at_each_revision = pytest.mark.parametrize("revision", [1, 3, 4, 6])

TCP_TIMESTAMP_BYTES = 12


@pytest.fixture
def pair(cluster):
    start_echo_server(cluster.server)
    with borrowed_ethernet(cluster) as pair:
        yield pair


def echo(cluster, pair):
    """Returns what it added to the model's counters, for the server and for the client."""
    server, client = pair
    with model_counts(cluster, pair) as used:
        client.run(echo_command(server))
    return used


def assert_nothing_was_damaged(pair):
    for ethernet in pair:
        ethernet.assert_nothing_was_damaged()


def ping(pair, payload_bytes, count=1):
    server, client = pair
    options = f"-q -f -c {count} -w {PATIENCE} -M do -s {payload_bytes}"
    client.run(f"ping {options} {server.adapter.ipv4}")


@pytest.mark.prefers_debug_kernel
@at_each_revision
def test_traffic_over_two_receive_queues(cluster, pair, revision):
    server, client = pair
    rebind_pair(cluster, pair, (OUR_DRIVER, OUR_DRIVER), revision=revision)
    status = cluster.nic(client.guest).status()
    assert (status["revision"], len(status["rx_queues"])) == (revision, 2)
    assert_each_queue_receives(cluster, client, server)

    # And with both CPUs sending and receiving at once.
    for echo in [client.guest.start(f"taskset {cpus} {echo_command(server)}") for cpus in (1, 2)]:
        echo.wait()
    assert_nothing_was_damaged(pair)


@at_each_revision
def test_the_largest_mtu_and_the_offloads_of_the_revision(cluster, pair, revision):
    rebind_pair(cluster, pair, revision=revision)
    mtu = 9190 if revision >= 6 else 9000
    run_together(pair, lambda _: f"ip link set $dev mtu {mtu}")
    ping(pair, mtu - 28)

    for used in echo(cluster, pair):
        assert all(used[name] for name in ("tx_tso", "rx_merged", "rx_verified", "rx_hashed")), used
        assert bool(used["rx_type4"]) == (revision >= 2)
        assert bool(used["rx_data_ring"]) == (revision >= 3)
    assert_nothing_was_damaged(pair)


@pytest.mark.parametrize("tx, rx", [(1, 2), (2, 1)])
def test_a_host_with_different_limits_for_the_two_directions(cluster, pair, tx, rx):
    server, client = pair
    rebind_pair(cluster, pair, max_tx_queues=tx, max_rx_queues=rx)
    for ethernet in pair:
        config = cluster.nic(ethernet.guest).status()["config"]
        assert (config["numTxQueues"], config["numRxQueues"]) == (tx, rx)
    assert_each_queue_receives(cluster, client, server)
    assert_each_queue_transmits(cluster, client, server)
    assert_nothing_was_damaged(pair)


def test_small_packets_come_through_the_data_ring(cluster, pair):
    server, client = pair
    rebind_pair(cluster, pair)
    for slot, payload_bytes in (0, 22), (64, 22), (2048, 1472):
        run_together(pair, lambda _: f"ethtool -G $dev rx 64 rx-mini {slot}")
        before = client.counters()["rx_data_ring"]
        with model_counts(cluster, pair) as counts:
            ping(pair, payload_bytes, count=70)  # a lap of the ring
            client.run(echo_command(server, "udp"))
        for used in counts:
            assert used["rx_data_ring"] >= 70 if slot else not used["rx_data_ring"], slot
        grown = client.counters()["rx_data_ring"] - before
        assert grown >= 70 if slot else not grown
    assert_nothing_was_damaged(pair)


@pytest.mark.parametrize("asked, taken", [(2048, 2048), (200, 128)])
def test_transmit_slots_are_as_large_as_the_host_asks_if_that_is_valid(cluster, pair, asked, taken):
    rebind_pair(cluster, pair, tx_slot_size=asked)
    for ethernet in pair:
        queues = cluster.nic(ethernet.guest).status()["tx_queues"]
        assert [queue["txDataRingDescSize"] for queue in queues] == [taken, taken]
    for used in echo(cluster, pair):
        assert used["tx_from_slot"] >= ECHO_DATAGRAMS
    # Stock declares a slot as 128 bytes whatever its size, and the kernel's memcpy() says so once.
    cluster.server.console.allow_bug_of_linux('field-spanning write .* "tdd->data"')
    assert_nothing_was_damaged(pair)


def merged_packets(ethernet, peer):
    """The IP version and MSS of those that reach the stack during an echo."""
    listing = ethernet.run(f"list_merged $dev '{echo_command(peer, 'tcp')}'")
    return {tuple(map(int, line.split())) for line in listing.splitlines()}


def test_the_stack_learns_the_true_mss_of_merged_packets(cluster, pair):
    """An estimate from the MTU would be 1448 and 1428. GRO is off, as it would find the truth."""
    start_echo_server(cluster.client)
    rebind_pair(cluster, pair)
    run_together(pair, lambda each: f"""
ethtool -K $dev gro off
ip route add {each.adapter.peer.ipv4} dev $dev advmss 1000
ip route add {each.adapter.peer.ipv6} dev $dev advmss 900
""")
    true_sizes = {(4, 1000 - TCP_TIMESTAMP_BYTES), (6, 900 - TCP_TIMESTAMP_BYTES)}
    for ethernet, peer in pair, reversed(pair):
        assert merged_packets(ethernet, peer) == true_sizes

        # From the count alone it comes out smaller if the last segment is short, but never larger.
        cluster.nic(ethernet.guest).configure(lro="no_mss")
        sizes = merged_packets(ethernet, peer)
        for version, mss in true_sizes:
            assert mss // 2 < max(size for each, size in sizes if each == version) <= mss
