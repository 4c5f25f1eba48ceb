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

# An EFI variable is four bytes of attributes, then the value.
secure_boot_is_on() {
	variable=/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
	[ -r $variable ] && [ "$(od -An -tu1 -j4 -N1 $variable | tr -d ' ')" = 1 ]
}

dkms_certificate() (
	mok_certificate=/var/lib/dkms/mok.pub
	[ ! -d /var/lib/shim-signed/mok ] || mok_certificate=/var/lib/shim-signed/mok/MOK.der
	configured=$(cat /etc/dkms/framework.conf /etc/dkms/framework.conf.d/*.conf 2>/dev/null |
		sed -n 's/^mok_certificate=//p' | tr -d "\"'" | tail -n 1)
	echo "${configured:-$mok_certificate}"
)

# A module that cannot load would still hide the kernel's own.
check_secure_boot() {
	secure_boot_is_on || return 0
	certificate=$(dkms_certificate)
	LC_ALL=C mokutil --test-key "$certificate" 2>&1 |
		grep -Eq 'already (enrolled|in db|in the built-in)' ||
		refuse "Secure Boot is on, and DKMS's signing key is not enrolled" \
			"apt install mokutil; dkms generate_mok; mokutil --import $certificate; reboot"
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
