# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# What the scripts of a binary module package do. It may be installed before its kernel.

# Not one that comes in the same transaction, and is only partly unpacked.
kernel_is_installed() {
	[ -s "/lib/modules/$1/modules.dep" ]
}

# check_kmod KERNEL CERTIFICATE: that of the key that signed the module, in base64, or nothing.
check_kmod() {
	check_not_installed_from_source
	if kernel_is_installed "$1"; then
		check_loading "$1"
	else
		check_loading
	fi

	if [ -n "$2" ]; then
		signer=$(mktemp)
		echo "$2" | base64 -d >"$signer"
		check_certificate "$signer"
		rm "$signer"
	elif secure_boot_is_on; then
		refuse "Secure Boot is on, and this package's module is not signed" \
			"build the package with MOK_KEY and MOK_CERTIFICATE"
	fi
	stop_if_refused
}

# link_ethernet_command KERNEL: each package has a copy. That kernel's is preferred, if it is there.
link_ethernet_command() {
	[ ! -L "$ETHERNET_COMMAND" ] || unlink "$ETHERNET_COMMAND"
	for copy in "/usr/lib/pvrdma-modules-$1/pvrdma-ethernet" \
		/usr/lib/pvrdma-modules-*/pvrdma-ethernet; do
		[ -e "$ETHERNET_COMMAND" ] || [ ! -e "$copy" ] || ln -s "$copy" "$ETHERNET_COMMAND"
	done
}

# A kernel that comes later does this in its own installation.
index_kmod() {
	kernel_is_installed "$1" || return 0
	depmod "$1"
	refresh_initramfs
}

# after_kmod_install KERNEL
after_kmod_install() {
	link_ethernet_command "$1"
	"$ETHERNET_COMMAND" configure
	index_kmod "$1"
	advise_after_install
}

# after_kmod_removal KERNEL
after_kmod_removal() {
	link_ethernet_command "$1"
	remove_ethernet_setting
	index_kmod "$1"
	advise_after_removal
}
