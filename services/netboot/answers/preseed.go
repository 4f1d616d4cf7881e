package answers

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"drover/models/spec"
)

const preseedDefaults = `d-i debian-installer/locale string en_US.UTF-8
d-i keyboard-configuration/xkb-keymap select us
d-i time/zone string Etc/UTC
d-i clock-setup/utc boolean true
d-i netcfg/get_hostname string %[1]s
d-i netcfg/hostname string %[1]s
d-i netcfg/get_domain string %[2]s
d-i mirror/country string manual
d-i mirror/protocol string %[3]s
d-i mirror/%[3]s/hostname string %[4]s
d-i mirror/%[3]s/directory string %[5]s
d-i mirror/%[3]s/proxy string
d-i passwd/root-login boolean true
d-i passwd/root-password-crypted password *
d-i passwd/make-user boolean false
d-i partman-auto/method string %[6]s
d-i partman-auto/choose_recipe select %[7]s
d-i partman-partitioning/choose_label select gpt
d-i partman-partitioning/default_label string gpt
d-i partman-partitioning/confirm_write_new_label boolean true
d-i partman-efi/non_efi_system boolean true
d-i partman-basicfilesystems/no_swap boolean false
d-i partman-lvm/device_remove_lvm boolean true
d-i partman-lvm/confirm boolean true
d-i partman-lvm/confirm_nooverwrite boolean true
d-i partman-md/device_remove_md boolean true
d-i partman-md/confirm boolean true
d-i partman-md/confirm_nooverwrite boolean true
d-i partman/choose_partition select finish
d-i partman/confirm boolean true
d-i partman/confirm_nooverwrite boolean true
d-i apt-setup/cdrom/set-first boolean false
tasksel tasksel/first multiselect standard
popularity-contest popularity-contest/participate boolean false
d-i grub-installer/only_debian boolean true
d-i grub-installer/with_other_os boolean true
d-i finish-install/reboot_in_progress note
`

func (s System) preseed() (string, error) {
	mirror, err := url.Parse(cmp.Or(s.Installer.Mirror, "http://deb.debian.org/debian"))
	if err != nil {
		return "", err
	}
	short, domain, _ := strings.Cut(s.Hostname, ".")
	files := []file{{"/etc/hostname", "0644", short + "\n"}}
	if s.Network != nil {
		plan, err := encode(map[string]netplan{"network": newNetplan(s.Network)})
		if err != nil {
			return "", err
		}
		files = append(files, file{"/etc/netplan/50-drover.yaml", "0600", plan}, file{"/etc/network/interfaces", "0644", "auto lo\niface lo inet loopback\n"})
	}
	method, recipe := "regular", "atomic"
	if len(s.Disks) > 1 {
		method, recipe = "raid", "mirror"
	}
	// The last answer to a question counts, so the guards follow the user's. The empty line ends one that was left open.
	return fmt.Sprintf(preseedDefaults, short, domain, mirror.Scheme, mirror.Host, cmp.Or(mirror.EscapedPath(), "/"), method, recipe) + s.Installer.Answers + "\n\n" +
		fmt.Sprintf("d-i preseed/early_command string %s; sh %[2]s hooks; apt-install openssh-server curl ca-certificates; sh %[2]s log /var/log/syslog </dev/null >/dev/null 2>&1 3>&- &\n"+
			"d-i partman/early_command string sh %[2]s disks\n", s.script(files...), scriptPath), nil
}

// guardedQuestion reports whether an answer could choose disks, run before the guard does, or load answers that do.
func guardedQuestion(name string) bool {
	return strings.HasPrefix(name, "preseed/") && name != "preseed/late_command" || slices.Contains([]string{
		"partman/early_command", "partman-auto/disk", "partman-auto/select_disk", "partman-auto/init_automatically_partition",
		"partman-auto-raid/recipe", "grub-installer/bootdev", "grub-installer/choose_bootdev",
	}, name)
}

func checkPreseed(answers string) error {
	var errs spec.Errors
	var pending strings.Builder
	first := 0
	for i, line := range strings.Split(answers+"\n", "\n") {
		if pending.Len() == 0 {
			if first = i + 1; strings.HasPrefix(strings.TrimSpace(line), "#") {
				continue
			}
		}
		line, continued := strings.CutSuffix(line, `\`)
		if pending.WriteString(line + " "); continued {
			continue
		}
		fields := strings.Fields(pending.String())
		switch pending.Reset(); {
		case len(fields) == 0:
		case len(fields) < 3 || !slices.Contains([]string{"string", "boolean", "select", "multiselect", "note", "password", "text", "title", "error", "seen"}, fields[2]):
			errs.Add("", `line %d: must be an owner, a question, a type and a value, as in "d-i time/zone string Europe/Oslo"`, first)
		case guardedQuestion(fields[1]) || strings.Contains(fields[1], `\`):
			errs.Add("", "line %d: "+guardedFault, first, spec.Quote(fields[1]))
		case fields[1] == "partman-auto/expert_recipe" && strings.Contains(strings.Join(fields[3:], ""), "device{"):
			errs.Add("", "line %d: "+guardedFault, first, "a recipe's device{ }")
		}
	}
	return errs.Err()
}
