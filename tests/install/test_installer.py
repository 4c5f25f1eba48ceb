"""What installing and removing do to a Debian guest's files."""

import re
import subprocess

import pytest

from harness.installation import (BROKEN_MODULE, DRIVER_FILE, IN_TREE, MAKE_INSTALL, NEXT_VERSION,
                                  NO_INITRAMFS, OURS_LAST, SMALL_MODULE, STOCK_ONLY, check_refusal,
                                  loaded_before_vmxnet3, loaded_providers, module_options,
                                  module_path, ours_then_stock, with_in_tree_module)
from harness.manual import documented
from harness.paths import CHECKOUT
from harness.tree import RELEASE, as_user

VERSION = re.search('PACKAGE_VERSION="(.*)"', (CHECKOUT / "dkms.conf").read_text())[1]


def in_initramfs(tree):
    listing = tree.fork().run("lsinitramfs /boot/initrd.img-*")
    return set(re.findall(r"/(vmxnet3|[^/\s]*vmw_pvrdma[^/\s]*)\.(?:ko|conf)", listing))


@pytest.mark.parametrize("stage", ["from_clone", "from_packages"])
def test_installation(request, stage):
    installed = request.getfixturevalue(stage)
    assert loaded_providers(installed) == ours_then_stock(34)
    tree = installed.fork()
    assert in_initramfs(installed) == {"vmxnet3", "vmw_pvrdma", "vmw_pvrdma-softdep",
                                       "00-vmw_pvrdma"}
    assert loaded_before_vmxnet3(installed) == "updates/dkms/vmw_pvrdma"
    assert tree.run(RELEASE + "modinfo -k $release -F version vmw_pvrdma") == f"{VERSION}\n"
    assert tree.run("find /usr/local/share/man /usr/share/man -name 'pvrdma-doctor.1*'")
    assert tree.run(as_user("git status --short")) == ""


@pytest.mark.parametrize("start, end", [("clean", "uninstalled"), ("beside_packages", "purged")])
def test_removal_leaves_no_file(request, start, end):
    before, after = request.getfixturevalue(start), request.getfixturevalue(end)
    assert before.differences(after) == set()
    assert in_initramfs(after) == {"vmxnet3"}


@pytest.mark.parametrize("stage, again", [
    ("from_clone", MAKE_INSTALL),
    ("from_packages", "/var/lib/dpkg/info/pvrdma-dkms.postinst configure"),
], ids=["clone", "packages"])
def test_installer_leaves_ethernet_to_vmxnet3_and_says_so(request, stage, again):
    tree = request.getfixturevalue(stage).staged(
        NO_INITRAMFS + "echo Driver=vmxnet3 >/etc/systemd/network/a.network")
    assert re.search("vmxnet3 gets the Ethernet.*\n.*a.network mentions.*\n.*pvrdma-ethernet on",
                     tree.run(again))
    assert (loaded_before_vmxnet3(tree), module_options(tree)) == ("", ["ethernet=0"])


def test_initramfs_with_few_drivers_gets_both_or_neither(from_clone):
    tree = from_clone.staged("echo MODULES=list >/etc/initramfs-tools/conf.d/few\n"
                             "pvrdma-ethernet on")
    assert in_initramfs(tree) >= {"vmxnet3", "vmw_pvrdma"}
    assert in_initramfs(tree.staged("pvrdma-ethernet off")) == {
        "00-vmw_pvrdma", "vmw_pvrdma-choice", "vmw_pvrdma-softdep"}


def test_packages_are_lintian_clean(packages):
    command = ["lintian", "--allow-root", "--display-info", "--fail-on=error,warning,info"]
    result = subprocess.run([*command, *packages.glob("*.changes")], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_package_has_the_version_of_dkms_conf_and_takes_an_old_dkms(packages):
    command = ["dpkg-deb", "--field", packages / f"pvrdma-dkms_{VERSION}_all.deb", "Depends"]
    assert re.fullmatch(r"dkms \(>= 2\.[1-8]\..*\)\n", subprocess.check_output(command, text=True))


def test_dkms_builds_for_a_second_kernel(second_kernel):
    tree = second_kernel.fork()
    status = tree.run("dkms status")
    assert status.count(": installed") == 2 and "-cloud-amd64" in status
    assert "updates/dkms/vmw_pvrdma.ko" in tree.run("lsinitramfs /boot/initrd.img-*-cloud-amd64")


@pytest.mark.parametrize("start", ["clean", "debian_11"])
def test_dkms_passes_over_old_kernels_and_those_without_rdma(request, start):
    wanted = {"4.18.0-553.el8_10.x86_64", "5.10.0-9-amd64", "5.15.0-9-generic", "6.8.0-9", "10.0.1"}
    unwanted = {"3.10.0-1160.el7.x86_64", "4.19.0-9-amd64", "5.4.0-9-generic", "5.9.1", "6.9.0-kvm"}
    # These headers compile nothing, so a build that starts fails at once.
    output = request.getfixturevalue(start).fork().run(f"""
        dkms add /home/user/pvrdma
        for kernel in {' '.join(wanted | unwanted)}; do
            headers=/lib/modules/$kernel/build
            mkdir -p $headers/include
            echo CONFIG_INFINIBAND_USER_ACCESS=m >$headers/.config
            [ $kernel != 6.9.0-kvm ] || : >$headers/.config
            dkms build pvrdma/{VERSION} -k $kernel 2>&1 | sed "s/^/$kernel: /"
        done""")
    assert set(re.findall(r"(?m)^(\S*): .*BUILD_EXCLUSIVE", output)) == unwanted
    assert set(re.findall(r"(?m)^(\S*): .*Bad return status", output)) == wanted


def test_package_names_a_kernel_that_it_leaves_with_the_stock_drivers(beside_packages):
    tree = beside_packages.staged(NO_INITRAMFS + "mv $modules /lib/modules/5.4.0")
    output = tree.run(as_user("sudo dpkg --install build/pvrdma-dkms_*.deb"))
    assert "DKMS built no module for kernel 5.4.0" in output and "reboot" not in output


def test_module_that_does_not_compile_changes_nothing(clean, from_clone, debian_11):
    for tree in clean, from_clone, debian_11:
        check_refusal(tree.staged(BROKEN_MODULE), [MAKE_INSTALL], "does not compile")


def test_second_run_restores_the_provider_and_spares_the_module(from_clone):
    tree = from_clone.staged(NO_INITRAMFS + "rm /usr/lib/*/libibverbs/libpvrdma-*")
    built = "stat -c %y /lib/modules/*/updates/dkms/vmw_pvrdma.ko*"
    before = tree.run(built)
    tree.run(as_user("sudo make install RDMA_CORE=/nowhere"))
    assert tree.run(built) == before
    assert tree.run(f"cat {DRIVER_FILE}") == OURS_LAST
    assert loaded_providers(tree) == ours_then_stock(34)


def test_upgrade_leaves_one_version(from_clone):
    tree = from_clone.staged(NO_INITRAMFS + SMALL_MODULE + NEXT_VERSION + MAKE_INSTALL)
    assert re.fullmatch(r"pvrdma/9.*: installed\n/usr/src/pvrdma-9.*\n",
                        tree.run("dkms status; ls -d /usr/src/pvrdma-*"))
    assert loaded_providers(tree) == ours_then_stock(34)


def test_warnings_stop_nothing(clean):
    warn = "for f in drivers/module.c tools/doctor/main.c providers/pvrdma/driver.c; do\n" \
        "echo 'static int never_used;' >>$f; done"
    tree = clean.staged(NO_INITRAMFS + SMALL_MODULE + as_user(warn))
    assert tree.run(MAKE_INSTALL).count("defined but not used") == 2  # DKMS logs the module's
    assert tree.run("/usr/local/bin/pvrdma-doctor --version").split()[-1] == VERSION
    assert loaded_providers(tree) == ours_then_stock(34)


def test_driver_installs_without_the_doctor_and_the_provider(clean):
    tree = clean.staged(NO_INITRAMFS + SMALL_MODULE + "dpkg --purge libjson-c-dev\n"
                        + as_user("echo '#error broken' >providers/pvrdma/driver.c"))
    output = tree.run(MAKE_INSTALL)
    assert re.search("pvrdma-doctor did not build.*apt install.* libjson-c-dev", output)
    assert "our provider did not build" in output
    assert tree.run(f"cat {DRIVER_FILE}") == STOCK_ONLY
    assert module_path(tree) == "updates/dkms/vmw_pvrdma"


@pytest.mark.packages("demo", "test")
def test_plain_dkms_displaces_the_in_tree_module_and_restores_it(clean):
    before = with_in_tree_module(clean).staged(
        "cp /home/user/pvrdma/tools/install/*.conf /etc/modprobe.d\n"
        "echo softdep vmxnet3 pre: vmw_pvrdma_first >/etc/modprobe.d/00-vmw_pvrdma.conf")
    assert loaded_before_vmxnet3(before) == ""

    # A tree has no running kernel for DKMS to assume.
    tree = before.fork()
    command, = documented("install.md", "The module alone")
    tree.run(as_user(f"{command} -k $(ls /lib/modules)"))
    assert loaded_before_vmxnet3(tree) == "updates/dkms/vmw_pvrdma"
    tree.run(NO_INITRAMFS + as_user("sudo make uninstall"))
    assert module_path(tree) == IN_TREE
