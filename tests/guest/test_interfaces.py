"""rping by way of an interface on top of the adapter's, made as docs/using.md says."""

from ipaddress import ip_address

import pytest

from harness.cluster import RDMA_CM_LISTENING
from harness.device import IBDEV
from harness.ethernet import Ethernet
from harness.manual import as_root
from harness.workloads import moves_by_rdma

# The debug kernel has neither macvlan nor bonding.
pytestmark = pytest.mark.topology(kernel="6.12")

PINGS, PING_SIZE = 3, 4096


def await_gid(guest, address):
    """The RDMA core learns of an address in the background."""
    gid = ip_address(f"::ffff:{address}").packed.hex(":", 2)
    guest.wait_until(f"grep {gid} {IBDEV}/ports/1/gids/*")


def check_pings(cluster, server, client):
    """Each is read and written back. The added size makes them outweigh the set-up's messages."""
    commands = [f"{each} -S {PING_SIZE}" for each in (server, client)]
    with moves_by_rdma(cluster, 2 * PINGS * (PING_SIZE - 1)):
        output = cluster.run_pair(*commands, RDMA_CM_LISTENING)[1]
    assert output.count("ping data") == PINGS


def test_vlan(cluster):
    add_vlan, server, client = as_root("using.md", "VLANs")
    for guest, address in zip(cluster.guests, ["198.51.100.1", "198.51.100.2"]):
        Ethernet(guest).run(f"address={address}; {add_vlan}")
        await_gid(guest, address)
    check_pings(cluster, server, client)
    cluster.run_on_both("ip link delete vlan100; rmmod 8021q")


def test_macvlan_in_a_namespace(cluster):
    add_pod, server, client = as_root("using.md", "Containers")
    Ethernet(cluster.client).run(add_pod)
    await_gid(cluster.client, "192.0.2.10")
    check_pings(cluster, server, client)
    cluster.client.run("ip -n pod link delete pod0; ip netns delete pod")


def test_bond(cluster):
    guest, address = cluster.client, "192.0.2.11"
    cluster.mark_disturbed()
    Ethernet(guest).run(f"""
        ip link add name bond up type bond mode active-backup
        ip link set $dev down; ip address flush dev $dev; ip link set $dev master bond
        ip address add {address}/28 dev bond""")
    await_gid(guest, address)
    guest.wait_until(f"grep ACTIVE {IBDEV}/ports/1/state && grep up /sys/class/net/bond/operstate")
    options = f"-a {cluster.server.adapter.ipv4} -C {PINGS} -V"
    check_pings(cluster, f"rping -s {options}", f"rping -c -v -I {address} {options}")
    guest.run("ip link delete bond; rmmod bonding")
