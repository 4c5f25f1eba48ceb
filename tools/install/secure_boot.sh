# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# Refuses to install a module that Secure Boot would not let the kernel load.
# Such a module would still hide the kernel's own, and leave the guest with no RDMA.
# The packages' pre-install scripts hold a copy, so only essential tools can be relied on.

CONFIRM_KEY='then reboot, and choose "Enroll MOK" on the console'

# An EFI variable is four bytes of attributes, then the value.
efi_flag_is_set() {
	[ "$(od -An -tu1 -j4 -N1 "/sys/firmware/efi/efivars/$1" 2>/dev/null | tr -d ' ')" = 1 ]
}

# After "mokutil --disable-validation", shim sets MokSBStateRT and the kernel loads any module.
secure_boot_is_on() {
	efi_flag_is_set SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c &&
		! efi_flag_is_set MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23
}

# mokutil's exit status is the same for a key that is enrolled, requested, blocked or unreadable.
is_enrolled() {
	LC_ALL=C mokutil --test-key "$1" 2>&1 | grep -Eq 'already (enrolled|in db|in the built-in)'
}

has_program() {
	command -v "$1" >/dev/null
}

# check_certificate FILE: the DER certificate of the key that signed a prebuilt module.
check_certificate() {
	secure_boot_is_on || return 0
	if ! has_program mokutil; then
		refuse "Secure Boot is on, and only mokutil can tell whether the module would load" \
			"$INSTALL mokutil"
	elif ! is_enrolled "$1"; then
		refuse "Secure Boot is on, and the key that signed this module is not enrolled" \
			"mokutil --import FILE, with the package's MOK_CERTIFICATE; $CONFIRM_KEY"
	fi
}

# mok_signing_key came with DKMS 3.0.4, and sign_tool went. A package's pre-install script may run
# before DKMS is unpacked, and then takes it for a recent one.
dkms_uses_sign_tool() {
	has_program dkms && ! grep -q mok_signing_key "$(command -v dkms)"
}

# dkms_setting KERNEL NAME: the files are bash, and their values may contain $kernelver.
dkms_setting() {
	files=/etc/dkms/framework.conf
	dkms_uses_sign_tool || files="$files /etc/dkms/framework.conf.d/*.conf"
	# shellcheck disable=SC2016  # bash expands them
	env -i PATH="$PATH" kernelver="$1" bash -c \
		'for file in $1; do [ ! -e "$file" ] || . "$file" >/dev/null; done; echo "${!2}"' \
		bash "$files" "$2"
}

# Whether DKMS signs with the key of Ubuntu's shim-signed, given the configured one in $key.
dkms_uses_shim_key() {
	if dkms_uses_sign_tool; then
		has_program kmodsign && [ -d /var/lib/shim-signed/mok ]
	else
		[ "$SYSTEM" = ubuntu ] && [ -z "$key" ]
	fi
}

# find_dkms_key KERNEL: sets $key and $certificate as DKMS would. Fails if it would not sign.
find_dkms_key() {
	key=$(dkms_setting "$1" mok_signing_key)
	certificate=$(dkms_setting "$1" mok_certificate)

	if dkms_uses_shim_key; then
		key=/var/lib/shim-signed/mok/MOK.priv
		certificate=/var/lib/shim-signed/mok/MOK.der
	elif dkms_uses_sign_tool; then
		# The defaults are those of DKMS's sign_helper.sh. Another tool's must be told to us.
		key=${key:-/root/mok.priv}
		certificate=${certificate:-/root/mok.der}
		[ -x "$(dkms_setting "$1" sign_tool)" ]
	else
		key=${key:-/var/lib/dkms/mok.key}
		certificate=${certificate:-/var/lib/dkms/mok.pub}
	fi
}

# If either file is missing DKMS makes a new pair, which is not the enrolled one.
dkms_key_exists() {
	case $key in
	pkcs11:*) ;;
	*) [ -f "$key" ] && [ -f "$certificate" ] ;;
	esac
}

# Not "dkms generate_mok", which came only with DKMS 3.1.0.
key_making_command() {
	echo "openssl req -new -x509 -nodes -newkey rsa:2048 -days 36500 -subj /CN=DKMS" \
		"-addext extendedKeyUsage=codeSigning -keyout $key -outform DER -out $certificate"
}

# Prints the start of a fix, if any of these programs is missing.
installing_command() {
	absent=
	for program in dkms mokutil openssl; do
		has_program $program || absent="$absent $program"
	done
	[ -z "$absent" ] || echo "$INSTALL$absent; "
}

check_dkms_key() {
	enrol="mokutil --import $certificate; $CONFIRM_KEY"

	if dkms_key_exists && is_enrolled "$certificate"; then
		return 0
	elif ! has_program dkms || ! has_program mokutil; then
		refuse "Secure Boot is on, and DKMS's signing key cannot be checked yet" \
			"$(installing_command)then try again"
	elif dkms_key_exists; then
		refuse "Secure Boot is on, and DKMS's signing key is not enrolled" "$enrol"
	else
		refuse "Secure Boot is on, and DKMS's signing key $key or its certificate is missing" \
			"$(installing_command)$(key_making_command); $enrol"
	fi
}

check_secure_boot() {
	secure_boot_is_on || return 0
	checked=
	for kernel in $(target_kernels); do
		if ! find_dkms_key "$kernel"; then
			refuse "Secure Boot is on, and this DKMS signs modules only through a sign_tool" \
				"echo sign_tool=/etc/dkms/sign_helper.sh >>/etc/dkms/framework.conf"
			return
		fi
		[ "$certificate" = "$checked" ] || check_dkms_key
		checked=$certificate
	done
}
