"""Traffic over the Ethernet function, and its settings."""

import itertools
import json
import re

import pytest

from harness.ethernet import STOCK_DRIVER, start_echo_server
from harness.wait import PATIENCE
from harness.workloads import growth

pytestmark = pytest.mark.topology(taps=True, cpus=2)

OFFLOADS = [
    SG := "scatter-gather",
    TX_CSUM := "tx-checksumming",
    TSO := "tcp-segmentation-offload",
    RX_CSUM := "rx-checksumming",
    "generic-receive-offload",
    "rx-vlan-offload",
    "tx-vlan-offload",
    "rx-vlan-filter",
]
LRO = "large-receive-offload"
STREAM_BYTES = 256 << 10  # as in ip_echo.c
VLAN = 100
UNUSED_MAC = "02:00:00:00:00:99"


def vlan_addresses(ethernet):
    host = ethernet.adapter.guest + 1
    return f"192.0.2.{240 + host}", f"2001:db8:{VLAN}::{host}"


def add_vlan(ethernet):
    ipv4, ipv6 = vlan_addresses(ethernet)
    ethernet.run(f"""ip -batch - <<EOF
link add link $dev name vlan type vlan id {VLAN}
address add {ipv4}/28 dev vlan
address add {ipv6}/64 dev vlan nodad
link set vlan up
EOF""")


def set_mtu(pair, mtu):
    for ethernet in pair:
        ethernet.run(f"ip link set $dev mtu {mtu}")


def set_features(ethernet, wanted):
    """Takes whether each is to be on, by name, and reads them back."""
    settings = " ".join(f"{name} {'on' if on else 'off'}" for name, on in wanted.items())
    report = ethernet.run(f"ethtool -K $dev {settings} >/dev/null; ethtool --json -k $dev")
    assert {name: json.loads(report)[0][name]["active"] for name in wanted} == wanted


def prepare_for_exchange(pair):
    """The server trusts no checksum, so the host finishes ours and the server verifies them."""
    server, _ = pair
    set_features(server, {RX_CSUM: False, LRO: False})
    for ethernet in pair:
        add_vlan(ethernet)
    start_echo_server(server.guest)


def exchange(pair, mtu):
    """Full-sized pings, TCP and UDP, over IPv4 and IPv6, on and off the VLAN."""
    server, client = pair
    addresses = [server.adapter.ipv4, server.adapter.ipv6, *vlan_addresses(server)]
    for_ping = [f"-s {mtu - (48 if ':' in each else 28)} {each}" for each in addresses]
    pings = "".join(f"ping -q -c 1 -w {PATIENCE} -M do {target}\n" for target in for_ping)
    client.run(f"{pings}ip_echo both {' '.join(addresses)}")


def assert_nothing_was_damaged(pair):
    for ethernet in pair:
        counts = ethernet.run("nstat -asz '*CsumErrors' '*InHdrErrors'").splitlines()[1:]
        assert counts and all(line.split()[1] == "0" for line in counts), counts
        assert ethernet.run("cat /sys/class/net/$dev/statistics/?x_errors").split() == ["0", "0"]


@pytest.mark.parametrize("mtu", [1500, 9000])
def test_traffic_with_each_offload_on_and_off(pair, mtu):
    _, client = pair
    set_mtu(pair, mtu)
    prepare_for_exchange(pair)
    counters = client.counters()

    for off in [OFFLOADS, *([each] for each in OFFLOADS), []]:
        wanted = {each: each not in off for each in OFFLOADS}
        wanted[TSO] &= wanted[SG] and wanted[TX_CSUM]  # the kernel's rule
        set_features(client, wanted)
        exchange(pair, mtu)
        before, counters = counters, client.counters()
        used = growth(before, counters)

        assert bool(used["device_tx_tso_packets"]) == wanted[TSO], off
        assert bool(used["rx_csum_verified"]) == wanted[RX_CSUM], off
    assert_nothing_was_damaged(pair)


@pytest.mark.prefers_debug_kernel
def test_traffic_with_lro_on_and_off(pair):
    """Apart from the other offloads, since a VLAN above the netdev can turn LRO off."""
    server, client = pair
    start_echo_server(server.guest)
    addresses = server.adapter.ipv4, server.adapter.ipv6
    for lro, address in itertools.product((True, False), addresses):
        set_features(client, {LRO: lro})
        before = client.counters()
        client.run(f"ip_echo tcp {address}")
        used = growth(before, client.counters())
        # Without merging, the stream cannot arrive in fewer frames than this.
        merged = used["rx_packets"] < STREAM_BYTES / 1500
        assert merged == lro, (address, used)
    assert_nothing_was_damaged(pair)


@pytest.mark.parametrize("mtu", [1500, 9000])
def test_traffic_with_a_stock_peer(pair, mtu):
    server, _ = pair
    server.rebind(STOCK_DRIVER)
    # On QEMU the stock driver takes jumbo frames only if it starts with LRO on, so this is first.
    set_mtu(pair, mtu)
    prepare_for_exchange(pair)
    exchange(pair, mtu)
    assert_nothing_was_damaged(pair)


@pytest.mark.prefers_debug_kernel
def test_traffic_on_the_smallest_rings_and_a_shared_interrupt_line(pair):
    _, client = pair
    client.run(f"echo 0 >{client.sysfs}/msi_bus")
    client.rebind("vmw_pvrdma_eth")
    client.run(f"echo 1 >{client.sysfs}/msi_bus; ethtool -G $dev tx 1 rx 1 rx-jumbo 1")
    assert "IO-APIC" in client.run("grep $dev-rxtx-0 /proc/interrupts")

    prepare_for_exchange(pair)
    exchange(pair, 1500)
    client.set_carrier(False)
    client.set_carrier(True)
    assert_nothing_was_damaged(pair)


@pytest.mark.prefers_debug_kernel
def test_filters_admit_only_what_is_asked_for(pair):
    server, client = pair
    add_vlan(server)
    group, on_vlan = "01:00:5e:00:00:63", vlan_addresses(client)[0]

    def arrives(mac, device="$dev", address="192.0.2.14"):
        """Sends 20 frames, and then a ping that tells when they have been dealt with."""
        before = client.counters()["rx_bytes"]
        server.run(
            f"ip neighbour replace {address} lladdr {mac} dev {device}\n"
            f"bash -c 'for i in {{1..20}}; do printf %1000s >/dev/udp/{address}/9; done'\n"
            + server.ping_command()
        )
        return client.counters()["rx_bytes"] - before >= 20 * 1000

    assert not arrives(UNUSED_MAC) and not arrives(group)
    assert not arrives(client.adapter.mac, "vlan", on_vlan)

    client.run(f"ip maddress add {group} dev $dev")
    assert arrives(group)
    client.run(f"ip maddress delete {group} dev $dev; ip link set $dev allmulticast on")
    assert arrives(group) and not arrives(UNUSED_MAC)
    client.run("ip link set $dev allmulticast off promisc on")
    assert arrives(UNUSED_MAC) and arrives(client.adapter.mac, "vlan", on_vlan)
    client.run("ip link set $dev promisc off; ethtool -K $dev rx-vlan-filter off")
    assert not arrives(UNUSED_MAC) and arrives(client.adapter.mac, "vlan", on_vlan)

    client.run('for n in $(seq 10 42); do ip maddress add 01:00:5e:01:00:$n dev $dev; done')
    assert arrives(group), "more groups than the table holds must admit every group"


@pytest.mark.prefers_debug_kernel
def test_a_new_mac_address_works_at_once_and_after_a_restart(pair):
    server, client = pair
    for change in f"address {UNUSED_MAC}", "mtu 1400":
        client.run(f"ip link set $dev {change}")
        server.run(f"ip neighbour flush dev $dev; {server.ping_command()}")
        assert UNUSED_MAC in server.run(f"ip neighbour show {client.adapter.ipv4}")
    assert client.adapter.mac in client.run("ethtool -P $dev")


@pytest.mark.prefers_debug_kernel
def test_ethtool_reports_and_changes_the_settings(pair):
    _, client = pair
    assert re.search(f"driver: vmw_pvrdma\n.*{client.address}", client.run("ethtool -i $dev"), re.S)
    assert re.search("Speed: 1000Mb/s.*Link detected: yes", client.run("ethtool $dev"), re.S)

    def show(option):
        return json.loads(client.run(f"ethtool --json {option} $dev"))[0]

    client.run("ethtool -G $dev tx 100 rx 4096 rx-jumbo 33")
    assert [show("-g")[ring] for ring in ("tx", "rx", "rx-jumbo")] == [128, 4096, 64]

    key = bytes(range(40))
    assert show("-x")["rss-indirection-table"] == [0, 1] * 64
    client.run(f"ethtool -X $dev weight 0 1; ethtool -X $dev hkey {key.hex(':')}")
    assert show("-x")["rss-indirection-table"] == [1] * 128
    assert show("-x")["rss-hash-key"] == list(key)
    assert "L4 bytes" in client.run("ethtool -n $dev rx-flow-hash tcp4")
    assert "L4 bytes" not in client.run("ethtool -n $dev rx-flow-hash udp4")

    # The table now needs the second queue.
    for refused, reason in [
        ("-L $dev combined 1", "too low for existing indirection table"),
        ("-X $dev hfunc xor", "Operation not supported"),
        ("-G $dev tx 4097", "requested ring size exceeds maximum"),
    ]:
        result = client.guest.attempt(client.script(f"ethtool {refused}"))
        assert result.status and reason in result.output
    client.run("ethtool -X $dev default; ethtool -L $dev combined 1")
    assert show("-x")["rss-indirection-table"] == [0] * 128
    assert "with 1 RX ring(s)" in client.run("ethtool -x $dev")
    assert client.run("cd /sys/class/net/$dev/queues; ls -d tx-*") == "tx-0\n"
    client.run(client.ping_command())


def test_both_queues_transmit_and_counters_survive_restarts(pair):
    server, client = pair
    start_echo_server(server.guest)
    for cpu in 0, 1:
        client.run(f"echo {1 << cpu} >/sys/class/net/$dev/queues/tx-{cpu}/xps_cpus")
        client.run(f"taskset {1 << cpu} ip_echo udp {server.adapter.ipv4}")

    before = client.counters()
    for name in "queue0_tx_bytes", "queue1_tx_bytes", "rx_bytes", "device_tx_unicast_bytes":
        assert before[name] > 50_000, name
    client.run("ethtool -L $dev combined 1; ip link set $dev down; ip link set $dev up")
    after = client.counters()
    assert all(after[name] >= before[name] for name in before), after
    assert int(client.run("cat /sys/class/net/$dev/statistics/tx_bytes")) >= before["tx_bytes"]
