package policies

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
)

// run is the row of an active model. Its methods are the state machine, and touch no database.
type run struct {
	ID         uuid.UUID          `json:"id"`
	DomainID   uuid.UUID          `json:"domain_id"`
	NodeID     uuid.UUID          `json:"node_id"`
	NodeName   string             `json:"-"`
	PolicyID   uuid.UUID          `json:"policy_id"`
	Policy     string             `json:"policy"`
	PolicySpec spec.Policy        `json:"policy_spec" gorm:"serializer:json"`
	Number     int                `json:"number"`
	Model      models.FrozenModel `json:"model" gorm:"serializer:json"`
	State      models.ModelState  `json:"state"`
	StepNumber int                `json:"step_number"`
	Attempt    int                `json:"attempt"`
	Reason     string             `json:"reason"`
	// Passed is how many steps were behind it when a recovery started it again.
	Passed int `json:"passed"`
	// BeganAt is set while an attempt is under way.
	BeganAt   *time.Time      `json:"began_at"`
	Deadline  *time.Time      `json:"deadline"`
	AwaitedID *uuid.UUID      `json:"awaited_id"`
	Awaited   protocol.Status `json:"awaited"`
	DueAt     *time.Time      `json:"due_at"`
	// Lines counts the log, whose first and last are from CreatedAt and UpdatedAt.
	Lines     int       `json:"lines"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`

	// unsaved are the lines added since it was read.
	unsaved []models.Transition
}

// moment is when, by the database's clock, and by whom a run is moved.
type moment struct {
	gateway.Clock
	actor string
}

// finding is how the attempt that is under way stands.
type finding struct {
	done bool
	// failed says that the node has reported trouble, though it may yet succeed.
	failed bool
	// over ends the attempt before its time, and hopeless all the attempts.
	over, hopeless bool
	// reason is the result if done, and otherwise why not.
	reason string
	// status is what the awaited configuration had. A change to it makes the run due.
	status protocol.Status
	// again, if set, is how soon to look again although nothing has been reported.
	again time.Duration
}

func (r *run) step() models.Step { return r.Model.Steps[r.StepNumber-1] }

func (r *run) title() string { return models.ActiveModel{Policy: r.Policy, Number: r.Number}.Title() }

// move is the only writer of State, so that the log has every transition.
func (r *run) move(m moment, action models.ModelAction, to models.ModelState, result string) {
	now := later(m.Now, r.UpdatedAt)
	r.Lines++
	r.unsaved = append(r.unsaved, models.Transition{
		ActiveModelID: r.ID, Seq: r.Lines, Time: now, OldState: r.State, State: to, StepNumber: r.StepNumber, Step: r.step().Name,
		Action: action, Result: result, Actor: m.actor,
		SinceLastMS: now.Sub(r.UpdatedAt).Milliseconds(), SinceFirstMS: now.Sub(r.CreatedAt).Milliseconds(),
	})
	r.State, r.UpdatedAt = to, now
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// settle makes a move that leaves no attempt under way. If the run goes on, a worker starts the next.
func (r *run) settle(m moment, action models.ModelAction, to models.ModelState, result string) {
	r.move(m, action, to, result)
	r.BeganAt, r.Deadline, r.AwaitedID, r.Awaited, r.DueAt, r.Reason = nil, nil, nil, "", nil, ""
	switch to {
	case models.ModelRunning:
		r.DueAt, r.Reason = &m.Now, "about to start"
	case models.ModelFailed:
		r.Reason = result
	}
}

func (r *run) bind(m moment, why string) {
	r.State, r.StepNumber, r.CreatedAt, r.UpdatedAt = models.ModelUnbound, 1, m.Now, m.Now
	r.settle(m, models.ActBind, models.ModelRunning, why)
}

// pass ends the step well.
func (r *run) pass(m moment, action models.ModelAction, result string) {
	if r.StepNumber == len(r.Model.Steps) {
		r.settle(m, action, models.ModelComplete, result)
		return
	}
	r.settle(m, action, models.ModelRunning, result)
	r.StepNumber, r.Attempt = r.StepNumber+1, 0
}

// advance takes a run as far as it can go by itself. The finding counts only if
// an attempt is under way. It reports whether a new one began, which the caller must set off.
func (r *run) advance(m moment, f finding) (began bool) {
	if r.BeganAt != nil {
		r.judge(m, f)
	}
	if r.State != models.ModelRunning || r.BeganAt != nil {
		return false
	}
	step, to := r.step(), models.ModelRunning
	if kindOf(step).waitsForPerson() && !r.approvedBefore() {
		to = models.ModelWaiting
	}
	r.Attempt++
	r.move(m, models.ActStart, to, fmt.Sprintf("attempt %d of %d", r.Attempt, step.Attempts))
	if r.BeganAt = &m.Now; step.Timeout > 0 {
		r.Deadline = new(m.Now.Add(time.Duration(step.Timeout)))
	}
	r.DueAt, r.AwaitedID, r.Awaited = r.Deadline, step.ConfigurationID, protocol.Unknown
	return true
}

func (r *run) judge(m moment, f finding) {
	if f.done {
		r.pass(m, models.ActSucceed, f.reason)
		return
	}
	if f.over || f.hopeless {
		to, result := models.ModelFailed, f.reason
		if f.over {
			result = fmt.Sprintf("attempt %d of %d failed: %s", r.Attempt, r.step().Attempts, f.reason)
		}
		if f.over && r.Attempt < r.step().Attempts {
			to = models.ModelRunning
		}
		r.settle(m, models.ActFail, to, result)
		return
	}
	// The agent keeps trying, and only the first of its failures is worth a line.
	if f.failed && r.Awaited == protocol.Unknown {
		r.move(m, models.ActReport, r.State, f.reason)
	}
	r.Reason, r.Awaited = f.reason, f.status
	if r.Deadline == nil {
		return
	}
	step := r.step()
	r.Deadline = new(later(*r.Deadline, m.Deadline(*r.BeganAt, time.Duration(step.Timeout))))
	if r.DueAt = r.Deadline; m.Now.Before(*r.Deadline) {
		if soon := m.Now.Add(f.again); f.again > 0 && soon.Before(*r.Deadline) {
			r.DueAt = &soon
		}
		return
	}
	to := models.ModelRunning
	if r.Attempt >= step.Attempts {
		to = models.ModelFailed
	}
	r.settle(m, models.ActTimeout, to, fmt.Sprintf("attempt %d of %d timed out after %s: %s", r.Attempt, step.Attempts, step.Timeout, f.reason))
}

// decide answers the step that waits for a person. Step is the one that they looked at, or zero.
func (r *run) decide(m moment, action models.ModelAction, step int, comment string) error {
	switch {
	case !r.State.Allows(action):
		return models.Refuse(models.Conflict, "%s on %s is %s, not waiting for approval", r.title(), r.NodeName, r.State)
	case step != 0 && step != r.StepNumber:
		return models.Refuse(models.Stale, "%s on %s is now at step %d, not %d", r.title(), r.NodeName, r.StepNumber, step)
	case comment != "":
		comment = ": " + comment
	}
	if action == models.ActApprove {
		r.pass(m, action, "approved by "+m.actor+comment)
	} else {
		r.settle(m, action, models.ModelFailed, "rejected by "+m.actor+comment)
	}
	return nil
}

// retry gives the step that failed all its attempts again.
func (r *run) retry(m moment) error {
	if !r.State.Allows(models.ActRetry) {
		return models.Refuse(models.Conflict, "%s on %s is %s; only a failed one can be retried", r.title(), r.NodeName, r.State)
	}
	r.settle(m, models.ActRetry, models.ModelRunning, "retried by "+m.actor)
	r.Attempt = 0
	return nil
}

// restart takes a run back to its first step, for a node whose machine is new.
func (r *run) restart(m moment) {
	if r.Passed = max(r.Passed, r.StepNumber-1); r.State == models.ModelComplete {
		r.Passed = r.StepNumber
	}
	r.StepNumber, r.Attempt = 1, 0
	r.settle(m, models.ActRestart, models.ModelRunning, "starting again, because the node has a new machine")
}

// approvedBefore reports whether the present step was passed on an earlier machine. Drover
// made the new one and gave it its token, so what a person said of the node still holds.
func (r *run) approvedBefore() bool { return r.StepNumber <= r.Passed }
