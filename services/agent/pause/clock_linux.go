package pause

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const uptimeClock = unix.CLOCK_BOOTTIME

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, a reboot shows in the uptime alone
	return strings.TrimSpace(string(id))
}
