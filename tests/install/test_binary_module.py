"""The module as a binary Debian package, for guests that have no compiler."""

import subprocess

import pytest

from harness.installation import SMALL_MODULE, check_refusal, module_path
from harness.manual import documented
from harness.tree import RELEASE, as_user

BUILD = documented("install.md", "Guests with no compiler")[0]
INSTALL = "dpkg --install /mnt/shared/modules/*.deb"
NO_TOOLCHAIN = "rm -r /usr/bin/*gcc* /usr/sbin/dkms /usr/src/*"


@pytest.fixture(scope="module")
def guest(clean):
    """One that was handed a signed package."""
    make_key = "openssl req -new -x509 -nodes -subj /CN=fleet -keyout key -outform DER -out der"
    subprocess.run(f"{make_key}; chmod a+r key", shell=True, cwd=clean.shared, check=True)
    clean.staged(as_user(RELEASE + f"""
        mkdir /mnt/shared/modules
        {BUILD} MOK_KEY=/mnt/shared/key MOK_CERTIFICATE=/mnt/shared/der
        cp build/pvrdma-modules-*.deb /mnt/shared/modules"""))
    return clean.staged(NO_TOOLCHAIN)


def test_install_and_purge(guest):
    installed = guest.staged(INSTALL)
    assert module_path(installed) == "updates/vmw_pvrdma"
    tree = installed.fork()
    assert tree.run(RELEASE + "modinfo -k $release -F signer vmw_pvrdma") == "fleet\n"
    order = tree.run(RELEASE + "modprobe -S $release --show-depends vmxnet3")
    assert order.index("updates/vmw_pvrdma.ko") < order.index("vmxnet3.ko")
    assert "updates/vmw_pvrdma.ko" in tree.run("lsinitramfs /boot/initrd.img-*")

    tree.run(RELEASE + "dpkg --purge pvrdma-modules-$release")
    assert guest.differences(tree) == set()


def test_package_may_come_before_its_kernel(guest):
    tree = guest.staged(f"mv $modules /tmp/kernel; {INSTALL}; cp -al /tmp/kernel/. $modules\n"
                        "depmod $release")
    assert module_path(tree) == "updates/vmw_pvrdma"


def test_package_may_come_with_its_kernel(guest):
    partly_unpacked = "mv $modules/modules.dep $modules/kernel/drivers/infiniband /tmp"
    tree = guest.staged(f"{partly_unpacked}; {INSTALL}; depmod $release")
    assert module_path(tree) == "updates/vmw_pvrdma"


def test_it_excludes_the_other_ways(guest, from_clone, from_packages):
    check_refusal(from_clone, [INSTALL], "installed from source")
    assert "conflicts with pvrdma-dkms" in from_packages.fork().attempt(INSTALL).output


@pytest.mark.parametrize("options", [
    "MOK_KEY=Makefile", "MOK_CERTIFICATE=none", "MOK_KEY=Makefile MOK_CERTIFICATE=Makefile",
])
def test_bad_key_is_refused(clean, options):
    command = as_user(f"{RELEASE}{BUILD} {options}")
    check_refusal(clean.staged(SMALL_MODULE), [command], "signing key or its certificate")
