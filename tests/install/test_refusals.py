"""The installer refuses where it would do harm, and gives the fix in the system's own words."""

import pytest

from harness.installation import MAKE_INSTALL, check_refusal

DPKG_INSTALL = "dpkg --install /mnt/shared/packages/pvrdma-dkms_*.deb"

NO_HEADERS = "rm $modules/build"
NO_RDMA = "rm $modules/kernel/*/*/*/ib_uverbs.ko*; sed -i /ib_uverbs.ko.*:/d $modules/modules.dep"
SUPPORTED_ONLY = "echo allow_unsupported_modules 0 >/usr/lib/modprobe.d/10-unsupported.conf\n"
NO_TOOLS = "rm -r /usr/sbin/dkms /usr/include/infiniband /etc/libibverbs.d"

# Each one's os-release, and its name for a kernel.
SYSTEMS = {
    "debian": ("ID=debian", "6.12.9+deb13-amd64"),
    "ubuntu": ("ID=ubuntu\nID_LIKE=debian", "6.8.0-32-generic"),
    "mint": ('ID=linuxmint\nID_LIKE="ubuntu debian"', "6.8.0-32-generic"),
    "rhel": ('ID="rhel"\nID_LIKE="fedora"', "5.14.0-427.13.1.el9_4.x86_64"),
    "rocky": ('ID="rocky"\nID_LIKE="rhel centos fedora"', "4.18.0-553.el8_10.x86_64"),
    "oracle": ('ID="ol"\nID_LIKE="fedora"', "5.14.0-427.13.1.el9_4.x86_64"),
    "sles": ('ID="sles"\nID_LIKE="suse"', "6.4.0-150600.21-default"),
    "photon": ("ID=photon", "6.1.10-1.ph5"),
}

REFUSALS = [
    ("debian", NO_HEADERS, "headers of kernel .* are missing", "apt install linux-headers-6.12.9"),
    ("rhel", NO_HEADERS, "headers", "dnf install 'kernel-devel-uname-r = 5.14.0-427.13.1.el9_4.x"),
    ("sles", NO_HEADERS, "headers", "zypper install 'kernel-default-devel=6.4.0-150600.21.1'"),
    ("photon", NO_HEADERS, "headers", "install this system's equivalent of linux-headers"),
    ("ubuntu", NO_RDMA, "RDMA modules", "apt install linux-modules-extra-6.8.0-32-generic"),
    ("mint", NO_RDMA, "RDMA modules", "apt install linux-modules-extra-.* linux-image-generic"),
    ("rocky", NO_RDMA, "RDMA modules", "dnf install 'kernel-modules-uname-r = 4.18.0-553.el8_10"),
    ("sles", SUPPORTED_ONLY, "only modules that SUSE supports", "/etc/modprobe.d/10-unsupported"),
    ("debian", "sed -i /USER_ACCESS/d $modules/build/.config", "lacks CONFIG_INFINIBAND", "boot"),
    ("debian", "sed -i 's,^[^:]*/ib_core.ko,updates/ib_core.ko,' $modules/*.dep",
     "replaced RDMA core", "ofed_uninstall"),
]


def posing_as(tree, system, script):
    os_release, kernel = SYSTEMS[system]
    return tree.staged(f"""
        echo '{os_release}' >/usr/lib/os-release
        mv $modules /lib/modules/{kernel}; modules=/lib/modules/{kernel}
        {script}""")


@pytest.mark.parametrize("system, fault, complaint, fix", REFUSALS,
                         ids=[f"{each[0]}-{each[2].split()[0]}" for each in REFUSALS])
def test_refusal_changes_nothing(clean, packages, system, fault, complaint, fix):
    check_refusal(posing_as(clean, system, fault), [MAKE_INSTALL, DPKG_INSTALL], complaint, fix)


@pytest.mark.parametrize("system, fix", [
    ("debian", "apt install dkms libibverbs-dev ibverbs-providers"),
    ("oracle", "EPEL.*dnf install dkms rdma-core-devel libibverbs"),
    ("sles", "Package Hub.*zypper install dkms rdma-core-devel libibverbs"),
])
def test_missing_tools_are_named(clean, system, fix):
    check_refusal(posing_as(clean, system, NO_TOOLS), [MAKE_INSTALL], "packages are missing", fix)


@pytest.mark.parametrize("name, refused", [("10-unsupported", False), ("99", False), ("00", True)])
def test_suse_setting_is_read_as_modprobe_reads_it(clean, packages, name, refused):
    allow = f"echo allow_unsupported_modules 1 >/etc/modprobe.d/{name}.conf"
    result = posing_as(clean, "sles", SUPPORTED_ONLY + allow).attempt(
        DPKG_INSTALL.replace("--install", "--unpack"))
    assert (bool(result.status), "SUSE supports" in result.output) == (refused, refused)


def test_kernel_that_is_not_indexed_yet_is_accepted(clean, packages):
    tree = clean.staged("rm $modules/modules.dep; " + DPKG_INSTALL.replace("--install", "--unpack"))
    assert tree.run("ls /usr/src/pvrdma-*/dkms.conf")


@pytest.mark.parametrize("older, newest", [
    (["4.18.0-553.el8_10.x86_64", "4.18.0-553.8.1.el8_10.x86_64"], "4.18.0-553.75.1.el8_10.x86_64"),
    (["6.8.0-99-generic"], "6.8.0-100-generic"),
])
def test_newest_kernel_is_the_one_checked(clean, older, newest):
    trees = " ".join(f"/lib/modules/{each}/kernel" for each in [*older, newest])
    check_refusal(clean.staged(f"rm -r $modules; mkdir -p {trees}"), [MAKE_INSTALL],
                  f"modules of kernel {newest} are missing")


def test_the_two_ways_exclude_each_other(from_clone, from_packages):
    commands = [DPKG_INSTALL, DPKG_INSTALL.replace("dkms", "provider")]
    check_refusal(from_clone, commands, "installed from source", "make uninstall")
    refusal = "apt purge pvrdma-dkms\n.*the package pvrdma-provider is installed"
    check_refusal(from_packages, [MAKE_INSTALL], refusal, "apt purge pvrdma-provider")
