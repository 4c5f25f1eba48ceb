"""The files of a port that monitors read: the standard counters, its state and its rate."""

import re

import pytest

from harness import device
from harness.ethernet import Ethernet
from harness.perftest import perftest
from harness.stack import Stack
from harness.storage import LAST_KEEP_ALIVE, MIB, Nvme
from harness.workloads import growth, rping

PORT = f"{device.IBDEV}/ports/1"
OCTETS_PER_WORD = 4


def port_counters(guest):
    lines = guest.run(f"cd {PORT}/counters; grep . *").split()
    return {name: int(value) for name, value in (line.split(":") for line in lines)}


def changes(guest, before):
    return {name: count for name, count in growth(before, port_counters(guest)).items() if count}


def test_sends_count_at_both_ends_and_nothing_else_moves(cluster):
    size, count = 1000, 50
    before = {guest: port_counters(guest) for guest in cluster.guests}
    perftest(cluster, f"ib_send_bw -s {size} -n {count}")
    for guest, way in (cluster.client, "xmit"), (cluster.server, "rcv"):
        assert changes(guest, before[guest]) == {
            f"port_{way}_data": size * count // OCTETS_PER_WORD,
            f"port_{way}_packets": count,
            f"unicast_{way}_packets": count,
        }


@pytest.mark.parametrize("interface", ["post_send", "wr"])
def test_the_data_of_a_programs_reads_is_received(cluster, interface):
    """The program also builds reads that it then takes back."""
    before = port_counters(cluster.client)
    cluster.client.run(f"counted_traffic {interface}")
    assert changes(cluster.client, before) == {
        "port_xmit_data": 400 // OCTETS_PER_WORD,
        "port_rcv_data": 2 * 1000 // OCTETS_PER_WORD,
        "port_xmit_packets": 3,
        "unicast_xmit_packets": 3,
        "port_rcv_packets": 2,
        "unicast_rcv_packets": 2,
    }


def test_a_wild_count_that_is_taken_back_stops_nothing(cluster):
    before = port_counters(cluster.client)
    cluster.client.run("counted_traffic wild_count")
    assert changes(cluster.client, before)["port_xmit_data"] == 400 // OCTETS_PER_WORD


def test_the_data_of_a_kernel_clients_reads_is_received(cluster):
    """An NVMe-oF target fetches what its host writes by RDMA reads."""
    storage = Nvme(cluster)
    storage.connect()
    cluster.client.run(f"dd if={storage.path} of=/dev/null count=1")  # waits for the scan
    before = port_counters(cluster.server)
    cluster.client.run(f"dd if=/dev/zero of={storage.path} bs=64k count=64 oflag=direct")
    counted = changes(cluster.server, before)
    storage.disconnect()
    cluster.client.console.allow(LAST_KEEP_ALIVE)
    assert counted["port_rcv_data"] * OCTETS_PER_WORD // MIB == 4
    assert counted["port_xmit_data"] * OCTETS_PER_WORD // MIB == 0
    assert counted["port_rcv_packets"] >= 2 * 64  # a command and a read for each write


def test_link_downed_counts_flaps_and_resets_and_the_traffic_counts_outlast_them(cluster):
    guest = cluster.client
    cluster.mark_disturbed()
    rping(cluster)
    before = port_counters(guest)
    Ethernet(guest).run("ip link set $dev down")
    guest.wait_until(f"grep DOWN {PORT}/state")
    assert growth(before, port_counters(guest))["link_downed"] == 1

    cluster.links_up()
    device.cause_outage(cluster, guest, "fatal")
    after = port_counters(guest)
    assert after["link_downed"] - before["link_downed"] == 2
    assert after["port_xmit_data"] >= before["port_xmit_data"] > 0


@pytest.mark.parametrize("stack", [Stack(device={"port.active_width": 0})], ids=["no_width"])
def test_what_node_exporter_insists_on_can_be_parsed(cluster):
    """It reports nothing at all if one of these cannot be read."""
    formats = {
        "../../fw_ver": r"\d+\.\d+\.\d+",
        "../../board_id": r"\d+",
        "../../hca_type": r"\w+",
        "state": "4: ACTIVE",
        "phys_state": "5: LinkUp",
        "rate": r"[\d.]+ Gb/sec \(1X \w+\)",
        "link_layer": "Ethernet",
    }
    for name, pattern in formats.items():
        assert re.fullmatch(f"{pattern}\n", cluster.client.run(f"cat {PORT}/{name}")), name
