#!/bin/bash
# Installs Debian 12's kernel and the one in backports, beside Debian 13's.
# Their packages' names change with each upload, so ask the meta-packages.
awk '$1 == "deb" { print $1, $2, "bookworm main"; exit }' /etc/apt/sources.list \
	>/etc/apt/sources.list.d/bookworm.list
apt-get update
for suite in bookworm trixie-backports; do
	mapfile -t packages < <(apt-cache depends --important linux-{image,headers}-amd64/$suite |
		awk '$1 == "Depends:" && $2 ~ /^linux-(image|headers)-[0-9]/ { print $2 }')
	apt-get install -y -t trixie-backports "${packages[@]}"
done
rm /etc/apt/sources.list.d/bookworm.list
