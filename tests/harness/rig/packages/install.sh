#!/bin/bash
# Builds a clean Debian 13 guest with local archives, and a clean Debian 11 guest with none.
guest=/usr/lib/rig/guest
mirror=$(awk '$1 == "deb" { print $2; exit }' /etc/apt/sources.list)

# What the README asks for, what a systemd guest boots with, and the tests' own tools.
packages=(dkms linux-headers-amd64 gcc libc6-dev make pkg-config libibverbs-dev libjson-c-dev
	rdma-core ibverbs-providers ibverbs-utils perftest rdmacm-utils
	linux-image-amd64 initramfs-tools zstd systemd-sysv udev iproute2 sudo
	ccache e2fsprogs git iputils-ping qemu-guest-agent)

# Every depmod, initramfs and disk would spend most of its time on these modules.
unused=(sound fs/{bcachefs,btrfs,ceph,f2fs,gfs2,nls,ocfs2,smb,xfs} net/{netfilter,sched}
	drivers/{ata,comedi,gpu,hid,hwmon,iio,input,md,media,mmc,mtd,platform,scsi,staging,usb}
	drivers/infiniband/{hw,ulp} drivers/net/{can,dsa,ethernet,phy,usb,wireless})

# build_guest DIRECTORY MMDEBSTRAP_ARGUMENT...
build_guest() {
	local root=$1 exclusions
	shift

	exclusions=$(printf 'path-exclude=*/lib/modules/*/kernel/%s/*\n' "${unused[@]}")
	rm -rf --one-file-system "$root"
	env -u INITRD mmdebstrap --variant=apt --include="${packages[*]}" \
		--aptopt=/etc/apt/apt.conf.d/99mmdebstrap --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt="$exclusions" \
		"$1" "$root" "${@:2}"
	chroot "$root" useradd --create-home user
}

# download ARCHIVE APT_ARGUMENT...: the packages, and what the guest lacks of their dependencies.
download() {
	mkdir -p "$1/partial"
	apt-get install -y --download-only -o Dir::Cache::archives="$1" \
		-o Dir::State::status="$guest/var/lib/dpkg/status" \
		-o APT::Get::Upgrade-By-Source-Package=false "${@:2}"
	(cd "$1" && rm -r partial lock && dpkg-scanpackages . >Packages)
}

# Tests have no network. The second kernel is the cloud one, which is the quickest to unpack.
# The first release of the provider was built from rdma-core's source.
build_archive() {
	local archive=$guest/srv/archive

	download "$archive" -t trixie-backports linux-{image,headers}-cloud-amd64
	download "$archive" build-essential debhelper dh-dkms python3 ucx-utils rpm dnf zypper dracut-core
	cd "$archive" || exit
	apt-get source --download-only --tar-only rdma-core
	apt-cache showsrc --only-source rdma-core | sed 's/^Directory: .*/Directory: ./' >Sources
	printf '%s [trusted=yes] copy:/srv/archive ./\n' deb deb-src >"$guest/etc/apt/sources.list"
	chroot "$guest" apt-get update
}

# The newest libibverbs, to upgrade to. With lists of its own, sid stays out of the rig.
build_sid_archive() {
	local work options

	work=$(mktemp -d)
	mkdir -p "$work/lists/partial"
	echo "deb $mirror sid main" >"$work/sid.list"
	options=(-o Dir::Etc::SourceList="$work/sid.list" -o Dir::State::Lists="$work/lists"
		-o Dir::Cache="$work")
	apt-get "${options[@]}" update
	download "$guest/srv/archive/sid" "${options[@]}" libibverbs1 ibverbs-providers libibverbs-dev
	rm -r "$work"
}

build_guest "$guest" trixie "deb $mirror trixie main"
build_archive
build_sid_archive

# Debian 11's installer merges /usr, and mmdebstrap's own hook for that needs a later release.
# shellcheck disable=SC2016  # the hook's shell expands them
merge_usr='for dir in bin sbin lib lib64; do mkdir -p "$1/usr/$dir"; ln -s "usr/$dir" "$1"; done'
build_guest "$guest-11" bullseye "deb $mirror bullseye main" \
	"deb ${mirror%/}-security bullseye-security main" \
	--setup-hook="$merge_usr" \
	--include="busybox debhelper build-essential fio nfs-kernel-server nvme-cli"
