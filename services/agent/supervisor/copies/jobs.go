package copies

import (
	"context"
	"sync"
)

// jobs do what is too slow to hold up probes and reports: fetching and stopping.
type jobs struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newJobs() *jobs {
	ctx, cancel := context.WithCancel(context.Background())
	return &jobs{ctx: ctx, cancel: cancel}
}

func (js *jobs) start(work func(context.Context) error) *job {
	ctx, cancel := context.WithCancel(js.ctx)
	j := &job{cancel: cancel, done: make(chan struct{})}
	js.running.Go(func() {
		defer close(j.done)
		defer cancel()
		j.err = work(ctx)
	})
	return j
}

func (js *jobs) close() {
	js.cancel()
	js.running.Wait()
}

// job is one piece of such work. A nil job is not busy.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	// err may be read once it is no longer busy.
	err error
}

func (j *job) busy() bool {
	if j == nil {
		return false
	}
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

func (j *job) abandon() {
	if j != nil {
		j.cancel()
		<-j.done
	}
}
