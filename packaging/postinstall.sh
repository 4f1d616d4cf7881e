#!/bin/sh
# Runs after an install or an upgrade, by dpkg or rpm. It starts nothing that was not running.
set -e

if ! getent passwd drover >/dev/null; then
	getent group drover >/dev/null || groupadd --system drover
	useradd --system --gid drover --home-dir /var/lib/drover --no-create-home --shell /usr/sbin/nologin --comment "Drover server" drover
fi

[ -d /run/systemd/system ] || exit 0
systemctl daemon-reload
units=drover-server.service
# An agent that was installed without the package has a binary of its own.
grep -qs /usr/local/bin/drover /etc/systemd/system/drover-agent.service || units="$units drover-agent.service"
for unit in $units; do
	# It does not wait, since the agent itself may be installing this package, and stops only when that is done.
	if systemctl --quiet is-active "$unit"; then systemctl --no-block try-restart "$unit" || true; fi
done
