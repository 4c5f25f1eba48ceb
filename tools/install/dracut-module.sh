#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Puts our module in dracut's images. rdma-core's dracut module copies RDMA drivers by their path
# under kernel/, so an image would otherwise have the in-tree driver, or none.

# Only where the module is ours: the in-tree one fails for good if it loads before vmxnet3.
check() {
	modinfo -k "${kernel:?}" -F parm vmw_pvrdma 2>/dev/null | grep -q '^ethernet:'
}

installkernel() {
	hostonly=$(optional_hostonly) instmods vmw_pvrdma
}
