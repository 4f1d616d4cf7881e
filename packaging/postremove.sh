#!/bin/sh
# The data folders and their account stay, even on a purge: they hold the only copy of the master key.
set -e
if [ -d /run/systemd/system ]; then systemctl daemon-reload; fi
