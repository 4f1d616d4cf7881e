package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"drover/models/spec"
	"drover/services/agent/durable"
	"drover/services/agent/pause"
)

// PauseStatus is a pause in force.
type PauseStatus struct {
	// Path is empty for the whole node.
	Path   string    `json:"path"`
	Reason string    `json:"reason"`
	Author string    `json:"author"`
	EndsAt time.Time `json:"ends_at"`
}

func statusOf(list pause.List) []PauseStatus {
	all := []PauseStatus{}
	for _, p := range list.InForce() {
		all = append(all, PauseStatus{p.Path, p.Reason, p.By, p.Noted.Wall.Add(p.Left).UTC().Round(time.Second)})
	}
	return all
}

// Desk edits the pauses in a data folder, whether or not its agent runs.
type Desk struct {
	dir, root string
	// by is the person at it.
	by string
}

// OpenDesk returns the desk of the agent whose data folder is dir.
func OpenDesk(dir, by string) (Desk, error) {
	id, err := enrolledIn(dir)
	if err != nil {
		return Desk{}, err
	}
	info, err := os.Stat(filepath.Join(dir, identityFile))
	if err != nil {
		return Desk{}, err
	}
	// The agent could not read what another user wrote.
	if owner := info.Sys().(*syscall.Stat_t).Uid; int(owner) != os.Geteuid() {
		return Desk{}, fmt.Errorf("the agent in %s runs as user %d: run this as that user", dir, owner)
	}
	return Desk{dir, id.Root, by}, nil
}

// managed returns a typed path as templates name it. It may be relative, or spell the root out.
func (d Desk) managed(typed string) (string, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return "", nil
	}
	path, err := filepath.Abs(typed)
	if err != nil {
		return "", err
	}
	if rest, inside := strings.CutPrefix(path+"/", d.root+"/"); inside {
		path = "/" + rest
	} else if d.root != "/" {
		path = typed
	}
	return spec.CleanPausePath(path)
}

// Pause stores a pause. A run that is under way may still be making a change: see AwaitRun.
func (d Desk) Pause(in spec.Pause) (made PauseStatus, err error) {
	if in.Path, err = d.managed(in.Path); err != nil {
		return made, err
	}
	if err := in.Clean(); err != nil {
		return made, err
	}
	err = d.edit(func(list pause.List, now pause.Moment) (pause.List, error) {
		if list, err = list.Add(in, d.by, now); err == nil {
			made = statusOf(list[len(list)-1:])[0]
		}
		return list, err
	})
	return made, err
}

// Resume ends the pause of a path or, without one, every pause. It returns those that it ended.
func (d Desk) Resume(typed string) (ended []PauseStatus, err error) {
	path, err := d.managed(typed)
	if err != nil {
		return nil, err
	}
	err = d.edit(func(list pause.List, _ pause.Moment) (pause.List, error) {
		var chosen pause.List
		list = list.Lift(func(p pause.Pause) bool {
			// "/" is the pause of the whole node alone.
			if typed != "" && p.Path != path {
				return false
			}
			chosen = append(chosen, p)
			return true
		}, d.by)
		if ended = statusOf(chosen); len(ended) == 0 && len(list.Paths()) > 0 {
			return nil, spec.NotPaused(spec.PauseScope(path), list.Paths())
		}
		return list, nil
	})
	return ended, err
}

func (d Desk) edit(change func(pause.List, pause.Moment) (pause.List, error)) error {
	lock := flock.New(filepath.Join(d.dir, pauseLockFile))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	list, now, err := readPauses(d.dir)
	if err == nil {
		list, err = change(list, now)
	}
	if err == nil {
		err = durable.WriteJSON(filepath.Join(d.dir, pauseFile), list)
	}
	if err == nil {
		ring(d.dir)
	}
	return err
}

// readPauses returns the stored pauses as they stand now.
func readPauses(dir string) (list pause.List, now pause.Moment, err error) {
	if err = durable.ReadJSON(filepath.Join(dir, pauseFile), &list); err != nil {
		list = nil
	}
	now = pause.Now()
	return list.At(now), now, err
}

// AwaitRun returns once no run is left that began before the call. It calls waiting if that takes a while.
func (d Desk) AwaitRun(waiting func()) error {
	defer time.AfterFunc(time.Second, waiting).Stop()
	lock := flock.New(filepath.Join(d.dir, runLockFile))
	return errors.Join(lock.Lock(), lock.Close())
}

// Claimed reports whether a configuration is known to change a path, or anything above or under it.
func (d Desk) Claimed(path string) bool {
	l, err := openLedger(d.dir)
	if err != nil {
		return false
	}
	place := filepath.Join(d.root, path)
	if resolved, err := filepath.EvalSymlinks(place); err == nil && resolved != place {
		return true // a link is on the way, and only a run can tell
	}
	for claimed := range l.Claims {
		if claimed != "" && (strings.HasPrefix(claimed+"/", place+"/") || strings.HasPrefix(place, claimed+"/")) {
			return true
		}
	}
	return path == ""
}
