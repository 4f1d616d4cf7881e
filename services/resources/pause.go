package resources

import (
	"cmp"
	"path/filepath"
	"slices"

	"drover/models/protocol"
	"drover/services/resources/disk"
)

const pausedNote = "left as it is during a pause"

// pauses is where the paused paths are, for as long as the host names the same ones.
type pauses struct {
	named, places []string
	// skipped says that a pause has kept something out of Purge or Recurse, by the resource's index.
	skipped map[int]bool
	// waiting lists the notified resources that a pause keeps from acting.
	waiting []int
}

// inert is a planner that never changes anything, and so has nothing to pause.
type inert interface{ inert() }

// placesOf returns each way to spell a managed path on this machine: as written, with its
// parents' links followed and, if asked, with a link at its end followed too.
func (h *Host) placesOf(tree *disk.Tree, path string, follow bool) []string {
	if tree.Full() {
		tree.Close()
	}
	places := []string{filepath.Join(h.root, path), tree.Locate(path)}
	if follow {
		if e, err := tree.Reach(path); err == nil {
			places = append(places, filepath.Join(h.root, e.Path()))
		}
	}
	return places
}

// pausedPlaces also has what a paused link leads to, since that is what an editor opens.
func (h *Host) pausedPlaces(paths []string) (places []string) {
	tree := h.view()
	defer tree.Close()
	for _, path := range paths {
		if path == "" {
			return []string{""}
		}
		places = append(places, h.placesOf(tree, path, true)...)
	}
	return places
}

func (h *Host) pausedPaths() []string {
	if h.Paused == nil {
		return nil
	}
	return h.Paused()
}

func under(places []string, name string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return within(place, name) })
}

// paused reports whether resource i may not change anything now, and marks its result if so.
func (r *run) paused(i int) bool {
	p := &r.pauses
	if named := r.host.pausedPaths(); !slices.Equal(named, p.named) {
		p.named, p.places = named, r.host.pausedPlaces(named)
	}
	if _, harmless := r.list[i].planner.(inert); len(p.places) == 0 || harmless {
		return false
	}
	held := p.places[0] == "" || r.touches(i, p.places)
	r.results[i].Paused = r.results[i].Paused || held
	return held
}

func (r *run) touches(i int, places []string) bool {
	tree := r.host.view()
	defer tree.Close()
	f, isFile := r.list[i].planner.(*file)
	var paths []string
	for _, c := range r.list[i].Claims() {
		// What others watch is what they change. A File only reads it.
		if c.Path != "" && (!isFile || !c.Watch) {
			paths = append(paths, c.Path)
		}
	}
	if p, ok := r.list[i].planner.(placer); ok {
		paths = append(paths, p.places(r)...)
	}
	isDirectory := isFile && f.kind == disk.Directory
	for _, path := range paths {
		for _, own := range r.host.placesOf(tree, path, !isFile || isDirectory) {
			// A directory can work around a pause below it. A link or an archive cannot.
			above := slices.ContainsFunc(places, func(place string) bool { return within(own, place) })
			if under(places, own) || above && !isDirectory {
				return true
			}
		}
	}
	return false
}

// spared reports whether a pause keeps Purge and Recurse away from e. A check still sees it.
func (r *run) spared(e disk.Entry) bool {
	if len(r.pauses.places) == 0 || !under(r.pauses.places, filepath.Join(r.host.root, e.Path())) {
		return false
	}
	if r.results[r.at].Paused = true; r.apply {
		if r.pauses.skipped == nil {
			r.pauses.skipped = map[int]bool{}
		}
		r.pauses.skipped[r.at] = true
	}
	return r.apply
}

// hold checks resource i as a run that may not write would, and notifies nobody.
func (r *run) hold(i int, plan func(*run) (*change, error)) {
	if r.settle(); r.failed {
		return
	}
	var c *change
	apply := r.apply
	r.apply = false
	err := r.within(i, r.list[i].timeout, func() error {
		return persist(func() (err error) {
			c, err = plan(r)
			return err
		})
	})
	r.apply = apply

	result := &r.results[i]
	if err != nil {
		// Whatever a person has put there meanwhile must not stop the rest.
		c = &change{message: printable(err.Error())}
	}
	if c == nil {
		if result.Result == protocol.ResultSkipped {
			result.Result = protocol.ResultUnchanged
		}
		return
	}
	result.Result, result.Diff = protocol.ResultDrifted, bound(result.Diff+c.diff)
	result.Message = joinNotes(result.Message, cmp.Or(c.message, "differs"), pausedNote)
}

// holdsReaction reports whether a pause keeps resource i from acting on its notice, which then stays.
func (r *run) holdsReaction(i int, by string) bool {
	if !slices.Contains(r.pauses.waiting, i) && r.apply && r.paused(i) {
		r.pauses.waiting = append(r.pauses.waiting, i)
		r.hold(i, func(*run) (*change, error) { return &change{message: "notified by " + by}, nil })
	}
	return slices.Contains(r.pauses.waiting, i)
}

// reportSpared has the directories that worked around a pause say what they left.
func (r *run) reportSpared() {
	for i := range r.pauses.skipped {
		if r.results[i].Result != protocol.ResultSkipped {
			r.hold(i, r.list[i].plan)
		}
	}
}

// awaitsPause reports whether ending t would change something that is paused.
func (h *Host) awaitsPause(t *trial) bool {
	places := h.pausedPlaces(h.pausedPaths())
	return slices.ContainsFunc(t.undos, func(u disk.Undo) bool { return under(places, filepath.Join(h.root, string(u.Path))) })
}
