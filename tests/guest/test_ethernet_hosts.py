"""The Ethernet function on hosts that behave, but not as QEMU does."""

import time

import pytest

from harness.ethernet import (
    OUR_DRIVER,
    echo_command,
    model_counts,
    rebind_pair,
    run_together,
    start_echo_server,
)
from harness.wait import PATIENCE, wait_for

pytestmark = pytest.mark.topology(ethernet="model")

BOTH_OURS = OUR_DRIVER, OUR_DRIVER
PINGS = 600
NO_QDISC = "tc qdisc replace dev $dev root noqueue"


def configure_both(cluster, **settings):
    for guest in cluster.guests:
        cluster.nic(guest).configure(**settings)


def ping_many(ethernet, options=""):
    """With a deadline, ping fails unless it has had that many replies."""
    ethernet.run(f"ping -q -f -c {PINGS} -w {PATIENCE} {options} {ethernet.adapter.peer.ipv4}")


def assert_no_restart_was_needed(pair):
    for ethernet in pair:
        assert ethernet.counters()["recoveries"] == 0
        ethernet.assert_nothing_was_damaged()


def take_log(guest):
    return guest.run("dmesg -c")


@pytest.mark.parametrize("types, modes, logged", [
    (("msix", "msi"), ("active", "lazy"), ("MSI-X, 2 queues", "MSI, 1 queue")),
    (("intx", "intx"), ("auto", "active"), ("INTx, 1 queue", "INTx, 1 queue")),
], ids=["msi", "intx"])
def test_each_interrupt_mode_works_and_is_logged_with_the_link(cluster, pair, types, modes, logged):
    server, client = pair
    for guest, kind, mode in zip(cluster.guests, types, modes):
        cluster.nic(guest).configure(interrupt_type=kind, mask_mode=mode)
        take_log(guest)
    rebind_pair(cluster, pair, BOTH_OURS, revision=4, link_speed=25000)

    for guest, kind, words in zip(cluster.guests, types, logged):
        log = take_log(guest)
        assert f"revision 4, {words};" in log and "vmw_pvrdma.ethernet=0" in log
        assert log.count("link up, 25000 Mbit/s") == 1
        assert cluster.nic(guest).status()["interrupts"]["type"] == kind

    for up, state, message in (False, "down", "link down"), (True, "up", "link up, 10000 Mbit/s"):
        configure_both(cluster, link_up=up, link_speed=10000)
        for ethernet in pair:
            ethernet.guest.wait_until(f"grep -x {state} {ethernet.sysfs}/net/*/operstate")
            assert take_log(ethernet.guest).count(message) == 1

    start_echo_server(server.guest)
    client.run(echo_command(server))
    assert_no_restart_was_needed(pair)


def test_late_batched_and_empty_completions(cluster, pair):
    server, client = pair
    start_echo_server(server.guest)
    with model_counts(cluster, pair) as used:
        for habits in [
            {"completion_delay_ms": 5, "sparse_completions": True},
            {"completion_delay_ms": 1, "completion_batch": 3, "sparse_completions": False},
            {"completion_delay_ms": 0, "empty_completions": True, "skip_descriptors": 3},
        ]:
            configure_both(cluster, **habits)
            client.run(echo_command(server))
    assert all(each["rx_empty"] and each["rx_skipped"] and each["rx_merged"] for each in used)

    # Byte queue limits have been told of every completion.
    for ethernet in pair:
        inflight = f"cat {ethernet.sysfs}/net/*/queues/tx-*/byte_queue_limits/inflight"
        wait_for("no bytes in flight", lambda: set(ethernet.run(inflight).split()) == {"0"})
    assert_no_restart_was_needed(pair)


def test_late_completions_cost_no_packet_where_there_is_no_qdisc(cluster, pair):
    """Byte queue limits would stop the queue, and the stack has nowhere to hold a packet."""
    server, client = pair
    nic = cluster.nic(client.guest)
    client.run(f"{NO_QDISC}; {client.ping_command()}")
    nic.configure(completion_delay_ms=200)
    sent = nic.counters()["tx_packets"]
    burst = f"for i in {{1..30}}; do printf %1000s >/dev/udp/{server.adapter.ipv4}/9; done"
    client.run(f"bash -c '{burst}'")
    wait_for("the whole burst", lambda: nic.counters()["tx_packets"] - sent >= 30)


def test_no_packet_is_stranded_by_a_polling_host(cluster, pair):
    _, client = pair
    nic = cluster.nic(client.guest)
    # Each request is then a batch of its own, which no later packet's doorbell is meant to cover.
    # What a poll sends shares a doorbell: the server's replies, and requests that waited for ARP.
    run_together(pair, lambda each: f"""{NO_QDISC}
        ip neighbour replace {each.adapter.peer.ipv4} lladdr {each.adapter.peer.mac} dev $dev""")
    stranded = nic.stranded()

    configure_both(cluster, polling="steady")
    doorbells = client.counters()["tx_doorbells"]
    with model_counts(cluster, pair) as used:
        ping_many(client)
    assert all(each["tx_polled"] for each in used)
    assert client.counters()["tx_doorbells"] - doorbells < used[1]["tx_packets"]

    configure_both(cluster, polling="racing")
    ping_many(client)
    ping_many(client, "-s 1000")
    assert nic.stranded() == stranded
    assert_no_restart_was_needed(pair)


def test_the_replies_of_one_poll_share_a_doorbell(cluster, pair):
    server, client = pair
    # A qdisc would make batches of its own.
    run_together(pair, lambda _: NO_QDISC)
    client.run(client.ping_command())
    configure_both(cluster, completion_delay_ms=200)
    doorbells = server.counters()["tx_doorbells"]
    # ping's own send buffer holds ten uncompleted requests, and it sends the rest one a second.
    client.run(f"ping -q -l 40 -S 200000 -c 40 -w {PATIENCE} {server.adapter.ipv4}")
    assert 0 < server.counters()["tx_doorbells"] - doorbells <= 10


def test_rx_usecs_limits_the_rate_of_interrupts(cluster, pair):
    _, client = pair
    client.run("ethtool -C $dev rx-usecs 10000")
    start = time.monotonic()
    with model_counts(cluster, pair) as used:
        ping_many(client, "-l 20")
    assert 0 < used[1]["interrupts"] <= 2 * (1 + 100 * (time.monotonic() - start))  # two queues


def test_a_host_that_needs_receive_doorbells(cluster, pair):
    _, client = pair
    nic = cluster.nic(client.guest)
    nic.configure(update_rx_prod=True)
    client.run("ethtool -G $dev rx 32 rx-jumbo 32")
    run_together(pair, lambda _: "ip link set $dev mtu 9000")
    doorbells = nic.status()["exits"]["rx_doorbell"]

    # Each reply takes buffers from both rings, which go round many times.
    ping_many(client, "-s 8000")
    assert nic.status()["exits"]["rx_doorbell"] - doorbells > PINGS // 32
    assert_no_restart_was_needed(pair)


def test_a_start_loads_what_was_set_while_the_netdev_was_down(cluster, pair):
    _, client = pair
    nic = cluster.nic(client.guest)
    # Checksums, RSS, VLAN tags and LRO, which the kernel turns off under a VLAN device.
    assert nic.status()["config"]["uptFeatures"] == 0xF

    mac, group = "02:00:00:00:00:99", "01:00:5e:00:00:63"
    client.run(f"""ip -batch - <<EOF
link set $dev down
link set $dev address {mac} mtu 4000
link add link $dev name kept type vlan id 4094
link add link $dev name deleted type vlan id 33
link delete deleted
EOF
ip maddress add {group} dev $dev
ip link set $dev up""")
    status = nic.status()
    assert status["filter"]["mac"] == mac and group in status["filter"]["multicast"]
    assert status["filter"]["vlans"] == [0, 4094]
    assert status["filter"]["rxMode"] == 0x7  # unicast, listed groups and broadcast
    assert status["config"]["mtu"] == 4000

    client.run("ip link set $dev promisc on")
    assert nic.status()["filter"]["vlans"] == []
    client.run("ip link set $dev promisc off; ip link delete kept")
    assert nic.status()["filter"]["vlans"] == [0]


def test_only_a_change_of_rings_or_mtu_restarts_the_device(cluster, pair):
    _, client = pair
    nic = cluster.nic(client.guest)
    key = bytes(range(40)).hex(":")
    client.run(f"ethtool -X $dev hkey {key}")
    activations = nic.counters()["activations"]

    client.run(f"""
        ethtool -X $dev hkey {key}
        ethtool -G $dev tx 500
        ethtool -X $dev weight 0 1
        ethtool -K $dev rxvlan off""")
    assert nic.counters()["activations"] == activations
    assert nic.status()["rss"]["table"] == [1] * 128

    client.run("ip link set $dev mtu 4000")
    assert nic.counters()["activations"] == activations + 1
    assert nic.status()["config"]["mtu"] == 4000
