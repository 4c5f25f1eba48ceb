# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# Gives our provider precedence over the stock one, and takes it away.
#
# libibverbs reads its directory in no set order, but within a file the last line wins.
# So ours goes at the end of the stock provider's file.

STOCK_DRIVER_FILE=/etc/libibverbs.d/vmw_pvrdma.driver

libibverbs_path() {
	for dir in "/usr/lib/$(uname -m)-linux-gnu" /usr/lib64 /usr/lib; do
		readlink -e "$dir/libibverbs.so.1" && break
	done
}

# The library's name ends in the release, as in libibverbs.so.1.14.56.1.
rdma_core_release() {
	libibverbs_path | sed 's/.*\.so\.1\.[0-9]*\.//'
}

disable_provider() {
	[ ! -f $STOCK_DRIVER_FILE ] || sed -i --follow-symlinks '/^driver pvrdma$/d' $STOCK_DRIVER_FILE
}

warn_of_rival_files() {
	grep -ls '^driver[[:space:]]*vmw_pvrdma' /etc/libibverbs.d/* | while read -r file; do
		grep -q '^driver pvrdma$' "$file" ||
			echo "pvrdma: remove $file: it may put the stock provider ahead of ours" >&2
	done
}

# enable_provider RELEASE REBUILD_COMMAND: if it was built for the release that is installed.
enable_provider() {
	disable_provider
	if [ "$1" != "$(rdma_core_release)" ]; then
		echo "pvrdma: our provider is for rdma-core $1, but $(rdma_core_release) is installed;" \
			"the stock provider serves. To rebuild ours: $2" >&2
	elif [ ! -f $STOCK_DRIVER_FILE ]; then
		echo "pvrdma: $STOCK_DRIVER_FILE is missing, so no provider serves." \
			"Restore it from ibverbs-providers, then: $2" >&2
	else
		# Someone may have left the last line unended.
		[ -z "$(tail -c 1 $STOCK_DRIVER_FILE)" ] || echo >>$STOCK_DRIVER_FILE
		echo "driver pvrdma" >>$STOCK_DRIVER_FILE
		warn_of_rival_files
	fi
}
