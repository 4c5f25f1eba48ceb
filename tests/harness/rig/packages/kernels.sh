#!/bin/bash
# Installs Debian 11's and 12's kernels and the one in backports, beside Debian 13's.
mirror=$(awk '$1 == "deb" { print $2; exit }' /etc/apt/sources.list)
older=/etc/apt/sources.list.d/older.list
trap 'rm "$older"' EXIT

# install_kernel SUITE [SOURCE...]
# One release's sources at a time: Debian 11 has a 6.1 too, whose packages would mix with 12's.
install_kernel() {
	local packages

	printf '%s\n' "${@:2}" >"$older"
	apt-get update
	# The packages' names change with each upload, so ask the meta-packages.
	mapfile -t packages < <(apt-cache depends --important linux-{image,headers}-amd64/"$1" |
		awk '$1 == "Depends:" && $2 ~ /^linux-(image|headers)-[0-9]/ { print $2 }')
	apt-get install -y -t trixie-backports "${packages[@]}"
}

install_kernel bullseye-security "deb $mirror bullseye main" \
	"deb ${mirror%/}-security bullseye-security main"
install_kernel bookworm "deb $mirror bookworm main"
install_kernel trixie-backports
