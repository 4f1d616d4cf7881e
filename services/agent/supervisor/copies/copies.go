// Package copies keeps the copies of instances healthy, for the runtimes that can only start and stop them.
//
// What exists is asked of the backend each time, and a copy's name says all that must outlast the agent.
// Only health and back-off are held here, and the next agent works those out afresh.
package copies

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"drover/models/protocol"
	"drover/services/agent/supervisor/runner"
)

// Grace is how long a copy has between SIGTERM and SIGKILL.
const Grace = 10 * time.Second

// Name tells a copy from the others of its instance.
type Name struct {
	Generation int
	// Slot numbers the copies that run side by side, and Attempt those that follow one another in a slot. Both start at 0.
	Slot, Attempt int
}

const nameFormat = "g%d-c%d-r%d"

func (n Name) String() string { return fmt.Sprintf(nameFormat, n.Generation, n.Slot, n.Attempt) }

// ParseName undoes String.
func ParseName(text string) (n Name, ok bool) {
	_, err := fmt.Sscanf(text, nameFormat, &n.Generation, &n.Slot, &n.Attempt)
	return n, err == nil && n.String() == text
}

// Copy is one process or container, running or ended.
type Copy struct {
	Name    Name
	Address Address
	Running bool
	// Relayed says that something may accept connections on its behalf while it does not listen itself.
	Relayed bool
	// Caveat says which of its limits are not enforced.
	Caveat string
	// Exit is nil if it is running, never started, or ended unseen, as in a power cut.
	Exit *Exit
}

// Exit is how a copy ended.
type Exit struct {
	// Code is 128 plus the signal, if one ended it.
	Code int       `json:"code"`
	At   time.Time `json:"at"`
	// Cause, if there is more to say, can follow the word "it".
	Cause string `json:"cause,omitempty"`
}

// Backend starts and stops copies. Calls for different copies may overlap.
type Backend interface {
	// Instances is as in runner.Runtime.
	Instances(ctx context.Context) ([]uuid.UUID, error)
	// Admit says why an instance can never run here.
	Admit(want runner.Instance) error
	// Fetch makes sure of the image or binary.
	Fetch(ctx context.Context, want runner.Instance) error
	// List returns an instance's copies. One that may still come to run is among them, from the first moment.
	List(ctx context.Context, id uuid.UUID) ([]Copy, error)
	Start(ctx context.Context, want runner.Instance, name Name, at Address) error
	// Stop returns once a copy has ended. Its exit and its output stay.
	Stop(ctx context.Context, id uuid.UUID, name Name) error
	// Delete removes a copy that was stopped.
	Delete(ctx context.Context, id uuid.UUID, name Name) error
	// Forget removes what an instance has beside its copies.
	Forget(id uuid.UUID) error
	// Output passes on a copy's last lines, with rising times. If asked to follow, it may start earlier, and goes on until the copy ends.
	Output(ctx context.Context, id uuid.UUID, name Name, last int, follow bool, line func(protocol.PluginLine)) error
}

// Engine is a runner.Runtime.
type Engine struct {
	backend Backend
	network Network
	ports   ports
	jobs    *jobs
	now     func() time.Time

	mu        sync.Mutex
	instances map[uuid.UUID]*instance
}

// New returns an engine, which must be closed.
func New(backend Backend, network Network) *Engine {
	return &Engine{backend: backend, network: network, jobs: newJobs(), now: time.Now, instances: map[uuid.UUID]*instance{}}
}

// Close gives up fetches and stops that are under way. It ends no copy.
func (e *Engine) Close() error {
	e.jobs.close()
	return nil
}

func (e *Engine) instance(id uuid.UUID) *instance {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.instances[id] == nil {
		e.instances[id] = &instance{Engine: e, id: id, copies: map[Name]*tracked{}, slots: map[Name]*slot{}}
	}
	return e.instances[id]
}

// Instances implements runner.Runtime.
func (e *Engine) Instances(ctx context.Context) ([]uuid.UUID, error) { return e.backend.Instances(ctx) }

// Keep implements runner.Runtime.
func (e *Engine) Keep(ctx context.Context, want runner.Instance, frozen bool) (protocol.InstanceStatus, error) {
	return e.instance(want.ID).keep(ctx, want, frozen)
}

// Remove implements runner.Runtime.
func (e *Engine) Remove(ctx context.Context, id uuid.UUID) error {
	in := e.instance(id)
	in.fetch.abandon()
	for _, c := range in.copies {
		c.ending.abandon()
	}
	list, err := e.backend.List(ctx, id)
	if err != nil {
		return err
	}
	var all errgroup.Group
	for _, c := range list {
		all.Go(func() error { return in.discard(ctx, c.Name) })
	}
	if err := all.Wait(); err != nil {
		return err
	}
	e.ports.hold(id, nil)
	e.mu.Lock()
	delete(e.instances, id)
	e.mu.Unlock()
	return e.backend.Forget(id)
}

// Command returns the arguments and the environment of a copy that is to listen on a host and a port.
func Command(want runner.Instance, host string, port int) (args, env []string) {
	for _, arg := range want.Run.Args {
		args = append(args, strings.ReplaceAll(arg, "{port}", strconv.Itoa(port)))
	}
	for _, set := range []map[string]string{want.Run.Env, want.Secrets} {
		for name, value := range set {
			if name != "HOST" && name != "PORT" {
				env = append(env, name+"="+value)
			}
		}
	}
	return args, append(env, "HOST="+host, "PORT="+strconv.Itoa(port))
}

// CPUPeriod is the kernel's default, in microseconds.
const CPUPeriod = 100_000

// CPUQuota returns the share of each CPUPeriod that a limit allows. The kernel takes none below a millisecond.
func CPUQuota(cpus float64) int64 { return max(int64(cpus*CPUPeriod), 1000) }

// ErrForeign is why another domain's instance is refused where it would not be walled off.
var ErrForeign = errors.New("another domain's plugin may run only in a container with a network of its own")
