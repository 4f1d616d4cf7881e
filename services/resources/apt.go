package resources

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	dpkgFolder = "/var/lib/dpkg"
	dpkgFormat = "${Package}\t${Architecture}\t${Version}\t${Status}\t${Provides}\n"
)

// apt manages the packages of Debian and its kin.
type apt struct{}

func (apt) name() string { return "apt" }

func (apt) spell(name string) string { return strings.ToLower(name) }

func (apt) locks() []string {
	return []string{dpkgFolder + "/lock-frontend", dpkgFolder + "/lock", "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock"}
}

func (apt) sources() []string {
	return []string{"/etc/apt/sources.list", "/etc/apt/sources.list.d/*", dpkgFolder + "/arch"}
}

// unattended is a program of apt or dpkg whose packages' scripts ask nothing, and restart nothing else.
func unattended(args ...string) program {
	p := command(args...)
	p.env = []string{
		"DEBIAN_FRONTEND=noninteractive", "UCF_FORCE_CONFFOLD=1",
		"APT_LISTCHANGES_FRONTEND=none", "APT_LISTBUGS_FRONTEND=none", "NEEDRESTART_MODE=l",
	}
	return p
}

func aptGet(args ...string) program {
	return unattended(append([]string{
		"apt-get", "--quiet", "--yes",
		"-o", "DPkg::Lock::Timeout=-1",
		"-o", "DPkg::Options::=--force-confold",
		"-o", "DPkg::Use-Pty=false",
		"-o", "APT::Get::AutomaticRemove=false",
		// Otherwise an unknown name with a dot or a plus is read as a regular expression.
		"-o", "APT::Cmd::Pattern-Only=true",
	}, args...)...)
}

func (apt) installed(r *run) (packageDB, error) {
	text, err := r.ask(command("dpkg-query", "--show", "--showformat", dpkgFormat))
	return parseDpkg(text), err
}

func parseDpkg(text string) packageDB {
	var rows [][]string
	native := ""
	for line := range strings.Lines(text) {
		if row := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(row) == 5 {
			rows = append(rows, row)
			if row[0] == "dpkg" {
				native = row[1]
			}
		}
	}
	db := newPackageDB()
	for _, row := range rows {
		name, arch, status := row[0], row[1], strings.Fields(row[3])
		if len(status) != 3 || status[2] == "not-installed" || status[2] == "config-files" {
			continue
		}
		suffix := ""
		if arch != native && arch != "all" {
			suffix = ":" + arch
		}
		p := installedPackage{name: name + suffix, versions: []string{row[2]}, held: status[0] == "hold"}
		if status[1] != "ok" || status[2] != "installed" && !strings.HasPrefix(status[2], "triggers-") {
			p.unfinished = status[2]
		}
		db.real[p.name], db.real[name+":"+arch] = p, p
		for provided := range strings.SplitSeq(row[4], ",") {
			if words := strings.Fields(provided); len(words) > 0 && !db.virtual[words[0]+suffix].whole() {
				db.virtual[words[0]+suffix] = p
			}
		}
	}
	return db
}

func (apt) upgrades(r *run, names []string) (map[string]string, error) {
	text, err := r.ask(command(append([]string{"apt-cache", "policy", "--"}, names...)...))
	return parseAptPolicy(text), err
}

func parseAptPolicy(text string) map[string]string {
	newer := map[string]string{}
	var name, installed string
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) == 1 && line[0] != ' ':
			name = strings.TrimSuffix(words[0], ":")
		case len(words) != 2:
		case words[0] == "Installed:":
			installed = words[1]
		case words[0] == "Candidate:" && words[1] != installed && words[1] != "(none)":
			newer[name] = words[1]
		}
	}
	return newer
}

// recover lets the transaction go on whatever comes of it, because that may remove the package at fault.
func (a apt) recover(r *run) error {
	journal, _ := os.ReadDir(dpkgFolder + "/updates")
	for i, step := range []program{
		unattended("dpkg", "--force-confold", "--configure", "--pending"),
		aptGet("install", "--fix-broken", "--no-remove"),
	} {
		db, err := a.installed(r)
		if err != nil {
			return err
		}
		interrupted := i == 0 && len(journal) > 0
		for _, p := range db.real {
			interrupted = interrupted || !p.whole()
		}
		if !interrupted {
			break
		}
		if err := tolerate(runLocked(r, a, step)); err != nil {
			return err
		}
	}
	return nil
}

func (apt) refresh() program { return aptGet("update") }

func (apt) hold(names []string, held bool) program {
	verb := "unhold"
	if held {
		verb = "hold"
	}
	return unattended(append([]string{"apt-mark", verb, "--"}, names...)...)
}

func (a apt) prepare(r *run, t *transaction) ([]program, error) {
	options, targets := []string{"install"}, slices.Clone(t.upgrade)
	for _, p := range t.install {
		if p.version != "" {
			options, p.name = []string{"install", "--allow-downgrades"}, p.name+"="+p.version
		}
		targets = append(targets, p.name)
	}
	for _, name := range t.remove {
		targets = append(targets, name+"-")
	}
	install := func(more ...string) program { return aptGet(slices.Concat(options, more, []string{"--"}, targets)...) }

	text, err := r.ask(install("--simulate"))
	if err != nil {
		// Which dependency is unmet, or which packages provide a name, is said only there.
		for line := range strings.Lines(text) {
			r.show(printable(strings.TrimSpace(line)))
		}
		return nil, err
	}
	if others := slices.DeleteFunc(aptRemovals(text), func(name string) bool { return slices.Contains(t.remove, name) }); len(others) > 0 {
		return nil, collateralError(others)
	}
	if len(t.remove) == 0 {
		options = append(options, "--no-remove")
	}
	return []program{install()}, runLocked(r, a, install("--download-only", "--quiet"))
}

func aptRemovals(simulation string) []string {
	var names []string
	for line := range strings.Lines(simulation) {
		if words := strings.Fields(line); len(words) > 1 && (words[0] == "Remv" || words[0] == "Purg") {
			names = append(names, words[1])
		}
	}
	return names
}

func (apt) repositoryPaths(name string) (source, key string) {
	return "/etc/apt/sources.list.d/" + name + ".sources", "/etc/apt/keyrings/drover-" + name + ".asc"
}

func (apt) describeRepository(repo *repository, keyPath string) (string, error) {
	if len(repo.suites) == 0 {
		return "", errors.New("apt needs Suites, such as bookworm, or ./ for a flat repository")
	}
	var text strings.Builder
	field := func(name string, values ...string) {
		if value := strings.Join(values, " "); value != "" {
			fmt.Fprintf(&text, "%s: %s\n", name, value)
		}
	}
	field("Types", "deb")
	field("URIs", repo.url)
	field("Suites", repo.suites...)
	field("Components", repo.components...)
	field("Architectures", repo.architectures...)
	field("Signed-By", keyPath)
	if keyPath == "" {
		field("Trusted", "yes")
	}
	return text.String(), nil
}

func (a apt) tryRepository(name string) []program {
	source, _ := a.repositoryPaths(name)
	return []program{
		// This reads all the sources, and so finds one that the new one contradicts.
		aptGet("indextargets", "--no-release-info", "Identifier: none"),
		aptGet("update", "--no-list-cleanup", "-o", "APT::Update::Error-Mode=any", "-o", "Dir::Etc::SourceList="+source, "-o", "Dir::Etc::SourceParts=-"),
	}
}
