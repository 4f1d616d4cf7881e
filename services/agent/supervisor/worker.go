package supervisor

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/runner"
)

const (
	keepEvery = time.Second
	// For hurryFor after a change, an instance that lacks a copy is looked at every hurryEvery.
	hurryEvery, hurryFor = 200 * time.Millisecond, 3 * time.Second
	// callLimit ends a call to the runtime that hangs.
	callLimit = 5 * time.Minute
	// maxReason bounds a reason, in bytes.
	maxReason = 1 << 10
)

// worker brings one instance to what is asked, or removes it.
type worker struct {
	*crew
	id   uuid.UUID
	wake signal
	done chan struct{}

	changed time.Time
	// failure is the last error that was logged.
	failure string
	// following is the session in which unfollow ends the following of its output.
	following context.Context
	unfollow  func()

	// The supervisor's mu guards these. status is nil until the runtime has given one.
	looked bool
	status *protocol.InstanceStatus
}

func (w *worker) run() {
	defer close(w.done)
	defer w.stopFollowing()
	for w.s.ctx.Err() == nil {
		o, frozen, session := w.order()
		wait := keepEvery
		if o != nil && w.keep(*o, frozen) {
			wait = hurryEvery
		}
		w.follow(session)
		if o == nil && (frozen || w.remove()) && w.leave() {
			return
		}
		select {
		case <-w.wake:
		case <-time.After(wait):
		case <-w.s.ctx.Done():
		}
	}
}

// order returns nil if the instance is not wanted, and a session only if its output is.
func (w *worker) order() (o *order, frozen bool, session context.Context) {
	w.s.mu.Lock()
	defer w.s.mu.Unlock()
	if o = w.wanted(); o != nil && o.Follow {
		session = w.s.session
	}
	return o, w.s.orders.frozen, session
}

func (w *worker) wanted() *order {
	all := w.s.orders.instances
	if i := slices.IndexFunc(all, func(o order) bool { return o.ID == w.id }); i >= 0 && w.name == w.s.runtime {
		return &all[i]
	}
	return nil
}

// leave gives the worker up, unless its instance is wanted again.
func (w *worker) leave() bool {
	w.s.mu.Lock()
	defer w.s.mu.Unlock()
	if w.status = nil; w.wanted() != nil {
		return false
	}
	delete(w.workers, w.id)
	return true
}

// keep reports whether to look again soon.
func (w *worker) keep(o order, frozen bool) bool {
	ctx, cancel := context.WithTimeout(w.s.ctx, callLimit)
	defer cancel()
	status, err := w.runtime.Keep(ctx, o.Instance, frozen || o.fault != "")
	if w.s.ctx.Err() != nil {
		return false
	}
	w.note("cannot look after a plugin", err)
	if o.fault != "" && status.State != spec.InstanceActive {
		status.State, status.Reason = spec.InstanceError, o.fault
	}
	status.ID, status.Reason = w.id, runner.Cut(runner.Clean(w.s.Mask, status.Reason), maxReason)
	if status.Output = runner.Clean(w.s.Mask, status.Output); len(status.Output) > protocol.MaxLastOutput {
		status.Output = strings.ToValidUTF8(status.Output[len(status.Output)-protocol.MaxLastOutput:], "")
	}

	w.s.mu.Lock()
	before, first := w.status, !w.looked
	news := err == nil && (before == nil || !reflect.DeepEqual(*before, status))
	if w.looked = true; news {
		w.status = &status
	}
	w.s.mu.Unlock()
	if news && (before == nil || before.State != status.State || status.State == spec.InstanceError && before.Reason != status.Reason) {
		w.s.Log.Info("plugin", "name", o.Plugin, "version", o.Run.Version, "state", status.State, "reason", status.Reason, "endpoints", status.Endpoints)
	}
	if news || first {
		w.changed = time.Now()
		w.s.Changed()
	}
	return err == nil && status.Ready < o.Copies && time.Since(w.changed) < hurryFor
}

// remove reports whether the instance is gone.
func (w *worker) remove() bool {
	ctx, cancel := context.WithTimeout(w.s.ctx, callLimit)
	defer cancel()
	err := w.runtime.Remove(ctx, w.id)
	if w.note("cannot remove a plugin", err); err == nil {
		w.s.Log.Info("plugin removed", "instance", w.id)
	}
	return err == nil
}

// note logs a failure once, however often it repeats.
func (w *worker) note(what string, err error) {
	failure := ""
	if err != nil && w.s.ctx.Err() == nil {
		failure = runner.Clean(w.s.Mask, err.Error())
	}
	if failure != "" && failure != w.failure {
		w.s.Log.Warn(what, "instance", w.id, "error", failure)
	}
	w.failure = failure
}

func (w *worker) stopFollowing() {
	if w.following != nil {
		w.unfollow()
	}
}

// follow passes the instance's output on for as long as a session lasts, or stops that if there is none.
func (w *worker) follow(session context.Context) {
	if session == w.following {
		return
	}
	w.stopFollowing()
	if w.following = session; session == nil {
		return
	}
	ctx, cancel := context.WithCancel(session)
	done := make(chan struct{})
	w.unfollow = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			// Keep meets the same failures, and they are logged there.
			_ = w.runtime.Follow(ctx, w.id, func(line protocol.PluginLine) {
				line.Text = runner.Cut(runner.Clean(w.s.Mask, line.Text), protocol.MaxPluginLine)
				w.s.outbox.add(w.id, line)
			})
			select {
			case <-time.After(surveyEvery):
			case <-ctx.Done():
			}
		}
	}()
}
