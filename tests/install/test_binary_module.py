"""The module as a binary Debian package, for guests that have no compiler."""

import pytest

from harness.installation import (INSTALL_MODULE_PACKAGE, NO_INITRAMFS, SMALL_MODULE, check_refusal,
                                  loaded_before_vmxnet3, module_options, module_path)
from harness.manual import documented
from harness.tree import RELEASE, as_user

BUILD = documented("install.md", "Guests with no compiler")[0]
NO_TOOLCHAIN = "rm -r /usr/bin/*gcc* /usr/sbin/dkms /usr/src/*"


@pytest.fixture(scope="module")
def guest(clean, module_package):
    return clean.staged(NO_TOOLCHAIN)


def test_install_and_purge(guest):
    installed = guest.staged(INSTALL_MODULE_PACKAGE)
    assert module_path(installed) == "updates/vmw_pvrdma"
    tree = installed.fork()
    assert tree.run(RELEASE + "modinfo -k $release -F signer vmw_pvrdma") == "fleet\n"
    assert loaded_before_vmxnet3(installed) == "updates/vmw_pvrdma"
    assert "updates/vmw_pvrdma.ko" in tree.run("lsinitramfs /boot/initrd.img-*")

    tree.run(RELEASE + "dpkg --purge pvrdma-modules-$release")
    assert guest.differences(tree) == set()


def test_choice_outlasts_removal_until_a_purge(guest):
    before = guest.staged(NO_INITRAMFS)
    tree = before.staged(f"""
        {INSTALL_MODULE_PACKAGE}; pvrdma-ethernet off
        dpkg --remove pvrdma-modules-$release; {INSTALL_MODULE_PACKAGE}""")
    assert set(module_options(tree)) == {"ethernet=0"}
    assert before.differences(tree.staged("dpkg --purge pvrdma-modules-$release")) == set()


def test_settings_stay_while_another_kernel_has_a_package(guest):
    tree = guest.staged(f"""
        {NO_INITRAMFS}{INSTALL_MODULE_PACKAGE}; pvrdma-ethernet off
        cp -R /usr/lib/pvrdma-modules-$release /usr/lib/pvrdma-modules-other
        dpkg --purge pvrdma-modules-$release""")
    assert "vmw_pvrdma-choice.conf has ethernet=0" in tree.run("pvrdma-ethernet")
    assert "ethernet=0" in tree.run("cat /etc/modprobe.d/00-vmw_pvrdma.conf")


def test_package_may_come_before_its_kernel(guest):
    tree = guest.staged(f"mv $modules /tmp/kernel; {INSTALL_MODULE_PACKAGE}\n"
                        "cp -al /tmp/kernel/. $modules; depmod $release")
    assert module_path(tree) == "updates/vmw_pvrdma"


def test_package_may_come_with_its_kernel(guest):
    partly_unpacked = "mv $modules/modules.dep $modules/kernel/drivers/infiniband /tmp"
    tree = guest.staged(f"{partly_unpacked}; {INSTALL_MODULE_PACKAGE}; depmod $release")
    assert module_path(tree) == "updates/vmw_pvrdma"


def test_it_excludes_the_other_ways(guest, from_clone, from_packages):
    check_refusal(from_clone, [INSTALL_MODULE_PACKAGE], "installed from source")
    result = from_packages.fork().attempt(INSTALL_MODULE_PACKAGE)
    assert "conflicts with pvrdma-dkms" in result.output


@pytest.mark.parametrize("options", [
    "MOK_KEY=Makefile", "MOK_CERTIFICATE=none", "MOK_KEY=Makefile MOK_CERTIFICATE=Makefile",
])
def test_bad_key_is_refused(clean, options):
    command = as_user(f"{RELEASE}{BUILD} {options}")
    check_refusal(clean.staged(SMALL_MODULE), [command], "signing key or its certificate")
