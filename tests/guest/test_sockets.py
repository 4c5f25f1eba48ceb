"""Programs written for sockets, whose data goes by RDMA all the same."""

import pytest

from harness.cluster import tcp_listening
from harness.manual import documented
from harness.paths import CHECKOUT
from harness.stack import OURS, Stack
from harness.storage import MIB
from harness.workloads import moves_by_rdma

pytestmark = [pytest.mark.packages("services"), pytest.mark.topology(kernel="6.12")]

SOCAT_PORT = 5000
ADD_EID = f"modprobe smc; python3 {CHECKOUT}/tests/guest/applications/add_smc_eid.py TESTS"


def check_file_arrives(cluster, section, ready):
    """A section's two commands copy the client's "data" to the server's "received"."""
    checksum = cluster.client.run(f"head -c {MIB} /dev/urandom >data; md5sum <data")
    with moves_by_rdma(cluster, MIB):
        cluster.run_pair(*documented("using.md", section), ready)
    assert cluster.server.run("md5sum <received; rm received") == checksum


@pytest.mark.parametrize(
    "stack, preparation",
    [(OURS, ADD_EID), (Stack(device={"roce": 1}), "true")],
    ids=["roce2", "roce1"],
)
def test_smc_r_carries_a_tcp_program(cluster, preparation):
    cluster.run_on_both(preparation)
    check_file_arrives(cluster, "SMC-R", tcp_listening(SOCAT_PORT))
    for guest in cluster.guests:
        guest.console.expect("smc: SMC-R lg .* link added")
    # The link would otherwise keep its QP for ten minutes. A closing socket holds the module.
    for guest in cluster.guests:
        guest.wait_until("grep -x 0 /sys/module/smc/refcnt")
    cluster.run_on_both("rmmod smc")
    for guest in cluster.guests:
        guest.console.allow("smc: (adding|removing| *) ib device|smc: SMC-R lg")
