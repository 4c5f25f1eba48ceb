"""Each release's installation upgrades to today's, and then uninstalls cleanly."""

import subprocess

import pytest

from harness.installation import (MAKE_INSTALL, follow, loaded_before_vmxnet3, loaded_providers,
                                  module_options, ours_then_stock)
from harness.paths import CHECKOUT
from harness.releases import RELEASES
from harness.tree import as_user

pytestmark = [pytest.mark.packages("history"), pytest.mark.parametrize("release", RELEASES)]

TOOLS = "apt install build-essential debhelper dh-dkms python3"


def beside_release(tree, release):
    """With that release's source in /home/user/released, and what it needs to build."""
    archive = tree.shared / f"{release}.tar"
    subprocess.run(["git", "-c", "safe.directory=*", "archive", "--prefix=released/", "-o", archive,
                    release], cwd=CHECKOUT, check=True)
    return tree.staged(f"{TOOLS}\n" + as_user(f"tar -xf /mnt/shared/{archive.name} -C .."))


def check_only_todays_is_installed(tree):
    assert loaded_providers(tree) == ours_then_stock(34)
    assert tree.fork().run("readlink -f /usr/lib/*/libibverbs/libpvrdma-rdmav34.so") == \
        "/usr/lib/pvrdma/libpvrdma.so\n"
    assert loaded_before_vmxnet3(tree) == "updates/dkms/vmw_pvrdma"
    status = tree.fork().run("dkms status")
    assert status.count("\n") == 1 and ": installed" in status and "0.1.0" not in status


def check_choice_and_advice_survive(released, upgrade):
    """The release's manual gave the first, and its installer the second."""
    for line, file in [
        ("options vmw_pvrdma ethernet=0", "/etc/modprobe.d/mine.conf"),
        ("Driver=vmxnet3 vmw_pvrdma_eth", "/etc/systemd/network/a.network"),
    ]:
        tree = released.staged(f"echo {line} >{file}; {upgrade}")
        assert (loaded_before_vmxnet3(tree), set(module_options(tree))) == ("", {"ethernet=0"})


def test_from_a_clone(clean, release):
    before = beside_release(clean, release)
    released = before.staged(as_user("sudo make -C ../released install"))
    assert loaded_providers(released) == ours_then_stock(34)
    upgraded = released.staged(MAKE_INSTALL)
    check_only_todays_is_installed(upgraded)
    check_choice_and_advice_survive(released, MAKE_INSTALL)
    for tree in released, upgraded:
        assert before.differences(tree.staged(as_user("sudo make uninstall"))) == set()


def test_from_packages(beside_packages, release):
    before = beside_release(beside_packages, release).staged(as_user("make -C ../released deb"))
    released = before.staged("apt install /home/user/released/build/pvrdma-*.deb")
    assert loaded_providers(released) == ours_then_stock(34)
    upgraded = released.fork()
    follow(upgraded, "Installing packages")
    check_only_todays_is_installed(upgraded)
    check_choice_and_advice_survive(released, "apt install /home/user/pvrdma/build/pvrdma-*.deb")
    tree = upgraded.fork()
    follow(tree, "Removing packages")
    assert before.differences(tree) == set()
