package agentapi

import (
	"net/http"
	"sync/atomic"
	"syscall"

	"drover/handlers/problem"
	"drover/models"
)

const (
	// maxArriving is how many agents may wait for the database to enrol or recognise them. It gets through
	// that many within seconds, so no work is done for an agent that has given up meanwhile.
	maxArriving = 2000
	// spareFiles are the descriptors that agents leave for browsers, the API and the database.
	spareFiles = 1000
)

var errBusy = problem.New(http.StatusServiceUnavailable, "too many agents are connecting; try again")

// quota lets so many through at a time, and turns the rest away at once.
type quota struct {
	limit int64
	taken atomic.Int64
}

func (q *quota) take() bool {
	if q.taken.Add(1) <= q.limit {
		return true
	}
	q.release()
	return false
}

func (q *quota) release() { q.taken.Add(-1) }

// capacity returns how many agents this process takes: as many as asked, or else as its descriptors allow.
func capacity(asked int) int64 {
	if asked > 0 {
		return int64(asked)
	}
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) // it fails only for an unknown resource
	open := int64(min(files.Cur, 1<<31))
	return max(open-spareFiles, open/2)
}

func (h *Handler) full() error {
	h.turnedAway.WithLabelValues("full").Inc()
	h.warning.Do(func() {
		h.Log.Warn("turning agents away: raise the limit on open files or --max-agents, or add a server", "limit", h.places.limit)
	})
	return problem.New(http.StatusServiceUnavailable, "this server is at its limit of "+models.Count(int(h.places.limit), "agent"))
}

// admit runs the database's part of an agent's arrival, unless too many are waiting for that.
func admit[T any](h *Handler, arrive func() (T, error)) (none T, _ error) {
	if !h.arriving.take() {
		h.turnedAway.WithLabelValues("busy").Inc()
		return none, errBusy
	}
	defer h.arriving.release()
	return arrive()
}
