package resources

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"drover/services/resources/disk"
)

var validateProperty = Property{Name: "Validate", Kind: KindText,
	Help: "A shell command that must [accept the result](#validation). `%s` names the new file before it is in place."}

// stagedVariable carries the path, so that nothing in a name is read by the shell.
const stagedVariable = "DROVER_FILE"

var placeholders = strings.NewReplacer(`%%s`, `%s`,
	`"%s"`, `"$`+stagedVariable+`"`, `'%s'`, `"$`+stagedVariable+`"`, `%s`, `"$`+stagedVariable+`"`)

var errRejected = errors.New("Validate rejected the change") //nolint:staticcheck // the name of a property

// safeguards is what stands between a change to a file and a loss.
type safeguards struct {
	// validate is a script. If staged, it judges a new file beside its place, and else the change in place.
	validate string
	staged   bool
	backup   bool
}

func safeguardsOf(p properties) safeguards {
	script := strings.TrimSpace(p.text["Validate"])
	s := safeguards{backup: p.flag("Backup")}
	if script != "" {
		s.validate, s.staged = placeholders.Replace(script), strings.Contains(strings.ReplaceAll(script, "%%s", ""), "%s")
	}
	return s
}

func (s safeguards) inPlace() bool { return s.validate != "" && !s.staged }

// safeguarded is a planner whose changes can be put on trial.
type safeguarded interface {
	planner
	guards() safeguards
}

func (s safeguards) guards() safeguards { return s }

// stage prepares a file, which it has judged if the script asks for that, and keeps a copy of the old.
func (s safeguards) stage(r *run, found disk.Entry, contents disk.Contents, want disk.Meta) error {
	if s.staged {
		if err := r.mayValidate(); err != nil {
			return err
		}
	}
	found, err := r.spare(found)
	if err != nil {
		return err
	}
	if err := found.StageFrom(contents, want); err != nil {
		return err
	}
	if s.staged {
		err = r.validate(s.validate, r.tree.Staged(), found.Path())
	}
	if err == nil && s.backup {
		err = r.keepFile(found)
	}
	if err != nil {
		r.tree.Unstage()
	}
	return err
}

// write is stage, and then puts the file in place.
func (s safeguards) write(r *run, found disk.Entry, contents disk.Contents, want disk.Meta) error {
	kept := len(r.kept.copies)
	if err := s.stage(r, found, contents, want); err != nil {
		return err
	}
	_, err := r.tree.Place()
	if err != nil {
		r.kept.dropFrom(kept)
	}
	return err
}

// giveUp returns found ready to be removed, or replaced by something other than a file.
func (s safeguards) giveUp(r *run, found disk.Entry) (disk.Entry, error) {
	if s.backup {
		if err := cmp.Or(r.keepFile(found), r.tree.Flush()); err != nil {
			return found, err
		}
	}
	return r.spare(found)
}

// judged has c tried in place, with its neighbours, if the script asks for that.
func (s safeguards) judged(r *run, c *change) *change {
	if s.inPlace() {
		c.together = r.tryInPlace
	}
	return c
}

// interrupted returns drift if a change at or in path is waiting to be taken back.
func (s safeguards) interrupted(r *run, path string) *change {
	for changed, waits := range r.unproven {
		if waits && s.inPlace() && strings.HasPrefix(filepath.Join(r.host.root, changed)+"/", r.tree.Locate(path)+"/") {
			return &change{message: "a change was interrupted before Validate accepted it"}
		}
	}
	return nil
}

// tryInPlace makes the changes of all members, and keeps them only if each of their scripts accepts the whole.
func (r *run) tryInPlace(members []planner) error {
	if err := r.mayValidate(); err != nil {
		return err
	}
	return r.onTrial(func() error {
		first := r.at
		var scripts []string
		for _, member := range members {
			for r.list[r.at].planner != member {
				r.at++
			}
			// Planned again, because it must see what the earlier ones did.
			err := persist(func() error {
				c, err := member.plan(r)
				if err != nil || c == nil {
					return err
				}
				return c.commit()
			})
			if err = cmp.Or(err, r.tree.Rest()); err != nil {
				return err
			}
			if script := member.(safeguarded).guards().validate; !slices.Contains(scripts, script) {
				scripts = append(scripts, script)
			}
		}
		r.at = first
		for _, script := range scripts {
			if err := r.validate(script, "", ""); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *run) mayValidate() error {
	if err := r.unconfined(); err != nil {
		return fmt.Errorf("cannot run Validate: %w", err)
	}
	return nil
}

// validate shows what a script printed only if it fails, with the staged file called by its real name.
func (r *run) validate(script, staged, name string) error {
	p := shell(script)
	if staged != "" {
		p.env = []string{stagedVariable + "=" + staged}
	}
	var printed transcript
	lines := &lineWriter{line: func(line string) {
		if staged != "" {
			line = strings.ReplaceAll(line, staged, name)
		}
		printed.add(line)
	}}
	err := r.launch(p, lines, lines)
	if lines.flush(); err == nil {
		return nil
	}
	for _, line := range printed.lines {
		r.show(line)
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		exit.name, exit.lastLine = "it", verdict(printed.lines)
	}
	return fmt.Errorf("%w: %w", errRejected, err)
}

// verdict is the last few lines, since nginx, sshd and visudo all give the cause before their last.
func verdict(printed []string) string {
	var lines []string
	for _, line := range printed {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(len(lines)-3, 0):], "; ")
}
