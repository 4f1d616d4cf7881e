package disk

import (
	"crypto/rand"
	"strings"

	"golang.org/x/sys/unix"
)

// A temporary name is hidden and ends in neither .conf nor the like, so that
// programs which read a whole directory pass over it.
const (
	temporaryPrefix = ".drover-"
	temporarySuffix = ".tmp"
	temporaryRandom = 26
)

// MaxSweep is how many names of one directory are searched for leftovers.
const MaxSweep = 100_000

// temporaryName also takes a shared lock on d, which lasts while d is open and
// tells sweepers that its writer is alive. It never waits: without the lock the
// worst outcome is that a sweeper makes the rename fail.
func (d *dir) temporaryName() string {
	if !d.locked {
		d.locked = unix.Flock(d.fd, unix.LOCK_SH|unix.LOCK_NB) == nil
	}
	return temporaryPrefix + rand.Text()[:temporaryRandom] + temporarySuffix
}

func isTemporary(name string) bool { return isOurs(name, temporarySuffix) }

func isOurs(name, suffix string) bool {
	return len(name) == len(temporaryPrefix)+temporaryRandom+len(suffix) &&
		strings.HasPrefix(name, temporaryPrefix) && strings.HasSuffix(name, suffix)
}

// Transient reports whether e is there only while a writer is at work.
func (e Entry) Transient() bool { return isTemporary(e.name) || isOurs(e.name, asideSuffix) }

// sweep tidies a directory the first time that a tidy tree looks into it.
func (t *Tree) sweep(d *dir) {
	if !t.tidy || t.swept[d.id] {
		return
	}
	t.swept[d.id] = true
	if d.listable && !d.locked {
		t.removeLeftovers(d.fd)
	}
}

// removeLeftovers removes temporary files unless a writer is at work among them.
// What cannot be removed now is left for the next run, and is no reason to fail this one.
func (t *Tree) removeLeftovers(fd int) {
	var leftovers []string
	seen := 0
	_ = t.list(fd, func(name string) bool {
		if isTemporary(name) {
			leftovers = append(leftovers, name)
		}
		seen++
		return seen < MaxSweep
	})
	if len(leftovers) == 0 || unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) != nil {
		return
	}
	// Those listed are now known to be dead, and a new writer needs its lock at once.
	_ = unix.Flock(fd, unix.LOCK_UN)
	for _, name := range leftovers {
		if unix.Unlinkat(fd, name, 0) == nil {
			continue
		}
		// A directory goes only if it looks like a Workshop, and not like one of ours that somebody renamed.
		d := &dir{fd: fd, parent: &dir{movable: true}}
		e, err := t.stat(d, name, name)
		if err == nil && t.describe(d) == nil && e.Kind == Directory && e.UID == t.uid && e.Mode&0o777 == 0o700 {
			_ = e.erase()
		}
	}
}
