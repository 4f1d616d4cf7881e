#!/bin/sh
# Runs before a removal, for which dpkg says "remove" and rpm "0", and before an upgrade.
set -e
case $1 in remove | 0) ;; *) exit 0 ;; esac

units=drover-server.service
# An agent that was installed without the package has a binary of its own.
grep -qs /usr/local/bin/drover /etc/systemd/system/drover-agent.service || units="$units drover-agent.service"
for unit in $units; do
	if [ -d /run/systemd/system ]; then systemctl stop "$unit" || true; fi
	if command -v systemctl >/dev/null; then systemctl --quiet disable "$unit" || true; fi
done
rm -f /etc/systemd/system/drover-agent.service.d/install.conf
rmdir /etc/systemd/system/drover-agent.service.d 2>/dev/null || true
