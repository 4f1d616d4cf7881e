package resources

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// wholeMachine fails under --root, for something that only the machine itself has.
func (r *run) wholeMachine(what string) error {
	if r.host.root != "/" {
		return fmt.Errorf("%s cannot be confined to --root", what)
	}
	return nil
}

// rest waits for d, and returns why if the state's time ends first.
func (r *run) rest(d time.Duration) error {
	select {
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	case <-time.After(d):
		return nil
	}
}

// outOfTime reports whether the state's own timeout has passed, as opposed to the run being stopped.
func (r *run) outOfTime() bool {
	_, ok := errors.AsType[timeoutError](context.Cause(r.ctx))
	return ok
}
