"""What Prometheus's node_exporter reports of the port, read as docs/using.md says."""

import re

import pytest

from harness.cluster import tcp_listening
from harness.device import IBDEV
from harness.ethernet import Ethernet
from harness.manual import documented, tabled
from harness.workloads import PINGPONG_PORT, growth, ipv4_gid_index

pytestmark = pytest.mark.packages("services")

EXPORTER_PORT = 9100
PORT_DOWN, PORT_ACTIVE = 1, 4
SIZE, COUNT = 4096, 50


def scrape(guest):
    """The metrics that the manual lists."""
    output = guest.run(*documented("using.md", "Monitoring"))
    values = dict(re.findall(r"^node_infiniband_(\w+)\{.*\} (\S+)$", output, re.MULTILINE))
    names = tabled("using.md", "Monitoring", "`node_infiniband_...`")
    return {name: float(values[name]) for name in names}


def test_node_exporter_follows_the_traffic_and_the_link(cluster):
    guest = cluster.client
    # As its systemd unit starts it.
    guest.start("exec setpriv --reuid prometheus --regid prometheus --clear-groups "
                "prometheus-node-exporter")
    guest.wait_until(tcp_listening(EXPORTER_PORT))
    before = scrape(guest)
    assert before["state_id"] == PORT_ACTIVE

    server, client = [f"ibv_rc_pingpong -s {SIZE} -n {COUNT} -g {ipv4_gid_index(each)}"
                      for each in cluster.guests]
    cluster.run_pair(server, f"{client} {cluster.server.adapter.ipv4}",
                     tcp_listening(PINGPONG_PORT))
    cluster.mark_disturbed()
    Ethernet(guest).run("ip link set $dev down")
    guest.wait_until(f"grep DOWN {IBDEV}/ports/1/state")
    assert growth(before, scrape(guest)) == {
        "state_id": PORT_DOWN - PORT_ACTIVE,
        "port_data_transmitted_bytes_total": SIZE * COUNT,
        "port_data_received_bytes_total": SIZE * COUNT,
        "link_downed_total": 1,
    }
