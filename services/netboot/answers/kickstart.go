package answers

import (
	"fmt"
	"slices"
	"strings"

	"drover/models/spec"
)

// In a kickstart file the last of a repeated command counts, and sections of one kind run in order.
const kickstartFile = `text --non-interactive
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
url --url=%[1]s
network --hostname=%[2]s
rootpw --lock
firstboot --disable
reboot

%%pre --erroronfail
%[3]s
sh %[4]s log /tmp/anaconda.log </dev/null >/dev/null 2>&1 &
sh %[4]s log /tmp/packaging.log </dev/null >/dev/null 2>&1 &
sh %[4]s disks
%%end

%%include /tmp/drover-disks

%%packages
@core
openssh-server
%%end

%%post --nochroot --erroronfail
sh %[4]s system /mnt/sysroot
%%end

%%post
restorecon -RF /root /etc/NetworkManager /etc/systemd %[6]s
%%end

%%onerror
sh %[4]s fail /tmp/anaconda.log
%%end

%[5]s

%%post --nochroot
sh %[4]s end
%%end
`

func (s System) kickstart() string {
	return fmt.Sprintf(kickstartFile, s.Installer.Mirror, s.Hostname, s.script(s.connections()...), scriptPath, s.Installer.Answers, joinScript)
}

// checkKickstart refuses commands that touch disks, sections that run though the guard has failed, and a section left open.
func checkKickstart(answers string) error {
	guarded := strings.Fields(`%pre %include %ksappend autopart bootloader btrfs clearpart ignoredisk logvol mount part partition raid reqpart snapshot volgroup zerombr`)
	sections := strings.Fields(`%packages %post %pre %pre-install %onerror %traceback %addon %anaconda %certificate`)
	var errs spec.Errors
	open := 0
	for i, line := range strings.Split(answers, "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		// The installer splits a line as a shell would.
		word, _, _ := strings.Cut(strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(fields[0]), "#")
		if slices.Contains(guarded, word) && (open == 0 || word[0] == '%') {
			errs.Add("", "line %d: "+guardedFault, i+1, word)
		}
		if word == "%end" {
			open = 0
		} else if open == 0 && slices.Contains(sections, word) {
			open = i + 1
		}
	}
	if open > 0 {
		errs.Add("", "line %d: this section has no %%end", open)
	}
	return errs.Err()
}
