# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# Refuses to install a module that Secure Boot would not let the kernel load.
# The packages' pre-install scripts hold a copy, so only essential tools can be relied on.

# An EFI variable is four bytes of attributes, then the value.
secure_boot_is_on() {
	variable=/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
	[ -r $variable ] && [ "$(od -An -tu1 -j4 -N1 $variable | tr -d ' ')" = 1 ]
}

dkms_certificate() (
	mok_certificate=/var/lib/dkms/mok.pub
	[ ! -d /var/lib/shim-signed/mok ] || mok_certificate=/var/lib/shim-signed/mok/MOK.der
	configured=$(cat /etc/dkms/framework.conf /etc/dkms/framework.conf.d/*.conf 2>/dev/null |
		sed -n 's/^mok_certificate=//p' | tr -d "\"'" | tail -n 1)
	echo "${configured:-$mok_certificate}"
)

# A module that cannot load would still hide the kernel's own.
check_secure_boot() {
	secure_boot_is_on || return 0
	certificate=$(dkms_certificate)
	LC_ALL=C mokutil --test-key "$certificate" 2>&1 |
		grep -Eq 'already (enrolled|in db|in the built-in)' ||
		refuse "Secure Boot is on, and DKMS's signing key is not enrolled" \
			"$INSTALL mokutil; dkms generate_mok; mokutil --import $certificate; reboot"
}
