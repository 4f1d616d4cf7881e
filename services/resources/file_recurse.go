package resources

import (
	"fmt"

	"drover/services/resources/disk"
)

// searchable lets a directory be entered by whoever may read it.
func searchable(mode int) int { return mode | mode&0o444>>2 }

// inherited returns what a directory's Recurse wants of something below it. As
// with chmod's X, only a file that is a program already gets the execute bits.
func inherited(want disk.Meta, e disk.Entry) disk.Meta {
	if want.Mode != disk.Keep && e.Kind == disk.File {
		if want.Mode &= 0o777; e.Mode&0o111 == 0 {
			want.Mode &^= 0o111
		}
	}
	return want
}

// wrong visits the files and directories below dir that differ from want. A directory
// comes after what it holds, so that its new owner cannot meddle with that meanwhile.
func (w *walker) wrong(dir disk.Entry, want disk.Meta, skip map[string]bool, visit func(e disk.Entry, want disk.Meta) error) error {
	return w.each(dir, func(child disk.Entry) error {
		if child.Kind != disk.File && child.Kind != disk.Directory || skip[child.Path()] || w.offLimits(child) {
			return nil
		}
		if child.Kind == disk.Directory {
			if err := w.wrong(child, want, skip, visit); err != nil {
				return err
			}
		}
		if want := inherited(want, child); child.Differs(want) {
			return visit(child, want)
		}
		return nil
	})
}

// diffBelow leaves out the strays, which will be gone.
func (p *filePlan) diffBelow(strays []string) error {
	skip := make(map[string]bool, len(strays))
	for _, stray := range strays {
		skip[stray] = true
	}
	count := 0
	err := (&walker{run: p.run}).wrong(p.found, p.want, skip, func(e disk.Entry, want disk.Meta) error {
		count++
		one := filePlan{file: &file{kind: e.Kind}, run: p.run, found: e, want: want}
		one.diffMeta()
		p.report.listed("%s: %s", printable(e.Path()), one.report.change(nil).message)
		return e.CheckNotPlanted()
	})
	if count > 0 {
		p.report.note(fmt.Sprintf("mode or owner of %s below it", entries(count)))
	}
	return err
}

// adjustDirectory gives the directory, and with Recurse what it holds, the wanted mode and owner.
func (f *file) adjustDirectory(r *run, want disk.Meta) error {
	found, err := r.tree.Look(f.path)
	switch {
	case err != nil:
		return err
	case found.Kind != disk.Directory:
		return fmt.Errorf("%s %w", f.path, disk.ErrChanged)
	case f.recurse:
		if err := (&walker{run: r}).wrong(found, want, nil, disk.Entry.Adjust); err != nil {
			return err
		}
	}
	if !found.Differs(want) {
		return nil
	}
	return found.Adjust(want)
}
