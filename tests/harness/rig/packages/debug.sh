#!/bin/bash
# Builds a small kernel with KUnit and the run-time checkers, none of which Debian's have.
options=(
	# A q35 guest that boots from 9p
	64BIT SMP NR_CPUS=4 PREEMPT_VOLUNTARY HIGH_RES_TIMERS NO_HZ_IDLE HZ_100 CC_OPTIMIZE_FOR_SIZE
	KERNEL_GZIP MODULES MODULE_UNLOAD BLK_DEV_INITRD RD_GZIP BINFMT_ELF BINFMT_SCRIPT SYSVIPC
	ACPI PCI PCI_MSI PCIEPORTBUS HOTPLUG_PCI HOTPLUG_PCI_ACPI HOTPLUG_PCI_PCIE SUSPEND PM_DEBUG
	HYPERVISOR_GUEST PARAVIRT KVM_GUEST
	TTY SERIAL_8250 SERIAL_8250_CONSOLE VIRTIO_MENU VIRTIO_PCI VIRTIO_CONSOLE DEVTMPFS
	TMPFS TMPFS_XATTR OVERLAY_FS CONFIGFS_FS INOTIFY_USER NET_9P NET_9P_VIRTIO 9P_FS
	# Networking and RDMA, with the in-tree drivers as peers. vmxnet3 selects the page pool.
	NET NET_NS UNIX INET IP_MULTICAST IPV6 PACKET VLAN_8021Q
	NETDEVICES ETHERNET VMXNET3=m ETHTOOL_NETLINK
	INFINIBAND INFINIBAND_USER_ACCESS INFINIBAND_ADDR_TRANS INFINIBAND_VMWARE_PVRDMA=m
	# Storage over RDMA. Only a reload changes the NVMe target's use_srq.
	BLOCK BLK_DEV BLK_DEV_RAM NVME_RDMA NVME_TARGET NVME_TARGET_RDMA=m
	NETWORK_FILESYSTEMS NFS_FS NFS_V3 NFSD SUNRPC_XPRT_RDMA
	CIFS CIFS_SMB_DIRECT SMB_SERVER SMB_SERVER_SMBDIRECT
	# Checkers
	DEBUG_KERNEL DEBUG_FS KUNIT KASAN KASAN_INLINE KASAN_VMALLOC UBSAN UBSAN_BOUNDS UBSAN_SHIFT
	PROVE_LOCKING DEBUG_ATOMIC_SLEEP DEBUG_LIST DEBUG_NET DMA_API_DEBUG UNWINDER_FRAME_POINTER
	PROVE_RAW_LOCK_NESTING DEBUG_OBJECTS DEBUG_OBJECTS_{FREE,TIMERS,WORK,RCU_HEAD}
	DEBUG_KMEMLEAK FAULT_INJECTION FAILSLAB FAIL_PAGE_ALLOC FAULT_INJECTION_DEBUG_FS
	# Line counts, only of modules that are built with GCOV_PROFILE=y
	GCOV_KERNEL
)

work=$(mktemp -d -p /var/tmp)
tar -xf /usr/src/linux-source-6.12.tar.xz -C "$work" --strip-components=1
cd "$work" || exit

# The RDMA core maps a page once for each region that covers it, which does no harm on x86.
# DMA debugging reports that, and has no switch for the one check.
sed -i '/^static .* active_cacheline_\(insert\|remove\)(/,/^}/s/entry->direction == DMA_TO_DEVICE/true/' \
	kernel/dma/debug.c

# An emulated guest would spend most of its time checking the checkers and the firmware's tables.
for path in kernel/{locking/lockdep,stacktrace,extable}.o arch/x86/kernel/unwind_frame.o \
	lib/debugobjects.o mm/kmemleak.o; do
	object=${path##*/}
	printf '%s\n' {KASAN,UBSAN}"_SANITIZE_$object := n" "CFLAGS_$object += -O2" >>"${path%/*}/Makefile"
done
printf '%s_SANITIZE := n\n' KASAN UBSAN >>drivers/acpi/acpica/Makefile

# KASAN unwinds the stack at each allocation and free. This still names four callers in a report.
sed -i 's/^\(#define KASAN_STACK_DEPTH\) .*/\1 8/' mm/kasan/kasan.h

for option in "${options[@]}" 'LOCALVERSION="-debug"'; do
	[[ $option == *=* ]] || option="$option=y"
	echo "CONFIG_$option"
done >wanted
make -s KCONFIG_ALLCONFIG=wanted allnoconfig
if grep -vxFf .config wanted; then
	echo "the kernel's configuration lacks the options above" >&2
	exit 1
fi

make -s -j"$(nproc)" bzImage modules
release=$(make -s kernelrelease)
rm -rf "/lib/modules/$release" "/usr/src/linux-headers-$release"
make -s modules_install
mkdir -p "/usr/lib/rig/$release"
mv "/lib/modules/$release/kernel/drivers/infiniband/hw/vmw_pvrdma/vmw_pvrdma.ko" "/usr/lib/rig/$release"
make -s run-command KBUILD_RUN_COMMAND="scripts/package/install-extmod-build /usr/src/linux-headers-$release"
ln -sfn "/usr/src/linux-headers-$release" "/lib/modules/$release/build"
cp arch/x86/boot/bzImage "/boot/vmlinuz-$release"
rm -r "$work"
