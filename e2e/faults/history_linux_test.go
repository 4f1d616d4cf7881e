package faults

import (
	"fmt"
	"log"
	"sync"
)

// kind is a promise that was broken.
type kind string

const (
	writeLost      kind = "an acknowledged write is lost"
	reportLost     kind = "an acknowledged report is lost"
	doneTwice      kind = "something was done twice"
	fileTorn       kind = "a managed file was half-written"
	invariantBroke kind = "an invariant of the database is broken"
	wrongRefusal   kind = "a good request was refused"
	crashed        kind = "a process crashed"
	unsettled      kind = "the fleet does not converge"
	harnessFailed  kind = "the harness failed"
)

// proof is a condition in SQL that holds for as long as an acknowledged write is there.
type proof struct {
	what, condition string
	args            []any
}

// history is what was asked, answered and broken in one run. All of it also goes to a file.
type history struct {
	*log.Logger

	mu sync.Mutex
	// proofs are by subject. A write that undoes an earlier one withdraws its proof before it is sent.
	proofs     map[string]proof
	violations map[kind][]string
	// acknowledged and unanswered count writes, and repairs the acknowledged reports that were looked for.
	acknowledged, unanswered, repairs int
}

func (h *history) violate(k kind, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	h.Printf("VIOLATION %s: %s", k, text)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.violations[k] = append(h.violations[k], text)
}

func (h *history) count(counter *int, n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	*counter += n
}

// expect notes what must hold from now on. No two writes have one subject, so a version that is given out twice was lost once.
func (h *history) expect(subject, condition string, args ...any) {
	h.mu.Lock()
	_, again := h.proofs[subject]
	h.proofs[subject] = proof{subject, condition, args}
	h.mu.Unlock()
	if again {
		h.violate(writeLost, "%s was acknowledged twice", subject)
	}
}

func (h *history) withdraw(subject string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.proofs, subject)
}
