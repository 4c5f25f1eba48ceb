"""The RDMA function as a guest sees it, through sysfs."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.cluster import Cluster
from harness.guest import Guest
from harness.wait import wait_for

DRIVER = "/sys/bus/pci/drivers/vmw_pvrdma"
IBDEV = "/sys/class/infiniband/*"

SUSPEND_AND_RESUME = (
    "echo 1 >/sys/module/suspend/parameters/pm_test_delay;"
    "echo devices >/sys/power/pm_test; echo freeze >/sys/power/state"
)


def read_number(guest: Guest, script: str) -> int:
    return int(guest.run(script))


def counter(guest: Guest, name: str) -> int:
    return read_number(guest, f"cd {IBDEV}/ports/1/hw_counters; echo 0 >lifespan; cat {name}")


def dma_bytes(guest: Guest) -> int:
    return read_number(guest, f"cat {IBDEV}/dma_bytes")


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


def take_failed_recoveries(cluster: Cluster, guest: Guest) -> int:
    """Counts the recoveries that a refused command has ended.

    The driver leaves what it had restored to the next RESET, where the model calls it a leak.
    """
    failures = guest.console.allow("its objects could not be restored")
    if failures:
        for complaint in cluster.model.take_complaints("driver"):
            assert complaint.startswith(f"device {guest.adapter.device}: leaked at RESET")
    return len(failures)
