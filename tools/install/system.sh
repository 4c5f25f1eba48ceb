# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh disable=SC2034  # the scripts that source this use the variables
# Which distribution this is, what it calls its packages and commands, and what modprobe reads.

system_family() {
	case " $(sed -En 's/^ID(_LIKE)?=//p' /etc/os-release 2>/dev/null | tr "\"'\n" '   ') " in
	*" ubuntu "*) echo ubuntu ;;
	*" debian "*) echo debian ;;
	*" rhel "* | *" fedora "*) echo el ;;
	*" suse "* | *" sles "*) echo suse ;;
	*) echo other ;;
	esac
}

SYSTEM=$(system_family)

case $SYSTEM in
debian | ubuntu) INSTALL="apt install" REMOVE="apt purge" ;;
el) INSTALL="dnf install" REMOVE="dnf remove" ;;
suse) INSTALL="zypper install" REMOVE="zypper remove" ;;
*) INSTALL="install this system's equivalent of" REMOVE="remove" ;;
esac

# for_system APT DNF ZYPPER: whichever is for this one. Any other system gets Debian's.
for_system() {
	case $SYSTEM in
	el) echo "$2" ;;
	suse) echo "$3" ;;
	*) echo "$1" ;;
	esac
}

# kernel_package RELEASE DEBIAN_NAME EL_NAME SUSE_SUFFIX: one of that kernel's packages.
# SUSE's release is VERSION-BUILD-FLAVOUR, and its packages' versions have one number more.
kernel_package() {
	for_system "$2-$1" "'$3-uname-r = $1'" "'kernel-${1##*-}$4=${1%-*}.1'"
}

headers_package() {
	kernel_package "$1" linux-headers kernel-devel -devel
}

# Ubuntu's templates often have linux-image-virtual, which brings no RDMA to any later kernel either.
rdma_modules_packages() {
	if [ "$SYSTEM" = ubuntu ]; then
		echo "linux-modules-extra-$1 linux-image-generic"
	else
		kernel_package "$1" linux-image kernel-modules ""
	fi
}

# As modprobe reads them: in the order of their names, and of each name only the first.
modprobe_files() {
	for dir in /etc /run /usr/local/lib /usr/lib /lib; do
		for file in "$dir"/modprobe.d/*.conf; do
			[ ! -e "$file" ] || echo "${file##*/}:$file"
		done
	done | sort -t : -k 1,1 -s -u | cut -d : -f 2
}
