#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Lays out rdma-core's private headers as its own build would, since no package has them.
#
# Usage: configure.sh RDMA_CORE OUT CC [FLAG...]    (from the top of the checkout)
#
# An empty RDMA_CORE stands for the source of the installed release.
set -eu

source=$1
out=$2
shift 2
here=$(dirname "$0")
include=$out/include
abi=include/uapi/pvrdma/abi.h

fail() {
	echo "provider: $1" >&2
	echo "provider: unpack the source of the installed rdma-core release," \
		"and pass its directory as RDMA_CORE=dir" >&2
	exit 1
}

fetch_source() {
	version=$(dpkg-query -W -f '${source:Version}' libibverbs-dev 2>/dev/null) || version=
	[ -n "$version" ] || fail "the Debian package libibverbs-dev is not installed"
	source=build/rdma-core-$version
	[ ! -d "$source" ] || return 0

	rm -rf "$source.new"
	mkdir -p "$source.new/tree"
	(cd "$source.new" && apt-get source --download-only --tar-only "rdma-core=$version") ||
		fail "apt has no source for rdma-core $version; is there a deb-src line?"
	tar -xf "$source.new"/rdma-core_*.orig.tar.?z -C "$source.new/tree" --strip-components=1
	mv "$source.new/tree" "$source"
	rm -r "$source.new"
}

cmake_value() {
	sed -n "s/^set($1 \"\(.*\)\")\$/\1/p" "$source/CMakeLists.txt"
}

link_headers() {
	mkdir -p "$include/infiniband" "$include/kernel-abi" "$out/sparse"
	ln -s "$source/ccan" "$source/util" "$source/kernel-headers/rdma" "$include"
	ln -s "$source"/libibverbs/*.h "$source/kernel-headers/rdma/ib_user_ioctl_verbs.h" \
		"$include/infiniband"
	ln -s "$source"/buildlib/sparse-include/*.h "$out/sparse"
	for header in "$source/kernel-headers/rdma/ib_user_verbs.h" "$abi"; do
		python3 "$source/buildlib/make_abi_structs.py" "$header" \
			"$include/kernel-abi/$(basename "$header")"
	done
}

write_config() {
	cat >"$include/config.h" <<-EOT
		/* Written by configure.sh. */
		#define PACKAGE_VERSION "$(cmake_value PACKAGE_VERSION)"
		#define IBVERBS_PABI_VERSION $(cmake_value IBVERBS_PABI_VERSION)
		#define SIZEOF_LONG __SIZEOF_LONG__
		#include "$(readlink -f "$here/compat/ccan.h")"
	EOT
}

[ -n "$source" ] || fetch_source
[ -f "$source/libibverbs/driver.h" ] || fail "$source is not an rdma-core source tree"
source=$(readlink -f "$source")

# Everything is rebuilt when this changes, and only then.
inputs="$PWD $source $* $(cat "$0" "$abi" "$here"/compat/probes/*.c "$source/CMakeLists.txt" \
	"$source/libibverbs/driver.h" | cksum)"
if [ ! -f "$include/config.h" ] || [ "$inputs" != "$(cat "$out/inputs" 2>/dev/null)" ]; then
	rm -rf "$out/inputs" "$include" "$out/sparse"
	link_headers
	write_config
	drivers/compat/probe.sh "$include/probed.h" "$here/compat/probes" "$@"
	echo "$inputs" >"$out/inputs"
fi
