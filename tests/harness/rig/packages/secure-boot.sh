#!/bin/bash
# Fetches Debian's signed boot loaders, and an archive of what a guest needs to manage its keys.
files=/usr/lib/rig/secure-boot

rm -rf "$files"
mkdir -p "$files"/{archive,loaders}

# Unpacked and not installed: their scripts would look for the rig's own EFI partition.
cd "$files/loaders" || exit
apt-get download shim-signed grub-efi-amd64-signed
for package in *.deb; do
	dpkg-deb --extract "$package" .
	rm "$package"
done

cd "$files/archive" || exit
apt-get download mokutil libefivar1t64 libkeyutils1 openssl
dpkg-scanpackages . >Packages
