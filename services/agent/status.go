package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/durable"
	"drover/services/agent/queue"
	"drover/services/agent/supervisor"
)

// Status is what an agent's data folder says about it.
type Status struct {
	Running   bool `json:"running"`
	Connected bool `json:"connected"`
	// Removed says that the node was deleted, so nothing is enforced.
	Removed bool `json:"removed"`
	// Problem is why a running agent is not connected, or what to do about its removal.
	Problem        string                `json:"problem,omitempty"`
	NodeID         uuid.UUID             `json:"node_id"`
	Name           string                `json:"name"`
	Server         string                `json:"server"`
	Root           string                `json:"root"`
	Observe        bool                  `json:"observe"`
	Checkpoint     string                `json:"checkpoint"`
	QueuedReports  int                   `json:"queued_reports"`
	FactErrors     []string              `json:"fact_errors"`
	Pauses         []PauseStatus         `json:"pauses"`
	Configurations []ConfigurationStatus `json:"configurations"`
	// Supervisor is nil unless the agent is one.
	Supervisor *supervisor.Status `json:"supervisor,omitempty"`
}

// ConfigurationStatus is how one configuration stands on this node.
type ConfigurationStatus struct {
	ID       uuid.UUID `json:"id"`
	Name     string    `json:"name"`
	Revision int       `json:"revision"`
	Mode     spec.Mode `json:"mode"`
	Applied  bool      `json:"applied"`
	// NextRun is nil if no timer is set, as when the agent is stopped.
	NextRun *time.Time `json:"next_run"`
	// Last is nil before the first run.
	Last *Result `json:"last_result"`
}

// Result sums up a run.
type Result struct {
	Time     time.Time        `json:"time"`
	Revision int              `json:"revision"`
	Mode     protocol.RunMode `json:"mode"`
	Status   protocol.Status  `json:"status"`
	Message  string           `json:"message,omitempty"`
	Repaired int              `json:"repaired"`
	Drifted  int              `json:"drifted"`
	Held     protocol.Held    `json:"held,omitempty"`
	Restless []string         `json:"restless,omitempty"`
}

func (r Result) String() string {
	switch {
	case r.Message != "":
		return fmt.Sprintf("%s: %s", r.Status, r.Message)
	case r.Drifted > 0:
		return fmt.Sprintf("%s, %d drifted", r.Status, r.Drifted)
	case r.Repaired > 0:
		return fmt.Sprintf("%s, %d repaired", r.Status, r.Repaired)
	}
	return string(r.Status)
}

// ReadStatus describes the agent whose data folder is dir, whether or not it runs.
func ReadStatus(dir string) (Status, error) {
	id, err := enrolledIn(dir)
	if err != nil {
		return Status{}, err
	}
	pauses, _, err := readPauses(dir)
	if err != nil {
		return Status{}, err
	}
	s := readBoard(dir)
	s.Pauses = statusOf(pauses)
	s.NodeID, s.Name, s.Server = id.NodeID, cmp.Or(s.Name, id.Name), id.Server
	s.Root, s.Observe, s.Removed = id.Root, id.Observe, id.Removed
	s.FactErrors = append([]string{}, s.FactErrors...)
	s.Configurations = append([]ConfigurationStatus{}, s.Configurations...)

	lock := flock.New(filepath.Join(dir, lockFile))
	free, err := lock.TryRLock()
	if err := errors.Join(err, lock.Close()); err != nil {
		return Status{}, err
	}
	if s.Running = !free; free {
		s.Connected, s.Problem = false, ""
		for i := range s.Configurations {
			s.Configurations[i].NextRun = nil
		}
	}
	if s.Removed {
		s.Problem = removedAdvice(dir)
	}
	s.QueuedReports, err = queue.Count(filepath.Join(dir, queueDir))
	return s, err
}

func enrolledIn(dir string) (identity, error) {
	id, err := loadIdentity(dir)
	switch {
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("%w: run this as the agent's user", err)
	case err == nil && !id.enrolled():
		err = fmt.Errorf("no agent is enrolled in %s: give its folder with --data", dir)
	}
	return id, err
}

// board is where a running agent posts the parts of its Status that only it knows.
type board struct {
	path string
	log  *slog.Logger

	mu     sync.Mutex
	status Status
}

func readBoard(dir string) Status {
	var s Status
	_ = durable.ReadJSON(filepath.Join(dir, statusFile), &s) // a power cut may have emptied it
	return s
}

// openBoard carries on from the last run of the agent.
func openBoard(dir string, log *slog.Logger) *board {
	b := &board{path: filepath.Join(dir, statusFile), log: log, status: readBoard(dir)}
	b.update(func(s *Status) { s.Connected, s.Problem, s.Supervisor = false, "", nil })
	return b
}

// update posts a change. Nothing depends on the file, so it is not worth a sync.
func (b *board) update(change func(*Status)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.status)
	data, err := json.Marshal(b.status)
	if err == nil {
		err = os.WriteFile(b.path+".new", data, 0o600)
	}
	if err == nil {
		err = os.Rename(b.path+".new", b.path)
	}
	if err != nil {
		b.log.Warn("cannot store the status", "error", err)
	}
}

func (b *board) lastResult(configuration uuid.UUID) *Result {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.status.Configurations {
		if c.ID == configuration {
			return c.Last
		}
	}
	return nil
}
