"""The RDMA function as a guest sees it, through sysfs."""

from harness.guest import Guest

DRIVER = "/sys/bus/pci/drivers/vmw_pvrdma"
IBDEV = "/sys/class/infiniband/*"


def counter(guest: Guest, name: str) -> int:
    counters = f"{IBDEV}/ports/1/hw_counters"
    return int(guest.run(f"cd {counters}; echo 0 >lifespan; cat {name}"))


def dma_bytes(guest: Guest) -> int:
    return int(guest.run(f"cat {IBDEV}/dma_bytes"))


def unbind_command(guest: Guest) -> str:
    return f"echo {guest.adapter.pci_address(1)} >{DRIVER}/unbind"


def bind_command(guest: Guest) -> str:
    return f"echo {guest.adapter.pci_address(1)} >{DRIVER}/bind"


def wait_for_recovery(guest: Guest, resets_before: int) -> None:
    guest.wait_until(f"[ $(cat {IBDEV}/ports/1/hw_counters/resets) -gt {resets_before} ]", 60)
    guest.wait_until(f"grep ACTIVE {IBDEV}/ports/1/state", 60)
