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
NET_SOURCES = set((CHECKOUT / "tests/kunit").glob("net_*_test.c"))
LOGIC_SOURCES = SOURCES - CLIENT_SOURCES - NET_SOURCES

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
    for order in ORDERS.get(case, []):
        cluster.model.inject(cluster.client.adapter, **order)
    assert run_kunit(cluster.client, "pvrdma_client_test", case) == [case]
