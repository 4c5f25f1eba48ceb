"""The Ethernet function through restarts, and on a device that misbehaves."""

import itertools

import pytest

from harness.cluster import RDMA_CM_LISTENING
from harness.vmxnet3 import Vmxnet3
from harness.wait import wait_for

pytestmark = pytest.mark.topology(taps=True, cpus=2)

ROUNDS = 20
TQERR = 0x2


@pytest.mark.prefers_debug_kernel
def test_malformed_completions_are_dropped_and_counted(pair):
    server, client = pair
    for ethernet in pair:
        ethernet.run("echo 1 >/proc/sys/net/ipv6/conf/$dev/disable_ipv6")
    device = Vmxnet3(client)
    for ethernet in pair:
        peer = ethernet.adapter.peer
        ethernet.run(f"ip neighbour replace {peer.ipv4} lladdr {peer.mac} dev $dev")

    faults = {
        "index": ("rx", 0, 0xFFF),
        "queue": ("rx", 0, 0x3F << 16),
        "length": ("rx", 2, 0x3FFF),
        "transmit index": ("tx", 0, 0xFFF),
    }
    for name, (direction, word, bits) in faults.items():
        sender = server if direction == "rx" else client
        before = client.counters()
        with device.corrupt_next_completion(direction, word, bits):
            sender.run(f"bash -c 'echo >/dev/udp/{sender.adapter.peer.ipv4}/9'")
        counter = f"{direction}_bad_completions"
        wait_for(f"a bad {name}", lambda: client.counters()[counter] == before[counter] + 1)
        assert direction == "tx" or client.counters()["rx_packets"] == before["rx_packets"], name
        client.run(client.ping_command())

    # Enough to take every ring past the slots that were affected.
    client.run(f"ping -q -f -c 1100 {server.adapter.ipv4}")
    assert client.counters()["recoveries"] == 0


@pytest.mark.prefers_debug_kernel
def test_a_queue_error_restarts_the_function(cluster, pair):
    _, client = pair
    device = Vmxnet3(client)
    unquiesces = cluster.status(client.guest)["unquiesces"]

    device.hang()
    device.post_events(TQERR)
    # QEMU raises the event interrupt for nothing but a change of link.
    for up in False, True:
        client.guest.machine.qmp("set_link", name=client.adapter.link, up=up)

    client.run(client.ping_command())
    assert client.counters()["recoveries"] == 1
    assert cluster.status(client.guest)["unquiesces"] > unquiesces
    client.guest.console.expect("a queue has stopped")


@pytest.mark.prefers_debug_kernel
def test_a_hung_queue_is_restarted_by_the_watchdog(pair):
    _, client = pair
    client.run("ethtool -G $dev tx 32")
    Vmxnet3(client).hang()
    # The watchdog minds only a stopped queue, and without BQL only a full ring stops one.
    client.guest.start(client.script("exec ping -q -b -i 0.05 -I $dev 255.255.255.255"))
    # ping gives up when ARP does, which is before the watchdog's time.
    client.guest.wait_until(client.ping_command())
    assert client.counters()["recoveries"] == 1
    client.guest.console.expect(r"transmit queue \d timed out")
    client.guest.console.expect("a queue has stopped")


def test_rounds_of_flaps_and_changes_under_traffic(pair, effort):
    server, client = pair
    address = server.adapter.ipv4
    server.run("ip link set $dev mtu 9000")
    server.guest.start(f"rping -s -P -V -a {address}")
    server.guest.wait_until(RDMA_CM_LISTENING)
    # Unlike TCP, this does not back off while the link is down.
    server.guest.start(f"ping -q -i 0.02 -s 8000 {client.adapter.ipv4}")
    mtus = itertools.cycle([9000, 1500, 4000])
    rings = itertools.cycle([32, 96, 256, 64, 128])
    port = f"/sys/bus/pci/devices/{client.adapter.pci_address(1)}/infiniband/*/ports/1"

    def round_command(mtu, ring):
        return f"""
ethtool -G $dev tx {ring} rx {ring} rx-jumbo {ring}
ip -batch - <<EOF
link set $dev mtu {mtu}
link set $dev down
link set $dev up
EOF
until grep -qs ffff:c000 {port}/gids/?; do sleep 0.02; done
rping -c -v -V -C 1 -a {address}
"""

    for _ in range(effort):
        # The kernel takes up to a second to report a carrier, so most flaps are of the netdev.
        client.set_carrier(False)
        client.set_carrier(True)
        script = "".join(round_command(next(mtus), next(rings)) for _ in range(ROUNDS))
        assert client.run(script).count("ping data") == ROUNDS

    counters = client.counters()
    assert min(counters["rx_packets"], counters["tx_packets"]) > ROUNDS * effort
    assert counters["recoveries"] == 0
    assert counters["rx_bad_completions"] == counters["tx_bad_completions"] == 0
