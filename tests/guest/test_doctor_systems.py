"""pvrdma-doctor's fixes name the packages and commands of the system that it runs on."""

import pytest

from harness.doctor import NO_MODULES, ask_staged, with_version

pytestmark = pytest.mark.usefixtures("no_past_faults")

SLES = 'ID="sles"\nID_LIKE="suse"'

# Part of an os-release, and the start of the commands for headers and for the RDMA modules.
SYSTEMS = {
    "ID=debian": ("sudo apt install linux-headers-{release};",
                  "sudo apt install --reinstall linux-image-{release};"),
    'ID=linuxmint\nID_LIKE="ubuntu debian"': ("sudo apt install linux-headers-{release};",
                                              "sudo apt install linux-modules-extra-{release};"),
    'ID="rocky"\nID_LIKE="rhel centos fedora"': (
        "sudo dnf install 'kernel-devel-uname-r = {release}';",
        "sudo dnf install 'kernel-modules-uname-r = {release}';",
    ),
    SLES: ("sudo zypper install 'kernel-amd64-devel={version}.1';",
           "sudo zypper install 'kernel-amd64={version}.1';"),
    "VARIANT_ID=debian\nID=photon": ("install the headers of kernel {release};",
                                     "install the InfiniBand modules of kernel {release};"),
}

APT = "sudo apt install ibverbs-providers rdma-core;", "sudo update-initramfs -u"
DNF = "sudo dnf install libibverbs rdma-core;", "sudo dracut --force"
ZYPPER = "sudo zypper install libibverbs rdma-core;", "sudo dracut --force"
COMMANDS = {
    "ID=ubuntu\nID_LIKE=debian": APT,
    "ID=debian": APT,
    "ID=fedora": DNF,
    'ID="ol"\nID_LIKE="fedora"': DNF,
    "ID=other\nID_LIKE='rhel'": DNF,
    'ID="opensuse-leap"\nID_LIKE="suse opensuse"': ZYPPER,
    "ID=sles": ZYPPER,
    "": ("install rdma-core with its providers;", "rebuild the initramfs"),
}

MODPROBE_SETTINGS = """
mkdir -p /etc/modprobe.d /usr/lib/modprobe.d
for dir in /etc /usr/lib; do mount -t tmpfs tmpfs $dir/modprobe.d; done
echo 'allow_unsupported_modules 0' >/usr/lib/modprobe.d/10-unsupported-modules.conf
"""


def on_system(os_release):
    return (f"cat >os-release <<'RELEASE'\n{os_release}\nRELEASE\n"
            "mount --bind os-release /etc/os-release\n")


def test_commands(cluster):
    faults = with_version(None) + "unset RDMAV_DRIVERS; mount -t tmpfs tmpfs /etc/libibverbs.d"
    for os_release, (install, refresh) in COMMANDS.items():
        fixes = ask_staged(cluster.client, on_system(os_release) + faults).fixes
        assert fixes["no-provider"].startswith(install) and refresh in fixes["reboot-due"]


def test_kernel_packages(unloaded):
    guest = unloaded.client
    release = guest.run("uname -r").strip()
    names = {"release": release, "version": release.removesuffix("-amd64")}
    for os_release, (headers, modules) in SYSTEMS.items():
        staging = on_system(os_release) + NO_MODULES
        fix = ask_staged(guest, staging).fixes["headers-missing"]
        assert fix.startswith(headers.format(**names))
        fix = ask_staged(guest, staging + ": >$modules/modules.dep").fixes["rdma-modules-missing"]
        assert fix.startswith(modules.format(**names))


def test_unsupported_modules(unloaded):
    def fixes(os_release, allowing_file="/dev/null"):
        allow = f"echo 'allow_unsupported_modules 1' >{allowing_file}"
        return ask_staged(unloaded.client, on_system(os_release) + MODPROBE_SETTINGS + allow).fixes

    named = "/etc/modprobe.d/10-unsupported-modules.conf"
    assert named in fixes(SLES)["unsupported-modules"]
    assert list(fixes(SLES, "/etc/modprobe.d/00-earlier.conf")) == ["unsupported-modules"]
    assert list(fixes(SLES, named)) == ["module-not-loaded"]
    assert list(fixes(SLES, "/etc/modprobe.d/99-later.conf")) == ["module-not-loaded"]
    assert list(fixes("ID=debian")) == ["module-not-loaded"]
