package resources

import (
	"errors"
	"fmt"
	"math"
	"os/user"
	"strconv"
	"strings"

	"drover/services/resources/disk"
)

// MaxAccountFile bounds a root's etc/passwd or etc/group, in bytes.
const MaxAccountFile = 64 << 20

var errNoAccount = errors.New("does not exist")

// accountKind is users or groups.
type accountKind struct {
	noun string
	file string
	// systemID and systemName ask this machine, and return "" for one that it lacks.
	systemID   func(name string) (string, error)
	systemName func(id string) string
}

var (
	users = &accountKind{
		noun: "user", file: "/etc/passwd",
		systemID: func(name string) (string, error) {
			u, err := user.Lookup(name)
			if err != nil {
				return "", unless[user.UnknownUserError](err)
			}
			return u.Uid, nil
		},
		systemName: func(id string) string {
			if u, err := user.LookupId(id); err == nil {
				return u.Username
			}
			return ""
		},
	}
	groups = &accountKind{
		noun: "group", file: "/etc/group",
		systemID: func(name string) (string, error) {
			g, err := user.LookupGroup(name)
			if err != nil {
				return "", unless[user.UnknownGroupError](err)
			}
			return g.Gid, nil
		},
		systemName: func(id string) string {
			if g, err := user.LookupGroupId(id); err == nil {
				return g.Name
			}
			return ""
		},
	}
)

func unless[E error](err error) error {
	if _, ok := errors.AsType[E](err); ok {
		return nil
	}
	return err
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// parseID refuses the largest number, which chown reads as "leave it".
func parseID(text string) (int, error) {
	id, err := strconv.ParseUint(text, 10, 32)
	if err != nil || id == math.MaxUint32 {
		return 0, fmt.Errorf("%s is not a number from 0 to %d", text, uint32(math.MaxUint32-1))
	}
	return int(id), nil
}

func checkAccount(text string) error {
	switch {
	case isNumber(text):
		_, err := parseID(text)
		return err
	case strings.Contains(text, ":"):
		return fmt.Errorf("%q has a colon: give Owner and Group apart", text)
	case text[0] == '-' || strings.ContainsAny(text, "/,"):
		return fmt.Errorf("%q is not the name or number of a user or group", text)
	}
	return nil
}

// accounts answers questions about users or groups for the length of one run.
type accounts struct {
	kind *accountKind
	tree *disk.Tree
	// ids and names are nil until the first question.
	ids, names map[string]string
	// fromRoot says that they hold the whole of a root's own file.
	fromRoot bool
}

func (a *accounts) forget() { a.ids, a.names, a.fromRoot = nil, nil, false }

func (a *accounts) load() error {
	if a.ids != nil {
		return nil
	}
	var text []byte
	if a.tree.Root() != "/" {
		entry, err := a.tree.Look(a.kind.file)
		if err != nil {
			return err
		}
		if a.fromRoot = entry.Kind != disk.Missing; a.fromRoot {
			if text, err = entry.Read(MaxAccountFile); err != nil {
				return err
			}
		}
	}
	a.ids, a.names = map[string]string{}, map[string]string{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) < 3 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		name, id := fields[0], fields[2]
		if a.ids[name] == "" {
			a.ids[name] = id
		}
		if a.names[id] == "" {
			a.names[id] = name
		}
	}
	return nil
}

// id returns the number of an account, and disk.Keep for none.
func (a *accounts) id(name string) (int, error) {
	switch {
	case name == "":
		return disk.Keep, nil
	case isNumber(name):
		return parseID(name)
	}
	if err := a.load(); err != nil {
		return 0, fmt.Errorf("look up the %s %q: %w", a.kind.noun, name, err)
	}
	id := a.ids[name]
	if id == "" && a.fromRoot {
		return 0, fmt.Errorf("the %s %q %w in the root's %s", a.kind.noun, name, errNoAccount, a.kind.file)
	}
	if id == "" {
		var err error
		if id, err = a.kind.systemID(name); err != nil {
			return 0, fmt.Errorf("look up the %s %q: %w", a.kind.noun, name, err)
		}
		if id == "" {
			return 0, fmt.Errorf("the %s %q %w on this machine", a.kind.noun, name, errNoAccount)
		}
		a.ids[name] = id
	}
	return parseID(id)
}

// name is for messages, so the number will do when no name can be found.
func (a *accounts) name(number int) string {
	id := strconv.Itoa(number)
	if a.load() != nil {
		return id
	}
	name, known := a.names[id]
	if !known && !a.fromRoot {
		name = a.kind.systemName(id)
		a.names[id] = name
	}
	if name == "" {
		return id
	}
	return printable(name)
}
