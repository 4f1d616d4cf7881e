package agentapi

import "time"

const (
	// crewSize is how many messages are handled at once: enough to fill the batches. The others wait as the bytes that came.
	crewSize = 2000
	// crewPatience is how long a worker waits for more. Its stack has grown by then, which a new one's would have to.
	crewPatience = 5 * time.Second
)

// crew is a pool of goroutines that is empty while there is no work.
type crew struct {
	work   chan func()
	places chan struct{}
}

func newCrew() crew { return crew{make(chan func()), make(chan struct{}, crewSize)} }

// do has a worker run task, and returns its error.
func (c crew) do(task func() error) error {
	done := make(chan error, 1)
	run := func() { done <- task() }
	select {
	case c.work <- run:
	default:
		select {
		case c.work <- run:
		case c.places <- struct{}{}:
			go c.serve(run)
		}
	}
	return <-done
}

func (c crew) serve(run func()) {
	defer func() { <-c.places }()
	for idle := time.NewTimer(crewPatience); ; {
		run()
		idle.Reset(crewPatience)
		select {
		case run = <-c.work:
		case <-idle.C:
			return
		}
	}
}
