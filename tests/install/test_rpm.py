"""The RPMs, and "make install", on systems with dnf or zypper, lib64 and dracut."""

import re
import subprocess

import pytest

from harness.installation import (IN_TREE, MAKE_INSTALL, NEXT_VERSION, SMALL_MODULE, check_refusal,
                                  follow, loaded_before_vmxnet3, loaded_providers, module_path,
                                  ours_then_stock)
from harness.manual import documented
from harness.paths import CHECKOUT
from harness.rpm_system import EL, SLES, modules_in_initramfs, posing_as, rpm_system
from harness.tree import RELEASE, as_user

pytestmark = pytest.mark.packages("demo", "test")

MAKE_RPM = as_user(documented("install.md", "Building packages")[1])
NOT_INTERACTIVE = """
printf '#!/bin/sh\\nexec /usr/bin/zypper --non-interactive "$@"' >/usr/lib/ccache/zypper
chmod +x /usr/lib/ccache/zypper
"""


@pytest.fixture(scope="module")
def built(clean):
    """The packages are in the clone, and all that rpmbuild made is in /mnt/shared/rpms."""
    return rpm_system(clean).staged(f"""
        {MAKE_RPM}
        mkdir /mnt/shared/rpms
        find /home/user/pvrdma/build/rpm/*RPMS -name '*.rpm' -exec cp {{}} /mnt/shared/rpms ';'""")


@pytest.fixture(scope="module")
def el(built):
    return posing_as(built, EL)


@pytest.fixture(scope="module")
def installed(el):
    tree = el.fork()
    output = follow(tree, "Installing packages", "dnf")
    assert "no reboot is needed" in output and "scriptlet failed" not in output, output
    return tree


def check_ours_serves(tree, directory):
    assert module_path(tree) == f"{directory}/vmw_pvrdma"
    assert directory in modules_in_initramfs(tree)
    assert loaded_before_vmxnet3(tree) == f"{directory}/vmw_pvrdma"
    listing = tree.fork().run("lsinitrd /boot/initr*")
    assert "/vmxnet3.ko" in listing and "etc/modprobe.d/00-vmw_pvrdma.conf" in listing
    assert loaded_providers(tree) == ours_then_stock(34)
    assert tree.fork().run("ls /usr/lib64/libibverbs/libpvrdma-rdmav34.so /usr/bin/pvrdma-doctor")


def check_all_is_as_it_was(before, after):
    assert before.differences(after) == set()
    assert (module_path(after), modules_in_initramfs(after)) == (IN_TREE, {"kernel"})


def test_packages_pass_rpmlint(built):
    command = ["rpmlint", "--strict", "--config", CHECKOUT / "rpm/rpmlint.toml"]
    packages = sorted((built.shared / "rpms").iterdir())
    result = subprocess.run([*command, *packages], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{len(packages)} packages" in result.stdout and len(packages) >= 4


def test_install_and_erase_through_dnf(el, installed):
    check_ours_serves(installed, "extra")
    tree = installed.staged("""
        mkdir $modules/weak-updates
        ln -s $modules/extra/vmw_pvrdma.ko* $modules/weak-updates""")
    assert tree.run("rpm --verify pvrdma-dkms pvrdma-provider pvrdma-doctor") == ""
    follow(tree, "Removing packages", "dnf")
    tree.run("rmdir /lib/modules/*/weak-updates")
    check_all_is_as_it_was(el, tree)


def test_choice_reaches_a_generic_image_and_goes_with_the_package(el, installed):
    tree = installed.staged("pvrdma-ethernet off")
    in_image = tree.run("lsinitrd /boot/initr* --file etc/modprobe.d/00-vmw_pvrdma.conf")
    assert "options vmw_pvrdma ethernet=0" in in_image and "softdep" not in in_image
    follow(tree, "Removing packages", "dnf")
    check_all_is_as_it_was(el, tree)


def test_upgrade_reinstall_and_erase_through_dnf(el, installed):
    rebuild = SMALL_MODULE + NEXT_VERSION + MAKE_RPM
    tree = installed.staged(rebuild)
    for verb in "install", "reinstall":
        tree = tree.staged(f"dnf {verb} /home/user/pvrdma/build/pvrdma-*.rpm")
        assert re.fullmatch(r"pvrdma/9.*: installed.*\n/usr/src/pvrdma-9.*\n",
                            tree.fork().run("dkms status; ls -d /usr/src/pvrdma-*"))
        check_ours_serves(tree, "extra")

    tree = tree.fork()
    follow(tree, "Removing packages", "dnf")
    assert {path for path in el.differences(tree) if not path.startswith("/home/")} == set()


@pytest.mark.parametrize("upgrade", [
    "dnf upgrade",
    "rpm --upgrade --notriggerpostun",
    "rpm --upgrade --noposttrans",  # as zypper runs it
])
def test_upgrading_libibverbs_runs_a_trigger(installed, upgrade):
    tree = installed.staged("/usr/lib/pvrdma/enable-provider --undo")
    output = tree.run(f"{upgrade} /srv/rpms/libibverbs-new.rpm; ls /usr/lib64/libibverbs")
    abi, = map(int, re.findall(r"libvmw_pvrdma-rdmav(\d+)", output))
    assert abi > 34, output
    assert loaded_providers(tree) == ours_then_stock(abi)


def test_install_and_erase_through_zypper(built):
    before = posing_as(built, SLES).staged(NOT_INTERACTIVE + SMALL_MODULE + MAKE_RPM)
    tree = before.fork()
    follow(tree, "Installing packages", "zypper")
    check_ours_serves(tree, "updates")
    tree = tree.fork()
    follow(tree, "Removing packages", "zypper")
    check_all_is_as_it_was(before, tree)


def test_make_install_and_uninstall(el):
    before = el.staged(SMALL_MODULE)
    tree = before.staged(MAKE_INSTALL)
    check_ours_serves(tree, "extra")
    commands = [f"rpm --install /mnt/shared/rpms/pvrdma-{name}-*" for name in ("dkms", "provider")]
    check_refusal(tree, commands, "installed from source")
    check_all_is_as_it_was(before, tree.staged(as_user("sudo make uninstall")))


def test_make_install_refuses_beside_the_packages(installed):
    check_refusal(installed, [MAKE_INSTALL], "the package pvrdma-.* is installed", "dnf remove")


def test_kernel_without_our_module_gets_no_driver_from_our_dracut_module(installed):
    tree = installed.staged("""
        rm -r /usr/lib/dracut/modules.d/05rdma
        dkms uninstall pvrdma/$(rpm -q --qf '%{VERSION}' pvrdma-dkms) -k $release
        dracut --force --regenerate-all""")
    assert (module_path(tree), modules_in_initramfs(tree)) == (IN_TREE, set())


def test_binary_module_package(el):
    build = documented("install.md", "Guests with no compiler")[1]
    no_toolchain = "rm /usr/sbin/dkms $modules/build"
    before = el.staged(f"{SMALL_MODULE}{as_user(RELEASE + build)}; {no_toolchain}")
    tree = before.staged("dnf install /home/user/pvrdma/build/pvrdma-modules-*.rpm")
    assert module_path(tree) == "updates/vmw_pvrdma"
    assert "updates" in modules_in_initramfs(tree)
    assert loaded_before_vmxnet3(tree) == "updates/vmw_pvrdma"
    check_all_is_as_it_was(before, tree.staged("dnf remove 'pvrdma-modules-*'"))
