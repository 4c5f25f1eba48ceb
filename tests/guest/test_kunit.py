"""The KUnit suites of tests/kunit."""

import re

import pytest

from harness.checkers import dma_mappings
from harness.paths import CHECKOUT
from harness.personalities import SMALL_DEVICE
from harness.stack import AWKWARD, OURS, Stack

pytestmark = pytest.mark.topology(kernel="debug", cpus=2)

SOURCES = set((CHECKOUT / "tests/kunit").glob("*_test.c"))
CLIENT_SOURCES = {CHECKOUT / "tests/kunit/client_test.c"}
PASS_SOURCES = {CHECKOUT / "tests/kunit/pass_test.c"}
NET_SOURCES = set((CHECKOUT / "tests/kunit").glob("net_*_test.c"))
LOGIC_SOURCES = SOURCES - CLIENT_SOURCES - PASS_SOURCES - NET_SOURCES

# The Ethernet suites map their memory for this device, which has no driver.
HOST_BRIDGE = "0000:00:00.0"


def refuse(command, skip):
    return {"fault": "refuse", "on": command, "skip": skip}


# What a case needs the device to do.
ORDERS = {
    "a_refused_modify_changes_nothing": [refuse("modify_qp", skip=2)],
    "a_pci_error_flushes_queues_and_is_recovered_from": [{"fault": "excuse"}],
    "a_refusal_is_an_error_that_clients_retry": [
        *(refuse(f"create_{kind}", skip=1) for kind in ["pd", "mr", "cq", "qp"]),
        refuse("create_srq", skip=0),
        refuse("modify_qp", skip=0),
    ],
    "a_halt_is_an_error_that_clients_retry": [{"fault": "excuse"}],
    "a_reset_makes_a_pass_arm_again": [{"fault": "excuse"}],
    "sends_may_complete_out_of_order": [{"fault": "postpone_cqe"}],
    "receives_may_complete_out_of_order": [{"fault": "postpone_cqe"}],
    "no_event_handler_runs_inside_modify": [refuse("modify_qp", skip=3)],
    "no_event_handler_runs_inside_destroy": [{"fault": "hold_interrupts", "cause": "async"}],
}

# The devices that a case runs on, by name.
USUAL_STACKS = {"plain": OURS, "awkward": AWKWARD}
STACKS = {
    "exhaustion_is_an_error_that_clients_retry": {"small": Stack(device=SMALL_DEVICE)},
    # The awkward device raises no LAST_WQE_REACHED.
    "no_event_handler_runs_inside_destroy": {"plain": OURS},
}

PASS_STACKS = USUAL_STACKS | {"held": Stack(device={"completions": "held"})}

# What each device sees of a case's passes, with a bar between two passes.
DOORBELLS = {
    "a_pass_leaves_no_completion_behind": {
        "plain": "arm poll",
        "held": "arm poll",
        "awkward": "arm poll poll poll poll",
    },
    "only_an_event_makes_a_pass_arm_again": {"plain": "arm poll | | arm poll"},
    "a_reset_makes_a_pass_arm_again": {"plain": "arm poll | arm"},
    "an_event_with_no_completion_is_polled_for": {"plain": "poll arm poll"},
    "a_cq_with_entries_is_not_armed": {"plain": "send send arm"},
    "only_a_long_pass_asks_for_held_completions": {
        "plain": "send send send send poll send send send send poll arm | send send send arm",
    },
    "receives_share_a_doorbell": {"plain": "recv arm poll", "held": "recv arm recv poll"},
    "receives_of_an_srq_share_a_doorbell": {"plain": "srq_recv arm poll"},
    "sends_share_a_doorbell": {"plain": "send arm poll", "held": "send arm send poll"},
    "one_arrival_shares_nothing": {"plain": "recv recv arm poll"},
    "an_unbound_worker_shares_nothing": {"plain": "recv recv arm poll"},
    "a_softirq_batch_is_never_full": {"plain": "recv recv arm poll"},
    "receives_ring_before_a_send_is_published": {"plain": "recv recv send arm poll"},
    "receives_ring_before_a_send_on_another_cpu": {"plain": "recv send arm poll"},
    "a_handler_may_sleep_for_its_own_post": {"plain": "recv send arm poll"},
    "a_handler_may_poll_for_its_own_post": {"plain": "send send arm"},
    "doorbells_ring_before_a_command": {"plain": "send modify_qp arm poll"},
}


def cases_in(sources):
    text = "".join(source.read_text() for source in sources)
    return sorted(re.findall(r"KUNIT_CASE\((\w+)\)", text))


def run_kunit(guest, module, case="*"):
    """Returns the names of the cases that passed. A skipped one has a remark after its name."""
    path = guest.machine.kernel.our_module.parent / "kunit" / f"{module}.ko"
    report = guest.run(f"""
        printf '*.{case}' >/sys/module/kunit/parameters/filter_glob
        dmesg -c >/dev/null; insmod {path}; rmmod {module}; dmesg""")
    assert "not ok" not in report, report
    return sorted(re.findall(r"\]     ok \d+ (\w+)$", report, re.MULTILINE))


def run_client(cluster, case):
    for order in ORDERS.get(case, []):
        cluster.model.inject(cluster.client.adapter, **order)
    assert run_kunit(cluster.client, "pvrdma_client_test", case) == [case]


def test_logic(guests):
    assert run_kunit(guests.client, "pvrdma_logic_test") == cases_in(LOGIC_SOURCES)


def test_ethernet_logic(guests):
    guest = guests.client
    assert run_kunit(guest, "pvrdma_net_test") == cases_in(NET_SOURCES)
    assert not dma_mappings(guest, HOST_BRIDGE), "a ring, buffer or packet is still mapped"
    guest.console.expect(r"vmxnet3 revision .*\(0x40\)")
    guest.console.expect(r"vmxnet3 revision .*\(0xffffffff\)")
    guest.console.expect(r"UPT version .*\(0x2\)")


@pytest.mark.parametrize(
    "case, stack",
    [
        pytest.param(case, stack, id=f"{case}-{name}")
        for case in cases_in(CLIENT_SOURCES)
        for name, stack in STACKS.get(case, USUAL_STACKS).items()
    ],
)
def test_kernel_client(cluster, case):
    run_client(cluster, case)


def passes_in(trace):
    """A case queries its QP before and after each pass."""
    names = [record["name"] for record in trace if record["type"] in ("doorbell", "command")]
    passes = " ".join(names).split("query_qp")[1::2]
    return "|".join(passes).strip()


@pytest.mark.parametrize(
    "case, stack, doorbells",
    [
        pytest.param(case, PASS_STACKS[name], doorbells, id=f"{case}-{name}")
        for case in cases_in(PASS_SOURCES)
        for name, doorbells in DOORBELLS[case].items()
    ],
)
def test_pass(cluster, case, doorbells):
    with cluster.model.tracing(cluster.client.adapter) as trace:
        run_client(cluster, case)
    seen = passes_in(trace)
    assert seen == doorbells, f"the device saw: {seen}."
