# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh disable=SC2034  # the scripts that source this use the variables
# What "make install" and "make uninstall" share.

. tools/install/system.sh
. tools/install/boot.sh
. tools/install/checks.sh
. tools/install/secure_boot.sh
. tools/install/provider.sh

PATH=$PATH:/usr/sbin:/sbin
umask 022

DOCTOR=/usr/local/bin/pvrdma-doctor
MANUAL=/usr/local/share/man/man1/pvrdma-doctor.1
SOFTDEP=/etc/modprobe.d/vmw_pvrdma-softdep.conf

check_caller() {
	[ "$(id -u)" = 0 ] || refuse "this needs root" "run it with sudo"
	for package in pvrdma-dkms pvrdma-provider; do
		# shellcheck disable=SC2016  # dpkg-query expands the field
		case $(dpkg-query -W -f '${db:Status-Status}' $package 2>/dev/null) in
		"" | not-installed | config-files) ;;
		*) refuse "the package $package is installed" "apt purge $package" ;;
		esac
	done
}

provider_dir() {
	echo "$(dirname "$(libibverbs_path)")/libibverbs"
}

remove_provider() {
	disable_provider
	rm -f /usr/lib*/libibverbs/libpvrdma-rdmav*.so /usr/lib/*/libibverbs/libpvrdma-rdmav*.so
}

# DKMS puts back any in-tree module that ours displaced.
remove_module() {
	for link in /var/lib/dkms/pvrdma/*/source; do
		[ -L "$link" ] || continue
		registered=$(basename "${link%/source}")
		dkms remove "pvrdma/$registered" --all
		rm -rf "/usr/src/pvrdma-$registered"
	done
}
