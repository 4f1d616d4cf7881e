package resources

import (
	"strings"
	"testing"

	"drover/models/protocol"
)

func TestCronWritesWhatCronReads(t *testing.T) {
	m := newMachine(t)
	m.write("/etc/passwd", "shop:x:1234:1234::/:/bin/sh\n", 0o644)
	const job = `Name: shop_backup-2, User: shop, Schedule: " 0  3/12 * * MON-wed\n", Environment: {MAILTO: "", A: 'say "hi"'}, Command: "tar cf b-$(date +%F-\\%H).tar .\n"`
	m.settles("Cron", job)
	m.holds("/etc/cron.d/shop_backup-2", managedNotice+"A='say \"hi\"'\nMAILTO=\"\"\n"+`0 3,15 * * 1,2,3 shop tar cf b-$(date +\%F-\%H).tar .`+"\n", 0o644)
	m.settles("Cron", "Name: shop_backup-2, Ensure: Absent")
	m.lists("/etc/cron.d", "")
	m.refuses("Cron", "Name: a, Schedule: '@daily', Command: id, User: nobody", "does not exist")
	m.one(protocol.Apply, "Cron", "Name: a, Schedule: '@Reboot', Command: id", "repaired")
	m.holds("/etc/cron.d/a", managedNotice+"@reboot root id\n", 0o644)
}

func TestCronFaults(t *testing.T) {
	const job = "Name: a, Schedule: '@daily', Command: "
	wantFaults(t, "Cron", map[string]string{
		"Name: backup.sh":                           "Name Schedule Command",
		"Name: ../a, Ensure: Absent":                "Name",
		job + `"id\n* * * * * root id"`:             "Command",
		job + `"id\rid"`:                            "Command",
		job + `'echo \\%'`:                          "Command",
		job + strings.Repeat("a%", MaxCronLine/3+1): "Command",
		job + "id, User: a b":                       "User",
		job + `id, Environment: {A: "a\nb"}`:        "Environment.A",
		job + `id, Environment: {"* A": b}`:         "Environment",
		"Name: a, Schedule: '* * *', Command: id":   "Schedule",
	})
}
