"""A refusal for a limit is one line of the kernel log, with the limit and the request."""

import re

import pytest

from guest.test_fallbacks import SMALL_MTU
from guest.test_kunit import run_client
from harness.cluster import tcp_listening
from harness.ethernet import Ethernet
from harness.stack import OURS, Stack
from harness.wait import wait_for
from harness.workloads import PINGPONG_PORT

STOCK_PROVIDER = Stack("ours", "stock")
LONG_CQ = f"no new CQ: asked for {1 << 19} CQEs, but the limit is 262144"


def driver_messages(guest):
    """Takes them out of the log."""
    return re.findall(rf"vmw_pvrdma {guest.adapter.pci_address(1)}: (.*)", guest.run("dmesg -c"))


def logged_by(guest, command):
    """Each message must end with the process, which is left off."""
    driver_messages(guest)
    process = guest.start(f"exec {command}")
    process.wait()
    suffix = f" ({command.split()[0]}, pid {process.pid})"
    messages = driver_messages(guest)
    assert all(message.endswith(suffix) for message in messages), messages
    return [message.removesuffix(suffix) for message in messages]


@pytest.fixture
def guest(cluster):
    """The next test gets a new driver, in which no limit has used up its share of messages."""
    cluster.mark_disturbed()
    return cluster.client


@pytest.mark.parametrize("stack", [OURS, STOCK_PROVIDER])
def test_queue_sizes(guest):
    assert logged_by(guest, "past_limit queues") == [
        "no new QP: asked for 65536 send WRs, but the limit is 1024",
        "no new QP: asked for 65536 receive WRs, but the limit is 1024",
        "no new QP: asked for 32 send SGEs, but the limit is 16",
        "no new QP: asked for 32 receive SGEs, but the limit is 16",
        "no new SRQ: asked for 65536 WRs, but the limit is 1024",
        "no new SRQ: asked for 32 SGEs, but the limit is 16",
        LONG_CQ,
    ]


def test_a_resize(guest):
    assert logged_by(guest, "past_limit resize") == [LONG_CQ]


def test_a_depth_that_our_provider_serves_is_not_blamed(guest):
    assert logged_by(guest, "past_limit deep_and_wide") == [
        "no new QP: asked for 32 receive SGEs, but the limit is 16",
        "no new SRQ: asked for 32 SGEs, but the limit is 16",
    ]


def test_a_deep_srqs_limit(guest):
    assert logged_by(guest, "past_limit srq_limit") == [
        "SRQ not armed: asked for 2048 WRs as its srq_limit, but the limit is 1024"
    ]


@pytest.mark.parametrize("stack", [Stack("in-tree", "ours")])
def test_the_in_tree_driver_is_not_shown_a_deep_srqs_limit(guest):
    assert logged_by(guest, "past_limit srq_limit") == []


def test_inline_data_is_logged_once_for_a_context(guest):
    assert logged_by(guest, "past_limit inline_is_refused") == [
        "no new QP: asked for 4096 bytes of inline data, but the limit is 1024"
    ]


@pytest.mark.parametrize("stack", [STOCK_PROVIDER])
def test_the_stock_provider_may_ask_for_any_inline_size(guest):
    assert logged_by(guest, "past_limit inline_is_ignored") == []


def test_a_flood_is_cut_short_and_hides_no_other_limit(guest):
    *flood, last = logged_by(guest, "past_limit flood")
    assert set(flood) == {"no new SRQ: asked for 32 SGEs, but the limit is 16"}
    assert len(flood) < 1000
    assert last == "no new SRQ: asked for 65536 WRs, but the limit is 1024"


@pytest.mark.parametrize("stack", [OURS, STOCK_PROVIDER])
def test_locked_memory(guest):
    assert logged_by(guest, "past_limit memlock") == [
        "no new MR: asked to pin 36 KiB, but 8 KiB are pinned and RLIMIT_MEMLOCK is 32 KiB",
        "no new queue: asked to pin 40 KiB, but 8 KiB are pinned and RLIMIT_MEMLOCK is 32 KiB",
        "no new MR: asked to pin 4 KiB, but 8 KiB are pinned and RLIMIT_MEMLOCK is 0 KiB",
    ]


@pytest.mark.parametrize("stack", [Stack(device=SMALL_MTU)], ids=["mtu2048"])
def test_read_depths(guest):
    assert logged_by(guest, "odd_answers beyond_limits") == [
        "the device refused MODIFY_QP: asked for 17 incoming RDMA reads, but the limit is 16",
        "the device refused MODIFY_QP: asked for 17 outgoing RDMA reads, but the limit is 16",
    ]


@pytest.mark.parametrize("stack", [Stack(device=SMALL_MTU)], ids=["mtu2048"])
@pytest.mark.parametrize("mtu, message", [
    (4096, ": asked for 4096 bytes of path MTU, but the limit is 2048"), (2048, " with code")])
def test_a_path_mtu_is_blamed_only_if_it_is_too_large(cluster, guest, mtu, message):
    """The model takes any MTU, so it is told to refuse the step to RTR."""
    command = f"ibv_rc_pingpong -g 0 -m {mtu}"
    driver_messages(guest)
    with cluster.model.injected(guest.adapter, "refuse", on="modify_qp", skip=1):
        server = guest.start(command)
        guest.wait_until(tcp_listening(PINGPONG_PORT))
        cluster.server.start(f"{command} {guest.adapter.ipv4}")
        server.finish()
    [logged] = driver_messages(guest)
    assert logged.startswith(f"the device refused MODIFY_QP{message}")


@pytest.mark.parametrize("stack", [Stack(device={"max_uar": 2})])
def test_contexts(guest):
    assert logged_by(guest, "past_limit contexts") == [
        "no new context: the device's limit is 1, one for each doorbell page, and all are in use"
    ]


@pytest.mark.parametrize("stack", [Stack(device={"max_cq": 20})])
def test_object_counts(guest):
    assert logged_by(guest, "scale limit") == [
        "no new CQ: the device's limit is 20, of which the last 5 are for the kernel, "
        "and 15 are in use"
    ]


@pytest.mark.parametrize("stack", [Stack(device={"max_ah": 1})])
def test_address_handles(cluster, guest):
    """A connection request that nobody answers keeps its handle."""
    nobody = "192.0.2.9"
    Ethernet(guest).run(f"ip neighbour add {nobody} lladdr 02:00:00:00:00:09 dev $dev")
    sent = cluster.status(guest)["messages"]
    guest.start(f"rping -c -a {nobody}")
    wait_for("the request", lambda: cluster.status(guest)["messages"] > sent)

    driver_messages(guest)
    guest.start(f"rping -c -a {cluster.server.adapter.ipv4}")
    [logged] = wait_for("the refusal", lambda: driver_messages(guest))
    assert logged.startswith("no new address handle: the device's limit is 1, and all are in use")


@pytest.mark.parametrize("stack", [Stack(device={"gid_tbl_len": 5})])
def test_the_gid_table(cluster, guest):
    driver_messages(guest)
    Ethernet(guest).run("for host in 1 2 3 4; do ip address add 198.51.100.$host/32 dev $dev; done")
    guest.console.expect("unable to add gid .*:c633:6404 error=-28")
    guest.console.allow("unable to add gid .*:c633:640. error=-28")
    [logged] = driver_messages(guest)
    assert re.fullmatch(r"no further address can have a GID: the device's limit is 5, "
                        r"and ::ffff:198\.51\.100\.\d has taken the last", logged)


@pytest.mark.topology(kernel="debug", cpus=2)
def test_fast_registration(cluster, guest):
    run_client(cluster, "the_fast_registration_limit_is_exact")
    [logged] = driver_messages(guest)
    assert logged.startswith(
        "no new MR: asked for 129 pages for fast registration, but the limit is 128")
