"""Handing the Ethernet function to vmxnet3, so that our driver never costs a guest its network.

Each case is played on both guests at once. The server has vmxnet3 loaded, and the client has not.
"""

from contextlib import contextmanager

import pytest

from harness.ethernet import (
    OUR_DRIVER,
    STOCK_DRIVER,
    Ethernet,
    bind_command,
    driver_of,
    run_together,
    unbind_command,
)
from harness.wait import wait_for
from harness.workloads import rping

pytestmark = pytest.mark.topology(ethernet="model")

ALWAYS_FOR_US = {"count": 0, "ours_only": True}

HANDING_OVER = "handing the Ethernet function to vmxnet3: "
REFUSED = "the device refused to activate"
RESTARTING = "a queue has stopped; restarting"
TX_STOPPED = "TX queue 0 stopped"
DOES_NOT_START = "the device does not start"
NO_PROGRESS = "restarts do not get its queues moving"

ENOUGH_PROGRESS = 70  # packets

DOWN = "ip link set $dev down"
UP = "ip link set $dev up"
REFUSED_UP = f"if {UP}; then exit 1; fi"
BROADCASTS = "ping -q -b -I $dev 255.255.255.255"
LOADER_RULES = "/etc/modprobe.d/held.conf"


@pytest.fixture
def pair(cluster):
    cluster.mark_disturbed()
    cluster.run_on_both("echo 0 >/proc/sys/net/core/message_cost")  # so that no warning is left out
    cluster.server.run("modprobe vmxnet3")
    cluster.client.run("[ ! -d /sys/module/vmxnet3 ]")
    return Ethernet(cluster.server), Ethernet(cluster.client)


def inject_both(cluster, fault, **arguments):
    for guest in cluster.guests:
        cluster.nic(guest).inject(fault, **arguments)


def expect_on_both(cluster, *warnings):
    for guest in cluster.guests:
        for warning in warnings:
            guest.console.expect(warning)


def expect_stock_starts(cluster, ethernet):
    """The guests have no network manager to bring up the new netdev, so the test does."""
    ethernet.guest.wait_until(f"ls /sys/bus/pci/drivers/vmxnet3/{ethernet.address}/net/*/address")
    address = f"ip address replace {ethernet.adapter.ipv4}/28 dev $dev"
    assert ethernet.run(f"{UP}; {address}; cat /sys/class/net/$dev/address").split() == [
        ethernet.adapter.mac
    ]
    status = cluster.nic(ethernet.guest).status()
    assert status["active"] and not status["ours"]


def expect_stock_carries_on(cluster, handed_over):
    for ethernet in handed_over:
        expect_stock_starts(cluster, ethernet)
    handed_over[0].run(handed_over[0].ping_command())
    cluster.links_up()
    assert rping(cluster).count("ping data") == 3


def test_a_failed_probe(cluster, pair):
    server, client = pair
    inject_both(cluster, "refuse_activate", **ALWAYS_FOR_US)
    server.run(unbind_command(server.address))
    assert server.guest.attempt(bind_command(server.address, OUR_DRIVER)).status

    # As at a boot: the probe is part of loading the module, and vmxnet3 is yet to come.
    client.run("rmmod vmw_pvrdma; rmmod vmxnet3; modprobe vmw_pvrdma")

    expect_on_both(cluster, REFUSED, f"{OUR_DRIVER} failed with error -5")
    expect_on_both(cluster, HANDING_OVER + "the probe failed")
    expect_stock_carries_on(cluster, pair)


def test_a_refused_open(cluster, pair):
    inject_both(cluster, "refuse_activate", **ALWAYS_FOR_US)
    run_together(pair, lambda _: f"{DOWN}; {REFUSED_UP}")

    expect_on_both(cluster, REFUSED, HANDING_OVER + DOES_NOT_START)
    expect_stock_carries_on(cluster, pair)


def test_a_refused_restart(cluster, pair):
    inject_both(cluster, "refuse_activate", **ALWAYS_FOR_US)
    inject_both(cluster, "tx_error", queue=0)

    expect_on_both(cluster, RESTARTING, TX_STOPPED, REFUSED, "cannot restart: -EIO")
    expect_on_both(cluster, HANDING_OVER + DOES_NOT_START)
    expect_stock_carries_on(cluster, pair)


@pytest.mark.prefers_debug_kernel
def test_a_device_that_never_interrupts(cluster, pair):
    run_together(pair, lambda _: DOWN)
    inject_both(cluster, "no_interrupts", **ALWAYS_FOR_US)
    for ethernet in pair:
        ethernet.guest.start(ethernet.script(f"{UP}; exec {BROADCASTS} -i 0.5"))

    expect_on_both(cluster, HANDING_OVER + NO_PROGRESS, RESTARTING)
    for guest in cluster.guests:
        # With byte queue limits, the stack's watchdog may notice first.
        guest.console.allow(r"transmit queue \d timed out")
    expect_stock_carries_on(cluster, pair)


def test_a_device_whose_completions_we_cannot_read(cluster, pair):
    """Here the server stays with our driver, to keep packets coming."""
    server, client = pair
    client.run(DOWN)
    cluster.nic(client.guest).inject("patch_rx", rqID=99, **ALWAYS_FOR_US)
    client.run(UP)
    server.guest.start(server.script(f"exec {BROADCASTS} -i 0.02"))

    client.guest.console.expect(HANDING_OVER + NO_PROGRESS)
    client.guest.console.expect(RESTARTING)
    expect_stock_carries_on(cluster, [client])


def expect_recoveries_and_no_hand_over(pair, count):
    def settled(ethernet):
        assert not ethernet.guest.console.allow(HANDING_OVER), "handed over too soon"
        # With the function gone or vmxnet3's, this fails, and the next look finds the warning.
        return f" recoveries: {count}\n" in ethernet.run("ethtool -S $dev || :")

    for ethernet in pair:
        wait_for(f"{count} recoveries", lambda: settled(ethernet))


def test_the_third_recovery_in_a_row_without_progress(cluster, pair):
    """An error that is ordered while the netdev is down strikes before anything can complete."""
    run_together(pair, lambda _: f"{DOWN}; ethtool -L $dev combined 1")
    inject_both(cluster, "tx_error", count=2)
    run_together(pair, lambda _: UP)
    expect_recoveries_and_no_hand_over(pair, 2)

    # Each of these follows traffic, so no number of them is a reason to give up.
    for recoveries in range(3, 6):
        run_together(pair, lambda each: f"{each.ping_command()} -i 0.002 -c {ENOUGH_PROGRESS}")
        inject_both(cluster, "tx_error")
        expect_recoveries_and_no_hand_over(pair, recoveries)

    run_together(pair, lambda _: DOWN)
    inject_both(cluster, "tx_error", count=3)
    run_together(pair, lambda _: UP)
    expect_on_both(cluster, HANDING_OVER + NO_PROGRESS, RESTARTING, TX_STOPPED)
    expect_stock_carries_on(cluster, pair)


def test_unloading_our_module(cluster, pair):
    run_together(pair, lambda _: "ip link set $dev address 02:00:00:00:00:99; rmmod vmw_pvrdma")
    for ethernet in pair:
        assert driver_of(ethernet.guest, ethernet.address) == STOCK_DRIVER

    cluster.run_on_both("modprobe vmw_pvrdma")
    expect_stock_carries_on(cluster, pair)


@contextmanager
def without_stock_module(guest):
    path = guest.run("modinfo -n vmxnet3").strip()
    guest.run(f"mv {path} {path}.hidden")
    yield
    guest.run(f"mv {path}.hidden {path}")


def test_a_guest_without_vmxnet3_keeps_our_driver(cluster, pair):
    _, client = pair
    guest, nic = client.guest, cluster.nic(client.guest)
    with without_stock_module(guest):
        nic.inject("refuse_activate")
        nic.inject("tx_error", queue=0)
        guest.console.expect(f"{DOES_NOT_START}, and vmxnet3 is not there")
        assert client.run("cat /sys/class/net/$dev/carrier") == "0\n"
        assert not nic.status()["active"]
        client.run(f"{DOWN}; {UP}; {client.ping_command()}; {DOWN}")

        nic.inject("tx_error", queue=0, count=3)
        client.run(UP)
        guest.console.expect(f"{NO_PROGRESS}, and vmxnet3 is not there")
        client.run(client.ping_command())

    assert driver_of(guest, client.address) == OUR_DRIVER
    for warning in RESTARTING, TX_STOPPED, REFUSED, "cannot restart: -EIO":
        guest.console.expect(warning)


@contextmanager
def hand_over_held_up(cluster, ethernet):
    """Starts a hand-over, whose request for vmxnet3 does not return until the block ends."""
    wait = "touch /tmp/asked; until [ -e /tmp/granted ]; do sleep 0.05; done"
    ethernet.run(f"""
        mkdir -p /etc/modprobe.d; rm -f /tmp/asked /tmp/granted
        echo 'install vmxnet3 {wait}; modprobe --ignore-install vmxnet3' >{LOADER_RULES}""")
    cluster.nic(ethernet.guest).inject("refuse_activate")
    ethernet.run(f"{DOWN}; {REFUSED_UP}")
    ethernet.guest.wait_until("[ -e /tmp/asked ]")
    yield
    ethernet.guest.run(f"rm {LOADER_RULES}; touch /tmp/granted")


@pytest.mark.prefers_debug_kernel
def test_an_unbind_and_an_unload_during_a_hand_over(cluster, pair):
    server, client = pair
    server.run("rmmod vmxnet3")
    with hand_over_held_up(cluster, server):
        server.run(unbind_command(server.address))
    with hand_over_held_up(cluster, client):
        unload = client.guest.start("rmmod vmw_pvrdma")
        client.guest.wait_until(f"[ ! -e {client.sysfs}/driver ]")
    unload.wait()
    assert driver_of(client.guest, client.address) == STOCK_DRIVER

    expect_on_both(cluster, REFUSED, HANDING_OVER + DOES_NOT_START)
    client.run("modprobe vmw_pvrdma")
    expect_stock_carries_on(cluster, pair)


@pytest.mark.prefers_debug_kernel
def test_an_unload_races_with_a_hand_over(cluster, pair, effort):
    """Here nothing holds the hand-over up, so the two meet at the device's lock."""
    _, client = pair
    client.run("modprobe vmxnet3")
    for _ in range(2 * effort):
        run_together(pair, lambda each: each.probe_command(OUR_DRIVER))
        inject_both(cluster, "refuse_activate")
        run_together(pair, lambda _: f"{REFUSED_UP}; rmmod vmw_pvrdma")
        for ethernet in pair:
            assert driver_of(ethernet.guest, ethernet.address) == STOCK_DRIVER
        expect_on_both(cluster, REFUSED, HANDING_OVER + DOES_NOT_START)
        cluster.run_on_both("modprobe vmw_pvrdma")
