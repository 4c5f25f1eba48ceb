"""Each reset names its cause, and a cause that recurs makes the driver wait ever longer."""

import re

import pytest

from guest.tracepoints import recording
from harness import device

# The debug kernel has no tracepoints.
pytestmark = pytest.mark.topology(kernel="6.12")

FIRST_DELAY_S = 0.1
JIFFY_S = 0.01


@pytest.fixture(autouse=True)
def reload_afterwards(cluster):
    """The doctor would report these resets to later tests."""
    cluster.mark_disturbed()


def report_fatal_error(cluster, guest):
    cluster.model.inject(guest.adapter, "fatal")


def repeat_handle(cluster, guest):
    cluster.model.inject(guest.adapter, "duplicate_handle", on="create_cq")
    assert guest.run("create_each") == "create_cq EPROTO\n"


def refuse_repair(kind):
    def provoke(cluster, guest):
        cluster.model.inject(guest.adapter, "excuse")
        cluster.model.inject(guest.adapter, "refuse", on=f"create_{kind}")
        device.fail_gsi_queue(cluster, guest, kind)

    return provoke


CAUSES = {
    "fatal": (report_fatal_error, "it reported a fatal error"),
    "handle": (repeat_handle, r"it gave CQ handle \d+ twice"),
    "qp_repair": (refuse_repair("qp"), "a kernel QP could not be repaired"),
    "cq_repair": (refuse_repair("cq"), "a kernel CQ could not be repaired"),
}


@pytest.mark.parametrize("provoke, cause", CAUSES.values(), ids=CAUSES)
def test_the_cause_is_logged_and_traced(cluster, provoke, cause):
    guest = cluster.client
    device.clear_back_off(cluster, guest)
    with recording(guest, "vmw_pvrdma:pvrdma_reset") as trace, device.recovering(cluster, guest):
        provoke(cluster, guest)

    traced, = trace
    logged, = guest.console.allow("resetting the device")
    assert re.search(f"resetting the device: {cause}$", logged)
    assert re.fullmatch(f".* {guest.adapter.pci_address(1)} {cause}", traced)


def logged_times(log, message):
    return [float(each) for each in re.findall(rf"\[ *([\d.]+)\] .*{message}", log)]


def test_restarts_back_off_while_the_cause_recurs(cluster):
    """The log gives a lower bound for each delay, which holds however slow the host is."""
    guest, nresets = cluster.client, 4
    device.clear_back_off(cluster, guest)
    guest.run("dmesg --clear")
    for _ in range(nresets):
        with device.recovering(cluster, guest):
            cluster.model.inject(guest.adapter, "fatal")
    guest.console.expect("it reported a fatal error")

    log = guest.run("dmesg")
    resets, restarts = logged_times(log, "resetting"), logged_times(log, "the device is back")
    assert len(resets) == len(restarts) == nresets
    delay = FIRST_DELAY_S / 2
    for last_restart, reset, restart in zip([resets[0], *restarts], resets, restarts):
        halvings = (reset - last_restart + JIFFY_S) // device.BACK_OFF_HALVING_S
        delay = max(FIRST_DELAY_S, 2 * delay / 2**halvings)
        assert restart - reset >= delay - JIFFY_S, log


def announced_delays_ms(cluster, guest, nrefusals=0):
    """Of the restarts after one fatal event, of which the device refuses the first few."""
    guest.run("dmesg --clear")
    with device.recovering(cluster, guest):
        for _ in range(nrefusals):
            cluster.model.inject(guest.adapter, "refuse_activate")
        cluster.model.inject(guest.adapter, "fatal")
    guest.console.expect("it reported a fatal error|it refused ACTIVATE")
    return [int(each) for each in re.findall(r"again in (\d+) ms", guest.run("dmesg"))]


def test_running_shortens_the_delay_and_a_pci_reset_clears_it(cluster):
    guest = cluster.client
    device.clear_back_off(cluster, guest)
    assert announced_delays_ms(cluster, guest, nrefusals=2) == [100, 200, 400]

    guest.run(f"sleep {device.BACK_OFF_HALVING_S}")
    assert announced_delays_ms(cluster, guest)[0] <= 400

    device.clear_back_off(cluster, guest)
    assert announced_delays_ms(cluster, guest) == [100]
