#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Writes a header that defines HAVE_NAME for each PROBE_DIR/name.c that compiles.
#
# Usage: probe.sh HEADER PROBE_DIR CC [FLAG...]
set -eu

header=$1
probes=$2
shift 2

# Only these warnings mean that an interface is missing or has another shape.
compiles() {
	"$@" -fsyntax-only -Wno-error -Wno-missing-prototypes -Wno-missing-declarations \
		-Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
		-Werror=int-conversion
}

# A broken toolchain would otherwise read as a system that has nothing, or everything.
if ! compiles "$@" "$probes/control.c"; then
	echo "$0: cannot compile against these headers at all" >&2
	exit 1
fi
if compiles "$@" -DPROBE_MUST_FAIL "$probes/control.c" 2>/dev/null; then
	echo "$0: the compiler accepts a probe that must fail" >&2
	exit 1
fi

{
	echo "/* Written by probe.sh. */"
	for probe in "$probes"/*.c; do
		name=$(basename "$probe" .c | tr '[:lower:]' '[:upper:]')
		if [ "$name" != CONTROL ] && compiles "$@" "$probe" 2>/dev/null; then
			echo "#define HAVE_$name 1"
		fi
	done
} >"$header.new"
mv "$header.new" "$header"
