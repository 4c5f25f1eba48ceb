"""Programs written for sockets, whose data goes by RDMA all the same."""

import pytest

from harness.cluster import RDMA_CM_LISTENING, tcp_listening
from harness.manual import documented
from harness.paths import CHECKOUT
from harness.stack import OURS, Stack
from harness.storage import MIB
from harness.workloads import moves_by_rdma

# The debug kernel has neither SMC nor RDS, and IPPROTO_SMC is new in Linux 6.11.
pytestmark = pytest.mark.topology(kernel="6.12")

SOCAT_PORT = 5000
SCRIPTS = CHECKOUT / "tests/guest/applications"
ADD_EID = f"modprobe smc; python3 {SCRIPTS}/add_smc_eid.py TESTS"


@pytest.mark.packages("services")
@pytest.mark.parametrize(
    "stack, preparation",
    [(OURS, ADD_EID), (Stack(device={"roce": 1}), "true")],
    ids=["roce2", "roce1"],
)
def test_smc_r_carries_a_tcp_program(cluster, preparation):
    cluster.run_on_both(preparation)
    checksum = cluster.client.run(f"head -c {MIB} /dev/urandom >data; md5sum <data")
    with moves_by_rdma(cluster, MIB):
        cluster.run_pair(*documented("using.md", "SMC-R"), tcp_listening(SOCAT_PORT))
    assert cluster.server.run("md5sum <received; rm received") == checksum
    for guest in cluster.guests:
        guest.console.expect("smc: SMC-R lg .* link added")
    # The link would otherwise keep its QP for ten minutes. A closing socket holds the module.
    for guest in cluster.guests:
        guest.wait_until("grep -x 0 /sys/module/smc/refcnt")
    cluster.run_on_both("rmmod smc")
    for guest in cluster.guests:
        guest.console.allow("smc: (adding|removing| *) ib device|smc: SMC-R lg")


def test_rds_echoes_a_datagram(cluster):
    size, server, client = 65536, cluster.server.adapter.ipv4, cluster.client.adapter.ipv4
    echo = f"python3 {SCRIPTS}/rds_echo.py {size}"
    cluster.run_on_both("modprobe rds_rdma; rm -f rds.ready")
    with moves_by_rdma(cluster, 2 * size):
        cluster.server.start(f"{echo} {server}")
        cluster.server.wait_until("[ -e rds.ready ]")
        cluster.client.run(f"{echo} {client} {server}")
    cluster.server.stop_processes()
    # Only this ends the connection. The guest that is the later to unload tries to connect again.
    cluster.run_on_both("rmmod rds_rdma rds")
    for guest in cluster.guests:
        guest.console.allow("RDS/RDMA: conn .* rejected, dropping connection")


def test_rstream_verifies(cluster):
    size, count = 65536, 16
    command = f"rstream -T verify -S {size} -C {count} -I 1"
    with moves_by_rdma(cluster, 2 * size * count):
        outputs = cluster.run_pair(command, f"{command} -s {cluster.server.adapter.ipv4}",
                                   RDMA_CM_LISTENING)
    assert all("custom" in output for output in outputs)
