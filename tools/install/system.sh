# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh disable=SC2034  # the scripts that source this use the variables
# Which distribution this is, and what it calls its packages and commands.

# A derivative lists its own name first, and then its ancestors, the nearest first.
system_family() {
	for name in $(sed -n 's/^ID\(_LIKE\)\?=//p' /etc/os-release 2>/dev/null | tr -d "\"'"); do
		case $name in
		ubuntu) echo ubuntu && return ;;
		debian) family=debian ;;
		rhel | centos | fedora) family=el ;;
		sles | suse | opensuse) family=suse ;;
		esac
	done
	echo "${family:-other}"
}

SYSTEM=$(family='' && system_family)

case $SYSTEM in
debian | ubuntu) INSTALL="apt install" REMOVE="apt purge" ;;
el) INSTALL="dnf install" REMOVE="dnf remove" ;;
suse) INSTALL="zypper install" REMOVE="zypper remove" ;;
*) INSTALL="install" REMOVE="remove" ;;
esac

# for_system APT DNF ZYPPER: whichever is for this one. Any other system gets Debian's.
for_system() {
	case $SYSTEM in
	el) echo "$2" ;;
	suse) echo "$3" ;;
	*) echo "$1" ;;
	esac
}

# SUSE names a kernel VERSION-BUILD-FLAVOUR, and its packages' versions have one number more.
# suse_kernel_package RELEASE SUFFIX
suse_kernel_package() {
	echo "'kernel-${1##*-}$2=${1%-*}.1'"
}

# headers_package RELEASE
headers_package() {
	for_system "linux-headers-$1" "'kernel-devel-uname-r == $1'" "$(suse_kernel_package "$1" -devel)"
}

# The package that has the RDMA core's modules: rdma_modules_package RELEASE
rdma_modules_package() {
	if [ "$SYSTEM" = ubuntu ]; then
		echo "linux-modules-extra-$1"
	else
		for_system "linux-image-$1" "'kernel-modules-uname-r == $1'" \
			"$(suse_kernel_package "$1" '')"
	fi
}
