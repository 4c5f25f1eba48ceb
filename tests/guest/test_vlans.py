"""rdma_cm on the guests' own VLANs, of which the device knows nothing."""

from contextlib import contextmanager
from ipaddress import ip_address

import pytest

from harness import device
from harness.cluster import RDMA_CM_LISTENING
from harness.ethernet import Ethernet
from harness.stack import OURS, Stack
from harness.storage import Nvme, check_fio
from harness.workloads import cost_of, rping

PINGS, PING_SIZE = 3, 4096

DEVICES = [
    pytest.param(OURS, id="roce2"),
    pytest.param(Stack(device={"roce": 1}), id="roce1"),
    pytest.param(Stack(device={"no_header_type": True}), id="no_header_type"),
]


def ipv4(guest, vlan):
    return f"203.0.113.{vlan * 4 + guest.adapter.guest + 1}"


def ipv6(guest, vlan):
    return f"2001:db8:a{vlan}::{guest.adapter.guest + 1}"


def link_local(guest):
    """Of the adapter's netdev and of each VLAN on it."""
    return f"fe80::250:56ff:fe00:{guest.adapter.guest + 1}"


def await_gid(guest, netdev, address):
    gid = ip_address(address if ":" in address else f"::ffff:{address}").packed.hex(":", 2)
    guest.wait_until(f"""(cd {device.IBDEV}/ports/1
        for path in $(grep -l {gid} gids/*); do cat gid_attrs/ndevs/${{path#*/}}; done |
        grep -x {netdev})""")


def add_link(guest, name, kind):
    Ethernet(guest).run(f"""
        ip link add name {name} {kind}
        echo 0 >/proc/sys/net/ipv6/conf/{name}/accept_dad
        ip link set {name} up""")


def add_addresses(guest, netdev, vlan):
    guest.run(f"ip address add {ipv4(guest, vlan)}/30 dev {netdev}; "
              f"ip address add {ipv6(guest, vlan)}/64 dev {netdev}")
    await_gid(guest, netdev, ipv4(guest, vlan))
    await_gid(guest, netdev, ipv6(guest, vlan))


@contextmanager
def vlans(cluster, *numbers, parent="$dev"):
    """Both guests have netdevs v<number>, with addresses."""
    for guest in cluster.guests:
        for vlan in numbers:
            add_link(guest, f"v{vlan}", f"link {parent} type vlan id {vlan}")
            add_addresses(guest, f"v{vlan}", vlan)
    yield
    cluster.run_on_both("; ".join(f"ip link delete v{vlan}" for vlan in numbers))


def check_rping(cluster, address):
    """The server reads each ping from the client, and writes it back."""
    with cost_of(cluster, cluster.server) as cost:
        output = rping(cluster, f"-V -C {PINGS} -S {PING_SIZE}", address)
    assert output.count("ping data") == PINGS
    assert cost.bytes >= 2 * PINGS * (PING_SIZE - 1), "the data went some other way than by RDMA"


def know(guest, peer, address, name):
    mac = Ethernet(peer).run("cat /sys/class/net/$dev/address").strip()
    guest.run(f"ip neighbour replace {address} lladdr {mac} dev {name}")


def netdev(guest):
    return Ethernet(guest).run("echo $dev").strip()


@pytest.mark.parametrize("stack", DEVICES)
def test_rping_on_each_of_several_vlans_and_beside_them(cluster):
    server = cluster.server
    with vlans(cluster, 10, 20):
        for address in ipv4(server, 10), ipv4(server, 20), ipv6(server, 20), server.adapter.ipv4:
            check_rping(cluster, address)


def test_a_link_local_address_that_the_parent_has_too(cluster):
    """The request counts as the parent's, so only a listener on every address takes it."""
    with vlans(cluster, 10):
        for guest in cluster.guests:
            await_gid(guest, "v10", link_local(guest))
        options = f"-V -C {PINGS} -a"
        _, output = cluster.run_pair(f"rping -s {options} ::",
                                     f"rping -c -v {options} {link_local(cluster.server)}%v10",
                                     RDMA_CM_LISTENING)
    assert output.count("ping data") == PINGS


def test_a_vlan_takes_no_link_local_peer_from_its_parent(cluster):
    """The server knows the client only on the VLAN, and the client has no need to ask."""
    address, parent = link_local(cluster.server), netdev(cluster.server)
    with vlans(cluster, 10):
        know(cluster.client, cluster.server, address, parent)
        cluster.server.run("ip neighbour flush all")
        know(cluster.server, cluster.client, link_local(cluster.client), "v10")
        check_rping(cluster, f"{address}%{parent}")
    cluster.client.run(f"ip neighbour delete {address} dev {parent}")


def test_an_address_that_two_vlans_have(cluster):
    """The VLAN that knows the sender gets the request. If both do, neither does."""
    server, client = cluster.server, cluster.client
    address, sender = ipv4(server, 10), ipv4(client, 10)
    with vlans(cluster, 10, 20):
        server.run(f"ip address add {address}/32 dev v20")
        await_gid(server, "v20", address)
        know(server, client, sender, "v10")
        check_rping(cluster, address)

        know(server, client, sender, "v20")
        client.start(f"rping -c -a {address}")
        server.wait_until(f"dmesg | grep 'several VLANs have ::ffff:{address}'")
        client.stop_processes()


def test_loopback(cluster):
    guest = cluster.client
    with vlans(cluster, 10):
        await_gid(guest, "v10", link_local(guest))
        for address in ipv4(guest, 10), *(f"{link_local(guest)}%{name}"
                                          for name in ["v10", netdev(guest)]):
            server = guest.start(f"rping -s -V -C {PINGS} -a {address}")
            guest.wait_until(RDMA_CM_LISTENING)
            assert guest.run(f"rping -c -v -V -C {PINGS} -a {address}").count("ping data") == PINGS
            server.wait()


@pytest.mark.parametrize("stack", [OURS, Stack("ours", "stock")])
def test_datagrams_through_rdma_cm(cluster):
    """The client finds the server's QP by SIDR, and is answered by ibv_create_ah_from_wc()."""
    address, count = ipv4(cluster.server, 10), 5
    with vlans(cluster, 10), cost_of(cluster, cluster.server) as cost:
        outputs = cluster.run_pair(f"udaddy -C {count} -b {address}",
                                   f"udaddy -C {count} -s {address}", RDMA_CM_LISTENING)
    assert all("data transfers complete" in output for output in outputs)
    assert cost.messages > count


def test_a_macvlan_on_a_vlan(cluster):
    with vlans(cluster, 10):
        for guest in cluster.guests:
            add_link(guest, "pod", "link v10 type macvlan")
            add_addresses(guest, "pod", 11)
        check_rping(cluster, ipv4(cluster.server, 11))


def test_a_vlan_on_a_bond(cluster):
    cluster.mark_disturbed()
    for guest in cluster.guests:
        add_link(guest, "bond", "type bond mode active-backup")
        Ethernet(guest).run("ip link set $dev down; ip link set $dev master bond")
        guest.wait_until(f"grep ACTIVE {device.IBDEV}/ports/1/state")
    with vlans(cluster, 10, parent="bond"):
        check_rping(cluster, ipv4(cluster.server, 10))
    cluster.run_on_both("ip link delete bond")


def test_addresses_that_move_to_another_vlan_and_a_reset(cluster):
    address = ipv4(cluster.server, 10)
    with vlans(cluster, 10):
        check_rping(cluster, address)
    for guest in cluster.guests:
        add_link(guest, "moved", "link $dev type vlan id 30")
        add_addresses(guest, "moved", 10)
    check_rping(cluster, address)

    device.cause_outage(cluster, cluster.server, "fatal")
    check_rping(cluster, address)
    cluster.run_on_both("ip link delete moved")


def test_a_kernel_client(cluster):
    cluster.mark_disturbed()
    for guest in cluster.guests:
        add_link(guest, "v10", "link $dev type vlan id 10")
        Ethernet(guest).run(f"ip -4 address flush dev $dev; "
                            f"ip address add {guest.adapter.ipv4}/28 dev v10")
        await_gid(guest, "v10", guest.adapter.ipv4)
    check_fio(cluster, Nvme(cluster))


@pytest.mark.topology(client_arguments="swiotlb=force")
def test_a_request_that_arrives_in_a_bounce_buffer(cluster):
    """Only the client has them, so it listens. The request is rejected once it is understood."""
    with vlans(cluster, 10):
        result = cluster.server.attempt(f"rping -c -a {ipv4(cluster.client, 10)}")
    assert "RDMA_CM_EVENT_REJECTED" in result.output
