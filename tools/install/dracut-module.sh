#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Puts our module in dracut's images. rdma-core's dracut module copies RDMA drivers by their path
# under kernel/, so an image would otherwise have the in-tree driver, or none.

# Only where the module is ours: the in-tree one fails for good if it loads before vmxnet3.
check() {
	modinfo -k "${kernel:?}" -F parm vmw_pvrdma 2>/dev/null | grep -q '^ethernet:'
}

installkernel() {
	local file

	hostonly=$(optional_hostonly) instmods vmw_pvrdma

	# vmxnet3 must be there to take over from our driver. Where it has the function anyway it is not
	# added, since a driver that loads sooner than before can take another's interface name.
	if grep -qs '^softdep' /etc/modprobe.d/00-vmw_pvrdma.conf; then
		hostonly='' instmods vmw_pvrdma vmxnet3
	fi

	# An image that is not for this host alone has nothing of /etc/modprobe.d otherwise.
	for file in /etc/modprobe.d/*.conf; do
		if grep -qs '^[^#]*vmw[-_]pvrdma' "$file"; then
			inst_simple "$file"
		fi
	done
}
