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
set -- "$@" -fsyntax-only -Wno-error -Wno-missing-prototypes -Wno-missing-declarations \
	-Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
	-Werror=int-conversion

# With a broken toolchain every probe would fail, or every probe would pass. Detect both.
if ! "$@" "$probes/control.c"; then
	echo "$0: cannot compile against these headers at all" >&2
	exit 1
fi
if "$@" -DPROBE_MUST_FAIL "$probes/control.c" 2>/dev/null; then
	echo "$0: the compiler accepts a probe that must fail" >&2
	exit 1
fi

# shellcheck disable=SC2016  # the inner shell expands its arguments
passed=$(printf '%s\n' "$probes"/*.c | grep -v '/control\.c$' | xargs -P "$(nproc)" -I @PROBE@ \
	sh -c 'if "$@" "$0" 2>/dev/null; then basename "$0" .c; fi' @PROBE@ "$@")

{
	echo "/* Written by probe.sh. */"
	for name in $(echo "$passed" | tr '[:lower:]' '[:upper:]' | sort); do
		echo "#define HAVE_$name 1"
	done
} >"$header.new"
mv "$header.new" "$header"
