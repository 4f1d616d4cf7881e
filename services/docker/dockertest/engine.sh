#!/bin/sh
# Usage: sh DIR/engine.sh shared|isolated
# Keeps a private podman in DIR until its input ends, and then removes all that it made.
# The lines "start" and "stop" switch the API on and off, and each is answered with a line.
set -eu
dir=$(dirname "$0")
cgroup=$(basename "$dir")

if [ "$1" != inside ]; then
	hierarchies=$(findmnt -rn -t cgroup,cgroup2 -o TARGET | grep ^/sys/fs/cgroup | sort -u)
	tidy() {
		for h in $hierarchies; do
			[ ! -d "$h/$cgroup" ] || find "$h/$cgroup" -depth -type d -exec rmdir {} +
		done
		rm -rf "$dir"
	}
	trap tidy EXIT
	for h in $hierarchies; do
		mkdir "$h/$cgroup"
		for f in cpuset.cpus cpuset.mems; do
			[ ! -f "$h/$f" ] || cat "$h/$f" >"$h/$cgroup/$f"
		done
	done
	net=
	[ "$1" = shared ] || net=--net
	# When the first process of a PID namespace ends, the kernel ends every container in it.
	# shellcheck disable=SC2086 # lists of words
	unshare --mount --pid --fork --kill-child --mount-proc $net sh "$0" inside "$1" $hierarchies
	exit
fi

[ "$2" = shared ] || ip link set lo up
shift 2
# Podman writes here whatever its settings say.
for state in /run /var/lib /var/cache /var/tmp /dev/shm; do
	mount -t tmpfs tmpfs "$state"
done
# Each cgroup that it makes lands below ours.
mkdir /run/moving
for h; do
	mount --bind "$h/$cgroup" /run/moving
	umount -l "$h"
	mount --move /run/moving "$h"
done

# A subshell reads, so that this process waits and reaps.
(
	while read -r order; do
		if [ "$order" = start ]; then
			podman --root "$dir/root" --runroot "$dir/run" --tmpdir "$dir/tmp" --storage-driver overlay --runtime runc \
				system service -t 0 "unix://$dir/api.sock" </dev/null >&2 &
			api=$!
		else
			kill -KILL "$api"
			wait "$api" || :
			rm -f "$dir/api.sock"
		fi
		echo done
	done
)
exit
