"""Traffic through VXLAN and Geneve, between stock vmxnet3 on the server and ours on the client."""

from dataclasses import dataclass

import pytest

from harness.ethernet import (
    borrowed_ethernet,
    model_counts,
    rebind_pair,
    run_together,
    start_echo_server,
)

# The debug kernel has no tunnels.
pytestmark = pytest.mark.topology(ethernet="model", kernel="6.12")

OFFLOADS = ["tx-udp_tnl-segmentation", "tx-udp_tnl-csum-segmentation"]
PORTS_THAT_THE_HOST_KNOWS = {4789, 6081, 8472}
TUNNEL_WORK = ["tx_tunnel_tso", "tx_tunnel_checksum", "rx_inner"]


@dataclass(frozen=True)
class Tunnel:
    kind: str
    port: int
    outer_ipv6: bool
    outer_checksum: bool

    @property
    def number(self):
        return TUNNELS.index(self) + 1

    def addresses(self, adapter):
        host = adapter.guest + 1
        return f"198.51.100.{self.number * 16 + host}", f"2001:db8:ff:{self.number}::{host}"

    def ip_commands(self, adapter):
        if self.outer_ipv6:
            checksum = "noudp6zerocsumtx" if self.outer_checksum else "udp6zerocsumtx"
            outer = f"remote {adapter.peer.ipv6} udp6zerocsumrx {checksum}"
        else:
            outer = f"remote {adapter.peer.ipv4} {'' if self.outer_checksum else 'no'}udpcsum"
        name = f"tunnel{self.number}"
        ipv4, ipv6 = self.addresses(adapter)
        return f"""\
link add {name} group 1 mtu 1400 type {self.kind} id {self.number} dstport {self.port} {outer}
address add {ipv4}/28 dev {name}
address add {ipv6}/64 dev {name} nodad
link set {name} up
"""


TUNNELS = [
    Tunnel("vxlan", 4789, outer_ipv6=False, outer_checksum=False),
    Tunnel("vxlan", 4789, outer_ipv6=True, outer_checksum=True),
    Tunnel("vxlan", 8472, outer_ipv6=False, outer_checksum=True),
    Tunnel("vxlan", 9999, outer_ipv6=False, outer_checksum=True),
    Tunnel("geneve", 6081, outer_ipv6=False, outer_checksum=True),
    Tunnel("geneve", 6081, outer_ipv6=True, outer_checksum=False),
    Tunnel("geneve", 9998, outer_ipv6=True, outer_checksum=False),
]


def create_tunnels_command(ethernet):
    commands = "".join(tunnel.ip_commands(ethernet.adapter) for tunnel in TUNNELS)
    return f"ip -batch - <<EOF\nlink set $dev down\n{commands}EOF"


@pytest.fixture
def pair(cluster):
    """Both are down while tunnels come and go: with none, no outer checksum counts as a bad one."""
    start_echo_server(cluster.server)
    with borrowed_ethernet(cluster) as pair:
        run_together(pair, create_tunnels_command)
        yield pair
        run_together(pair, lambda _: "ip link set $dev down; ip link delete group 1")


def work_of_the_devices(cluster, pair, tunnel):
    """What the server's and the client's did for TCP and UDP, over inner IPv4 and IPv6."""
    server, client = pair
    with model_counts(cluster, pair) as counts:
        client.run(f"ip_echo both {' '.join(tunnel.addresses(server.adapter))}")
    return [[name for name in TUNNEL_WORK if used[name]] for used in counts]


def test_the_offloads_are_off_until_asked_for(cluster, pair):
    _, client = pair
    rebind_pair(cluster, pair)
    features = client.features()
    assert [features[name] for name in OFFLOADS] == [False, False]

    for tunnel in TUNNELS:
        _, ours = work_of_the_devices(cluster, pair, tunnel)
        assert not ours, tunnel
    for ethernet in pair:
        ethernet.assert_nothing_was_damaged()


@pytest.mark.parametrize("revision, tunnels", [(4, TUNNELS[:2]), (6, TUNNELS)], ids=["4", "6"])
def test_the_device_does_the_work_on_the_ports_that_it_knows(cluster, pair, revision, tunnels):
    _, client = pair
    rebind_pair(cluster, pair, revision=revision)
    client.run(f"ethtool -K $dev {' on '.join(OFFLOADS)} on")

    for tunnel in tunnels:
        stock, ours = work_of_the_devices(cluster, pair, tunnel)
        if tunnel.port in PORTS_THAT_THE_HOST_KNOWS:
            assert stock == ours == TUNNEL_WORK, tunnel
        else:
            # The other tunnels chatter meanwhile, but send no TCP.
            assert "tx_tunnel_tso" not in stock + ours, tunnel

    client.run(f"ethtool -K $dev {' off '.join(OFFLOADS)} off")
    assert work_of_the_devices(cluster, pair, tunnels[0]) == [TUNNEL_WORK, []]
    for ethernet in pair:
        ethernet.assert_nothing_was_damaged()
