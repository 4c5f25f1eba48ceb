"""Our Ethernet driver says to the device what stock vmxnet3 says, or we know why not."""

from pathlib import Path

import pytest

from harness.differences import assert_differences_are_listed
from harness.ethernet import (
    OUR_DRIVER,
    STOCK_DRIVER,
    bind_command,
    borrowed_ethernet,
    echo_command,
    run_together,
    start_echo_server,
    unbind_command,
)
from harness.nic_statements import statements
from harness.overlay import OVERLAYS, overlay
from harness.paths import BUILD
from harness.stack import link_up_command

# The differences are those from this kernel's vmxnet3.
pytestmark = pytest.mark.topology(ethernet="model", kernel="6.12")

DIFFERENCES = Path(__file__).with_name("ethernet_trace_differences.toml")
TRACES = BUILD / "traces"

# Nobody answers on the VLAN, but the request for the peer's address goes out with a tag.
CHANGE_FILTERS = """
ip -batch - <<EOF
link add link $dev name vlan type vlan id 100
address add 192.0.2.242/28 dev vlan
link set vlan up
neighbour replace 192.0.2.241 dev vlan use
link delete vlan
link set $dev promisc on
link set $dev promisc off allmulticast on
link set $dev allmulticast off address 02:00:00:00:00:99
link set $dev address {mac}
EOF
"""
CHANGE_SETTINGS = """
ethtool -K $dev lro off rxvlan off
ethtool -K $dev lro on rxvlan on
ethtool -C $dev rx-usecs 50
ethtool -C $dev rx-usecs 0 rx-frames 32
ethtool -C $dev rx-frames 0 tx-frames 0 adaptive-rx on
ethtool -N $dev rx-flow-hash udp4 sdfn
ethtool -X $dev equal 1
ethtool -S $dev
ethtool -G $dev rx 768 rx-mini 256 rx-jumbo 256 tx 256
"""
OFFLOAD_TUNNELS = "ethtool -K $dev tx-udp_tnl-segmentation on tx-udp_tnl-csum-segmentation on"


def flap_link(cluster, client):
    for up in False, True:
        cluster.nic(client.guest).configure(link_up=up)
        client.guest.wait_until(f"grep -x {int(up)} {client.sysfs}/net/*/carrier")


def live(cluster, pair, driver):
    server, client = pair
    client.guest.run(bind_command(client.address, driver) + link_up_command(client.adapter))
    client.run(echo_command(server))
    client.run(CHANGE_FILTERS.format(mac=client.adapter.mac))
    flap_link(cluster, client)
    client.run(CHANGE_SETTINGS)
    run_together(pair, lambda _: "ip link set $dev mtu 9000")
    client.run(f"{echo_command(server)}; {OFFLOAD_TUNNELS}")
    for kind in OVERLAYS:
        with overlay(pair, kind) as echo:
            client.run(echo)
    client.guest.run(unbind_command(client.address))
    server.run("ip link set $dev mtu 1500")


def said_by(cluster, pair, driver):
    TRACES.mkdir(exist_ok=True)
    with cluster.nic(cluster.client).tracing(TRACES / f"{driver}.jsonl") as trace:
        live(cluster, pair, driver)
    return statements(trace)


def test_every_difference_is_listed_and_every_entry_differs(cluster):
    start_echo_server(cluster.server)
    with borrowed_ethernet(cluster) as pair:
        _, client = pair
        client.guest.run(f"modprobe {STOCK_DRIVER}; {unbind_command(client.address)}")
        theirs, ours = said_by(cluster, pair, STOCK_DRIVER), said_by(cluster, pair, OUR_DRIVER)
        client.guest.run(bind_command(client.address, OUR_DRIVER))
    assert_differences_are_listed(DIFFERENCES, ours=ours, in_tree=theirs)
