package resources

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"drover/models/spec"
)

var packageType = Type{
	Name:    "Package",
	Summary: "Packages from the machine's repositories, through apt or dnf.",
	Properties: []Property{
		{Name: "Name", Kind: KindList, Item: KindLine, Required: true, valid: checkPackageName,
			Help: "One package or several."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent", "Latest"},
			Help: "Present never upgrades. Latest follows the index."},
		{Name: "Version", Kind: KindLine, valid: checkPackageVersion,
			Help: "The version to upgrade or downgrade to. A `*` at its end matches any rest."},
		{Name: "Hold", Kind: KindBool,
			Help: "Whether other upgrades must leave it alone. Unset, a hold is kept and obeyed."},
		managerProperty,
	},
	Timeout: 30 * time.Minute,
	check:   checkPackage,
	build:   buildPackage,
}

var (
	// To apt a last "-" means removal, and to both a path or a pattern means other packages.
	packageName    = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9+._-]*[A-Za-z0-9+])?(:[a-z0-9-]*[a-z0-9])?$`)
	packageVersion = regexp.MustCompile(`^[0-9]([A-Za-z0-9.+~^:_-]*[A-Za-z0-9*+~])?$`)
)

func checkPackageName(text string) error {
	switch {
	case strings.HasSuffix(text, ".rpm"), strings.HasSuffix(text, ".deb"):
		return fmt.Errorf("%s is a file: give the name of a package in a repository", spec.Quote(text))
	case strings.Contains(text, "="):
		return fmt.Errorf("%s is not a package's name: give Version apart", spec.Quote(text))
	case strings.Contains(text, " "):
		return fmt.Errorf("%s is not a package's name: put commas between names", spec.Quote(text))
	case !packageName.MatchString(text):
		return fmt.Errorf("%s is not a package's name", spec.Quote(text))
	}
	return nil
}

func checkPackageVersion(text string) error {
	if !packageVersion.MatchString(text) {
		return fmt.Errorf("%s is not a version such as 1.22.1-9 or 1.22.*", spec.Quote(text))
	}
	return nil
}

func checkPackage(p properties, errs *spec.Errors) {
	if p.text["Ensure"] != "Latest" {
		return
	}
	if p.has("Version") {
		errs.Add(propertyPath("Version"), "cannot stand beside Ensure: Latest")
	}
	if p.flag("Hold") {
		errs.Add(propertyPath("Hold"), "cannot be true beside Ensure: Latest")
	}
}

func buildPackage(p properties) planner {
	set := &packageSet{
		names: distinct(p.list("Name")), manager: p.text["Manager"], hold: p.choice("Hold"),
		absent: p.text["Ensure"] == "Absent", latest: p.text["Ensure"] == "Latest",
	}
	if !set.absent {
		set.version = p.text["Version"]
	}
	return set
}

// packageSet is the packages of one state.
type packageSet struct {
	names          []string
	manager        string
	absent, latest bool
	version        string
	hold           wish
}

func (s *packageSet) Name() string {
	const shown = 3
	if more := len(s.names) - shown; more > 0 {
		return fmt.Sprintf("package %s and %d more", strings.Join(s.names[:shown], ", "), more)
	}
	return "package " + cmp.Or(strings.Join(s.names, ", "), "(none)")
}

func (s *packageSet) Claims() []Claim {
	claims := make([]Claim, len(s.names))
	for i, name := range s.names {
		claims[i] = holds("package", name)
	}
	return claims
}

func (s *packageSet) plan(r *run) (*change, error) {
	m, err := findManager(r, "a package", s.manager)
	if err != nil {
		return nil, err
	}
	if s.latest && r.apply {
		// The index is only a cache, and without this Latest would never learn of an upgrade.
		if _, err := refreshIfStale(r, m, maxIndexAge); err != nil {
			return nil, err
		}
	}
	var t transaction
	if err := t.add(r, m, s); err != nil || len(t.report.notes) == 0 {
		return nil, err
	}
	c := t.report.change(nil)
	c.together = func(members []planner) error { return commitPackages(r, members) }
	return c, nil
}

// transaction is what a manager has to do for some states.
type transaction struct {
	install         []packageRequest
	upgrade, remove []string
	hold, release   []string
	report          report
}

// packageRequest is a package to install, in any version if none is given.
type packageRequest struct{ name, version string }

func (t *transaction) add(r *run, m packageManager, s *packageSet) error {
	db, err := installedPackages(r, m)
	if err != nil {
		return err
	}
	for _, name := range s.names {
		name = m.spell(name)
		found := db.find(name, !s.absent && s.version == "")
		want, err := s.wanted(r, m, found)
		if err != nil {
			return err
		}
		if want != "" {
			if found.held && s.hold == indifferent {
				return fmt.Errorf("%s is held at %s: set Hold to let Drover change it", found.name, found.state())
			}
			t.describe(cmp.Or(found.name, name), found.state(), want)
			switch {
			case s.absent:
				t.remove = append(t.remove, found.name)
			case s.latest && found.whole():
				t.upgrade = append(t.upgrade, found.name)
			default:
				t.install = append(t.install, packageRequest{name, s.version})
			}
		}
		if found.held && (want != "" || s.hold == wishNo) {
			t.release = append(t.release, found.name)
		}
		if s.hold == wishYes && !s.absent && found.name != "" && !found.held {
			t.hold = append(t.hold, found.name)
		}
		if !s.absent && s.hold.denies(found.held) {
			label := map[bool]string{true: "held", false: "not held"}
			t.describe(cmp.Or(found.name, name), label[found.held], label[!found.held])
		}
	}
	return nil
}

func (t *transaction) describe(name, from, to string) {
	t.report.note(printable(name + " " + from + " → " + to))
	t.report.header("old %[1]s %[2]s\nnew %[1]s %[3]s", name, printable(from), printable(to))
}

// wanted says what found should become, or "" if it is right.
func (s *packageSet) wanted(r *run, m packageManager, found installedPackage) (string, error) {
	switch {
	case s.absent && found.name == "":
		return "", nil
	case s.absent:
		return "absent", nil
	case !found.whole(), s.version != "" && !found.hasVersion(s.version):
		return cmp.Or(s.version, "installed"), nil
	case s.latest:
		newer, err := availableUpgrades(r, m)
		return newer[found.name], err
	}
	return "", nil
}

// commitPackages gives each manager one transaction for all its members.
func commitPackages(r *run, members []planner) error {
	var managers []packageManager
	sets := map[packageManager][]*packageSet{}
	for _, member := range members {
		set := member.(*packageSet)
		m, err := findManager(r, "a package", set.manager)
		if err != nil {
			return err
		}
		if !slices.Contains(managers, m) {
			managers = append(managers, m)
		}
		sets[m] = append(sets[m], set)
	}
	for _, m := range managers {
		if err := transact(r, m, sets[m]); err != nil {
			return err
		}
	}
	return nil
}

func transact(r *run, m packageManager, sets []*packageSet) error {
	plan := func() (t transaction, err error) {
		clear(r.remembered)
		for _, set := range sets {
			err = cmp.Or(err, t.add(r, m, set))
		}
		return t, err
	}
	// What was planned may be out of date once another program lets go of the lock.
	if err := awaitLocks(r, m); err != nil {
		return err
	}
	if err := m.recover(r); err != nil {
		return err
	}
	t, err := plan()
	if err != nil {
		return err
	}
	if err := setHolds(r, m, t.release, false); err != nil {
		return err
	}
	failure := t.carryOut(r, m)
	// Holds go back on after a failure too, and a virtual name's provider is known only now.
	if t, err = plan(); err == nil {
		err = setHolds(r, m, t.hold, true)
	}
	return cmp.Or(failure, err)
}

func setHolds(r *run, m packageManager, names []string, held bool) error {
	if len(names) == 0 {
		return nil
	}
	return runLocked(r, m, m.hold(names, held))
}

func (t *transaction) carryOut(r *run, m packageManager) error {
	fetches := len(t.install)+len(t.upgrade) > 0
	if !fetches && len(t.remove) == 0 {
		return nil
	}
	fresh := !fetches
	if fetches {
		var err error
		if fresh, err = refreshIfStale(r, m, 0); err != nil {
			return err
		}
	}
	steps, err := m.prepare(r, t)
	// An unknown package or version, or one that has left the mirror, is what an old index looks like.
	if _, failed := errors.AsType[*exitError](err); failed && !fresh {
		if err := refreshIndex(r, m); err != nil {
			return err
		}
		steps, err = m.prepare(r, t)
	}
	for _, step := range steps {
		if err == nil {
			err = runLocked(r, m, step)
		}
	}
	return err
}

// collateralError says that a transaction would remove packages that no state names.
func collateralError(names []string) error {
	slices.Sort(names)
	return fmt.Errorf("this would also remove %s: to allow that, list them with Ensure: Absent next to this state",
		printable(strings.Join(slices.Compact(names), ", ")))
}
