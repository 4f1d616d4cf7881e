package resources

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// maxIndexAge is how old an index may be when Latest is applied.
const maxIndexAge = time.Hour

// packageManager is what differs between apt and dnf.
type packageManager interface {
	name() string
	// spell gives a package's name as the manager does.
	spell(name string) string
	// installed and upgrades use no network. upgrades maps names to their newer versions.
	installed(r *run) (packageDB, error)
	upgrades(r *run, names []string) (map[string]string, error)

	// locks lists the files that it locks, and sources the patterns of those that describe repositories.
	locks() []string
	sources() []string
	// recover finishes what an interrupted transaction left, as far as it can.
	recover(r *run) error
	refresh() program
	hold(names []string, held bool) program
	// prepare fetches what t needs, makes sure that it removes nothing else, and returns what carries it out.
	prepare(r *run, t *transaction) ([]program, error)

	// repositoryPaths says where a repository's description and key are kept.
	repositoryPaths(name string) (source, key string)
	describeRepository(repo *repository, keyPath string) (string, error)
	// tryRepository returns what reads the index of one repository, and fails if that cannot be done.
	tryRepository(name string) []program
}

var (
	packageManagers = []packageManager{apt{}, dnf{}}

	managerProperty = Property{Name: "Manager", Kind: KindChoice, Choices: []string{"apt", "dnf"},
		Help: "Unset, it is apt where dpkg has installed anything, and otherwise dnf."}
)

func findManager(r *run, what, name string) (packageManager, error) {
	if err := cmp.Or(r.wholeMachine(what), r.unconfined()); err != nil {
		return nil, err
	}
	if name != "" {
		return packageManagers[slices.IndexFunc(packageManagers, func(m packageManager) bool { return m.name() == name })], nil
	}
	if info, err := os.Stat(dpkgFolder + "/status"); err == nil && info.Size() > 0 {
		return apt{}, nil
	}
	if _, err := r.find("dnf"); err != nil {
		return nil, errors.New("this machine has neither apt nor dnf")
	}
	return dnf{}, nil
}

// installedPackage is zero for a package that is absent.
type installedPackage struct {
	name string
	// versions holds every way to write its version, the usual one first.
	versions []string
	held     bool
	// unfinished is the state in which an interruption left it.
	unfinished string
}

func (p installedPackage) whole() bool { return p.name != "" && p.unfinished == "" }

func (p installedPackage) state() string {
	if p.name == "" {
		return "absent"
	}
	return cmp.Or(p.unfinished, p.versions[0])
}

func (p installedPackage) hasVersion(want string) bool {
	prefix, open := strings.CutSuffix(want, "*")
	return slices.ContainsFunc(p.versions, func(v string) bool { return v == want || open && strings.HasPrefix(v, prefix) })
}

// packageDB holds what is installed, by its own names and by the virtual ones that it provides.
type packageDB struct{ real, virtual map[string]installedPackage }

func newPackageDB() packageDB {
	return packageDB{map[string]installedPackage{}, map[string]installedPackage{}}
}

func (db packageDB) find(name string, orProvider bool) installedPackage {
	if p, ok := db.real[name]; ok || !orProvider {
		return p
	}
	return db.virtual[name]
}

type (
	installedKey struct{ packageManager }
	upgradesKey  struct{ packageManager }
)

func installedPackages(r *run, m packageManager) (packageDB, error) {
	return remember(r, installedKey{m}, func() (packageDB, error) { return m.installed(r) })
}

// availableUpgrades asks once, for every state of the run that wants the latest.
func availableUpgrades(r *run, m packageManager) (map[string]string, error) {
	return remember(r, upgradesKey{m}, func() (map[string]string, error) {
		db, err := installedPackages(r, m)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, resource := range r.list {
			if set, ok := resource.planner.(*packageSet); ok && set.latest {
				for _, name := range set.names {
					if found := db.find(m.spell(name), true); found.name != "" {
						names = append(names, found.name)
					}
				}
			}
		}
		return m.upgrades(r, names)
	})
}

// indexStamp returns the file that says when the index was last refreshed, and
// what that file holds if the repositories are still the same.
func indexStamp(r *run, m packageManager) (path, fingerprint string, err error) {
	dir, err := r.private("packages")
	sum := sha256.New()
	for _, pattern := range m.sources() {
		names, _ := filepath.Glob(pattern) // the patterns are constants
		for _, name := range names {
			text, _ := os.ReadFile(name) // the manager will complain of one that cannot be read
			fmt.Fprintf(sum, "%q%q", name, text)
		}
	}
	return filepath.Join(dir, m.name()), fmt.Sprintf("%x", sum.Sum(nil)), err
}

// refreshIfStale refreshes the index if a repository has changed, or if maxAge is not zero and has passed.
func refreshIfStale(r *run, m packageManager, maxAge time.Duration) (refreshed bool, err error) {
	path, fingerprint, err := indexStamp(r, m)
	if err != nil {
		return false, err
	}
	if info, err := os.Stat(path); err == nil && (maxAge == 0 || time.Since(info.ModTime()).Abs() < maxAge) {
		if stamp, _ := os.ReadFile(path); string(stamp) == fingerprint {
			return false, nil
		}
	}
	return true, refreshIndex(r, m)
}

// refreshIndex goes on past a repository that cannot be reached, since the package may be in another.
func refreshIndex(r *run, m packageManager) error {
	path, fingerprint, err := indexStamp(r, m)
	if err != nil {
		return err
	}
	delete(r.remembered, upgradesKey{m})
	if err := tolerate(runLocked(r, m, m.refresh())); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(fingerprint), 0o600)
}

// tolerate drops the error of a program that ran to its end. What it printed is in the output.
func tolerate(err error) error {
	if _, ended := exited(err); ended {
		return nil
	}
	return err
}

// runLocked runs a program that takes the manager's locks, once they are free.
func runLocked(r *run, m packageManager, p program) error {
	for {
		if err := awaitLocks(r, m); err != nil {
			return err
		}
		err := r.exec(p)
		// Another program may have been quicker to take them.
		if _, taken := takenLock(m); err == nil || !taken || r.ctx.Err() != nil {
			return err
		}
	}
}

func awaitLocks(r *run, m packageManager) error {
	for told := false; ; told = true {
		lock, taken := takenLock(m)
		if !taken {
			return nil
		}
		if !told {
			r.show("Waiting for " + lock)
		}
		if err := r.rest(250 * time.Millisecond); err != nil {
			return fmt.Errorf("waited for %s: %w", lock, err)
		}
	}
}

func takenLock(m packageManager) (description string, taken bool) {
	for _, path := range m.locks() {
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		lock := unix.Flock_t{Type: unix.F_WRLCK, Whence: io.SeekStart}
		err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock)
		file.Close()
		if err == nil && lock.Type != unix.F_UNLCK {
			return fmt.Sprintf("%s, which process %d holds", path, lock.Pid), true
		}
	}
	return "", false
}
