package supervisor

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
	"drover/services/agent/supervisor/runner"
)

const (
	// surveyEvery paces the question whether the runtime answers, and has instances that nobody asked for.
	surveyEvery = 5 * time.Second
	surveyLimit = 30 * time.Second
	// takeUpLimit is how long the first report waits for an instance that is slow to be looked at.
	takeUpLimit = 10 * time.Second
)

// crew looks after the instances of one runtime.
type crew struct {
	s     *Supervisor
	name  spec.Runtime
	wake  signal
	began time.Time
	// runtime is set before there is any worker.
	runtime runner.Runtime

	// The supervisor's mu guards these.
	workers           map[uuid.UUID]*worker
	surveyed, takenUp bool
	fault             string
}

func newCrew(s *Supervisor, name spec.Runtime) *crew {
	return &crew{s: s, name: name, wake: make(signal, 1), began: time.Now(), workers: map[uuid.UUID]*worker{}}
}

func (c *crew) run() {
	defer func() {
		if closer, ok := c.runtime.(io.Closer); ok {
			_ = closer.Close()
		}
	}()
	for {
		found, err := c.survey()
		if c.s.ctx.Err() != nil {
			c.awaitWorkers()
			return
		}
		needed := c.staff(found, err)
		c.s.Changed()
		if !needed {
			return
		}
		select {
		case <-c.wake:
		case <-time.After(surveyEvery):
		case <-c.s.ctx.Done():
		}
	}
}

func (c *crew) survey() (_ []uuid.UUID, err error) {
	if c.runtime == nil {
		opened, err := runtimes[c.name](c.s)
		if err != nil {
			return nil, err
		}
		c.runtime = opened
	}
	ctx, cancel := context.WithTimeout(c.s.ctx, surveyLimit)
	defer cancel()
	return c.runtime.Instances(ctx)
}

// staff gives a worker to each instance that is wanted or must go, and reports whether the crew is still needed.
func (c *crew) staff(found []uuid.UUID, failure error) bool {
	s := c.s
	s.mu.Lock()
	defer s.mu.Unlock()
	fault := ""
	if failure != nil {
		fault = runner.Clean(s.Mask, failure.Error())
	}
	if fault != "" && fault != c.fault {
		s.Log.Warn("cannot run plugins", "runtime", c.name, "error", fault)
	}
	c.surveyed, c.fault = true, fault
	if c.name != s.runtime && failure == nil && len(found)+len(c.workers) == 0 {
		delete(s.crews, c.name)
		s.remember(memory{Runtimes: slices.DeleteFunc(slices.Clone(s.memory.Runtimes), func(r spec.Runtime) bool { return r == c.name }), Local: s.memory.Local})
		return false
	}
	if s.orders.frozen {
		found = nil
	}
	if c.name == s.runtime && c.runtime != nil {
		for _, o := range s.orders.instances {
			found = append(found, o.ID)
		}
	}
	for _, id := range found {
		if c.workers[id] == nil {
			c.workers[id] = &worker{crew: c, id: id, wake: make(signal, 1), done: make(chan struct{})}
			go c.workers[id].run()
		}
	}
	return true
}

func (c *crew) awaitWorkers() {
	var all []*worker
	c.s.mu.Lock()
	for _, w := range c.workers {
		all = append(all, w)
	}
	c.s.mu.Unlock()
	for _, w := range all {
		<-w.done
	}
}

// ready reports whether what was running has been taken up, so that a report will not pass it off as new.
func (c *crew) ready() bool {
	if !c.takenUp && c.surveyed {
		c.takenUp = true
		for _, o := range c.s.orders.instances {
			if w := c.workers[o.ID]; c.fault == "" && (w == nil || !w.looked) && time.Since(c.began) < takeUpLimit {
				c.takenUp = false
			}
		}
	}
	return c.takenUp
}
