package resources

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"drover/models/protocol"
	"drover/services/resources/disk"
)

const (
	dpkgStatus = "/var/lib/dpkg/status"
	// rpmItem ends with the one field that may hold anything.
	rpmItem = `%{NAME}\t%|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\t%|ARCH?{%{ARCH}}|\t%|VENDOR?{%{VENDOR}}|\t%|URL?{%{URL}}|\t%{SUMMARY}\n`
)

var rpmDatabases = []string{"/var/lib/rpm", "/usr/lib/sysimage/rpm"}

// readIfThere returns the text of a file under the root, which is empty if there is none.
func (r *run) readIfThere(name string) (string, error) {
	e, err := r.tree.Reach(name)
	if errors.Is(err, disk.ErrNotDirectory) || err == nil && e.Kind != disk.File {
		return "", nil
	} else if err != nil {
		return "", err
	}
	text, err := e.Read(MaxAnswer)
	return string(text), err
}

func gatherApplications(r *run, _ *inventory) ([]protocol.Item, error) {
	var status string
	err := persist(func() (err error) {
		status, err = r.readIfThere(dpkgStatus)
		return err
	})
	if err != nil {
		return nil, err
	}
	items := dpkgItems(status)
	// Asked without one, rpm would make a database.
	if !slices.ContainsFunc(rpmDatabases, func(dir string) bool {
		e, err := r.tree.Reach(dir)
		return err == nil && e.Kind == disk.Directory && errors.Is(e.CheckEmpty(), disk.ErrNotEmpty)
	}) {
		return items, nil
	}
	if err := r.unconfined(); err != nil {
		return items, shortfall("rpm was not asked: " + err.Error())
	}
	text, err := r.ask(command("rpm", "--query", "--all", "--nosignature", "--nodigest", "--queryformat", rpmItem))
	if errors.Is(err, errNoProgram) {
		return items, shortfall(err.Error())
	}
	return append(items, rpmItems(text)...), err
}

// dpkgItems lists the packages of a status file whose files are on the disk.
func dpkgItems(status string) (items []protocol.Item) {
	fields := map[string]string{}
	for line := range strings.Lines(status + "\n\n") {
		if strings.TrimSpace(line) != "" {
			// A line that goes on from the last starts with a space, and so matches no key.
			key, value, _ := strings.Cut(line, ":")
			fields[strings.ToLower(key)] = strings.TrimSpace(value)
			continue
		}
		state := fields["status"][strings.LastIndexByte(fields["status"], ' ')+1:]
		if fields["package"] != "" && state != "not-installed" && state != "config-files" {
			source, _, _ := strings.Cut(fields["source"], " ")
			items = append(items, protocol.Item{Name: fields["package"], Version: fields["version"], Manager: protocol.Dpkg, Details: map[string]string{
				"architecture": fields["architecture"], "source": source, "publisher": fields["maintainer"], "url": fields["homepage"], "summary": fields["description"],
			}})
		}
		clear(fields)
	}
	return items
}

func rpmItems(text string) (items []protocol.Item) {
	for line := range strings.Lines(text) {
		// rpm lists the keys that it trusts as packages.
		if f := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 6); len(f) == 6 && f[0] != "gpg-pubkey" {
			items = append(items, protocol.Item{Name: f[0], Version: f[1], Manager: protocol.RPM, Details: map[string]string{
				"architecture": f[2], "publisher": f[3], "url": f[4], "summary": f[5],
			}})
		}
	}
	return items
}

func gatherServices(r *run, _ *inventory) ([]protocol.Item, error) {
	if err := r.unconfined(); err != nil {
		return nil, shortfall("systemd was not asked: " + err.Error())
	}
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return nil, shortfall("systemd is not running")
	}
	files, err := r.ask(systemctl("list-unit-files", "--type=service", "--no-legend", "--full"))
	if err != nil {
		return nil, err
	}
	units, err := r.ask(systemctl("list-units", "--type=service", "--all", "--plain", "--no-legend", "--full"))
	return serviceItems(files, units), err
}

// serviceItems counts a unit that is not loaded as inactive, since systemd drops idle ones at will.
func serviceItems(files, units string) (items []protocol.Item) {
	details := map[string]map[string]string{}
	for line := range strings.Lines(files) {
		if f := strings.Fields(line); len(f) >= 2 && f[1] != "alias" && !strings.HasSuffix(f[0], "@.service") {
			details[f[0]] = map[string]string{"start": f[1], "state": "inactive"}
		}
	}
	for line := range strings.Lines(units) {
		// Unit, load state, active state, and more.
		if f := strings.Fields(line); len(f) >= 3 && f[2] != "inactive" {
			details[f[0]] = map[string]string{"start": details[f[0]]["start"], "state": f[2]}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(details)) {
		items = append(items, protocol.Item{Name: name, Details: details[name]})
	}
	return items
}
