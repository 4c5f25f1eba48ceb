# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh disable=SC2034  # the scripts that source this use the variables
# What "make install" and "make uninstall" share.

. tools/install/system.sh
. tools/install/boot.sh
. tools/install/checks.sh
. tools/install/secure_boot.sh

PATH=$PATH:/usr/sbin:/sbin
umask 022

DOCTOR=/usr/local/bin/pvrdma-doctor
DOCTOR_LINK=/usr/bin/pvrdma-doctor
MANUAL=/usr/local/share/man/man1/pvrdma-doctor.1
SOFTDEP=/etc/modprobe.d/vmw_pvrdma-softdep.conf
ETHERNET_MANUAL=/usr/local/share/man/man8/pvrdma-ethernet.8
INITRAMFS_HOOK=/usr/share/initramfs-tools/hooks/pvrdma
DRACUT_MODULE=/usr/lib/dracut/modules.d/50pvrdma
PROVIDER=/usr/lib/pvrdma
UNITS=/etc/systemd/system

installed_packages() {
	case $SYSTEM in
	el | suse) rpm -qa --qf '%{NAME}\n' 'pvrdma-*' ;;
	*)
		# shellcheck disable=SC2016  # dpkg-query expands the fields
		dpkg-query -W -f '${db:Status-Status} ${Package}\n' 'pvrdma-*' 2>/dev/null |
			sed -E '/^(not-installed|config-files) /d; s/.* //'
		;;
	esac
}

check_caller() {
	[ "$(id -u)" = 0 ] || refuse "this needs root" "run it with sudo"
	for package in $(installed_packages); do
		case $package in
		pvrdma-dkms | pvrdma-provider | pvrdma-modules-*)
			refuse "the package $package is installed" "$REMOVE $package"
			;;
		esac
	done
}

# Not so in a chroot, where an image is being made.
systemd_is_running() {
	[ -d /run/systemd/system ]
}

# Release 0.1.0 put the library itself among libibverbs's providers, where links are now.
remove_provider() {
	tools/install/enable-provider --undo
	rm -f /usr/lib*/libibverbs/libpvrdma-rdmav*.so /usr/lib/*/libibverbs/libpvrdma-rdmav*.so
	rm -rf $PROVIDER
}

# DKMS puts back any in-tree module that ours displaced.
remove_module() {
	for link in /var/lib/dkms/pvrdma/*/source; do
		[ -L "$link" ] || continue
		registered=$(basename "${link%/source}")
		dkms remove "pvrdma/$registered" --all
		rm -rf "/usr/src/pvrdma-$registered"
	done
	remove_dangling_weak_updates
}
