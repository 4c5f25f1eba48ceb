# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# Decides which driver gets the Ethernet function. In doubt, it is the one that has it now.
#
# A decision is lines of "TAG: WHY", all with the same tag:
#   On, Off   the administrator said so
#   Left      vmxnet3 keeps the function, because the guest may depend on that
#   Kept      our driver keeps it, likewise
# With no line, nothing depends on either, and our driver takes it.

# The last word wins, as in the kernel. A bare "ethernet" means 1.
administrators_choice() {
	modprobe_files | grep -vxF "$ETHERNET_SETTING" | while IFS= read -r file; do
		sed -e :a -e '/\\$/{N;s/\\\n//;ba' -e '}' "$file" |
			sed -En 's/^[[:space:]]*options[[:space:]]+vmw[-_]pvrdma[[:space:]]//p' |
			tr -d '"' | tr -s ' \t' '\n' | while read -r option; do
			case $option in
			ethernet=[0nNfF]* | ethernet=[oO][fF]*) echo "Off: $file has $option" ;;
			ethernet | ethernet=*) echo "On: $file has $option" ;;
			esac
		done
	done | tail -n 1
}

files_with_rescue_argument() {
	files_with_boot_argument 'vmw[-_]pvrdma\.ethernet=([0nNfF]|[oO][fF])[a-zA-Z]*'
}

# Whoever needed the rescue argument once must not need it again after an upgrade.
boot_arguments_choice() {
	{
		files_with_rescue_argument | sed 's/.*/Left: & has vmw_pvrdma.ethernet=0/'
		files_with_boot_argument 'vmw[-_]pvrdma\.ethernet=([1yYtT]|[oO][nN])[a-zA-Z]*' |
			sed 's/.*/On: & has vmw_pvrdma.ethernet=1/'
	} | sed -n 1p
}

# files_naming KIND
files_naming() {
	# shellcheck disable=SC2154  # the caller keeps what find_mentions printed
	printf '%s\n' "$mentions" | sed -n "s/^$1 //p"
}

files_naming_only_ours() {
	files_naming ours | grep -vxF "$(files_naming stock)" || true
}

dependence_on_vmxnet3() {
	files_naming stock | sed 's/$/ mentions vmxnet3, or has a pattern that tells it from ours/'
	files_that_set_up_vmxnet3 | sed 's/$/ sets up the module vmxnet3/'
}

# Only while ours serves.
dependence_on_ours() {
	files_naming ours | sed 's/$/ names our driver/'
	why_names_could_move | sed 's/^/interface names have settled under our driver: /'
}

reasons_to_leave() {
	dependence_on_vmxnet3
	why_names_could_move | sed 's/^/interface names could move: /'
	offloaded_tunnels | sed 's/.*/the tunnel & has offloads that our driver leaves off by default/'
}

# Release 0.1.0 advised naming vmw_pvrdma_eth beside vmxnet3, which leaves only vmxnet3 matching.
configuration_waits_for_vmxnet3() {
	[ -n "$(files_naming stock)" ] || return 1
	files_naming misspelt | grep -qxF "$(files_naming stock)" && return
	for interface in $(interfaces_of vmw_pvrdma_eth); do
		interface_is_configured "$interface" || return 0
	done
	return 1
}

# Going back to vmxnet3 is a change of driver too, with the same dangers.
decide_while_ours_serves() {
	needs=$(dependence_on_ours)
	if [ -n "$needs" ]; then
		printf '%s\n' "$needs" | sed 's/^/Kept: /'
	elif configuration_waits_for_vmxnet3; then
		dependence_on_vmxnet3 | sed 's/^/Left: /'
	fi
}

# A file for our driver alone prevails, unless vmxnet3 is seen to serve and has a file too.
configuration_waits_for_ours() {
	[ -n "$(files_naming_only_ours)" ] &&
		{ [ -z "$(functions_of vmxnet3)" ] || [ -z "$(files_naming stock)" ]; }
}

decide_from_the_machine() {
	if [ -n "$(functions_of vmw_pvrdma_eth)" ]; then
		decide_while_ours_serves
	elif configuration_waits_for_ours; then
		files_naming_only_ours | sed 's/.*/Kept: & names our driver/'
	else
		reasons_to_leave | sed 's/^/Left: /'
	fi
}

# decide EARLIER_DECISION: its reasons stand, since what showed them may only be absent today.
decide() {
	administrators_choice | grep . ||
		boot_arguments_choice | grep . ||
		printf '%s\n' "$1" | grep -E '^(Left|Kept): ' ||
		decide_from_the_machine
}
