package resources

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"drover/models/protocol"
)

// gather runs a policy, and returns what was collected and the result.
func (m machine) gather(t *testing.T, mode protocol.RunMode, properties string) (map[protocol.InventoryKind]protocol.Inventory, protocol.ResourceResult) {
	t.Helper()
	found := map[protocol.InventoryKind]protocol.Inventory{}
	m.Gathered = func(part protocol.Inventory) { found[part.Kind] = part }
	resource, err := Build(yamlState(t, "ACS:Inventory", properties))
	must(t, err)
	return found, m.Run(t.Context(), []Resource{resource}, mode)[0]
}

func itemNames(part protocol.Inventory) string {
	var names []string
	for _, item := range part.Items {
		names = append(names, strings.TrimSpace(item.Name+" "+item.Version))
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

func TestInventoryTakesEachFormOfPolicy(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"/opt/a.jar", "/opt/b.txt", "/opt/lib/c.jar"} {
		m.write(name, "x", 0o644)
	}
	must(t, os.Symlink("/opt/lib", m.at("/opt/link")))
	before := m.snapshot()
	const oos = `{"ACS:Application": {"Collection": "Enabled"}, "ACS:Network": {"Collection": "Disabled"}, "ACS:Service": {}, "ACS:WindowsRole": {"Collection": "Enabled"},` +
		` "ACS:File": {"Collection": "Enabled", "Location": "", "Filters": "[{\"Path\": \"/opt\", \"Pattern\": [\"*.jar\"], \"Recursive\": true}]"}}`
	for properties, want := range map[string]string{
		"":                             "applications hardware network services",
		"Policy: 'Hardware, network'":  "hardware network",
		"Policy: " + oos:               "applications files /opt/a.jar /opt/lib/c.jar",
		"Policy: '" + oos + "'":        "applications files /opt/a.jar /opt/lib/c.jar",
		"Policy: {files: [/opt, /no]}": "files /opt/a.jar /opt/b.txt",
		"Policy: [services, {files: {filters: [{path: /opt/, pattern: '*.txt, c.*', recursive: yes}]}}]": "files services /opt/b.txt /opt/lib/c.jar",
		"Policy: {applications: enabled, network: false, hardware: }":                                    "applications hardware",
	} {
		for _, mode := range []protocol.RunMode{protocol.Apply, protocol.Monitor} {
			found, result := m.gather(t, mode, properties)
			var kinds []string
			for kind := range found {
				kinds = append(kinds, string(kind))
			}
			slices.Sort(kinds)
			if got := strings.Join(append(kinds, strings.Fields(itemNames(found[protocol.Files]))...), " "); got != want || result.Result != protocol.ResultUnchanged {
				t.Errorf("%s gathers %q, want %q: %+v", properties, got, want, result)
			}
		}
	}
	if m.snapshot() != before {
		t.Error("it changed something")
	}
}

func TestInventoryNamesWhatIsWrongWithAPolicy(t *testing.T) {
	for policy, want := range map[string]string{
		"[aplications]":                          `did you mean "applications"`,
		"{'ACS:Network': {Collection: Enabl}}":   "Policy.ACS:Network.Collection:",
		"[files]":                                "Filters: files need at least one",
		"{files: {Filters: '[{'}}":               "Policy.files.Filters: this is not valid JSON",
		"{files: [{Path: opt}]}":                 "Policy.files.Filters[0].Path:",
		"{files: [{Path: /a, Patern: x}]}":       `did you mean "Pattern"`,
		"{files: [{Path: /a, Pattern: 'a['}]}":   "Filters[0].Pattern[0]:",
		"{files: [{Path: /a, DirScanLimit: 0}]}": "from 1 to 100000",
	} {
		if _, err := Build(yamlState(t, "Inventory", "Policy: "+policy)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", policy, err, want)
		}
	}
}

func TestInventorySaysWhenItReachesALimit(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"/d/a/1", "/d/b/2", "/d/c/3", "/many/0"} {
		m.write(name, "", 0o644)
	}
	for i := range MaxInventoryFiles {
		must(t, os.Link(m.at("/many/0"), m.at(fmt.Sprint("/many/", i+1))))
	}
	found, result := m.gather(t, protocol.Apply, "Policy: {files: [{Path: /d, Recursive: true, DirScanLimit: 3}]}")
	contains(t, result.Message, "files: 2 (stopped in /d at its DirScanLimit of 3 folders)")
	if got := itemNames(found[protocol.Files]); got != "/d/a/1\n/d/b/2" {
		t.Errorf("it kept %q", got)
	}
	found, _ = m.gather(t, protocol.Apply, "Policy: [services, {files: [/many]}]")
	contains(t, fmt.Sprint(len(found[protocol.Files].Items), " ", found[protocol.Files].Note), "10000 stopped at the limit of 10000 files")
	contains(t, found[protocol.Services].Note, "--root")
}

func TestInventoryAgreesWithDpkg(t *testing.T) {
	m := newMachine(t)
	status, err := os.ReadFile(dpkgStatus)
	must(t, err)
	m.write(dpkgStatus, string(status)+"\nPackage: zz-removed\nStatus: deinstall ok config-files\nMaintainer: a\nArchitecture: all\nVersion: 1\nDescription: gone\n Package: not one\n", 0o644)
	listed, err := exec.Command("dpkg-query", "--admindir", m.at("/var/lib/dpkg"), "-W", "-f", "${db:Status-Status} ${Package} ${Version}\n").Output()
	must(t, err)
	var want []string
	for line := range strings.Lines(string(listed)) {
		if state, rest, _ := strings.Cut(strings.TrimSpace(line), " "); state != "config-files" && state != "not-installed" {
			want = append(want, rest)
		}
	}
	slices.Sort(want)
	m.Observe = true
	found, _ := m.gather(t, protocol.Monitor, "Policy: applications")
	if got := itemNames(found[protocol.Applications]); got != strings.Join(want, "\n") || len(want) < 10 {
		t.Errorf("got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

// The texts have the forms that rpm and systemctl print on Debian 12.
func TestInventoryReadsRPMAndSystemd(t *testing.T) {
	packages := rpmItems("probe\t2:1.0-3\tnoarch\t\t\ta probe\ngpg-pubkey\t1234abcd-5f0c\t\t\t\ta key\n")
	if got := fmt.Sprint(packages); got != "[{probe 2:1.0-3 rpm map[architecture:noarch publisher: summary:a probe url:]}]" {
		t.Errorf("the packages are %s", got)
	}
	services := serviceItems("apt-daily.service static -\nautovt@.service alias -\nconsole-getty.service enabled-runtime disabled\n",
		"auditd.service not-found inactive dead auditd.service\nconsole-getty.service loaded active running Console Getty\n")
	if got := fmt.Sprint(services); got != "[{apt-daily.service   map[start:static state:inactive]} {console-getty.service   map[start:enabled-runtime state:active]}]" {
		t.Errorf("the services are %s", got)
	}
}
