"""Stock vmxnet3 works on the model's Ethernet function, and so bears out its reading of the ABI."""

import pytest

from harness.ethernet import (
    STOCK_DRIVER,
    assert_each_queue_receives,
    borrowed_ethernet,
    echo_command,
    model_counts,
    rebind_pair,
    run_together,
    start_echo_server,
)
from harness.overlay import OVERLAYS, overlay
from harness.wait import wait_for

pytestmark = pytest.mark.topology(ethernet="model", kernel="6.12")

BOTH_STOCK = STOCK_DRIVER, STOCK_DRIVER
ALWAYS = ["tx_checksum", "tx_tso", "tx_from_slot", "rx_merged", "rx_verified", "rx_hashed"]


@pytest.fixture
def pair(cluster):
    start_echo_server(cluster.server)
    with borrowed_ethernet(cluster) as pair:
        yield pair


def assert_used(counts, names):
    assert not [name for name in names if not counts[name]], counts


def assert_undamaged(pair):
    for each in pair:
        each.assert_nothing_was_damaged()


@pytest.mark.parametrize("revision", [1, 3, 4, 6])
def test_traffic_passes_over_each_queue(cluster, pair, revision):
    """The server verifies in software what the model has summed and segmented."""
    server, client = pair
    rebind_pair(cluster, pair, BOTH_STOCK, revision=revision)
    server.run("ethtool -K $dev rx off lro off")
    with model_counts(cluster, pair) as counts:
        assert_each_queue_receives(cluster, client, server)

    status = cluster.nic(cluster.client).status()
    assert (status["revision"], len(status["rx_queues"]), status["ours"]) == (revision, 2, False)
    assert_used(counts[1], ALWAYS)
    assert bool(counts[1]["rx_type4"]) == bool(counts[1]["rx_data_ring"]) == (revision >= 3)
    assert_undamaged(pair)


def test_tunnels_are_offloaded_both_ways(cluster, pair):
    server, client = pair
    rebind_pair(cluster, pair, BOTH_STOCK)
    server.run("ethtool -K $dev rx off lro off")
    for kind in OVERLAYS:
        with overlay(pair, kind) as echo, model_counts(cluster, pair) as counts:
            client.run(echo)
        assert_used(counts[1], ["tx_tunnel_checksum", "tx_tunnel_tso", "rx_inner", "rx_type4"])
    assert_undamaged(pair)


@pytest.mark.parametrize(
    "settings, used",
    [
        (
            {"polling": "steady", "completion_delay_ms": 1, "update_rx_prod": True,
             "mask_mode": "active", "lro": "no_mss", "revision": 7},
            ["tx_polled", "rx_type4"],
        ),
        (
            {"empty_completions": True, "skip_descriptors": 3, "completion_batch": 5,
             "interrupt_type": "intx", "lro": "plain"},
            ["rx_empty", "rx_skipped", "rx_merged"],
        ),
    ],
    ids=["polling and late", "empty and skipped"],
)
def test_an_awkward_host_is_one_that_stock_can_use(cluster, pair, settings, used):
    server, client = pair
    rebind_pair(cluster, pair, BOTH_STOCK, **settings)
    run_together(pair, lambda each: "ip link set $dev mtu 9000")
    with model_counts(cluster, pair) as counts:
        client.run(echo_command(server))
    assert_used(counts[1], used)
    assert [cluster.nic(each.guest).status()["config"]["mtu"] for each in pair] == [9000, 9000]
    assert_undamaged(pair)


def test_stock_understands_events_and_queue_errors(cluster, pair):
    _, client = pair
    nic = cluster.nic(cluster.client)
    rebind_pair(cluster, pair, BOTH_STOCK, interrupt_type="msi")
    for up in False, True:
        nic.configure(link_up=up)
        cluster.client.wait_until(f"grep -x {int(up)} {client.sysfs}/net/*/carrier")

    activations = nic.counters()["activations"]
    with nic.injected("tx_error", value=0x80000006):
        cluster.client.console.expect(r"tq\[0\] error 0x80000006")
    wait_for("a restart", lambda: nic.counters()["activations"] > activations)
    client.run(client.ping_command())
