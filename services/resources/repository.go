package resources

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"drover/models/spec"
	"drover/services/resources/disk"
)

var repositoryType = Type{
	Name:    "Repository",
	Summary: "A source of packages for apt or dnf.",
	Properties: []Property{
		{Name: "Name", Kind: KindLine, Required: true, valid: checkRepositoryName,
			Help: "It names the repository's files."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "Absent removes those files, and no packages."},
		{Name: "URL", Kind: KindLine, valid: checkRepositoryURL,
			Help: "Where it is, by `https`, `http` or `file`."},
		{Name: "Suites", Kind: KindList, Item: KindLine,
			Help: "For apt, which needs one: such as `bookworm`, or `./` for a flat repository."},
		{Name: "Components", Kind: KindList, Item: KindLine,
			Help: "For apt: such as `main`."},
		{Name: "Architectures", Kind: KindList, Item: KindLine,
			Help: "For apt. Unset, they are the machine's."},
		{Name: "Key", Kind: KindText, valid: checkRepositoryKey,
			Help: "The public key that signs it, in ASCII armour."},
		{Name: "KeyPath", Kind: KindPath, valid: checkKeyPath,
			Help: "A file that has the key, in the place of Key."},
		{Name: "Unsigned", Kind: KindBool, Default: "false",
			Help: "Trust it with no key."},
		managerProperty,
	},
	Timeout: 10 * time.Minute,
	check:   checkRepository,
	build:   buildRepository,
}

// repositoryName has what apt allows in the name of a source's file.
var repositoryName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

func checkRepositoryName(text string) error {
	if !repositoryName.MatchString(text) || len(text) > 100 {
		return fmt.Errorf("%s is not a name of up to 100 letters, digits, dots, - and _", spec.Quote(text))
	}
	return nil
}

func checkRepositoryURL(text string) error {
	u, err := url.Parse(text)
	switch {
	case strings.Contains(text, " "):
		return errors.New("has a space: give only the URL here, and write a space in it as %20")
	case err == nil && u.User != nil:
		return errors.New("has a user or password, which everyone on the machine could read: put them in the manager's own settings")
	case err == nil && u.Scheme == "file" && u.Path != "":
		return nil
	}
	return checkURL(text)
}

func checkRepositoryKey(text string) error {
	if text = strings.TrimSpace(text); text != "" && !strings.HasPrefix(text, "-----BEGIN PGP PUBLIC KEY BLOCK-----") {
		return errors.New("does not start with -----BEGIN PGP PUBLIC KEY BLOCK-----")
	}
	return nil
}

func checkKeyPath(text string) error {
	if strings.ContainsAny(text, " ,") {
		return errors.New("has a space or a comma, which apt and dnf read as two paths")
	}
	return nil
}

func checkRepository(p properties, errs *spec.Errors) {
	if p.text["Ensure"] != "Present" {
		return
	}
	if !p.given("URL") {
		errs.Add(propertyPath("URL"), "is required")
	}
	ways := 0
	for _, given := range []bool{strings.TrimSpace(p.text["Key"]) != "", p.has("KeyPath"), p.flag("Unsigned")} {
		if given {
			ways++
		}
	}
	if undecided := p.given("Key") != p.has("Key") || p.given("KeyPath") != p.has("KeyPath") || !p.has("Unsigned"); ways > 1 || ways == 0 && !undecided {
		errs.Add(propertyPath("Key"), "give one of Key, KeyPath and Unsigned: true")
	}
}

func buildRepository(p properties) planner {
	repo := &repository{
		name: p.text["Name"], manager: p.text["Manager"], absent: p.text["Ensure"] == "Absent", url: p.text["URL"], keyPath: p.text["KeyPath"],
		suites: p.list("Suites"), components: p.list("Components"), architectures: p.list("Architectures"),
	}
	// A key is often pasted with the indentation of its page.
	for line := range strings.Lines(strings.TrimSpace(p.text["Key"])) {
		repo.key += strings.TrimSpace(line) + "\n"
	}
	return repo
}

// repository is a source of packages, as one file that describes it and perhaps one with its key.
type repository struct {
	name, manager                     string
	absent                            bool
	url, key, keyPath                 string
	suites, components, architectures []string
}

func (repo *repository) Name() string { return "repository " + repo.name }

// Claims has the files of every manager that it may turn out to be for.
func (repo *repository) Claims() []Claim {
	var claims []Claim
	for _, m := range packageManagers {
		if repo.manager == "" || repo.manager == m.name() {
			source, key := m.repositoryPaths(repo.name)
			claims = append(claims, owns(source), owns(key))
		}
	}
	return claims
}

// repositoryFile is the text that one file had and should have. Empty text is no file.
type repositoryFile struct{ path, before, after string }

func (repo *repository) plan(r *run) (*change, error) {
	m, err := findManager(r, "a repository", repo.manager)
	if err != nil {
		return nil, err
	}
	var source, key repositoryFile
	source.path, key.path = m.repositoryPaths(repo.name)
	if !repo.absent {
		keyPath := repo.keyPath
		if key.after = repo.key; repo.key != "" {
			keyPath = key.path
		}
		if source.after, err = m.describeRepository(repo, keyPath); err != nil {
			return nil, err
		}
	}

	var all report
	var changed []repositoryFile
	for _, f := range []repositoryFile{key, source} {
		if f.before, err = readRepositoryFile(r, f.path); err != nil {
			return nil, err
		}
		if f.before == f.after {
			continue
		}
		var one report
		one.contents(f.side(f.before), f.side(f.after))
		all.note(f.path)
		all.body += one.body
		changed = append(changed, f)
	}
	if len(changed) == 0 {
		return nil, nil
	}
	return all.change(func() error {
		err := repo.put(r, m, changed)
		if err == nil {
			return nil
		}
		// One bad source would stop every refresh on the machine.
		for _, f := range changed {
			if undoErr := writeRepositoryFile(r, f.path, f.before); undoErr != nil {
				return fmt.Errorf("%w, and it could not be taken back: %w", err, undoErr)
			}
		}
		return fmt.Errorf("%w (the change was taken back)", err)
	}), nil
}

func (f repositoryFile) side(text string) side {
	if text == "" {
		return side{label: noFile}
	}
	return side{label: f.path, text: text, size: int64(len(text))}
}

func (repo *repository) put(r *run, m packageManager, files []repositoryFile) error {
	for _, f := range files {
		if err := writeRepositoryFile(r, f.path, f.after); err != nil {
			return err
		}
	}
	if repo.absent {
		return nil
	}
	for _, step := range m.tryRepository(repo.name) {
		if err := runLocked(r, m, step); err != nil {
			return err
		}
	}
	return nil
}

func readRepositoryFile(r *run, path string) (string, error) {
	found, err := r.tree.Look(path)
	switch {
	case err != nil, found.Kind == disk.Missing:
		return "", err
	case found.Kind != disk.File:
		return "", fmt.Errorf("%s is a %s, which Drover leaves alone", path, found.Kind)
	}
	text, err := found.Read(MaxDiffInput)
	return string(text), err
}

func writeRepositoryFile(r *run, path, text string) error {
	found, err := r.tree.Look(path)
	switch {
	case err != nil, text == "" && found.Kind == disk.Missing:
		return err
	case text == "":
		err = found.Remove()
	default:
		err = found.Write(text, disk.Meta{Mode: 0o644, UID: disk.Keep, GID: disk.Keep})
	}
	return cmp.Or(err, r.tree.Sync())
}
