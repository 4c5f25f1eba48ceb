"""Trees at each stage of an installation. They last for the session: fork one to change it."""

import subprocess

import pytest

from harness.installation import follow, follow_readme
from harness.manual import documented
from harness.paths import CHECKOUT
from harness.tree import CLEAN_DEBIAN_11, RELEASE, Tree, as_user

# The compiler cache lets all installations share one compilation of the module.
PREPARE = """
cat >/etc/ccache.conf <<END
cache_dir = /mnt/ccache
temporary_dir = /mnt/ccache/tmp
compiler_check = content
hash_dir = false
sloppiness = locale
umask = 0
END
chmod 777 /mnt/ccache
cat >/etc/sudoers.d/user <<END
user ALL=(ALL) NOPASSWD: ALL
Defaults secure_path=$PATH:/usr/local/bin, env_keep+=DEBIAN_FRONTEND, !fqdn, !use_pty
END
cat >/etc/apt/apt.conf.d/tests <<END
DPkg::Path "$PATH";
APT::Get::Assume-Yes "true";
APT::Get::Upgrade-By-Source-Package "false";
END
echo COMPRESSLEVEL=1 >/etc/initramfs-tools/conf.d/tests
git config --system safe.directory '*'
runuser -u user -- git clone -q file:///mnt/shared/pvrdma.git /home/user/pvrdma
"""


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """With the prerequisites, and a clone of the checkout as it is now, committed or not."""
    shared = tmp_path_factory.mktemp("trees") / "shared"
    git = ["git", f"--git-dir={shared}/pvrdma.git", "-c", "user.name=-", "-c", "user.email=a@b"]
    shared.mkdir()
    shared.chmod(0o777)
    for step in ["init", "-q"], ["add", "--all"], ["commit", "-qm", "Test"]:
        subprocess.run([*git, f"--work-tree={CHECKOUT}", *step], cwd=CHECKOUT, check=True)

    tree = Tree(shared)
    tree.run(PREPARE)
    yield tree
    subprocess.run(["rm", "-r", shared.parent], user=0, check=True)


@pytest.fixture(scope="session")
def debian_11(clean):
    """Likewise clean."""
    tree = Tree(clean.shared, [CLEAN_DEBIAN_11])
    tree.run(PREPARE)
    return tree


@pytest.fixture(scope="session")
def from_clone(clean):
    tree = clean.fork()
    tree.run("mkdir -p /sys/bus/pci/devices/0; cd /sys/bus/pci/devices/0\n"
             "echo pci:v000015ADd00000820sv000015AD >modalias")
    output = follow_readme(tree)
    tree.run("rm -r /sys/bus")
    assert output.splitlines()[-1].startswith("pvrdma: reboot to start"), output
    return tree


@pytest.fixture(scope="session")
def packages(clean):
    """A directory of them, which is /mnt/shared/packages in a tree."""
    tree = clean.fork()
    follow(tree, "Building packages")
    tree.run("mkdir /mnt/shared/packages; cd /home/user/pvrdma/build/deb\n"
             "cp *.deb *.changes *.buildinfo /mnt/shared/packages")
    return clean.shared / "packages"


@pytest.fixture(scope="session")
def module_package(clean):
    """A signed binary package, in /mnt/shared/modules."""
    build = documented("install.md", "Guests with no compiler")[0]
    make_key = "openssl req -new -x509 -nodes -subj /CN=fleet -keyout key -outform DER -out der"
    subprocess.run(f"{make_key}; chmod a+r key", shell=True, cwd=clean.shared, check=True)
    clean.staged(as_user(RELEASE + f"""
        mkdir /mnt/shared/modules
        {build} MOK_KEY=/mnt/shared/key MOK_CERTIFICATE=/mnt/shared/der
        cp build/pvrdma-modules-*.deb /mnt/shared/modules"""))


@pytest.fixture(scope="session")
def beside_packages(clean, packages):
    """A clean tree that was handed the packages."""
    tree = clean.fork()
    tree.run(as_user("mkdir build; cp /mnt/shared/packages/*.deb build"))
    return tree


@pytest.fixture(scope="session")
def from_packages(beside_packages):
    tree = beside_packages.fork()
    assert "no reboot is needed" in follow(tree, "Installing packages")
    return tree


@pytest.fixture(scope="session")
def second_kernel(from_packages):
    tree = from_packages.fork()
    tree.run("apt install linux-image-cloud-amd64 linux-headers-cloud-amd64")
    return tree


@pytest.fixture(scope="session")
def uninstalled(from_clone):
    tree = from_clone.fork()
    follow(tree, "Removing a clone's installation")
    return tree


@pytest.fixture(scope="session")
def purged(from_packages):
    tree = from_packages.fork()
    follow(tree, "Removing packages")
    return tree
