package resources

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/models/protocol"
	"drover/models/spec"
)

// noticesDir holds, for each Host.Owner, the notifications that nothing has acted on yet.
const noticesDir = "notifications"

// CheckReacts returns an error if a state of a known type cannot be notified.
func CheckReacts(state spec.State) error {
	if t, _, err := findType(state.ResourceType); err != nil || t.Reacts {
		return nil //nolint:nilerr // an unknown type is a fault of its own state
	}
	var reacting []string
	for _, t := range types {
		if t.Reacts {
			reacting = append(reacting, t.Name)
		}
	}
	return fmt.Errorf("%s is a %s, which does nothing when notified: %s", spec.Quote(state.Name), state.ResourceType, spec.Offer(reacting))
}

// notices is who must still act. A notice is on disk before the change that
// calls for it is made, and until the reaction has succeeded.
type notices struct {
	// pending gives, by the label of each notified resource, that of its first notifier.
	pending map[string]string
	// causes lists the notifiers behind each notice that this run added.
	causes map[string][]int
	// named indexes the resources that react, by the Name of their state in lower case.
	named map[string][]int
}

func (r *run) noticesFile() string { return protocol.Hash([]byte(r.host.Owner)) + ".json" }

func (r *run) loadNotices() error {
	n := &r.notices
	n.pending, n.causes, n.named = map[string]string{}, map[string][]int{}, map[string][]int{}
	for i, resource := range r.list {
		if _, reacts := resource.planner.(reactor); reacts && resource.state != "" {
			n.named[resource.state] = append(n.named[resource.state], i)
		}
	}
	if r.host.StateDir == "" || len(n.named) == 0 && !r.apply {
		return nil
	}
	file := filepath.Join(r.host.StateDir, noticesDir, r.noticesFile())
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(data, &n.pending)
	}
	if err != nil {
		return fmt.Errorf("read the pending notifications in %s: %w", file, err)
	}
	return nil
}

func (r *run) saveNotices() error {
	if !r.apply {
		return nil
	}
	data, err := json.Marshal(r.notices.pending)
	if err == nil {
		err = r.host.keep(noticesDir, map[string]string{r.noticesFile(): string(data)})
	}
	if err != nil {
		return fmt.Errorf("record the pending notifications: %w", err)
	}
	return nil
}

// targets lists the resources that i notifies.
func (r *run) targets(i int) []int {
	var targets []int
	for _, name := range r.list[i].notify {
		targets = append(targets, r.notices.named[name]...)
	}
	return targets
}

// notify records that i is about to change, or in a check that it would.
func (r *run) notify(i int) error {
	n, added := &r.notices, false
	for _, target := range r.targets(i) {
		label := r.list[target].Label
		if _, pending := n.pending[label]; !pending {
			n.pending[label], n.causes[label], added = r.list[i].Label, []int{i}, true
		} else if n.causes[label] != nil {
			n.causes[label] = append(n.causes[label], i)
		}
	}
	if !added {
		return nil
	}
	return r.saveNotices()
}

// answered ends the notice of i, if it has one.
func (r *run) answered(i int) error {
	label := r.list[i].Label
	if _, pending := r.notices.pending[label]; !pending {
		return nil
	}
	delete(r.notices.pending, label)
	delete(r.notices.causes, label)
	return r.saveNotices()
}

// withdraw takes back, after a failure, the notices for changes that did not come about.
// A notifier that still differs will notify again when it does change.
func (r *run) withdraw() {
	changed := map[int]bool{}
	hasChanged := func(i int) bool {
		if _, asked := changed[i]; !asked {
			changed[i] = r.results[i].Result == protocol.ResultRepaired
			if !changed[i] && !r.reacted[i] {
				c, err := r.plan(i)
				changed[i] = c == nil || err != nil
			}
		}
		return changed[i]
	}
	before := len(r.notices.pending)
	for label, causes := range r.notices.causes {
		if !slices.ContainsFunc(causes, hasChanged) {
			delete(r.notices.pending, label)
		}
	}
	if len(r.notices.pending) < before {
		_ = r.saveNotices() // the run has failed already, and a notice too many does least harm
	}
	for i, resource := range r.list {
		if by, pending := r.notices.pending[resource.Label]; pending && resource.state != "" && r.results[i].Result != protocol.ResultFailed {
			r.results[i].Message = joinNotes(r.results[i].Message, "notified by "+by+", and acts when a run gets that far")
		}
	}
}

// reactBefore has each notified resource before an index act, after any that could notify it in turn.
func (r *run) reactBefore(end int) {
	if len(r.notices.pending) == 0 {
		return
	}
	for _, i := range r.reactors() {
		by, pending := r.notices.pending[r.list[i].Label]
		if r.failed {
			return
		}
		if pending && i < end && !r.holdsReaction(i, by) && !r.interrupted(i) {
			r.conclude(i, r.within(i, r.list[i].timeout, func() error { return r.reactOne(i, by) }))
		}
	}
}

// react has all the notified resources act.
func (r *run) react() {
	r.reactBefore(len(r.list))
	// What is left is for states that the template no longer has here.
	if !r.failed && len(r.pauses.waiting) == 0 && r.apply && len(r.notices.pending) > 0 {
		clear(r.notices.pending)
		_ = r.saveNotices() // the next run tries again
	}
}

// reactors lists the resources that can be notified, in the template's order but notifiers first.
func (r *run) reactors() []int {
	var all, order []int
	for _, indexes := range r.notices.named {
		all = append(all, indexes...)
	}
	slices.Sort(all)
	notifiers := map[string][]int{}
	for _, i := range all {
		for _, name := range r.list[i].notify {
			notifiers[name] = append(notifiers[name], i)
		}
	}
	seen := map[int]bool{}
	var visit func(i int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		first := notifiers[r.list[i].state]
		delete(notifiers, r.list[i].state)
		for _, notifier := range first {
			visit(notifier)
		}
		order = append(order, i)
	}
	for _, i := range all {
		visit(i)
	}
	return order
}

func (r *run) reactOne(i int, by string) error {
	c, err := r.list[i].planner.(reactor).react(r)
	if err != nil {
		return err
	}
	if c == nil {
		return r.answered(i)
	}
	r.reacted[i] = true
	c.answers, c.staged = true, false
	earlier := r.results[i].Message
	c.diff = bound(r.results[i].Diff + c.diff)
	if !r.apply {
		r.drift(i, c)
	} else if err := r.commit(i, c); err != nil {
		return err
	}
	if r.results[i].Result != protocol.ResultFailed {
		r.results[i].Message = joinNotes(earlier, c.message, "notified by "+by)
	}
	return nil
}

func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), ", ")
}

// lastJudges returns the index from which the list has only resources that judge the others.
func (r *run) lastJudges() int {
	end := len(r.list)
	for end > 0 && r.list[end-1].judges() {
		end--
	}
	return end
}

// judges is false for one that notifies, which must come before the reactions.
func (r Resource) judges() bool { return r.kind.judges && len(r.notify) == 0 }
