package resources

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/services/resources/disk"
)

// MaxWalk bounds the entries that Purge, Recurse or an Archive finds below a directory.
const MaxWalk = 1_000_000

var (
	// systemFolders are never purged or changed recursively, and nor is anything in kernelFolders.
	systemFolders = strings.Fields(`/bin /boot /etc /home /lib /lib32 /lib64 /libx32 /media /mnt /opt /root /run /sbin /snap /srv /tmp /usr /var
		/usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share /usr/local
		/var/cache /var/lib /var/log /var/run /var/spool /var/tmp`)
	kernelFolders = []string{"/dev", "/proc", "/sys"}
)

func checkNotSystem(dir string) error {
	if slices.Contains(systemFolders, dir) || slices.ContainsFunc(kernelFolders, func(top string) bool { return within(top, dir) }) {
		return fmt.Errorf("%s is a system folder, so it is never changed as a whole", dir)
	}
	return nil
}

func within(dir, name string) bool { return strings.HasPrefix(name+"/", dir+"/") }

// walker goes through what lies below a directory, for as long and as far as it may.
type walker struct {
	*run
	count int
}

func (w *walker) each(dir disk.Entry, visit func(child disk.Entry) error) error {
	return dir.Each(func(child disk.Entry) error {
		if w.count++; w.count > MaxWalk {
			return fmt.Errorf("there are more than %d entries to go through", MaxWalk)
		}
		if err := context.Cause(w.ctx); err != nil {
			return err
		}
		return visit(child)
	})
}

// offLimits reports whether e, with all that it holds, is another's business.
func (w *walker) offLimits(e disk.Entry) bool {
	return e.Transient() || e.Kind == disk.Device || w.declares(e.Path()) || e.Mounted() || w.spared(e)
}

// strays returns the topmost entries in dir that may go with all that they hold, and whether that is all of them.
func (w *walker) strays(dir disk.Entry) (strays []string, all bool, err error) {
	all = true
	err = w.each(dir, func(child disk.Entry) (err error) {
		if w.offLimits(child) {
			all = false
			return nil
		}
		var inner []string
		whole := true
		if child.Kind == disk.Directory {
			inner, whole, err = w.strays(child)
		}
		if whole && !w.manages(child.Path()) {
			strays = append(strays, child.Path())
		} else {
			strays, all = append(strays, inner...), false
		}
		return err
	})
	return strays, all, err
}

// planBelow is adjust for a directory with Purge or Recurse.
func (p *filePlan) planBelow() (*change, error) {
	f, r, dir := p.file, p.run, p.found.Path()
	if err := checkNotSystem(dir); err != nil {
		return nil, err
	}
	if state := r.host.StateDir; state != "" && within(filepath.Join(r.host.root, dir), state) {
		return nil, fmt.Errorf("%s holds Drover's own state, so it is never changed as a whole", f.path)
	}
	p.diffMeta()
	var strays []string
	if f.purge {
		var err error
		if strays, _, err = (&walker{run: r}).strays(p.found); err != nil {
			return nil, err
		}
		p.diffStrays(strays)
	}
	if f.recurse {
		if err := p.diffBelow(strays); err != nil {
			return nil, err
		}
	}
	if len(p.report.notes) == 0 {
		return nil, nil
	}
	want := p.want
	c := p.report.change(func() error {
		if err := f.remove(r, dir, strays); err != nil {
			return err
		}
		return f.adjustDirectory(r, want)
	})
	if len(strays) == 0 {
		return c, nil
	}
	return f.judged(r, c), nil
}

func (p *filePlan) diffStrays(strays []string) {
	if len(strays) > 0 {
		p.report.note(p.run.tense("purged ", "should be purged of ") + entries(len(strays)))
	}
	for _, stray := range strays {
		p.report.listed("deleted %s", printable(stray))
	}
}

func entries(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}

func (f *file) remove(r *run, dir string, strays []string) error {
	if len(strays) == 0 {
		return nil
	}
	if f.backup {
		if err := cmp.Or(r.keepAll(dir, strays), r.tree.Flush()); err != nil {
			return err
		}
	}
	return r.spareAll(strays, func(_ string, e disk.Entry) error { return e.RemoveAll() })
}

// inside stands for every name directly in a directory, to the agent's watcher.
func inside(dir string) Claim { return watches(path.Join(dir, "*")) }
