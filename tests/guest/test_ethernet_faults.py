"""The Ethernet function on a host whose queues stop, and which refuses or damages things."""

import pytest

from harness.checkers import dma_mappings
from harness.device import SUSPEND_AND_RESUME
from harness.ethernet import OUR_DRIVER, driver_of
from harness.wait import wait_for
from harness.workloads import rping

pytestmark = pytest.mark.topology(ethernet="model")

# From docs/abi/vmxnet3-device.md.
BIG_PKT, STRESS = 0x80000002, 0x80000005
DIC, DEBUG = 0x8, 0x10

RESTARTING = "a queue has stopped; restarting"


@pytest.fixture
def client(pair):
    pair[1].run("echo 0 >/proc/sys/net/core/message_cost")  # so that no warning is left out
    return pair[1]


@pytest.fixture
def nic(cluster):
    return cluster.nic(cluster.client)


def wait_for_recoveries(ethernet, count):
    """ethtool takes the RTNL, so it never sees a recovery half done."""
    wait_for(f"{count} recoveries", lambda: ethernet.counters()["recoveries"] >= count)


def rings_of(ethernet):
    return {each for each in dma_mappings(ethernet.guest, ethernet.address) if "coherent" in each}


@pytest.mark.topology(kernel="debug")
def test_queue_errors_are_logged_and_recovered_from_on_the_same_rings(cluster, client, nic):
    console = client.guest.console
    rings = rings_of(client)
    activations = nic.counters()["activations"]

    nic.inject("event", value=DIC | DEBUG)
    for count, (fault, queue, code, message) in enumerate([
        ("tx_error", 1, BIG_PKT, "TX queue 1 stopped: too many descriptors"),
        ("rx_error", 0, STRESS, "RX queue 0 stopped: host stress option"),
    ], start=1):
        unquiesces = cluster.status(client.guest)["unquiesces"]
        nic.inject(fault, queue=queue, value=code)
        console.expect(message)
        console.expect(RESTARTING)
        wait_for_recoveries(client, count)
        client.run(client.ping_command())
        wait_for("UNQUIESCE", lambda: cluster.status(client.guest)["unquiesces"] > unquiesces)

    assert client.counters()["recoveries"] == nic.counters()["activations"] - activations == 2
    assert rings and rings_of(client) == rings
    assert nic.status()["filter"]["mac"] == client.adapter.mac
    assert rping(cluster).count("ping data") == 3


def test_a_hung_queue_is_restarted_while_the_other_works(client, nic):
    peer = client.adapter.peer.ipv4
    client.run("for n in 0 1; do echo $((1 << n)) >/sys/class/net/$dev/queues/tx-$n/xps_cpus; done")
    client.run(f"ethtool -G $dev tx 32; taskset 1 {client.ping_command()}")
    nic.inject("hang", queue=1)
    client.guest.start(f"exec taskset 2 ping -q -i 0.05 {peer}")

    client.guest.console.expect("transmit queue 1 timed out")
    client.guest.console.expect(RESTARTING)
    client.run(f"taskset 2 {client.ping_command()}")
    assert client.counters()["recoveries"] == 1


def test_refused_settings_leave_the_old_ones_running(cluster, client, nic):
    def settings():
        status = nic.status()
        shown = client.run("ethtool -g $dev; cd /sys/class/net/$dev; cat mtu carrier; ls queues")
        sizes = [each["txRingSize"] for each in status["tx_queues"]]
        return shown, sizes, status["config"], status["active"]

    before = settings()
    changes = "ethtool -G $dev tx 64", "ethtool -L $dev combined 1", "ip link set $dev mtu 9000"
    for change in changes:
        unquiesces = cluster.status(client.guest)["unquiesces"]
        with nic.injected("refuse_activate"):
            result = client.guest.attempt(client.script(change))
        assert result.status and "Input/output error" in result.output
        client.guest.console.expect("the device refused to activate")
        assert settings() == before
        client.run(client.ping_command())
        wait_for("UNQUIESCE", lambda: cluster.status(client.guest)["unquiesces"] > unquiesces)
    assert driver_of(client.guest, client.address) == OUR_DRIVER


def test_each_receive_error_is_counted_once(pair, client, nic):
    server, _ = pair

    def rx_errors():
        return int(client.run("cat /sys/class/net/$dev/statistics/rx_errors"))

    # The host hands over three frames marked as bad, and counts them as well.
    with nic.injected("bad_frame", count=3, frame_length=1042):
        server.run(f"{server.ping_command()} -s 1000")
    assert rx_errors() == client.counters()["rx_frame_errors"] == 3
    assert client.counters()["device_rx_errors"] == 3

    # It counts five more, which the driver never sees.
    nic.inject("count", counter="pktsRxError", value=5, queue=1)
    assert rx_errors() == 8

    nic.configure(activation_clears_stats=True)
    client.run("ip link set $dev mtu 1400")
    nic.inject("count", counter="pktsRxError", value=1, queue=0)
    assert rx_errors() == 9


def test_a_suspend_resets_the_device_and_a_resume_starts_it(cluster, client, nic):
    before = nic.status()["commands"]
    cluster.mark_disturbed()
    cluster.model.inject(client.adapter, "excuse")
    client.run(SUSPEND_AND_RESUME)
    after = nic.status()["commands"]

    # One reset stops it, and another ends whatever ran while this kernel did not.
    assert after["reset_dev"] - before["reset_dev"] == 2
    assert after["activate_dev"] - before["activate_dev"] == 1
    client.run(client.ping_command())
