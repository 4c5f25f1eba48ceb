# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=sh
# Finds the network configuration that tells vmxnet3 from our driver. It parses no format: a file
# that is reported in error only leaves the interface with the driver that it has.

# Not whole directories of /run and /usr/lib, where the state of each interface and the names of
# all PCI devices mention vmxnet3 on every guest.
network_files() {
	set -- /etc/sysconfig/network /etc/sysconfig/network-scripts /etc/wicked /etc/nmstate \
		/etc/cloud /var/lib/cloud/seed /var/lib/cloud/instance/network-config* /etc/tuned \
		/etc/udev/hwdb.d /etc/systemd/system/*.service /etc/rc.local /etc/rc.d/rc.local \
		/sbin/ifup*-local
	for top in /etc /run /usr/local/lib /usr/lib /lib; do
		[ -L $top ] || set -- "$@" $top/netplan $top/systemd/network $top/udev/rules.d \
			$top/network $top/NetworkManager $top/networkd-dispatcher
	done
	grep -RIlsi -D skip -e vm -e net3 -e driver "$@" | sort
}

# Prints "PLACE WORD" for each word that may name a driver. PLACE is "bus" in udev's DRIVERS, which
# has the PCI driver's name; "driver" after any other key with that word in it, up to the next key;
# and otherwise "other". "not-" goes before it on a line that excludes what it names.
driver_words() {
	awk -v file="$1" '
	function emit(place, text,    words, count, i) {
		gsub(/\.[*+]/, "*", text)
		gsub(/\[\^/, "[!", text)
		count = split(text, words, /[^][a-z0-9_*?!-]+/)
		for (i = 1; i <= count; i++) {
			sub(/^!/, "", words[i])
			if (words[i] ~ /vm|net3/ || (place != "other" && words[i] ~ /[*?[]/))
				print (place != "other" && negated ? "not-" : "") place, words[i]
		}
	}
	function emit_udev_matches(text,    key) {
		while (match(text, /driver[s}]* *[!=]= *"[^"]*"/)) {
			key = substr(text, RSTART, RLENGTH)
			text = substr(text, RSTART + RLENGTH)
			if (key ~ /^driver}/)
				emit("driver", key)
			else if (about_net)
				emit("bus", key)
		}
	}
	/^[ \t]*[#;]/ { next }
	{
		$0 = tolower($0)
		emit("other", $0)
		if (/"net"|name *:?= *"/)
			about_net = 1
		if (/driver|[:=]/) {
			in_value = index($0, "driver")
			negated = /(^|[^[])!|except|unmanaged/
			$0 = substr($0, in_value ? in_value : 1)
		}
		if (file ~ /\.rules$/)
			emit_udev_matches($0)
		else if (in_value)
			emit("driver", $0)
	}' <"$1"
}

# matches NAME PATTERN
matches() {
	# shellcheck disable=SC2254  # it is meant as a pattern
	case $1 in $2) ;; *) false ;; esac
}

# classify_word PLACE WORD: prints "stock", "ours", "misspelt" or nothing.
classify_word() {
	case $1 in
	*bus) our_name=vmw_pvrdma_eth ;;
	*) our_name=vmw_pvrdma ;;
	esac

	case $1:$2 in
	*:*vmxnet* | *driver:vmx | *driver:net3) echo stock ;;
	*)
		if matches vmxnet3 "$2"; then
			matches $our_name "$2" || echo stock
		elif matches $our_name "$2"; then
			case $1 in
			not-*) echo stock ;;
			bus | driver) echo ours ;;
			esac
		elif [ "$1:$2" = driver:vmw_pvrdma_eth ]; then
			echo misspelt
		fi
		;;
	esac
}

# Prints "KIND FILE" lines. A file that cannot be searched is taken to depend on vmxnet3.
find_mentions() {
	network_files | while IFS= read -r file; do
		{ driver_words "$file" || echo other vmxnet3; } | while read -r place word; do
			classify_word "$place" "$word"
		done | sort -u | while read -r kind; do
			printf '%s %s\n' "$kind" "$file"
		done
	done
}

# Our driver would not get these options, and our softdep would override these commands.
files_that_set_up_vmxnet3() {
	modprobe_files | while IFS= read -r file; do
		grep -Es '^[[:space:]]*(options|install|softdep)[[:space:]]+vmxnet3[[:space:]]' "$file" |
			grep -Eqv 'pre: vmw_pvrdma_(eth|first)$|/bin/(true|false)$' || continue
		printf '%s\n' "$file"
	done
}
