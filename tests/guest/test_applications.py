"""Debian's unmodified applications, with their default queue sizes and only a transport chosen."""

import pytest

from harness.cluster import tcp_listening
from harness.manual import documented
from harness.stack import OURS, Stack
from harness.workloads import PINGPONG_PORT, UCX_PORT, cost_of, ipv4_gid_index, moves_by_rdma

ON_IN_TREE_DRIVER = Stack("in-tree", "ours")
BOTH_DRIVERS = pytest.mark.parametrize("stack", [OURS, ON_IN_TREE_DRIVER])

FABTESTS_PORT = 47592
QPERF_PORT = 19765


def run_with_address(cluster, command, ready):
    """Returns the client's output."""
    return cluster.run_pair(command, f"{command} {cluster.server.adapter.ipv4}", ready)[1]


@pytest.mark.parametrize(
    "stack, transport, test",
    [
        *[
            (OURS, transport, test)
            for transport in ("rc_verbs", "ud_verbs")
            for test in ("tag_bw", "ucp_put_bw", "ucp_get")
        ],
        (ON_IN_TREE_DRIVER, "rc_verbs", "tag_bw"),
    ],
)
def test_ucx_perftest(cluster, transport, test):
    # UCX sets up its RC connections over UD.
    settings = f"UCX_TLS={','.join(sorted({transport, 'ud_verbs'}))} UCX_LOG_LEVEL=info"
    # Without a terminal it takes itself for part of an MPI job.
    command = f"{settings} ucx_perftest -t {test} -s 64 -n 2000 -w 10 </dev/tty1"
    with moves_by_rdma(cluster, 64 * 2000):
        output = run_with_address(cluster, command, tcp_listening(UCX_PORT))
    assert f"({transport}/" in output
    assert "Final:" in output


@BOTH_DRIVERS
@pytest.mark.parametrize("provider, endpoint", [("verbs", "msg"), ("verbs;ofi_rxm", "rdm")])
def test_fi_pingpong(cluster, provider, endpoint):
    command = f"fi_pingpong -p '{provider}' -e {endpoint} -c -I 20"
    with moves_by_rdma(cluster, 2 * 20 * 65536):
        run_with_address(cluster, command, tcp_listening(FABTESTS_PORT))


@pytest.mark.parametrize("section, port", [("UCX", UCX_PORT), ("libfabric", FABTESTS_PORT)])
def test_commands_of_the_manual(cluster, section, port):
    server, client = [f"{command} </dev/tty1" for command in documented("using.md", section)[:2]]
    with moves_by_rdma(cluster, 65536):
        cluster.run_pair(server, client, tcp_listening(port))


def test_libfabric_with_shared_receives(cluster):
    """libfabric compares its default size with the advertised limit, and never asks for the SRQ."""
    settings = documented("using.md", "libfabric")[2]
    command = "fi_pingpong -p 'verbs;ofi_rxm' -e rdm -c -I 20 -S 65536"
    refused = cluster.server.attempt(
        f"{settings}; unset FI_OFI_RXM_MSG_RX_SIZE; FI_LOG_LEVEL=info fi_info -p 'verbs;ofi_rxm'")
    assert "size is greater than supported" in refused.output
    assert "fi_getinfo: -61 (No data available)" in refused.output
    with moves_by_rdma(cluster, 2 * 20 * 65536), cost_of(cluster, cluster.server) as cost:
        run_with_address(cluster, f"{settings}; {command}", tcp_listening(FABTESTS_PORT))
    assert cost.commands["create_srq"]


def test_qperf(cluster):
    tests = "rc_bw rc_lat rc_rdma_read_bw rc_rdma_write_bw rc_rdma_write_poll_lat".split()
    # qperf cannot name a GID, so on RoCE it needs the connection manager.
    client = f"qperf {cluster.server.adapter.ipv4} -cm1 -t 1 {' '.join(tests)} quit"
    with moves_by_rdma(cluster, 3 * 65536):
        output = cluster.run_pair("qperf", client, tcp_listening(QPERF_PORT))[1]
    assert output.count("bw  =") + output.count("latency  =") == len(tests)


@BOTH_DRIVERS
@pytest.mark.parametrize(
    "program, size",
    [("ibv_rc_pingpong -N", 4096), ("ibv_srq_pingpong -r 4096", 4096), ("ibv_ud_pingpong", 1024)],
)
def test_pingpong(cluster, program, size):
    # More messages than the device's ring holds, so that a backlog has to refill it.
    server, client = [f"{program} -c -n 1200 -g {ipv4_gid_index(each)}" for each in cluster.guests]
    with moves_by_rdma(cluster, 2 * 1200 * size):
        outputs = cluster.run_pair(
            server, f"{client} {cluster.server.adapter.ipv4}", tcp_listening(PINGPONG_PORT)
        )
    assert "1200 iters" in outputs[1]
    assert "invalid data" not in "".join(outputs)
