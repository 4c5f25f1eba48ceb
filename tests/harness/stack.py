"""A choice of driver, provider and device, and the commands that put it in a guest."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from harness.kernel import Kernel
from harness.paths import BUILD
from harness.personalities import AWKWARD_DEVICE
from harness.topology import Adapter

# On an old kernel our module has no Ethernet half.
LOAD_OURS = "modprobe vmw_pvrdma; [ -d /sys/bus/pci/drivers/vmw_pvrdma_eth ] || modprobe vmxnet3"

# With autoloading off, our module does not spend a second on loading vmxnet3 as it goes.
UNLOAD = """
read -r autoloader </proc/sys/kernel/modprobe
echo >/proc/sys/kernel/modprobe
for module in vmw_pvrdma vmxnet3; do
    [ ! -d /sys/module/$module ] || rmmod $module
done
echo "$autoloader" >/proc/sys/kernel/modprobe
"""


@dataclass(frozen=True)
class Stack:
    driver: Literal["ours", "in-tree"] = "ours"
    provider: Literal["ours", "stock", "rxe"] = "ours"
    device: Mapping[str, Any] = field(default_factory=dict)  # the model's settings

    def __str__(self) -> str:
        settings = [f"{name}={value}" for name, value in self.device.items()]
        return ",".join([f"{self.driver}+{self.provider}", *settings])

    def install_command(self, kernel: Kernel) -> str:
        """Decides which module "modprobe vmw_pvrdma" loads."""
        module = kernel.our_module if self.driver == "ours" else kernel.in_tree_module
        return f"ln -sf {module} /lib/modules/{kernel.release}/updates/"

    def load_command(self) -> str:
        drivers = LOAD_OURS if self.driver == "ours" else "modprobe vmxnet3; modprobe vmw_pvrdma"
        return f"{drivers}; [ -d /sys/module/rdma_ucm ] || modprobe rdma_ucm"

    def rdmav_drivers(self) -> str:
        """The provider that libibverbs tries first."""
        names = {"ours": str(BUILD / "libpvrdma"), "stock": "vmw_pvrdma", "rxe": "rxe"}
        return names[self.provider]


OURS = Stack()
IN_TREE = Stack("in-tree", "stock")
PAIRINGS = [OURS, Stack("ours", "stock"), Stack("in-tree", "ours"), IN_TREE]
AWKWARD = Stack(device=AWKWARD_DEVICE)


def link_up_command(adapter: Adapter) -> str:
    """Gives an adapter its addresses, and waits until its port is active and has their GIDs."""
    ipv4_gid = "ffff:{:02x}{:02x}:{:02x}{:02x}".format(*map(int, adapter.ipv4.split(".")))
    port = f"/sys/bus/pci/devices/{adapter.pci_address(1)}/infiniband/*/ports/1"
    return f"""
cd /sys/bus/pci/devices/{adapter.pci_address(0)}/net
for netdev in *; do
    echo 0 >/proc/sys/net/ipv6/conf/$netdev/accept_dad
    ip -batch - <<EOF
link set $netdev up
address replace {adapter.ipv4}/28 dev $netdev
address replace {adapter.ipv6}/64 dev $netdev
EOF
done
until grep -qs ACTIVE {port}/state && grep -qs {ipv4_gid} {port}/gids/? &&
    grep -qs ^2001: {port}/gids/?; do
    sleep 0.05
done
"""
