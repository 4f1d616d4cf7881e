package pause

import "golang.org/x/sys/unix"

const uptimeClock = unix.CLOCK_MONOTONIC

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid") // without it, a reboot shows in the uptime alone
	return id
}
