"""Each RDMA function finds its own netdev, and follows it."""

import ipaddress
import itertools
import re

import pytest

from harness import device
from harness.cluster import RDMA_CM_LISTENING
from harness.ethernet import (
    OUR_DRIVER,
    RDMA_DRIVER,
    STOCK_DRIVER,
    Ethernet,
    bind_command,
    borrowed_ethernet,
    driver_of,
    unbind_command,
)
from harness.model import UNTIL_CLEARED
from harness.stack import link_up_command
from harness.topology import PLAIN_NIC_SLOT
from harness.wait import wait_for
from harness.workloads import rping

full_slots = pytest.mark.topology(adapters=2, plain_nic=True, spare_adapter=True)

PLAIN_NIC = f"0000:00:{PLAIN_NIC_SLOT:02x}.0"
ETHERNET, RDMA = 0, 1


@pytest.fixture
def ethernet(cluster):
    """The client's first adapter."""
    with borrowed_ethernet(cluster) as (_, client):
        yield client


def rdma_sysfs(adapter):
    return f"/sys/bus/pci/devices/{adapter.pci_address(RDMA)}/infiniband"


def configure_command(adapter):
    """Unlike link_up_command(), does not need the RDMA function."""
    return f"""echo 0 >/proc/sys/net/ipv6/conf/$dev/accept_dad
ip -batch - <<EOF
link set $dev up
address replace {adapter.ipv4}/28 dev $dev
address replace {adapter.ipv6}/64 dev $dev
EOF
"""


def port_of(guest, adapter, prefix=""):
    """The port's state, its GIDs and the MAC addresses of their netdevs."""
    state, *entries = guest.run(f"""{prefix} sh -c '
cd {rdma_sysfs(adapter)}/*/ports/1
read state <state; echo $state
for entry in gid_attrs/ndevs/?; do
    read dev 2>/dev/null <$entry || continue
    read gid <gids/${{entry##*/}}; read mac </sys/class/net/$dev/address; echo $gid $mac
done'""").splitlines()
    return state.split()[1], {(ipaddress.ip_address(e.split()[0]), e.split()[1]) for e in entries}


def expect_active(guest, adapter, prefix=""):
    mac = bytes.fromhex(adapter.mac.replace(":", ""))
    link_local = b"\xfe\x80" + bytes(6) + bytes([mac[0] ^ 2]) + mac[1:3] + b"\xff\xfe" + mac[3:]
    gids = link_local, f"::ffff:{adapter.ipv4}", adapter.ipv6
    expected = "ACTIVE", {(ipaddress.ip_address(gid), adapter.mac) for gid in gids}
    try:
        wait_for("the port and its GIDs", lambda: port_of(guest, adapter, prefix) == expected)
    except TimeoutError:
        assert port_of(guest, adapter, prefix) == expected


def cycle(guest, unbinding, binding, ethernet_driver):
    """Takes lists of (adapter, function). A netdev is configured as soon as it is there."""
    script = "".join(unbind_command(adapter.pci_address(number)) for adapter, number in unbinding)
    for adapter, number in binding:
        if number == RDMA:
            script += bind_command(adapter.pci_address(RDMA), RDMA_DRIVER)
        else:
            script += bind_command(adapter.pci_address(ETHERNET), ethernet_driver)
            script += Ethernet(guest, adapter).script(configure_command(adapter))
    guest.run(script)
    for adapter in guest.adapters:
        expect_active(guest, adapter)


def expect_rdma_works(cluster):
    for adapter in cluster.server.adapters:
        assert "ping data" in rping(cluster, address=adapter.ipv4)


@full_slots
def test_every_order_of_unbinding_and_binding_two_adapters(cluster):
    guest = cluster.client
    orders = list(itertools.permutations(itertools.product(guest.adapters, (ETHERNET, RDMA))))
    # Nothing is left between the halves, so each order need appear only once in each.
    for unbinding, binding in zip(orders, reversed(orders)):
        cycle(guest, unbinding, binding, OUR_DRIVER)
    expect_rdma_works(cluster)


@pytest.mark.prefers_debug_kernel
@pytest.mark.parametrize("driver", [OUR_DRIVER, STOCK_DRIVER])
def test_either_function_leaves_and_returns(cluster, ethernet, driver):
    ethernet.rebind(driver)
    functions = [(ethernet.adapter, ETHERNET), (ethernet.adapter, RDMA)]
    for order in functions[:1], functions[1:], functions, functions[::-1]:
        cycle(ethernet.guest, order, order, driver)
    expect_rdma_works(cluster)


@full_slots
def test_a_port_without_a_netdev_is_down_and_has_no_gids(ethernet):
    guest, adapter = ethernet.guest, ethernet.adapter
    guest.run(unbind_command(ethernet.address))
    wait_for("the port to go down", lambda: port_of(guest, adapter) == ("DOWN", set()))
    expect_active(guest, guest.adapters[1])
    guest.run(bind_command(ethernet.address, OUR_DRIVER))


def watch_port_events(ethernet):
    """Returns a function that lists the events from now on."""
    guest = ethernet.guest
    guest.run("rm -f events")
    guest.start(f"ibv_asyncwatch -d $(ls {rdma_sysfs(ethernet.adapter)}) >events")
    guest.wait_until("grep 'async event FD' events")
    return lambda: re.findall(r"IBV_EVENT_PORT_(\w+)", guest.run("cat events"))


@full_slots
@pytest.mark.parametrize("driver", [OUR_DRIVER, STOCK_DRIVER])
def test_one_port_event_for_each_change(ethernet, driver):
    guest = ethernet.guest
    if driver_of(guest, ethernet.address) != driver:
        ethernet.rebind(driver)
    events = watch_port_events(ethernet)
    changes = [
        lambda: ethernet.run("ip link set $dev down"),
        lambda: ethernet.run("ip link set $dev up"),
        lambda: ethernet.set_carrier(False),
        lambda: ethernet.set_carrier(True),
    ]
    # The other adapter's changes are none of this port's business.
    other = Ethernet(guest, guest.adapters[1])
    other.run(f"ip link set $dev down; {configure_command(other.adapter)}")
    for count, change in enumerate(changes, 1):
        change()
        wait_for("a port event", lambda: len(events()) >= count)
    ethernet.run(ethernet.ping_command())
    assert events() == ["ERR", "ACTIVE", "ERR", "ACTIVE"]


def test_an_unanswered_command_holds_up_no_change_of_the_link(cluster, ethernet):
    """If a change waited for the command, under the RTNL, it would end only by a timeout."""
    guest, nflaps = ethernet.guest, 5
    events = watch_port_events(ethernet)
    faults = cluster.status(guest)["faults"]
    order = {"on": "create_pd", "delay_ms": UNTIL_CLEARED}
    with cluster.model.injected(guest.adapter, "delay_reply", **order):
        program = guest.start("create_each")
        wait_for("the command", lambda: cluster.status(guest)["faults"] > faults)
        states = "down up " * nflaps
        ethernet.run(f"for state in {states}; do echo link set $dev $state; done | ip -b -")
    assert program.wait() == "all created\n"

    # The driver now has all of the changes to report at once, and must keep them in order.
    wait_for("the port events", lambda: len(events()) >= 2 * nflaps)
    assert events() == ["ERR", "ACTIVE"] * nflaps


@pytest.mark.prefers_debug_kernel
@pytest.mark.parametrize("driver", [OUR_DRIVER, STOCK_DRIVER])
def test_unquiesced_after_a_restart_and_not_for_the_carrier(cluster, ethernet, driver):
    ethernet.rebind(driver)

    def unquiesces():
        return cluster.status(ethernet.guest)["unquiesces"]

    before = unquiesces()
    for carrier, state in (False, "DOWN"), (True, "ACTIVE"):
        ethernet.set_carrier(carrier)
        ethernet.guest.wait_until(f"grep {state} {device.IBDEV}/ports/1/state")
    assert unquiesces() == before

    restarts = ["ip link set $dev mtu 4000", "ip link set $dev down; ip link set $dev up"]
    if driver == OUR_DRIVER:
        # The stock driver restarts for this too, but tells nobody.
        restarts.append("ethtool -G $dev tx 256")
    for restart in restarts:
        before = unquiesces()
        ethernet.run(restart)
        wait_for(f"UNQUIESCE after {restart}", lambda: unquiesces() > before)


@pytest.mark.prefers_debug_kernel
def test_follows_a_renamed_and_moved_netdev(cluster, ethernet):
    guest, adapter = ethernet.guest, ethernet.adapter
    ethernet.run("ip link set $dev down; ip link set $dev name renamed")
    ethernet.run(configure_command(adapter))
    expect_active(guest, adapter)
    assert "netdev renamed" in guest.run("rdma link show")

    inside = "ip netns exec elsewhere"
    guest.run("ip netns add elsewhere; ip link set renamed netns elsewhere")
    guest.run(f"{inside} env dev=renamed sh -ec '{configure_command(adapter)}'")
    expect_active(guest, adapter, inside)
    options = f"-V -C 1 -a {adapter.peer.ipv4}"
    client = f"{inside} rping -c -v {options}"
    assert "ping data" in cluster.run_pair(f"rping -s {options}", client, RDMA_CM_LISTENING)[1]

    guest.run("ip netns delete elsewhere")
    guest.wait_until("ip link show renamed")
    ethernet.run(configure_command(adapter))
    expect_active(guest, adapter)


@full_slots
def test_a_plain_nic_is_left_to_the_stock_driver(unloaded):
    guest = unloaded.client
    guest.run("modprobe vmw_pvrdma")
    assert driver_of(guest, PLAIN_NIC) == ""
    guest.run("modprobe vmxnet3")
    assert driver_of(guest, PLAIN_NIC) == STOCK_DRIVER
    assert {driver_of(guest, each.pci_address(ETHERNET)) for each in guest.adapters} == {OUR_DRIVER}


@full_slots
def test_pairs_with_the_stock_driver_if_told_to_or_beaten_to_it(unloaded):
    unloaded.server.run("modprobe vmxnet3; modprobe vmw_pvrdma")
    unloaded.client.run("modprobe vmw_pvrdma ethernet=0; modprobe vmxnet3")
    unloaded.run_on_both("modprobe rdma_ucm")
    unloaded.links_up()
    for guest in unloaded.guests:
        for adapter in guest.adapters:
            assert driver_of(guest, adapter.pci_address(ETHERNET)) == STOCK_DRIVER
            expect_active(guest, adapter)
    expect_rdma_works(unloaded)


@full_slots
def test_a_hot_added_adapter_pairs(unloaded):
    unloaded.run_on_both("modprobe -a vmw_pvrdma rdma_ucm")
    spares = [unloaded.topology.spares_of(number)[0] for number in range(len(unloaded.guests))]
    for guest, spare in zip(unloaded.guests, spares):
        guest.machine.hot_add(spare)
    for guest, spare in zip(unloaded.guests, spares):
        guest.wait_until(f"ls -d {Ethernet(guest, spare).sysfs}/net/* {rdma_sysfs(spare)}/*")
        guest.run(link_up_command(spare))
        assert driver_of(guest, spare.pci_address(ETHERNET)) == OUR_DRIVER
        expect_active(guest, spare)
    assert "ping data" in rping(unloaded, address=spares[0].ipv4)
