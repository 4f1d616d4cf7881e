// Package promises writes down what a release promises to scripts, agents and databases, and finds where a later build breaks that.
package promises

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Promise is the form of one thing.
type Promise struct {
	Form string
	// Required says that it must be there whenever its parent is.
	Required bool
}

// List has promises by name. A name is its parent's and one more word.
type List map[string]Promise

// The files of a release's folder.
const (
	apiFile        = "openapi.json"
	protocolFile   = "protocol.txt"
	commandsFile   = "commands.txt"
	migrationsFile = "migrations.txt"
)

// Write keeps this build's promises in dir. Root is the repository's.
func Write(root, dir string) error {
	protocol, err := ofProtocol(root)
	if err != nil {
		return err
	}
	migrations, err := ofMigrations()
	if err != nil {
		return err
	}
	document, err := json.MarshalIndent(json.RawMessage(ofAPI()), "", " ")
	if err != nil {
		return err
	}
	write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644) }
	return errors.Join(write(apiFile, string(document)+"\n"), write(protocolFile, protocol.String()),
		write(commandsFile, ofCommands().String()), write(migrationsFile, migrations.String()))
}

const required = "required"

// String has a line for each promise, with tabs between its parts.
func (l List) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(l)) {
		text.WriteString(name + "\t" + l[name].Form)
		if l[name].Required {
			text.WriteString("\t" + required)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func parse(text string) List {
	l := List{}
	for line := range strings.Lines(text) {
		name, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		form, flag, _ := strings.Cut(rest, "\t")
		l[name] = Promise{form, flag == required}
	}
	return l
}

// brokenBy lists what is gone, has another form or is newly required. Other additions break nothing.
func (l List) brokenBy(now List) (breaks []string) {
	for name, was := range l {
		_, parentStays := now[parent(name)]
		switch is, stays := now[name]; {
		case !stays && (parentStays || parent(name) == ""):
			breaks = append(breaks, name+" is gone")
		case stays && is.Form != was.Form:
			breaks = append(breaks, fmt.Sprintf("%s was %s, and is now %s", name, was.Form, is.Form))
		}
	}
	for name, is := range now {
		if _, parentIsOld := l[parent(name)]; parentIsOld && is.Required && !l[name].Required {
			breaks = append(breaks, name+" is newly required")
		}
	}
	slices.Sort(breaks)
	return breaks
}

func parent(name string) string { return name[:max(0, strings.LastIndex(name, " "))] }
