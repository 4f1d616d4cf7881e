#!/bin/sh
# Usage: anonymous.sh COMMAND...
# Runs a command, as root, in namespaces where it cannot learn this machine's name, addresses, disks or serial numbers.
# What it writes to /srv and /var/tmp ends with it.
# shellcheck disable=SC2016 # the inner shell expands them
exec unshare --uts --net --mount sh -ec '
	echo example >/proc/sys/kernel/hostname
	ip link set lo up
	for dir in /sys /srv /var/tmp; do mount -t tmpfs tmpfs $dir; done
	cat /proc/sys/kernel/random/uuid >/srv/boot_id
	mount --bind /srv/boot_id /proc/sys/kernel/random/boot_id
	echo "127.0.0.1 localhost" >/srv/hosts
	mount --bind /srv/hosts /etc/hosts
	TMPDIR=/var/tmp exec "$@"' sh "$@"
