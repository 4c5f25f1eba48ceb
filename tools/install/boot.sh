# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# What the next boot loads, and whether the user needs one.

ETHERNET_COMMAND=/usr/sbin/pvrdma-ethernet
# modprobe reads this name first, so that any option of the administrator's overrides it.
ETHERNET_SETTING=/etc/modprobe.d/00-vmw_pvrdma.conf
ETHERNET_CHOICE=/etc/modprobe.d/vmw_pvrdma-choice.conf

# The running kernel, unless this is a chroot, and the newest, which boots next.
# EL's tag is left out of the order, or 553.el8 would come after its own update, 553.8.1.el8.
target_kernels() {
	{
		[ ! -d "/lib/modules/$(uname -r)/kernel" ] || uname -r
		for tree in /lib/modules/*/kernel; do
			[ ! -d "$tree" ] || basename "${tree%/kernel}"
		done | sed 's/\.el[0-9]/ &/' | sort -k 1,1V | tail -n 1 | tr -d ' '
	} | uniq
}

# When EL installs a kernel it links other kernels' extra modules into it, whatever DKMS was told.
remove_dangling_weak_updates() {
	for link in /lib/modules/*/weak-updates/vmw_pvrdma.ko*; do
		[ ! -L "$link" ] || [ -e "$link" ] || unlink "$link"
	done
}

# vmxnet3 is loaded from the initramfs, so our module and its settings must be there too.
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

# our_module_is_installed KERNEL
our_module_is_installed() {
	modinfo -k "$1" -F parm vmw_pvrdma 2>/dev/null | grep -q '^ethernet:'
}

# has_ethernet_driver KERNEL
has_ethernet_driver() {
	modinfo -k "$1" -F alias vmw_pvrdma 2>/dev/null | grep -qx vmw_pvrdma_eth
}

# This and the next do nothing while another package has the module, for another kernel.
remove_ethernet_setting() {
	[ ! -e $ETHERNET_COMMAND ] && [ -e $ETHERNET_SETTING ] || return 0
	sed -n 's/^# Kept: /pvrdma: vmxnet3 returns, so check before you reboot: /p' $ETHERNET_SETTING
	unlink $ETHERNET_SETTING
}

remove_ethernet_choice() {
	[ -e $ETHERNET_COMMAND ] || [ ! -e $ETHERNET_CHOICE ] || unlink $ETHERNET_CHOICE
}

# dpkg keeps the choice until a purge, by when the initramfs was made with it.
purge_ethernet_choice() {
	[ -e $ETHERNET_CHOICE ] || return 0
	remove_ethernet_choice
	refresh_initramfs
}

# Drivers are never swapped under a live interface: it may carry this very login.
advise_after_install() {
	$ETHERNET_COMMAND
	if has_adapter; then
		echo "pvrdma: reboot to start this driver, then run pvrdma-doctor"
	else
		echo "pvrdma: no reboot is needed: this machine has no PVRDMA adapter yet"
	fi
}

# A package is in place before DKMS compiles, so it cannot refuse a kernel that does not compile.
advise_after_dkms() {
	served=false
	for kernel in $(target_kernels); do
		if our_module_is_installed "$kernel"; then
			served=true
		else
			echo "pvrdma: DKMS built no module for kernel $kernel," \
				"which keeps the stock drivers" >&2
		fi
	done
	! $served || advise_after_install
}

advise_after_removal() {
	if our_module_is_loaded; then
		echo "pvrdma: reboot to return to the stock drivers; ours serves until then"
	else
		echo "pvrdma: no reboot is needed"
	fi
}
