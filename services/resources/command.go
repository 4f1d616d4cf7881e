package resources

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"drover/services/resources/disk"
)

var commandType = Type{
	Name:    "Command",
	Summary: "A shell script, for what no other type does.",
	Properties: slices.Concat([]Property{
		{Name: "Run", Kind: KindText, Required: true, valid: checkScript,
			Help: "The script. It stops at the first line that fails."},
		{Name: "Creates", Kind: KindPath,
			Help: "A guard: it runs only while nothing is at this path."},
		{Name: "Unless", Kind: KindText, valid: checkArgument,
			Help: "A guard: it runs only while this script fails."},
		{Name: "OnlyIf", Kind: KindText, valid: checkArgument,
			Help: "A guard: it runs only while this script succeeds."},
		{Name: "OnlyWhenNotified", Kind: KindBool, Default: "false",
			Help: "It runs only after a state that notifies it has changed."},
	}, scriptProperties),
	Reacts: true,
	check:  checkEnvironment,
	build:  buildCommand,
}

func buildCommand(p properties) planner {
	// A blank guard is none, so that a parameter can leave it out.
	guard := func(name string) string {
		if checkScript(p.text[name]) != nil {
			return ""
		}
		return p.text[name]
	}
	return &shellCommand{
		script: p.text["Run"], setting: buildScriptSetting(p), onlyNotified: p.flag("OnlyWhenNotified"),
		creates: p.text["Creates"], unless: guard("Unless"), onlyIf: guard("OnlyIf"),
	}
}

// shellCommand is a script, and the guards that say whether it has to run.
type shellCommand struct {
	script                  string
	setting                 scriptSetting
	creates, unless, onlyIf string
	onlyNotified            bool
}

func (c *shellCommand) Name() string { return scriptName(c.script) }

func (c *shellCommand) Claims() []Claim {
	if c.creates == "" {
		return nil
	}
	return []Claim{watches(c.creates)}
}

func (c *shellCommand) plan(r *run) (*change, error) {
	if err := r.wholeMachine("a command"); err != nil || c.onlyNotified {
		return nil, err
	}
	if c.creates == "" && c.unless == "" && c.onlyIf == "" {
		return c.planOnce(r)
	}
	return c.planGuarded(r, "")
}

func (c *shellCommand) react(r *run) (*change, error) {
	ch, err := c.planGuarded(r, "would run")
	if ch != nil {
		ch.unverified = true
	}
	return ch, err
}

// planGuarded runs the script if every guard lets it. A guard's own reason goes before the given one.
func (c *shellCommand) planGuarded(r *run, reason string) (*change, error) {
	if c.onlyIf != "" {
		reason = "OnlyIf succeeds"
	}
	if c.unless != "" {
		reason = "Unless fails"
	}
	if c.creates != "" {
		if there, err := pathTaken(c.creates); there || err != nil {
			return nil, err
		}
		reason = c.creates + " is missing"
	}
	for _, guard := range []struct {
		name, script string
		runsOn       bool
	}{{"OnlyIf", c.onlyIf, true}, {"Unless", c.unless, false}} {
		if guard.script == "" {
			continue
		}
		p, err := c.setting.program(r, guard.script)
		if err != nil {
			return nil, err
		}
		err = r.launch(p, io.Discard, io.Discard)
		switch status, answered := exited(err); {
		case !answered:
			return nil, fmt.Errorf("%s: %w", guard.name, err)
		case (status == 0) != guard.runsOn:
			return nil, nil
		}
	}
	return c.running(r, reason), nil
}

// planOnce stands a marker in for the guard that a command lacks.
func (c *shellCommand) planOnce(r *run) (*change, error) {
	dir, err := r.private("commands")
	if err != nil {
		return nil, err
	}
	s := c.setting
	marker := fmt.Sprintf("/%x", sha256.Sum256(fmt.Appendf(nil, "%q", [][]string{{c.script, s.user, s.group, s.dir}, s.arguments, s.environment})))
	if ran, err := pathTaken(filepath.Join(dir, marker)); ran || err != nil {
		return nil, err
	}
	ch := c.running(r, "it has not run yet")
	run := ch.commit
	ch.commit = func() error {
		if err := run(); err != nil {
			return err
		}
		tree := disk.NewTree(dir, true)
		defer tree.Close()
		entry, err := tree.Look(marker)
		if err == nil {
			err = errors.Join(entry.Write("", disk.Meta{Mode: 0o600, UID: disk.Keep, GID: disk.Keep}), tree.Sync())
		}
		if err != nil {
			return fmt.Errorf("it ran, but that could not be noted: %w", err)
		}
		return nil
	}
	return ch, nil
}

// running is the change that runs the script.
func (c *shellCommand) running(r *run, reason string) *change {
	var rep report
	rep.note(reason)
	rep.contents(side{label: noFile}, side{label: "script", text: endLine(c.script), size: int64(len(c.script))})
	ch := rep.change(nil)
	ch.answers = true
	ch.commit = func() error {
		p, err := c.setting.program(r, c.script)
		if err != nil {
			return err
		}
		ch.message = "ran"
		return r.exec(p)
	}
	return ch
}

func endLine(text string) string {
	if text == "" || text[len(text)-1] == '\n' {
		return text
	}
	return text + "\n"
}

// pathTaken reports whether anything is at a path of this machine.
func pathTaken(path string) (bool, error) {
	_, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	return err == nil, err
}
