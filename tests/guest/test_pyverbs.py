"""rdma-core's own test suite. Each guest runs half of it, against its own adapter."""

import json
import re
from collections import Counter

import pytest

from harness.paths import BUILD, CHECKOUT
from harness.stack import OURS, Stack

MIN_PASSES = 85

# Each skip must have one of these reasons. A pattern is matched against "test: message".
SKIPS = {
    "for other hardware": r"^test_(mlx5|efa|cuda)|/dev/dri/",
    "device memory": r"Device memory is not supported",
    "memory windows": r"Create (MW|memory window)|test_qp_ex_rc_bind_mw",
    "multicast": r"Multicast is not supported",
    "on-demand paging": r"^test_odp.*ODP is not supported",
    "raw, UC and XRC QPs": r"Create (QP type 8|Raw Packet QP|UC QP|XRCD)",
    "tag matching": r"^test_tag_matching",
    "flush and atomic write": r"test_qp_ex_rc_(flush|atomic_write)",
    "SRQ resize": r"SRQ resize is not supported",
    "importing a context": r"Importing a device is not supported",
}

# ibv_rereg_mr(3) is "deregister memory region followed by register memory region", so keys may
# change, and these go on using the old ones. They must pass once the peer is told the new.
KEEP_OLD_KEYS = {"test_mr.MRTest.test_mr_rereg_access", "test_mr.MRTest.test_mr_rereg_atomic"}


def run_suite(cluster):
    """Returns the message of each test, by outcome and name."""
    command = (
        "echo 8 >/proc/sys/vm/nr_hugepages;"
        f"python3 {CHECKOUT}/tests/guest/applications/run_pyverbs.py {BUILD}/rig/pyverbs"
        " {} 2 --dev $(ls /sys/class/infiniband) --gid 1"
    )
    processes = [guest.start(command.format(share)) for share, guest in enumerate(cluster.guests)]
    outcomes = {"passed": {}, "passed with new keys": {}, "skipped": {}, "failed": {}}
    for process in processes:
        for line in re.findall(r"^OUTCOME (.*)", process.wait(300), re.MULTILINE):
            name, outcome, message = json.loads(line)
            outcomes[outcome][name] = message
    return outcomes


def reason_of(skip):
    return next((reason for reason, pattern in SKIPS.items() if re.search(pattern, skip)), skip)


@pytest.mark.parametrize("stack", [OURS, Stack("in-tree", "ours")])
def test_rdma_core_suite(cluster, record_property):
    outcomes = run_suite(cluster)
    skips = Counter(reason_of(f"{name}: {why}") for name, why in outcomes["skipped"].items())
    record_property("tests", ", ".join(f"{len(tests)} {name}" for name, tests in outcomes.items()))
    record_property("skipped", ", ".join(f"{count} {why}" for why, count in skips.most_common()))

    assert not outcomes["failed"], "\n".join(map("\n".join, outcomes["failed"].items()))
    assert set(outcomes["passed with new keys"]) == KEEP_OLD_KEYS
    assert set(skips) <= set(SKIPS)
    assert len(outcomes["passed"]) >= MIN_PASSES
