"""Lays out a Debian tree as the systems that use RPM are, since no package of theirs is at hand."""

import re

from harness.installation import with_in_tree_module
from harness.paths import CHECKOUT
from harness.tree import Tree

EL = 'ID="almalinux"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.6"'
SLES = 'ID="sles"\nID_LIKE="suse"\nVERSION_ID="15.6"'

# dracut makes the initramfs, and rdma-core's module for it copies the RDMA drivers by their path.
# Its other modules would only take time.
BOOT = """
rm -r /usr/sbin/update-initramfs /boot/initrd.img-* /usr/lib/dracut/modules.d/*
mkdir -p /etc/depmod.d /usr/lib/dracut/modules.d/05rdma
echo search updates extra built-in weak-updates >/etc/depmod.d/dist.conf
echo 'installkernel() { hostonly= instmods =drivers/infiniband; }' \\
    >/usr/lib/dracut/modules.d/05rdma/module-setup.sh
echo 'compress=cat kernel_only=yes' >/etc/dracut.conf.d/tests.conf
depmod $release
"""

# libibverbs moves to lib64 and into an RPM, of which there is a later version too.
PACKAGES = """
mkdir -p /etc/rpm /etc/dnf/vars /tmp/old /tmp/new /srv/rpms \\
    /usr/share/licenses /usr/local/share/man/man1 /usr/local/share/man/man8
echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
echo assumeyes=1 >>/etc/dnf/dnf.conf
echo 9 >/etc/dnf/vars/releasever
echo /usr/lib64 >/etc/ld.so.conf.d/lib64.conf

libraries=usr/lib/x86_64-linux-gnu
cd /
cp -a --parents $libraries/libibverbs.so.1* $libraries/libibverbs/libvmw_* /tmp/old
for package in /srv/archive/sid/libibverbs1_* /srv/archive/sid/ibverbs-providers_*; do
    dpkg-deb --extract $package /tmp/new
done
for age in old new; do
    version=$(readlink /tmp/$age/$libraries/libibverbs.so.1 | cut -d . -f 5-)
    rpmbuild --quiet -bb --define "_topdir /tmp/rpm" --define "libraries /tmp/$age/$libraries" \\
        --define "release_of_rdma_core $version" /mnt/shared/stand-ins.spec
    mv /tmp/rpm/RPMS/*/libibverbs-*.rpm /srv/rpms/libibverbs-$age.rpm
    mv /tmp/rpm/RPMS/*/system-*.rpm /srv/rpms/system.rpm
done

rm -r $libraries/libibverbs $libraries/libibverbs.so.1* /etc/libibverbs.d/*
ln -s /usr/lib64/libibverbs $libraries
ln -sf /usr/lib64/libibverbs.so.1 $libraries/libibverbs.so
rpm --install /srv/rpms/system.rpm /srv/rpms/libibverbs-old.rpm
rm -r /tmp/old /tmp/new /tmp/rpm
"""


def rpm_system(clean: Tree) -> Tree:
    """With dnf, zypper, dracut and the in-tree driver. It needs an os-release to be one of them."""
    spec = CHECKOUT / "tests/install/stand-ins.spec"
    (clean.shared / spec.name).write_text(spec.read_text())
    tools = clean.staged("apt install file rpm dnf zypper dracut-core\n" + PACKAGES)
    return with_in_tree_module(tools).staged(BOOT)


def posing_as(tree: Tree, os_release: str) -> Tree:
    return tree.staged(f"echo '{os_release}' >/usr/lib/os-release\n"
                       "dracut --force --regenerate-all")


def modules_in_initramfs(tree: Tree) -> set[str]:
    """Those with our module's name, by their directory within the kernel's."""
    listing = tree.fork().run("lsinitrd /boot/initr*")
    return set(re.findall(r"/modules/[^/\s]+/([^/\s]+)/(?:\S*/)?vmw_pvrdma\.ko", listing))
