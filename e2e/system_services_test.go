//go:build long && linux

package e2e

import (
	"fmt"
	"testing"
)

// unitFile is a state for a service that notes each start and reload in /run/NAME.log, with its settings.
func unitFile(name, label string) string {
	text := fmt.Sprintf(`[Service]
ExecStart=/bin/sh -ec 'grep -vx bad /etc/%[1]s.conf || { echo bad settings; exit 1; }; echo %[2]s $(cat /etc/%[1]s.conf) >> /run/%[1]s.log; exec sleep infinity'
ExecReload=/bin/sh -c 'echo reload $(cat /etc/%[1]s.conf) >> /run/%[1]s.log'
[Install]
WantedBy=multi-user.target
Alias=%[1]s-alias.service
`, name, label)
	return resource("File", fmt.Sprintf("DestinationPath: /etc/systemd/system/%s.service, Contents: %q | Notify: unit", name, text))
}

func settingsFile(name, text string) string {
	return resource("File", fmt.Sprintf("DestinationPath: /etc/%s.conf, Contents: %s | Notify: unit", name, text))
}

func TestSystemServices(t *testing.T) {
	d := bootDebian(t)
	unit := func(properties string) string { return resource("Service", properties+" | Name: unit") }

	t.Run("notifications act once, and Verify sees the outcome", func(t *testing.T) {
		d := d.in(t)
		running := unit("Name: a, Ensure: Running, Enabled: true")
		d.converge(unitFile("a", "start"), settingsFile("a", "one"), running)
		d.prints("cat /run/a.log; systemctl is-enabled a", "start one\nenabled")

		d.run("apply", "unchanged repaired repaired unchanged", unitFile("a", "start"), running, settingsFile("a", "two"),
			resource("Verify", "Run: cat /run/a.log, Contains: start two"))
		d.run("apply", "repaired repaired", settingsFile("a", "three"), unit("Name: a, OnNotify: Reload"))
		d.run("apply", "repaired repaired repaired", unitFile("a", "anew"), settingsFile("a", "four"), running)
		d.run("apply", "repaired repaired", running, unitFile("a", "again"))
		d.prints("cat /run/a.log", "start one\nstart two\nreload three\nanew four\nagain four")
	})

	t.Run("stopped, disabled and masked", func(t *testing.T) {
		d := d.in(t)
		d.converge(unitFile("b", "start"), settingsFile("b", "one"), unit("Name: b.service, Ensure: Running, Enabled: true"))
		d.converge(unit("Name: b-alias, Ensure: Stopped"))
		d.run("apply", "repaired unchanged", settingsFile("b", "two"), unit("Name: b"))
		d.converge(unit("Name: b-alias, Enabled: false"))
		d.prints("systemctl is-active b || systemctl is-enabled b || cat /run/b.log", "inactive\ndisabled\nstart one")

		d.converge(unit("Name: apt-daily.timer, Ensure: Stopped, Enabled: false, Masked: true"))
		d.prints("systemctl is-enabled apt-daily.timer || true", "masked")
		d.refuses(unit("Name: apt-daily.timer, Ensure: Running"), "is masked")
		d.converge(unit("Name: apt-daily.timer, Ensure: Running, Enabled: true, Masked: false"))

		d.run("apply", "unchanged", unit("Name: systemd-journald, Ensure: Running, Enabled: true"))
		d.run("apply", "unchanged", unit("Name: nothing, Ensure: Stopped, Enabled: false"))
		d.refuses(unit("Name: nothing, Ensure: Running"), "there is no unit nothing.service")
		d.refuses(unit("Name: apt-daily, Ensure: Running"), "runs once and ends")
	})

	t.Run("a failure shows the journal, and mended settings start it", func(t *testing.T) {
		d := d.in(t)
		running := unit("Name: c, Ensure: Running")
		d.says(d.run("apply", "repaired repaired failed", unitFile("c", "start"), settingsFile("c", "bad"), running), "c.service did not start", "bad settings")
		d.converge(settingsFile("c", "good"), running)
		d.says(d.run("apply", "repaired failed", settingsFile("c", "bad"), running), "c.service did not restart", "bad settings")
	})

	t.Run("Drover restarts its own service after the run", func(t *testing.T) {
		d := d.in(t)
		d.write("/etc/own.yaml", "States:\n"+settingsFile("own", "one")+unit("Name: own"))
		d.write("/etc/systemd/system/own.service", "[Service]\nRemainAfterExit=yes\nExecStartPre=/bin/sh -c 'echo start >> /run/own.log'\nExecStart=/usr/local/bin/drover state apply /etc/own.yaml\nStandardOutput=append:/run/own.log\n")
		d.sh("systemctl start own; until test $(grep -cx start /run/own.log) = 2; do sleep 0.2; done; grep restarted /run/own.log")
	})
}
