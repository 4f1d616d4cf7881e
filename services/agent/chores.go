package agent

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/chore"
	"drover/services/agent/systemd"
	"drover/services/agent/upgrade"
)

// chores are the commands and upgrades that the server wants to hear of. They do not go by way of the engine,
// so that none waits for a run or holds one up. An outcome that is lost is asked for again, and read from its record.
type chores struct {
	// life ends when the agent stops, which end makes it do.
	life context.Context
	end  context.CancelCauseFunc
	// replaceable says that an upgrade may take this process, and onTrial that one is trying it.
	replaceable bool
	onTrial     uuid.UUID
	upgrading   sync.Mutex
	running     sync.WaitGroup

	mu sync.Mutex
	// followed holds what stops each chore that has a goroutine.
	followed map[uuid.UUID]context.CancelCauseFunc
	outbox   map[uuid.UUID]protocol.Outcome
}

var errCancelled = errors.New("it was cancelled before it began")

func (a *agent) openChores(life context.Context, end context.CancelCauseFunc, ownProcess bool) {
	c := &a.chores
	c.life, c.end, c.replaceable = life, end, ownProcess && runtime.GOOS == "linux"
	c.followed, c.outbox = map[uuid.UUID]context.CancelCauseFunc{}, map[uuid.UUID]protocol.Outcome{}
	if c.onTrial = upgrade.OnTrial(); c.onTrial != uuid.Nil {
		return
	}
	if err := upgrade.Conclude(a.dir); err != nil {
		a.log.Error("cannot conclude the last upgrade", "error", err)
	}
}

func isChore(kind protocol.RequestKind) bool {
	return kind == protocol.RequestCommand || kind == protocol.RequestUpgrade || kind == protocol.RequestStop
}

// refusal says why this agent never does what an operation asks, if that is so.
func (a *agent) refusal(kind protocol.RequestKind) string {
	switch confined := a.id.Root != "/"; {
	case a.id.Observe:
		return "the agent only observes"
	case confined && kind == protocol.RequestReboot:
		return "an agent with --root does not reboot its machine"
	case confined:
		return "a program cannot be confined to --root"
	case kind == protocol.RequestUpgrade && !a.chores.replaceable:
		return "only an agent that is a process of its own, on Linux, can replace itself"
	case kind == protocol.RequestUpgrade && systemd.RunsFromPackage():
		return "its binary belongs to the package drover: upgrade that package"
	}
	return ""
}

func (a *agent) abilities() *protocol.Abilities {
	able := &protocol.Abilities{Platform: runtime.GOOS + "-" + runtime.GOARCH, Refusals: map[protocol.RequestKind]string{}}
	for _, kind := range []protocol.RequestKind{protocol.RequestCommand, protocol.RequestReboot, protocol.RequestUpgrade} {
		able.Refusals[kind] = a.refusal(kind)
	}
	return able
}

// takeChore sees that the server hears how a chore ends.
func (a *agent) takeChore(request protocol.Request) {
	c, id := &a.chores, request.Chore.ID
	if id == c.onTrial {
		a.postOutcome(protocol.Outcome{ID: id, Message: "the new binary has connected, and is on trial"})
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.followed[id] == nil {
		ctx, stop := context.WithCancelCause(c.life)
		if c.followed[id] = stop; request.Kind == protocol.RequestStop {
			stop(errCancelled)
		}
		c.running.Go(func() {
			defer stop(nil)
			a.doChore(ctx, request)
		})
	} else if request.Kind == protocol.RequestStop {
		c.followed[id](errCancelled)
	}
}

func cancelled(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errCancelled) }

// doChore begins a chore unless that has been done, and follows it to its end or the agent's.
func (a *agent) doChore(ctx context.Context, request protocol.Request) {
	record := chore.Of(a.dir, request.Chore.ID)
	first, err := record.Begin()
	if err == nil && first {
		err = a.beginChore(ctx, record, request)
	}
	if err != nil {
		outcome := protocol.Outcome{ID: record.ID, Ending: protocol.EndedBadly, Message: "the agent could not begin it: " + err.Error()}
		_ = record.Write(outcome) // without it, the record still keeps the chore from running
		a.postOutcome(outcome)
		return
	}
	a.concealSecrets()
	for told := ""; a.chores.life.Err() == nil; sleep(a.chores.life, chore.Poll) {
		outcome := record.Look()
		if outcome.Ending != "" {
			a.postOutcome(outcome)
			return
		}
		if outcome.Output != told {
			told = outcome.Output
			a.postOutcome(outcome)
		}
		if cancelled(ctx) {
			_ = record.Stop() // the next round tries again
		}
	}
}

// concealSecrets makes the node's secrets known to the mask, which the engine does only once it runs something.
func (a *agent) concealSecrets() {
	snapshot, _ := a.cache.Load() // the engine logs a failure
	for _, section := range snapshot.Sections {
		if section.Kind == protocol.SectionConfiguration {
			d := loadDefinition(snapshot, section)
			d.conceal(&a.mask)
		}
	}
}

func (a *agent) beginChore(ctx context.Context, record chore.Record, request protocol.Request) error {
	a.syncPauses(protocol.Pauses{}, false)
	refusal := a.refusal(request.Kind)
	switch {
	case cancelled(ctx):
		return record.Write(protocol.Outcome{Ending: protocol.EndedStopped, Message: errCancelled.Error()})
	case refusal != "":
	case len(a.pauses.paths()) > 0:
		refusal = "the node is paused"
	case request.Kind == protocol.RequestCommand:
		a.log.Info("running a command, as the server asked", "operation", record.ID)
		return record.Start(*request.Chore)
	case a.chores.onTrial != uuid.Nil || !a.chores.upgrading.TryLock():
		refusal = "another upgrade is under way"
	default:
		defer a.chores.upgrading.Unlock()
		return a.upgrade(ctx, record, *request.Chore)
	}
	return record.Write(protocol.Outcome{Ending: protocol.EndedRefused, Message: refusal})
}

// postOutcome passes an outcome to the link. After the last, a request about the chore reads its record afresh.
func (a *agent) postOutcome(outcome protocol.Outcome) {
	c := &a.chores
	outcome.Message, outcome.Output = a.mask.Apply(outcome.Message), a.mask.Apply(outcome.Output)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outbox[outcome.ID] = outcome; outcome.Ending != "" {
		delete(c.followed, outcome.ID)
	}
	a.outputs.raise()
}

func (c *chores) take() []protocol.Outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer clear(c.outbox)
	return slices.Collect(maps.Values(c.outbox))
}
