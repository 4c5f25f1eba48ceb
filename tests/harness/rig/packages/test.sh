#!/bin/bash
# Builds the in-tree driver as a peer for the tests: Debian's kernels leave it out.
series=6.12
kernel=$(find /lib/modules -maxdepth 1 -name "$series.*-amd64" -printf '%f\n' | sort -V | tail -n 1)
work=$(mktemp -d)
tar -xf "/usr/src/linux-source-$series.tar.xz" -C "$work" --strip-components=1 \
	"linux-source-$series/drivers/infiniband/hw/vmw_pvrdma"
make -j"$(nproc)" -C "/lib/modules/$kernel/build" M="$work/drivers/infiniband/hw/vmw_pvrdma" \
	CONFIG_INFINIBAND_VMWARE_PVRDMA=m modules
install -D -m 644 "$work/drivers/infiniband/hw/vmw_pvrdma/vmw_pvrdma.ko" \
	"/usr/lib/rig/$kernel/vmw_pvrdma.ko"
rm -r "$work"
