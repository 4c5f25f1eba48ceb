"""The RDMA function as a guest sees it, and what tests do to it while programs use it."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.cluster import Cluster
from harness.guest import Guest
from harness.wait import PATIENCE, wait_for

DRIVER = "/sys/bus/pci/drivers/vmw_pvrdma"
IBDEV = "/sys/class/infiniband/*"

SUSPEND_AND_RESUME = (
    "echo 1 >/sys/module/suspend/parameters/pm_test_delay;"
    "echo devices >/sys/power/pm_test; echo freeze >/sys/power/state"
)

# The ways in which the device loses all of its objects and comes back.
OUTAGES = ["fatal", "pci_reset", "suspend"]

# Running for this long halves the delay before the next restart.
BACK_OFF_HALVING_S = 2

# Of enum pvrdma_eqe_type.
CQ_ERR, QP_FATAL = 0, 1


def read_number(guest: Guest, script: str) -> int:
    return int(guest.run(script))


def counter(guest: Guest, name: str) -> int:
    return read_number(guest, f"cd {IBDEV}/ports/1/hw_counters; echo 0 >lifespan; cat {name}")


def dma_bytes(guest: Guest) -> int:
    return read_number(guest, f"cat {IBDEV}/dma_bytes")


def pinned_pages(guest: Guest) -> int:
    """Of all programs, living or not."""
    lines = guest.run("echo 1 >/proc/sys/vm/stat_refresh; grep nr_foll_pin /proc/vmstat")
    counts = {name: int(count) for name, count in map(str.split, lines.splitlines())}
    return counts["nr_foll_pin_acquired"] - counts["nr_foll_pin_released"]


def unbind_command(guest: Guest) -> str:
    return f"echo {guest.adapter.pci_address(1)} >{DRIVER}/unbind"


def bind_command(guest: Guest) -> str:
    return f"echo {guest.adapter.pci_address(1)} >{DRIVER}/bind"


def pci_reset_command(guest: Guest) -> str:
    return f"echo 1 >/sys/bus/pci/devices/{guest.adapter.pci_address(1)}/reset"


@contextmanager
def recovering(cluster: Cluster, guest: Guest) -> Iterator[None]:
    """For a block that makes the driver reset the device. Waits until the port is back."""
    resets = cluster.status(guest)["resets"]

    def has_restarted() -> bool:
        status = cluster.status(guest)
        return bool(status["resets"] > resets and status["active"])

    yield
    wait_for("a reset of the device", has_restarted)
    guest.wait_until(f"grep ACTIVE {IBDEV}/ports/1/state")


def cause_outage(cluster: Cluster, guest: Guest, outage: str) -> None:
    """One of OUTAGES. Returns when the port is back."""
    with recovering(cluster, guest):
        if outage == "fatal":
            cluster.model.inject(guest.adapter, "fatal")
            guest.console.expect("resetting the device: it reported a fatal error")
        else:
            cluster.model.inject(guest.adapter, "excuse")
            commands = {"pci_reset": pci_reset_command(guest), "suspend": SUSPEND_AND_RESUME}
            guest.run(commands[outage])


def clear_back_off(cluster: Cluster, guest: Guest) -> None:
    """The resets of earlier tests would otherwise lengthen the delay before the next restart."""
    cause_outage(cluster, guest, "pci_reset")


def fail_gsi_queue(cluster: Cluster, guest: Guest, kind: str) -> None:
    """Has the device fail the connection manager's "qp" or "cq"."""
    gsi, = [each for each in cluster.model.queues(guest.adapter)["qp"] if each["qpn"] == 1]
    event, handle = {"qp": (QP_FATAL, gsi["handle"]), "cq": (CQ_ERR, gsi["recv_cq"])}[kind]
    cluster.model.inject(guest.adapter, "event", event=event, handle=handle)


def take_failed_recoveries(cluster: Cluster, guest: Guest) -> int:
    """Counts the recoveries, and repairs of a kernel queue, that a refused command has ended.

    The driver leaves what it had restored to the next RESET, where the model calls it a leak.
    """
    failures = guest.console.allow("resetting the device: .* could not be (restored|repaired)")
    if failures:
        for complaint in cluster.model.take_complaints("driver"):
            assert complaint.startswith(f"device {guest.adapter.device}: leaked at RESET")
    return len(failures)


class CuedProgram:
    """A program that uses tests/guest/programs/lib/cue.h. It is ready once this is constructed."""

    def __init__(self, guest: Guest, command: str) -> None:
        self._guest = guest
        self._file = f"{command.split()[0]}.ready"
        guest.run(f"rm -f {self._file}")
        self.process = guest.start(command)
        self.await_ready()

    def await_ready(self) -> None:
        self._guest.wait_until(f"[ -e {self._file} ] || ! kill -0 {self.process.pid}")
        if result := self.process.poll():
            raise AssertionError(f"the program ended before it was ready: {result}")

    def cue(self) -> None:
        self._guest.run(f"rm {self._file}")

    def finish(self, timeout: float = PATIENCE) -> None:
        """Lets it go on, and waits for it to succeed."""
        self.cue()
        self.process.wait(timeout)
