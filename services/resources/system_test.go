package resources

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"drover/models/protocol"
)

func TestSystemTypesFailUnderARoot(t *testing.T) {
	s := scratch{T: t, Host: newMachine(t).Host}
	// A check, so that the machine is safe even if this breaks.
	for kind, properties := range map[string]string{
		"Package": "Name: a", "Repository": "Name: a, Ensure: Absent", "Service": "Name: a", "User": "Name: a", "Group": "Name: a",
	} {
		s.expect(protocol.Monitor, yamlState(t, kind, properties), "failed a "+strings.ToLower(kind)+" cannot be confined to --root")
	}
}

func TestNamesCannotBecomeOptionsOrPatterns(t *testing.T) {
	for kind, rest := range map[string]string{"Package": "", "Repository": ", Ensure: Absent", "Service": "", "User": "", "Group": ""} {
		fault := map[bool]string{true: "Name[0]", false: "Name"}[kind == "Package"]
		for _, name := range []string{"-a", "--purge", "a b", "a*", "../a", "$(a)", "?a", "@a", "a=b"} {
			wantFaults(t, kind, map[string]string{"Name: '" + name + "'" + rest: fault})
		}
	}
}

func TestSystemFaults(t *testing.T) {
	wantFaults(t, "Package", map[string]string{
		"Name: 'g++, libc6:i386,, python3.11', Version: '1:2.3~a-4'": "",
		"Name: [a-, b.rpm]":                     "Name[0] Name[1]",
		"Name: a, Version: 1-":                  "Version",
		"Name: a, Ensure: latest, Version: 1.*": "Version",
		"Name: a, Ensure: Latest, Hold: yes":    "Hold",
	})
	wantFaults(t, "Repository", map[string]string{
		"Name: a": "URL Key",
		"Name: a, URL: 'https://u:p@a', Unsigned: true":             "URL",
		"Name: a, URL: 'https://a stable main', Key: ABCD":          "URL Key",
		"Name: a, URL: 'https://a', KeyPath: /k, Unsigned: true":    "Key",
		"Name: a, URL: 'https://a/$basearch', Key: '{{ k }}'":       "",
		`Name: a, URL: 'file:/a', Suites: ["a\nb: c"], KeyPath: /k`: "Suites[0]",
	})
	wantFaults(t, "Service", map[string]string{
		"Name: getty@tty1, Masked: true, Ensure: stopped": "",
		"Name: a, Masked: true, Ensure: Running":          "Masked",
	})
	wantFaults(t, "User", map[string]string{
		"Name: root, Ensure: Absent":               "Ensure",
		"Name: root, UID: 5":                       "UID",
		"Name: 1000, Comment: 'a:b', Groups: [-a]": "Name Groups[0] Comment",
		"Name: a, UID: -1, PasswordHash: '!'":      "UID",
	})
	wantFaults(t, "Group", map[string]string{"Name: root, Ensure: absent": "Ensure"})
}

func TestAPasswordIsRefusedWithoutBeingRepeated(t *testing.T) {
	for _, text := range []string{"hunter2", `"$6$hunter2$aaaaaaaaaaaaaaaaaaaaaa\nroot:x"`} {
		if _, err := Build(yamlState(t, "User", "Name: a, PasswordHash: "+text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// wantFound takes names, and what db finds for each as "name state".
func wantFound(t *testing.T, db packageDB, cases map[string]string) {
	t.Helper()
	for name, want := range cases {
		p := db.find(name, true)
		if got := strings.TrimSpace(p.name + " " + p.state() + map[bool]string{true: " held"}[p.held]); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestParseDpkg(t *testing.T) {
	wantFound(t, parseDpkg(strings.ReplaceAll(`broken|all|1|install reinstreq half-installed|awk
dpkg|amd64|1.21|install ok installed|
gone|all|1|deinstall ok config-files|ghost
libc6|amd64|2.36|hold ok triggers-pending|
libc6|i386|2.35|install ok installed|libc
mawk|amd64|1:1.3|install ok installed|awk, nawk (= 1)
`, "|", "\t")), map[string]string{
		"broken": "broken half-installed", "gone": "absent", "ghost": "absent", "awk": "mawk 1:1.3", "nawk": "mawk 1:1.3", "libc": "absent",
		"libc6": "libc6 2.36 held", "libc6:amd64": "libc6 2.36 held", "libc6:i386": "libc6:i386 2.35",
	})
}

func TestParseRPM(t *testing.T) {
	db := parseRPM(strings.ReplaceAll(`kernel-core|x86_64|0|6.1|1.el9|kernel 
kernel-core|x86_64|0|6.2|1.el9|kernel 
vim|x86_64|2|9.0|3|editor vim(x86-64) 
`, "|", "\t"), "# vim-2:9.0-3.*\n!vim-2:9.1-1.*\nkernel-core-0:6.1-1.el9.*\n")
	wantFound(t, db, map[string]string{"editor": "vim 9.0-3", "vim.x86_64": "vim.x86_64 9.0-3", "kernel": "kernel-core 6.1-1.el9 held", "vi": "absent"})
	for version, want := range map[string]bool{"9.0": true, "9.0-3": true, "2:9.0-3": true, "9.*": true, "9": false, "9.0-30": false} {
		if db.real["vim"].hasVersion(version) != want {
			t.Errorf("%s: want %t", version, want)
		}
	}
	if !db.real["kernel-core"].hasVersion("6.2") {
		t.Error("the second kernel is lost")
	}
}

func TestParseAptPolicy(t *testing.T) {
	got := parseAptPolicy("a:\n  Installed: 1\n  Candidate: 1\n  Version table:\n *** 1 100\nb:i386:\n  Installed: 1:1\n  Candidate: 1:2\nc:\n  Installed: 1\n  Candidate: (none)\n")
	if !maps.Equal(got, map[string]string{"b:i386": "1:2"}) {
		t.Error(got)
	}
}

// Whatever a unit is and should be, the steps that are planned leave none to take.
func TestServiceStepsConverge(t *testing.T) {
	wishes := []wish{indifferent, wishNo, wishYes}
	for n := range 27 {
		s := service{running: wishes[n%3], enabled: wishes[n/3%3], masked: wishes[n/9]}
		if s.masked == wishYes && (s.running == wishYes || s.enabled == wishYes) {
			continue
		}
		for _, file := range []string{"enabled", "enabled-runtime", "disabled", "static", "masked"} {
			for _, active := range []string{"active", "activating", "inactive", "failed"} {
				u := unitStatus{load: "loaded", active: active, file: file}
				var taken []string
				steps, err := s.steps(u)
				for ; len(steps) > 0; steps, err = s.steps(u) {
					verb := steps[0].verb
					if slices.Contains(taken, verb) {
						t.Fatalf("%+v from %s, %s: %s after %v", s, file, active, verb, taken)
					}
					taken = append(taken, verb)
					if next, ok := map[string]string{"start": "active", "stop": "inactive"}[verb]; ok {
						u.active = next
					} else {
						u.file = map[string]string{"enable": "enabled", "disable": "disabled", "mask": "masked", "unmask": "disabled"}[verb]
					}
				}
				if err == nil && (s.running.denies(u.running()) || s.masked.denies(u.masked()) || u.file != "static" && s.enabled.denies(u.file == "enabled")) {
					t.Errorf("%+v from %s, %s ends as %+v", s, file, active, u)
				}
			}
		}
	}
}
