# What runs inside an installer, as "sh drover.sh STEP". Debian's has only BusyBox, without awk.
# Before this come $callback, $format, $own_network, each_disk and write_files.
# shellcheck shell=sh disable=SC2154
work=${0%/*}
# Tests put a tree of their own in place of /.
root=${DROVER_ROOT:-}

# call VERB [TEXT] makes one callback.
call() {
	if [ "$format" = kickstart ]; then
		curl -fsS --noproxy '*' -m 20 -o /dev/null --data-binary "${2:-}" "$callback/$1"
	else
		# Debian's wget may be one that cannot post.
		text=$(printf %s "${2:-}" | tr -c '\n -~' '?' | sed 's/%/%25/g; s/ /%20/g; s/#/%23/g; s/&/%26/g; s/+/%2B/g; s/;/%3B/g; s/$/%0A/' | tr -d '\n')
		http_proxy='' wget -q -T 20 -O /dev/null "$callback/$1?text=$text"
	fi
}

# insist TRIES VERB [TEXT]
insist() {
	tries=$1
	shift
	until call "$@"; do
		tries=$((tries - 1))
		[ "$tries" -gt 0 ] && sleep 5 || return 1
	done
}

stop() {
	echo "Drover: $1" >&2
	insist 6 fail "$1"
	# Debian's installer offers to go on after a command that failed, so this one never ends.
	[ "$format" = kickstart ] || while sleep 3600; do :; done
	exit 1
}

# follow FILE sends a log as it grows, without the ticket, and without the lines that show this script.
follow() {
	sent=0
	while :; do
		count=$(wc -l <"$1")
		[ "${count:=0}" -le $((sent + 40)) ] || count=$((sent + 40))
		if [ "$count" -gt "$sent" ]; then
			lines=$(sed -n "$((sent + 1)),${count}p" "$1" | grep -v -e join-token -e /callback/ | cut -c 1-200)
			call log "$lines" && sent=$count
			# Debian's installer has no hook for a failure, and after a bad mirror it only waits at a question.
			failure=$(printf '%s\n' "$lines" | grep -e "Menu item '.*' failed" -e 'choose-mirror.*mirror does not support' -e 'choose-mirror.*broken mirror')
			[ -z "$failure" ] || stop "$failure"
			[ "$(wc -l <"$1")" -le "$sent" ] || [ "$sent" != "$count" ] || continue
		fi
		sleep 2 || return
	done
}

tidy() { tr -c '!-~' ' ' | sed 's/  */ /g; s/^ //; s/ $//'; }

# place FOLDER says where a disk is attached, as discovery does.
place() {
	device=$(readlink -f "$1/device")
	card=$(echo "$device" | sed -n 's|^\(.*/[0-9a-f]\{4,\}:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f]\.[0-9]\).*|\1|p')
	[ -n "$card" ] || { echo "${device##*/}" && return; }
	where=pci-${card##*/} port=${device#"$card"/}
	port=${port%%/*}
	case $port in ata[0-9]*) where=$where-ata-$(cat "$card/$port/ata_port/$port/port_no") ;; esac
	echo "$where$(echo "$device" | sed -n 's|.*/[0-9]*:\([0-9]*:[0-9]*:[0-9]*\)$|-scsi-\1|p')"
}

# ids FOLDER lists the ids that discovery may have given a disk, but for the last resort, which holds the kernel's name.
ids() {
	place "$1"
	for name in serial device/serial wwid device/wwid; do
		[ ! -r "$1/$name" ] || printf '%s\n' "$(tidy <"$1/$name")"
	done
	[ ! -r "$1/device/vpd_pg80" ] || printf '%s\n' "$(tail -c +5 "$1/device/vpd_pg80" | tidy)"
}

# find_disk ID BYTES adds to $disks the kernel's name for the one disk that has both.
find_disk() {
	found=''
	for folder in "$root"/sys/block/*; do
		[ -e "$folder/device" ] && [ -n "$1" ] && [ "$(($(cat "$folder/size") * 512))" = "$2" ] || continue
		ids "$folder" 2>/dev/null | {
			while IFS= read -r id; do [ "$id" != "$1" ] || exit 0; done
			exit 1
		} || continue
		[ -z "$found" ] || stop "the installer found more than one disk with the id $1, and wrote nothing"
		found=${folder##*/}
	done
	[ -n "$found" ] || stop "the installer found no disk of $2 bytes with the id $1, and wrote nothing"
	disks="${disks:+$disks }$found"
}

preseed_disks() {
	devices='' members='' count=0
	for disk in $disks; do
		devices="${devices:+$devices }/dev/$disk" count=$((count + 1))
		case $disk in *[0-9]) disk=${disk}p ;; esac
		members="${members:+$members#}/dev/${disk}2"
	done
	debconf-set partman-auto/disk "$devices" && debconf-set grub-installer/bootdev "$devices" || return
	[ "$count" -gt 1 ] || return 0
	first='1 1 1 free $iflabel{ gpt } method{ biosgrub } .'
	[ ! -d "$root/sys/firmware/efi" ] || first='538 538 538 free $iflabel{ gpt } method{ efi } format{ } .'
	debconf-set partman-auto/expert_recipe "mirror :: $first 1000 10000 -1 raid method{ raid } ." &&
		debconf-set partman-auto-raid/recipe "1 $count 0 ext4 / $members ."
}

kickstart_disks() {
	list=$(echo "$disks" | tr ' ' ,)
	echo "ignoredisk --only-use=$list"
	echo "clearpart --all --initlabel --disklabel=gpt --drives=$list"
	echo "bootloader --boot-drive=${disks%% *}"
	if [ "$list" = "$disks" ]; then
		echo "autopart --type=plain --nohome"
		return
	fi
	members='' firsts=''
	for disk in $disks; do
		if [ -d "$root/sys/firmware/efi" ]; then
			echo "part raid.efi$disk --size=600 --ondisk=$disk"
			firsts="$firsts raid.efi$disk"
		else
			echo "part biosboot --fstype=biosboot --size=1 --ondisk=$disk"
		fi
		echo "part raid.$disk --size=1000 --grow --ondisk=$disk"
		members="$members raid.$disk"
	done
	[ -z "$firsts" ] || echo "raid /boot/efi --level=1 --device=efi --fstype=efi$firsts"
	echo "raid / --level=1 --device=root$members"
}

case $1 in
log) follow "$2" ;;
hooks)
	# These run after the installer's own network settings are copied, and on either side of the unmounting of the new system.
	hooks=$root/usr/lib/finish-install.d
	mkdir -p "$hooks"
	printf '#!/bin/sh\nexec sh %s system /target\n' "$0" >"$hooks/93drover"
	printf '#!/bin/sh\nexec sh %s end\n' "$0" >"$hooks/96drover"
	chmod +x "$hooks/93drover" "$hooks/96drover"
	;;
disks)
	disks=''
	each_disk find_disk
	"${format}_disks" >"$work/drover-disks" || stop "the installer could not be told its disks, and wrote nothing"
	insist 6 start || stop "Drover did not allow the installer to start, and it wrote nothing"
	;;
system)
	[ "$format" != kickstart ] || [ -z "$own_network" ] || rm -f "$2"/etc/NetworkManager/system-connections/* "$2"/etc/sysconfig/network-scripts/ifcfg-*
	if [ "$format" = preseed ] && [ -n "$own_network" ]; then
		apt-install netplan.io systemd-resolved || stop "the installer could not install netplan.io and systemd-resolved"
		rm -f "$2"/etc/netplan/*.yaml
	fi
	wants=$2/etc/systemd/system/multi-user.target.wants
	write_files "$2" && mkdir -p "$wants" && ln -sf ../drover-join.service "$wants/" || stop "the installer could not write the new system's settings"
	;;
end)
	sync
	insist 60 end
	;;
fail) stop "the installer failed: $(tail -n 3 "$2" | cut -c 1-200)" ;;
esac
