"""The self-test passes on every device that ESXi might be, and catches one that spoils data."""

import json

import pytest

from harness.cluster import tcp_listening
from harness.doctor import AS_NOBODY, Answer, ask
from harness.personalities import AWKWARD_DEVICE, QEMU_7_2
from harness.stack import IN_TREE, Stack

pytestmark = pytest.mark.usefixtures("no_past_faults")

PORT = 18516
OPCODES = ["send", "send_imm", "write", "write_imm", "read", "compare_swap", "fetch_add"]
NEED_SRQS = {"srq", "srq_limit_event", "max_srq", "max_srq_wr", "max_srq_sge"}
NEED_ATOMICS = {"compare_swap", "fetch_add"}
NEED_READS = {"read", "max_sge_rd", "max_qp_rd_atom"}

# Between them they have every version, RoCE mode, missing feature and awkward answer.
PERSONALITIES = {
    "17": ({"version": 17, "max_srq": 0, "atomic_ops": 0}, NEED_SRQS | NEED_ATOMICS),
    "18": ({"version": 18, "roce": 1, "reply_delay_ms": 1}, set()),
    "19": ({"version": 19, "completions": "held", "pedantic": True}, set()),
    "20": (AWKWARD_DEVICE, set()),
    "QEMU 7.2": (QEMU_7_2, NEED_ATOMICS | NEED_READS),
}


def check_passed(answer, not_tried=frozenset()):
    assert (answer.status, answer.trials("FAILED")) == (0, {})
    assert set(answer.trials("not tried")) == not_tried


def test_loopback_leaves_nothing_and_reports_no_address(cluster):
    guest = cluster.client
    guest.run("hostname secret-name")
    objects = cluster.status(guest)["objects"]
    answer = ask(guest, "--report report.json")
    check_passed(answer)
    assert cluster.status(guest)["objects"] == objects

    passed = answer.trials("passed")
    assert set(OPCODES) <= set(passed)
    for limit in "max_qp_wr", "max_sge", "max_srq_wr", "max_cqe":
        assert passed[limit] == str(answer.adapter["limits"][limit])

    text = guest.run("cat report.json")
    report = json.loads(text)
    assert report["self_test"] == answer.facts["self_test"]
    assert report["adapters"][0]["limits"] == answer.adapter["limits"]
    names = [answer.adapter[key] for key in ("mac", "address", "interface", "device")]
    for secret in "secret-name", "2001:", "fe80:", "0000:00", *names:
        assert secret not in text


def test_ordinary_user_against_a_peer(cluster):
    address = cluster.server.adapter.ipv4
    cluster.run_on_both("chmod 666 /dev/infiniband/uverbs0")
    command = f"ulimit -l 8192; {AS_NOBODY} pvrdma-doctor --self-test"
    target = cluster.server.start(f"{command} --json --listen {address}")
    cluster.server.wait_until(tcp_listening(PORT))
    screen = cluster.client.run(f"{command} --peer {address}")
    print(screen)
    assert screen.endswith("The self-test passed.\n")
    check_passed(Answer.parse(target.finish()), not_tried={"max_cqe", "max_mr_size"})


def test_peer_that_is_absent_or_no_doctor(cluster):
    address = cluster.server.adapter.ipv4
    answer = ask(cluster.client, f"--self-test --peer {address}")
    assert (answer.status, list(answer.trials("FAILED"))) == (1, ["start"])

    target = cluster.server.start(f"pvrdma-doctor --json --self-test --listen {address}")
    cluster.server.wait_until(tcp_listening(PORT))
    cluster.client.start(f"bash -c 'exec 3<>/dev/tcp/{address}/{PORT}; seq 100 >&3; cat <&3 >log'")
    failed = Answer.parse(target.finish()).trials("FAILED")
    assert failed == {"send": "the other side is not this version of pvrdma-doctor"}


@pytest.mark.parametrize("fault", ["corrupt_data", "drop_data"])
@pytest.mark.parametrize("opcodes", [OPCODES[::2], OPCODES[1::2]], ids="+".join)
def test_spoiled_opcodes_are_named_and_no_others(cluster, fault, opcodes):
    guest = cluster.client
    for opcode in opcodes:
        cluster.model.inject(guest.adapter, fault, opcode=opcode)
    answer = ask(guest, "--self-test")
    cluster.model.clear_faults(guest.adapter)
    failed = answer.trials("FAILED")
    assert (answer.status, list(failed)) == (1, opcodes)
    assert all(detail.startswith("wrong data") for detail in failed.values())


@pytest.mark.parametrize(
    "stack, not_tried",
    [(Stack(device=settings), not_tried) for settings, not_tried in PERSONALITIES.values()],
    ids=PERSONALITIES,
)
def test_personality(cluster, not_tried):
    check_passed(ask(cluster.client, "--self-test"), not_tried)


@pytest.mark.parametrize("stack", [IN_TREE])
def test_in_tree_pair(cluster):
    answer = ask(cluster.client, "--self-test")
    check_passed(answer, not_tried={"inline_send", "rate_batched", "latency_batched"})


@pytest.mark.parametrize("stack", [Stack("in-tree", "ours")])
def test_our_provider_on_the_in_tree_driver(cluster):
    check_passed(ask(cluster.client, "--self-test"), not_tried={"rate_batched", "latency_batched"})
