package resources

import (
	"context"
	"errors"
	"slices"
	"time"
)

// unconfinedError is errUnconfined, for something other than a program.
type unconfinedError string

func (e unconfinedError) Error() string { return string(e) + " cannot be confined to --root" }

func (unconfinedError) Unwrap() error { return errUnconfined }

// wholeMachine fails under --root, for something that only the machine itself has.
func (r *run) wholeMachine(what string) error {
	if r.host.root != "/" {
		return unconfinedError(what)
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

// wish is a KindBool that may be unset.
type wish uint8

const (
	indifferent wish = iota
	wishNo
	wishYes
)

func wishFor(yes bool) wish {
	if yes {
		return wishYes
	}
	return wishNo
}

// denies reports whether found is the opposite of what is wished.
func (w wish) denies(found bool) bool { return w == wishFor(!found) }

func (p properties) choice(name string) wish {
	if !p.has(name) {
		return indifferent
	}
	return wishFor(p.flag(name))
}

// distinct drops the repeats from a list, and keeps its order.
func distinct(list []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(item string) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}
