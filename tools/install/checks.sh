# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# Reasons not to install. Nothing here changes the system.
# The packages' pre-install scripts hold a copy, so only essential tools can be relied on.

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

check_headers() {
	config=/lib/modules/$1/build/.config

	if [ ! -f "$config" ]; then
		refuse "the headers of kernel $1 are missing" "$INSTALL $(headers_package "$1")"
		return
	fi
	for option in PCI INFINIBAND_USER_ACCESS; do
		grep -q "^CONFIG_$option=[ym]" "$config" ||
			refuse "kernel $1 is not supported: it lacks CONFIG_$option" \
				"install and boot the distribution's standard kernel"
	done
}

# Ubuntu and EL put RDMA in a package that a small guest may lack. Our module would build, not load.
# A kernel that is being installed with us has its files, and no index of them yet.
check_rdma_modules() {
	{
		ls "/lib/modules/$1/kernel/drivers/infiniband/core" || true
		cat "/lib/modules/$1/modules.dep" "/lib/modules/$1/modules.builtin"
	} 2>/dev/null | grep -Eq '^([^:]*/)?ib_uverbs\.ko' ||
		refuse "the RDMA modules of kernel $1 are missing" \
			"$INSTALL $(rdma_modules_packages "$1")"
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

# SUSE's modprobe would refuse our module, after DKMS had put the in-tree one away.
check_unsupported_modules() {
	[ "$SYSTEM" = suse ] || return 0
	setting=$(modprobe_files | while read -r file; do
		grep -H '^[[:space:]]*allow_unsupported_modules[[:space:]]' "$file" || true
	done | tail -n 1)
	echo "$setting" | grep -Eq 'allow_unsupported_modules[[:space:]]+(0|no)' || return 0
	file=${setting%%:*}
	refuse "$file lets only modules that SUSE supports load" \
		"set \"allow_unsupported_modules 1\" in /etc/modprobe.d/${file##*/}"
}

# For a package's pre-install script.
check_not_installed_from_source() {
	[ ! -e /etc/modprobe.d/vmw_pvrdma-softdep.conf ] ||
		refuse "the driver is installed from source" "sudo make uninstall"
}

# check_loading KERNEL...: whether our module would load there.
check_loading() {
	for kernel; do
		check_rdma_modules "$kernel"
		check_rdma_core "$kernel"
	done
	check_unsupported_modules
}

# For an installation through DKMS. Whether a kernel is new enough, only compiling for it tells.
check_system() {
	[ -n "$(target_kernels)" ] ||
		refuse "no kernel is installed here" "install in the guest itself, not in a container"
	for kernel in $(target_kernels); do
		check_headers "$kernel"
	done
	# shellcheck disable=SC2046  # one word a kernel
	check_loading $(target_kernels)
	check_secure_boot
}
