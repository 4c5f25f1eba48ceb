# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# Reasons not to install. Nothing here changes the system.
# The package's preinst holds a copy, so only essential tools can be relied on.

refusals=0

# refuse PROBLEM FIX
refuse() {
	printf 'pvrdma: %s\n  Fix: %s\n' "$1" "$2" >&2
	refusals=$((refusals + 1))
}

stop_if_refused() {
	if [ "$refusals" != 0 ]; then
		echo "pvrdma: nothing was changed" >&2
		exit 1
	fi
}

# The running kernel, unless this is a chroot, and the newest, which boots next.
target_kernels() {
	{
		[ ! -d "/lib/modules/$(uname -r)/kernel" ] || uname -r
		for tree in /lib/modules/*/kernel; do
			[ ! -d "$tree" ] || basename "${tree%/kernel}"
		done | sort -V | tail -n 1
	} | uniq
}

check_kernel() {
	config=/lib/modules/$1/build/.config

	if [ "$(printf '6.1\n%s\n' "$1" | sort -V | head -n 1)" != 6.1 ]; then
		refuse "kernel $1 is not supported" "install and boot Linux 6.1 or later"
	elif [ ! -f "$config" ]; then
		refuse "the headers of kernel $1 are missing" "apt install linux-headers-$1"
	else
		for option in PCI INFINIBAND_USER_ACCESS PAGE_POOL; do
			grep -q "^CONFIG_$option=[ym]" "$config" ||
				refuse "kernel $1 is not supported: it lacks CONFIG_$option" \
					"install and boot the distribution's standard kernel"
		done
	fi
}

# We compile against the kernel's own headers, and another core would not take our module.
check_rdma_core() {
	core=$(grep -Eso '^[^:]*/ib_core\.ko[^:]*' "/lib/modules/$1/modules.dep") || return 0
	case $core in
	kernel/*) ;;
	*)
		refuse "kernel $1 has a replaced RDMA core, as MLNX_OFED installs: $core" \
			"remove it (ofed_uninstall.sh), or keep to the driver that came with it"
		;;
	esac
}

# The interface keeps its name and address, but its driver's name changes.
check_network_configuration() {
	files=$(grep -RlsiE '^[^#]*drivers?[[:space:]]*[:=][^#]*vmxnet3' /etc/netplan \
		/etc/systemd/network /etc/udev/rules.d /etc/NetworkManager/system-connections) || true
	while read -r file; do
		[ -z "$file" ] || grep -q '^[^#]*vmw_pvrdma_eth' "$file" ||
			refuse "$file picks an interface by the driver vmxnet3, and would lose it" \
				"match its MAC address instead, or name the driver vmw_pvrdma_eth as well"
	done <<-EOF
		$files
	EOF
}

check_system() {
	[ -n "$(target_kernels)" ] ||
		refuse "no kernel is installed here" "install in the guest itself, not in a container"
	for kernel in $(target_kernels); do
		check_kernel "$kernel"
		check_rdma_core "$kernel"
	done
	check_secure_boot
	check_network_configuration
}
