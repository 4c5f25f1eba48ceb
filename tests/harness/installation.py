"""Steps and checks that the tests of each way of installing share."""

import re
from collections.abc import Iterable
from typing import Literal

from harness.kernel import Kernel
from harness.manual import documented
from harness.tree import RELEASE, Tree, as_user

PackageManager = Literal["apt", "dnf", "zypper"]

DRIVER_FILE = "/etc/libibverbs.d/vmw_pvrdma.driver"
STOCK_ONLY = "driver vmw_pvrdma\n"
OURS_LAST = STOCK_ONLY + "driver pvrdma\n"
IN_TREE = "kernel/drivers/infiniband/hw/vmw_pvrdma/vmw_pvrdma"

MAKE_INSTALL = as_user("sudo make install")
INSTALL_MODULE_PACKAGE = "dpkg --install /mnt/shared/modules/*.deb"
NO_INITRAMFS = "echo update_initramfs=no >/etc/initramfs-tools/update-initramfs.conf\n"
NEXT_VERSION = as_user("sed -i '/^PACKAGE_VERSION/s/=\"/&9/' dkms.conf") + "\n"

# For tests of the installer's steps, which a module that compiles at once serves as well.
SMALL_MODULE = as_user(r"""
rm -r drivers/dev drivers/net drivers/pair drivers/rdma
printf 'obj-m := vmw_pvrdma.o\nvmw_pvrdma-y := drivers/module.o\n' >Kbuild
cat >drivers/module.c <<END
#include <linux/module.h>
static bool ethernet;
module_param(ethernet, bool, 0444);
MODULE_ALIAS("vmw_pvrdma_eth");
MODULE_LICENSE("GPL");
END
""") + "\n"
BROKEN_MODULE = SMALL_MODULE + as_user("echo '#error broken' >drivers/module.c") + "\n"

# libibverbs loads providers only for a device that it finds. This one is made of plain files,
# at which it looks when it cannot ask the host's kernel by netlink.
LOADED_PROVIDERS = """
echo 'int socket() { return -1; }' | gcc -w -shared -xc -o /tmp/no-netlink.so -
mkdir -p /dev/infiniband /sys/class/infiniband_verbs/uverbs0 /sys/class/infiniband/any
touch /dev/infiniband/uverbs0
cd /sys/class/infiniband_verbs
echo 6 >abi_version; echo 3 >uverbs0/abi_version; echo any >uverbs0/ibdev; echo 231:192 >uverbs0/dev
echo '1: CA' >../infiniband/any/node_type
LD_PRELOAD=/tmp/no-netlink.so LD_DEBUG=libs ibv_devices 2>&1 |
    sed -En 's,.*calling init: .*/(lib.*pvrdma.*),\\1,p; /Warning/p'
"""


def with_in_tree_module(tree: Tree) -> Tree:
    """Debian's kernels leave it out, and other systems' have it. This needs the "test" packages."""
    (tree.shared / "vmw_pvrdma.ko").write_bytes(Kernel.find("6.12").in_tree_module.read_bytes())
    return tree.staged(f"install -D -m 644 /mnt/shared/vmw_pvrdma.ko $modules/{IN_TREE}.ko\n"
                       "depmod $release")


def follow(tree: Tree, heading: str, manager: PackageManager = "apt") -> str:
    """Runs a section of docs/install.md. One with several blocks has them in this order."""
    blocks = documented("install.md", heading)
    return tree.run(as_user(blocks[["apt", "dnf", "zypper"].index(manager)]))


def follow_readme(tree: Tree) -> str:
    """All but the reboot."""
    return tree.run(as_user(documented("../README.md", "Installing")[0]))


def check_refusal(before: Tree, commands: Iterable[str], complaint: str, fix: str = "") -> None:
    after = before.fork()
    expected = f"{complaint}.*\n.*  Fix: .*{fix}.*\n.*pvrdma: nothing was changed"
    for result in map(after.attempt, commands):
        assert result.status, result.output
        assert re.search(expected, result.output), result.output
    assert not (changes := before.differences(after)), changes


def loaded_providers(tree: Tree) -> list[str]:
    """Those for our adapter that libibverbs loads, in order, and any warning that it prints."""
    return tree.fork().run(LOADED_PROVIDERS).splitlines()


def ours_then_stock(abi: int) -> list[str]:
    return [f"libpvrdma-rdmav{abi}.so", f"libvmw_pvrdma-rdmav{abi}.so"]


def loaded_before_vmxnet3(tree: Tree) -> str:
    """The file of our name that loading vmxnet3 would load first, if any."""
    dry_run = "modprobe -S $release --show-depends"
    steps = tree.fork().run(f"{RELEASE}{dry_run} vmxnet3")
    if not (command := re.match(r"install (.*)/sbin/modprobe(.*)", steps)):
        assert "vmw_pvrdma" not in steps, steps
        return ""
    steps = tree.fork().run(f"{RELEASE}set +e; {command[1]}{dry_run}{command[2]}")
    return "".join(re.findall(r"/modules/[^/]*/(\S*/vmw_pvrdma)\.ko", steps))


def module_options(tree: Tree) -> list[str]:
    """Those that modprobe would give our module, of which the last prevails."""
    steps = tree.fork().run(RELEASE + "modprobe -S $release --show-depends vmw_pvrdma")
    return steps.splitlines()[-1].split()[2:]


def module_path(tree: Tree) -> str:
    """Of the one that modprobe would load, within its kernel's directory."""
    path = tree.fork().run(RELEASE + "modinfo -k $release -n vmw_pvrdma")
    return re.sub(r".*/modules/[^/]*/|\.ko.*\n", "", path)
