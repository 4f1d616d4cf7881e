package resources

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

const rpmFormat = `%{NAME}\t%{ARCH}\t%{EPOCHNUM}\t%{VERSION}\t%{RELEASE}\t[%{PROVIDENAME} ]\n`

// dnf manages the packages of Fedora, Red Hat and their kin.
type dnf struct{}

func (dnf) name() string { return "dnf" }

func (dnf) spell(name string) string { return name }

// locks are rpm's. dnf waits for its own.
func (dnf) locks() []string {
	return []string{"/var/lib/rpm/.rpm.lock", "/usr/lib/sysimage/rpm/.rpm.lock"}
}

func (dnf) sources() []string { return []string{"/etc/yum.repos.d/*.repo", "/etc/dnf/vars/*"} }

// dnfCredentials matches them among the settings that dnf prints when a repository has no key.
var dnfCredentials = regexp.MustCompile(`^(proxy|(proxy_)?(username|password)): `)

// dnfCommand has no "--" before names, which some versions refuse. No valid name starts with "-".
func dnfCommand(args ...string) program {
	p := command(append([]string{"dnf", "--assumeyes", "--setopt=exit_on_lock=False", "--setopt=clean_requirements_on_remove=False"}, args...)...)
	p.omit = dnfCredentials
	return p
}

func (dnf) installed(r *run) (packageDB, error) {
	text, err := r.ask(command("rpm", "--query", "--all", "--nosignature", "--nodigest", "--queryformat", rpmFormat))
	// Either file is missing where nothing was ever held.
	list, _ := os.ReadFile("/etc/dnf/plugins/versionlock.list")
	toml, _ := os.ReadFile("/etc/dnf/versionlock.toml")
	return parseRPM(text, string(list)+"\n"+string(toml)), err
}

// versionLock matches a hold of dnf 4, such as "bash-0:5.1-2.*", or of dnf 5.
var versionLock = regexp.MustCompile(`(?m)^(?:(\w\S*)-\d+:\S+|name = "(\S+)")\s*$`)

func parseRPM(text, locks string) packageDB {
	held := map[string]bool{}
	for _, match := range versionLock.FindAllStringSubmatch(locks, -1) {
		held[match[1]+match[2]] = true
	}
	db := newPackageDB()
	for line := range strings.Lines(text) {
		row := strings.Split(line, "\t")
		if len(row) != 6 {
			continue
		}
		name, arch, epoch, version, full := row[0], row[1], row[2]+":", row[3], row[3]+"-"+row[4]
		var p installedPackage
		for _, key := range []string{name + "." + arch, name} {
			// A kernel, or a library for two architectures, is installed more than once.
			p = installedPackage{name: key, held: held[name], versions: append(db.real[key].versions, full, version, epoch+full, epoch+version)}
			db.real[key] = p
		}
		for provided := range strings.FieldsSeq(row[5]) {
			db.virtual[provided] = p
		}
	}
	return db
}

func (dnf) upgrades(r *run, names []string) (map[string]string, error) {
	text, err := r.ask(dnfCommand(append([]string{
		"--quiet", "--cacheonly", "--setopt=*.skip_if_unavailable=True",
		"repoquery", "--upgrades", "--latest-limit=1", `--queryformat=%{name} %{arch} %{evr}\n`,
	}, names...)...))
	newer := map[string]string{}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) == 3 {
			newer[words[0]], newer[words[0]+"."+words[1]] = words[2], words[2]
		}
	}
	return newer, err
}

// recover has nothing to do: rpm records a package only once it is in place.
func (dnf) recover(*run) error { return nil }

func (dnf) refresh() program {
	return dnfCommand("--refresh", "--setopt=*.skip_if_unavailable=True", "makecache")
}

func (dnf) hold(names []string, held bool) program {
	verb := "delete"
	if held {
		verb = "add"
	}
	return dnfCommand(append([]string{"--setopt=*.skip_if_unavailable=True", "versionlock", verb}, names...)...)
}

// rpmDependent matches the package in "a is needed by (installed) b-1.0-1.noarch".
var rpmDependent = regexp.MustCompile(`is needed by \(installed\) (\S+)-[^-\s]+-[^-\s]+`)

// prepare gives each verb a transaction, since dnf's command line takes only one.
func (d dnf) prepare(r *run, t *transaction) ([]program, error) {
	var steps []program
	if len(t.remove) > 0 {
		var others []string
		var last lastLine
		lines := &lineWriter{line: func(line string) {
			if last.note(line); rpmDependent.MatchString(line) {
				others = append(others, rpmDependent.FindStringSubmatch(line)[1])
			}
		}}
		err := r.launch(command(append([]string{"rpm", "--erase", "--test", "--allmatches", "--"}, t.remove...)...), lines, lines)
		if lines.flush(); len(others) > 0 {
			return nil, collateralError(others)
		} else if err != nil {
			return nil, last.explain(err)
		}
		steps = append(steps, dnfCommand(append([]string{"remove"}, t.remove...)...))
	}
	var targets []string
	for _, p := range t.install {
		targets = append(targets, strings.TrimSuffix(p.name+"-"+p.version, "-"))
	}
	if len(targets) > 0 {
		// Only the download may replace what is in the way, which the step before has removed by then.
		err := runLocked(r, d, dnfCommand(slices.Concat([]string{"--setopt=strict=True", "install", "--downloadonly", "--allowerasing"}, targets)...))
		if err != nil {
			return nil, err
		}
		steps = append(steps, dnfCommand(append([]string{"install"}, targets...)...))
	}
	if len(t.upgrade) > 0 {
		steps = append(steps, dnfCommand(append([]string{"upgrade"}, t.upgrade...)...))
	}
	return steps, nil
}

func (dnf) repositoryPaths(name string) (source, key string) {
	return "/etc/yum.repos.d/" + name + ".repo", "/etc/pki/rpm-gpg/drover-" + name + ".asc"
}

func (dnf) describeRepository(repo *repository, keyPath string) (string, error) {
	signing := "gpgcheck=0"
	if keyPath != "" {
		signing = "gpgcheck=1\ngpgkey=file://" + keyPath
	}
	return fmt.Sprintf("[%[1]s]\nname=%[1]s\nbaseurl=%s\nenabled=1\n%s\n", repo.name, repo.url, signing), nil
}

func (dnf) tryRepository(name string) []program {
	return []program{dnfCommand("--refresh", "--repo="+name, "--setopt=*.skip_if_unavailable=False", "makecache")}
}
