package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/watch"
	"drover/services/resources"
)

// clockCheck is the longest that the engine sleeps. Timers stand still during
// a suspend and ignore the clock being set, so it has to look for itself.
const clockCheck = 30 * time.Second

// shrinkAfter is how long after its last run the agent gives unused memory back.
const shrinkAfter = 5 * time.Second

// engine runs the cached configurations, one at a time. Only its loop touches it.
type engine struct {
	*agent
	ledger  *ledger
	watcher *watch.Watcher
	// root is the real path of the folder that holds every managed path.
	root string

	checkpoint string
	// tasks are in the order in which they came to this node.
	tasks []*task
	// turn is where the search for a due task starts, so that a busy one starves no other.
	turn  int
	scope scope
	// paused are the paths that the tasks were last asked to run for.
	paused []string
}

// scope is what templates see of the node.
type scope struct {
	node  protocol.Node
	facts spec.Values
	// fault is why node cannot be relied on.
	fault string
}

func newEngine(a *agent) (*engine, error) {
	ledger, err := openLedger(a.dir)
	if err != nil {
		return nil, err
	}
	// A root that does not exist yet is watched for from the nearest folder that does.
	top, rest := a.id.Root, ""
	for {
		resolved, err := filepath.EvalSymlinks(top)
		if err == nil {
			return &engine{agent: a, ledger: ledger, root: filepath.Join(resolved, rest), watcher: watch.New(resolved, a.log)}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) || top == "/" {
			return nil, fmt.Errorf("--root: %w", err)
		}
		top, rest = filepath.Dir(top), filepath.Join(filepath.Base(top), rest)
	}
}

func (e *engine) loop(ctx context.Context) {
	defer e.watcher.Close()
	select {
	case <-e.pauses.heard:
	case <-time.After(startPatience):
	case <-ctx.Done():
	}
	if err := e.takeBack(); err != nil {
		e.log.Error("cannot take back a change that was not validated", "error", err)
	}
	e.reload()
	// Left to itself, the runtime keeps for minutes the memory that a run has used.
	shrink := time.AfterFunc(shrinkAfter, debug.FreeOSMemory)
	defer shrink.Stop()
	for ctx.Err() == nil {
		// News is taken before each run, so that what was edited or dropped meanwhile never runs.
		select {
		case <-e.inputs:
			e.reload()
			continue
		default:
		}
		select {
		case paths := <-e.watcher.Changes():
			e.stir(paths)
		default:
		}
		// Runs and requests take turns, so that neither starves the other.
		t, wait := e.pick(time.Now())
		if t != nil {
			e.run(ctx, t)
			shrink.Reset(shrinkAfter)
		}
		if len(e.inputs) > 0 {
			continue
		}
		if request, asked := e.errands.next(); asked {
			e.serve(ctx, request)
			continue
		}
		if t != nil {
			continue
		}
		select {
		case <-e.asks:
		case <-e.inputs:
			e.reload()
		case paths := <-e.watcher.Changes():
			e.stir(paths)
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// takeBack undoes what the agent had on trial when it died, whether or not that configuration runs again.
func (e *engine) takeBack() error {
	host, err := resources.NewHost(e.root)
	if err != nil || e.id.Observe {
		return err
	}
	defer e.enterRun()()
	host.StateDir, host.Paused = filepath.Join(e.dir, stateDir), e.pauses.paths
	return host.Recover()
}

func (e *engine) stir(paths []string) {
	for _, t := range e.tasks {
		t.stir(paths)
	}
}

// mode returns how t runs next, or false if it does not.
func (e *engine) mode(t *task) (protocol.RunMode, bool) {
	mode, runs := decide(t.config.Mode, e.ledger.applied(t.section) && (t.demand == nil || !t.demand.Repair), e.id.Observe)
	return mode, runs && !e.removed.Load()
}

// pick returns a task that is due, or else how long to wait for one.
func (e *engine) pick(now time.Time) (*task, time.Duration) {
	wait, skew := clockCheck, e.checkClock()
	for i := range e.tasks {
		index := (e.turn + i) % len(e.tasks)
		t := e.tasks[index]
		if _, runs := e.mode(t); !runs {
			continue
		}
		// The clock was set back, or has been found to be wrong.
		if now.Before(t.planned) || (skew-t.skew).Abs() > tolerated/2 {
			t.skew = skew
			t.plan(e.id.NodeID.String(), now)
			// Only a run works out when its window opens.
			t.asked = t.asked || len(t.windows) > 0
			e.publish()
		}
		if at, ok := t.due(now); ok {
			if !at.After(now) {
				e.turn = index + 1
				return t, 0
			}
			wait = min(wait, at.Sub(now))
		}
	}
	return nil, wait
}

// reload brings the tasks into line with the cache, the facts and whether the node exists.
func (e *engine) reload() {
	snapshot, err := e.cache.Load()
	if err != nil {
		e.log.Error("cannot read the cached manifest, so waiting for the server's", "error", err)
		return
	}
	current := scope{facts: *e.facts.Load()}
	if current.node, err = loadNode(snapshot, protocol.Node{ID: e.id.NodeID, Name: e.id.Name}); err != nil {
		current.fault = err.Error()
	}
	rerun := !reflect.DeepEqual(current, e.scope) || e.removed.Load()
	e.scope, e.checkpoint = current, snapshot.Checkpoint
	paused := e.pauses.paths()
	repaused := !slices.Equal(paused, e.paused)
	e.paused = paused

	sections := slices.DeleteFunc(snapshot.Sections, func(s protocol.Section) bool { return s.Kind != protocol.SectionConfiguration })
	slices.SortStableFunc(sections, func(a, b protocol.Section) int { return cmp.Compare(a.Serial, b.Serial) })
	old := map[protocol.Section]*task{}
	for _, t := range e.tasks {
		old[t.section] = t
	}
	e.tasks, e.turn = nil, 0
	for _, section := range sections {
		t := old[section]
		if t == nil {
			t = &task{definition: loadDefinition(snapshot, section), asked: true, skew: e.clock.skew(), stirred: map[string]bool{}}
			t.last = e.board.lastResult(t.config.ID)
		} else if t.fault != nil {
			// What was damaged may have been fetched again.
			t.definition = loadDefinition(snapshot, section)
			t.asked = t.asked || t.fault == nil
		}
		t.asked = t.asked || rerun || repaused || t.held && len(paused) == 0
		e.tasks = append(e.tasks, t)
	}
	// A cache without a manifest says nothing about what was dropped.
	if snapshot.Checkpoint != "" && e.ledger.keep(sections) {
		e.unblock()
	}
	if snapshot.Checkpoint != "" {
		e.keepStock(sections)
	}
	e.saveLedger()
	e.rewatch()
	e.publish()
}

// unblock gives another try to the tasks that wait for a path.
func (e *engine) unblock() {
	for _, t := range e.tasks {
		t.asked = t.asked || t.blocked != ""
	}
}

func (e *engine) saveLedger() {
	if err := e.ledger.save(); err != nil {
		e.log.Error("cannot store what has been applied", "error", err)
	}
}

// rewatch watches the paths of the tasks that still run.
func (e *engine) rewatch() {
	var paths []string
	for _, t := range e.tasks {
		if _, runs := e.mode(t); runs {
			paths = slices.AppendSeq(paths, maps.Keys(t.watched))
		}
	}
	e.watcher.Set(paths)
}

// publish updates what `drover agent status` shows.
func (e *engine) publish() {
	now := time.Now()
	var list []ConfigurationStatus
	for _, t := range e.tasks {
		c := ConfigurationStatus{
			ID: t.config.ID, Name: t.name(), Revision: t.config.Revision, Mode: t.config.Mode,
			Applied: e.ledger.applied(t.section), Last: t.last,
		}
		if _, runs := e.mode(t); runs {
			if at, ok := t.timer(now); ok {
				c.NextRun = new(at.UTC().Round(time.Second))
			}
		}
		list = append(list, c)
	}
	slices.SortFunc(list, func(a, b ConfigurationStatus) int { return cmp.Compare(a.Name, b.Name) })
	e.board.update(func(s *Status) { s.Name, s.Checkpoint, s.Configurations = e.scope.node.Name, e.checkpoint, list })
}
