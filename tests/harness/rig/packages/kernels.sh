#!/bin/bash
# Installs Debian 11's and 12's kernels and the one in backports, beside Debian 13's.
# Their packages' names change with each upload, so ask the meta-packages.
mirror=$(awk '$1 == "deb" { print $2; exit }' /etc/apt/sources.list)
older=/etc/apt/sources.list.d/older.list
trap 'rm "$older"' EXIT
cat >"$older" <<EOF
deb $mirror bullseye main
deb ${mirror%/}-security bullseye-security main
deb $mirror bookworm main
EOF
apt-get update
for suite in bullseye-security bookworm trixie-backports; do
	mapfile -t packages < <(apt-cache depends --important linux-{image,headers}-amd64/$suite |
		awk '$1 == "Depends:" && $2 ~ /^linux-(image|headers)-[0-9]/ { print $2 }')
	apt-get install -y -t trixie-backports "${packages[@]}"
done
