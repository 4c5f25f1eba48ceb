# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# What the machine's interfaces are like now, and how the next boot will name them.

# The directory in sysfs of each adapter's function 0.
ethernet_functions() {
	grep -ls '^pci:v000015ADd00000820' /sys/bus/pci/devices/*/modalias | sed 's,./modalias$,0,'
}

# functions_of DRIVER
functions_of() {
	for directory in $(ethernet_functions); do
		case $(readlink "$directory/driver") in */"$1") echo "$directory" ;; esac
	done
}

# interfaces_of DRIVER
interfaces_of() {
	for directory in $(functions_of "$1"); do
		ls "$directory/net" 2>/dev/null || true
	done
}

# Whether the configuration took effect on it: it has an address, a master or a VLAN.
interface_is_configured() {
	for upper in "/sys/class/net/$1"/upper_*; do
		[ ! -L "$upper" ] || return 0
	done
	addresses=$(ip -o address show dev "$1" scope global) || return 0
	[ -n "$addresses" ]
}

# A vmxnet3 function counts even if its interface is in another namespace.
count_nics() {
	{
		grep -ls '^pci:v000015ADd000007B0' /sys/bus/pci/devices/*/modalias | sed 's,/modalias$,,'
		ls -d /sys/class/net/*/device 2>/dev/null
	} | xargs -r readlink -f | sort -u | wc -l
}

# files_with_boot_argument REGEX: this boot's command line, and the boot loader's files.
files_with_boot_argument() {
	grep -RlsE "^([^#]*[[:space:]\"'=+])?$1([[:space:]\"']|\$)" /proc/cmdline \
		/etc/default/grub /etc/default/grub.d /etc/kernel/cmdline /etc/sysconfig/bootloader \
		/etc/tuned/bootcmdline /boot/*.cfg /boot/grub*/grub.cfg /boot/grub*/grubenv \
		/boot/efi/EFI/*/grub.cfg /boot/efi/EFI/*/grubenv /boot/*linux/*linux.c* \
		/boot/loader/entries /boot/efi/loader/entries /efi/loader/entries || true
}

files_that_change_naming() {
	for top in /etc /run /usr/local/lib; do
		for file in $top/systemd/network/99-default.link $top/udev/rules.d/80-net-setup-link.rules \
			$top/udev/rules.d/80-net-name-slot.rules $top/udev/rules.d/75-net-description.rules; do
			[ ! -e "$file" ] || echo "$file"
		done
		grep -RlsE '^[[:space:]]*(NamePolicy[[:space:]]*=|OriginalName[[:space:]]*=.*eth[0-9])' \
			$top/systemd/network || true
		grep -RlsE '^[^#]*(KERNEL=="[^"]*eth[0-9]|NAME:?="[^"]*(%[nk]|[$](number|kernel)))' \
			$top/udev/rules.d || true
	done
}

signs_of_kernel_order() {
	files_with_boot_argument 'net\.ifnames=(0|n|no|f|false|off)' | sed 's/$/ has net.ifnames=0/'
	files_that_change_naming | sed 's/$/ changes how interfaces are named/'
	for device in /sys/class/net/eth[0-9]*/device; do
		[ ! -e "$device" ] || echo "an interface is called $(basename "${device%/device}")"
	done
}

# The kernel numbers interfaces as drivers find them, and ours comes before vmxnet3.
# With no adapter in sight this is an image, or one is still to be added to the NICs that are there.
why_names_could_move() {
	if [ -z "$(ethernet_functions)" ] || [ "$(count_nics)" != 1 ]; then
		signs_of_kernel_order | sed -n 1p
	fi
}

# vmxnet3 offloads tunnels unless it is told not to, and ours only if it is told to.
offloaded_tunnels() {
	for interface in $(interfaces_of vmxnet3); do
		ethtool -k "$interface" 2>/dev/null | grep -q '^tx-udp_tnl-segmentation: off' && continue
		grep -lsE '^DEVTYPE=(vxlan|geneve)$' /sys/class/net/*/uevent | cut -d / -f 5
	done | sort -u
}
