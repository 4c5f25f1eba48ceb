# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# What the next boot loads, and whether the user needs one.

# vmxnet3 is loaded from the initramfs, so our module and its softdep must be there too.
refresh_initramfs() {
	if command -v update-initramfs >/dev/null; then
		update-initramfs -u -k all
	elif command -v dracut >/dev/null; then
		dracut --force --regenerate-all
	fi
}

has_adapter() {
	grep -qs '^pci:v000015ADd00000820' /sys/bus/pci/devices/*/modalias
}

# Only our module has this parameter.
our_module_is_loaded() {
	[ -e /sys/module/vmw_pvrdma/parameters/ethernet ]
}

# Drivers are never swapped under a live interface: it may carry this very login.
advise_after_install() {
	if has_adapter; then
		echo "pvrdma: reboot to start this driver, then run pvrdma-doctor"
	else
		echo "pvrdma: no reboot is needed: this machine has no PVRDMA adapter yet"
	fi
}

advise_after_removal() {
	if our_module_is_loaded; then
		echo "pvrdma: reboot to return to the stock drivers; ours serves until then"
	else
		echo "pvrdma: no reboot is needed"
	fi
}
