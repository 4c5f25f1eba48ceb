#!/bin/bash
# Unpacks the libibverbs of each Debian release into a directory of its own.
top=/usr/lib/rig/libibverbs
mirror=$(awk '$1 == "deb" { print $2; exit }' /etc/apt/sources.list)
packages=(libibverbs1 libibverbs-dev ibverbs-providers)
work=$(mktemp -d)

# apt_get SUITE ARGUMENT...: with lists of its own, so that nothing is installed by accident.
apt_get() {
	apt-get -o Dir::Etc::SourceList="$work/$1.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::State::Lists="$work/$1" -o Dir::State::status=/dev/null -o Dir::Cache="$work" \
		"${@:2}"
}

# add_suite SUITE TYPE...
add_suite() {
	mkdir -p "$work/$1/partial"
	for type in "${@:2}"; do
		echo "$type $mirror $1 main"
	done >"$work/$1.list"
	apt_get "$1" update
}

# unpack SUITE DIRECTORY PACKAGE...
unpack() {
	apt_get "$1" download "${@:3}"
	for package in *.deb; do
		dpkg-deb --extract "$package" "$top/$2"
	done
	rm ./*.deb
}

rm -rf "$top"
mkdir -p "$top/sid/source"
cd "$work" || exit
add_suite bullseye deb
add_suite bookworm deb
add_suite trixie deb
add_suite sid deb deb-src
unpack bullseye 11 "${packages[@]}"
unpack bookworm 12 "${packages[@]}"
unpack trixie 13 "${packages[@]}"
unpack sid sid "${packages[@]}" libnl-3-200 libnl-route-3-200

# For the private headers. Not every mirror has the source of Debian 11 and 12.
apt_get sid source --download-only --tar-only rdma-core
tar -xf rdma-core_*.orig.tar.?z -C "$top/sid/source" --strip-components=1
ln -s /usr/src/rdma-core "$top/13/source"

# A Debian 11 container, and what runs it. Installing bubblewrap would set the host's sysctls.
unpack bullseye container libc6 libnl-3-200 libnl-route-3-200 libibverbs1 ibverbs-providers \
	ibverbs-utils
unpack trixie bubblewrap bubblewrap
cd /
rm -r "$work"
