// Package agent keeps the machine that it runs on in its declared state.
//
// Two loops share a data folder. The link holds the websocket: it fills the
// cache and empties the queue. The engine never touches the network: it runs
// what the cache holds and fills the queue.
package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"drover/models/spec"
	"drover/services/agent/cache"
	"drover/services/agent/durable"
	"drover/services/agent/queue"
	"drover/services/agent/supervisor"
	"drover/services/agent/upgrade"
	"drover/services/resources"
)

// What the data folder holds.
const (
	lockFile      = "agent.lock"
	identityFile  = "identity.json"
	factsFile     = "facts.json"
	ledgerFile    = "ledger.json"
	statusFile    = "status.json"
	inventoryFile = "inventory.json"
	pauseFile     = "pauses.json"
	pauseLockFile = "pauses.lock"
	runLockFile   = "run.lock"
	bellFile      = "bell"
	factsDir      = "facts.d"
	cacheDir      = "cache"
	queueDir      = "queue"
	stateDir      = "state"
)

// lockPatience outlasts a status command's look at the lock, and a killed agent's exit.
const lockPatience = time.Second

// Config says how an agent runs. Server, Root, FactsDir, Observe, Supervisor and Supervision are remembered in DataDir.
type Config struct {
	// Server is the URL of Drover. It replaces the one remembered.
	Server string
	// JoinToken, Name and Tags are used only to enrol. Name defaults to the host name.
	JoinToken string
	Name      string
	Tags      []string

	DataDir string
	// Root puts every managed path under a folder. It cannot change once enrolled.
	Root string
	// FactsDir replaces the folder of custom facts under Root.
	FactsDir string
	// Image is the folder of the machine that Enrol is for, if that is not this one.
	Image string
	// Observe makes the agent change nothing, until it is run with StopObserving.
	Observe       bool
	StopObserving bool
	// Supervisor offers to run plugins with a runtime, until the agent is run with supervisor.None.
	Supervisor  spec.Runtime
	Supervision supervisor.Settings
	// OwnProcess says that the agent is all that this process runs, so that an upgrade may replace it.
	OwnProcess bool
	Log        *slog.Logger
}

func (cfg Config) logger() *slog.Logger {
	if cfg.Log == nil {
		return slog.Default()
	}
	return cfg.Log
}

// agent is what the link and the engine share.
type agent struct {
	dir   string
	log   *slog.Logger
	cache *cache.Cache
	queue *queue.Queue
	board *board
	// id is as it was at the start. Papers and removed have what changes of it.
	id      identity
	papers  papers
	clock   serverClock
	removed atomic.Bool
	facts   atomic.Pointer[spec.Values]

	pauses  pauses
	stock   stock
	errands errands
	chores  chores
	plugins plugins
	// asks tells the engine that there are requests.
	asks signal
	// inputs tells the engine that the cache, the facts, the pauses or removed changed.
	inputs signal
	// outputs tells the link that there may be reports or facts to send.
	outputs signal
	// printed holds what programs have printed, until the link sends it.
	printed *printed
	// mask knows every secret that this process has held.
	mask resources.Mask
}

// signal wakes a loop. Any number of raises before it looks count as one.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Run enrols if need be, then keeps this machine in its declared state until ctx ends.
func Run(ctx context.Context, cfg Config) error {
	if cfg.OwnProcess {
		upgrade.ReapInherited()
	}
	for {
		life, end := context.WithCancelCause(ctx)
		err := run(life, cfg, end)
		next, upgrading := errors.AsType[handover](context.Cause(life))
		end(nil)
		if upgrading && err == nil {
			cfg.logger().Warn("trying a new binary", "sha256", next.trial.SHA256)
			// It returns only if this binary is to go on.
			cfg.logger().Error("the upgrade failed", "cause", next.trial.Conduct(ctx))
		}
		switch {
		case ctx.Err() != nil && errors.Is(err, ctx.Err()):
			return nil
		case err != nil || !upgrading || ctx.Err() != nil:
			return err
		}
	}
}

// run is one life of the agent, which an upgrade can end.
func run(ctx context.Context, cfg Config, end context.CancelCauseFunc) error {
	lock, err := lockData(ctx, cfg.DataDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if cfg, err = accept(cfg); err != nil {
		return err
	}

	a := &agent{dir: cfg.DataDir, log: cfg.logger(), inputs: make(signal, 1), outputs: make(signal, 1), asks: make(signal, 1), printed: newPrinted()}
	a.pauses.moved, a.pauses.heard = make(signal, 1), make(signal, 1)
	a.board = openBoard(a.dir, a.log)
	if a.id, err = establish(ctx, cfg); err != nil {
		return err
	}
	a.papers.id, a.papers.instance = a.id, uuid.New()
	a.loadClock()
	if err := removeInvitation(a.dir); err != nil {
		return err
	}
	if a.cache, err = cache.Open(filepath.Join(a.dir, cacheDir)); err != nil {
		return err
	}
	if a.queue, err = queue.Open(filepath.Join(a.dir, queueDir)); err != nil {
		return err
	}
	a.loadStock()
	a.openChores(ctx, end, cfg.OwnProcess)
	defer a.chores.running.Wait()
	collector, err := openCollector(cfg, a.id)
	if err != nil {
		return err
	}
	first := collector.Collect(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	a.setFacts(first, collector.Memory())

	e, err := newEngine(a)
	if err != nil {
		return err
	}
	a.log.Info("agent started", "node", a.id.Name, "server", a.id.Server, "root", a.id.Root, "observe", a.id.Observe)
	if a.id.Removed {
		a.removed.Store(true)
		a.log.Warn(removedAdvice(a.dir))
	}
	a.startPlugins(ctx)
	defer a.awaitPlugins()
	var loops sync.WaitGroup
	loops.Go(func() { a.keepPauses(ctx) })
	loops.Go(func() { e.loop(ctx) })
	loops.Go(func() { a.stayConnected(ctx) })
	collector.Follow(ctx, func(current spec.Values) { a.setFacts(current, collector.Memory()) })
	loops.Wait()
	return nil
}

// setRemoved records whether the server has deleted this node.
func (a *agent) setRemoved(removed bool) {
	if a.removed.Swap(removed) == removed {
		return
	}
	if err := a.amend(func(id *identity) { id.Removed = removed }); err != nil {
		a.log.Error("cannot store whether this node was deleted", "error", err)
	}
	if removed {
		a.log.Warn(removedAdvice(a.dir))
	} else {
		a.log.Info("the server knows this node again, so the agent resumes")
	}
	a.supervise(false)
	a.inputs.raise()
}

func removedAdvice(dir string) string {
	return "this node was deleted from Drover, or its credential was withdrawn, so the agent enforces nothing and leaves the machine as it is; " +
		"to enrol again, stop the agent and run `drover agent rejoin --data " + dir + " --join-token TOKEN`"
}

// lockData makes the data folder private and takes it for this agent alone.
func lockData(ctx context.Context, dir string) (*flock.Flock, error) {
	if dir == "" {
		return nil, errors.New("the agent needs a data folder: give --data")
	}
	if err := durable.Mkdir(dir); err != nil {
		return nil, err
	}
	if err := adopt(dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	_, err := lock.TryLockContext(patience, lockPatience/20)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another agent is using %s", dir)
	}
	return lock, err
}

// adopt makes an empty folder private. One with other files keeps its mode, so
// that a slip such as --data /var/lib locks nobody out; what the agent puts in it is private anyway.
func adopt(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name })
	}
	switch {
	case len(entries) == 0 && info.Mode()&os.ModeSticky == 0:
		return os.Chmod(dir, 0o700)
	case info.Mode().Perm()&0o002 != 0:
		return fmt.Errorf("anyone can write to %s: give --data a folder of the agent's own", dir)
	case !has(lockFile) && !has(identityFile) && (has(cacheDir) || has(queueDir)):
		return fmt.Errorf("%s holds other files, which the agent would evict: give --data a folder of the agent's own", dir)
	}
	return nil
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
