#!/bin/bash
# Prepares kernel headers for clang and for arm64. Debian's suit only the compiler that built them.
top=/usr/lib/rig/compilers
rm -rf "$top"
mkdir -p "$top/source"
cd "$top/source" || exit
tar -xf /usr/src/linux-source-6.12.tar.xz --strip-components=1

# Usage: prepare NAME PAGE_SIZE_OPTION MAKE_ARGUMENT...
prepare() {
	local tree=$top/$1 pages=$2
	shift 2
	make O="$tree" "$@" defconfig
	scripts/config --file "$tree/.config" --disable ARM64_4K_PAGES --enable "$pages" \
		--enable INFINIBAND --enable INFINIBAND_USER_ACCESS --enable VMXNET3
	make O="$tree" "$@" olddefconfig
	make O="$tree" "$@" -j"$(nproc)" modules_prepare
}

arm64=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)
prepare clang PAGE_SIZE_4KB CC=clang
prepare arm64 ARM64_4K_PAGES "${arm64[@]}"
prepare arm64-64k ARM64_64K_PAGES "${arm64[@]}"

# A module's build needs none of these, which are most of the source.
rm -r Documentation drivers fs net sound tools/testing
