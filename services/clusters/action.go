package clusters

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/events"
)

// DefaultTimeout bounds an action on an orphan, or on a cluster that sets no other.
const DefaultTimeout = spec.Duration(time.Hour)

// actionTopic wakes every server's workers.
const actionTopic database.Topic = "actions"

// action is the row of an action.
type action struct {
	models.Action
	Plan  plan `gorm:"serializer:json"`
	Owner *uuid.UUID
	DueAt *time.Time
	// Sealed is an operation, since a parameter can be a password. A later save must not undo a rotation of the key.
	Sealed []byte `gorm:"<-:create"`
}

// plan is what a worker needs to go on with an action, wherever the last one stopped.
type plan struct {
	// Steps are those of a node's action. Done of them are behind it.
	Steps []stepName `json:"steps,omitempty"`
	// Began is when the present step was first tried, and Tries how often. Errors counts the last that failed in a row.
	Began  time.Time `json:"began,omitzero"`
	Tries  int       `json:"tries,omitempty"`
	Errors int       `json:"errors,omitempty"`
	// Rest is the status that the node gets when the action ends, unless that fails after the machine was Touched.
	Rest       models.NodeStatus `json:"rest,omitempty"`
	RestReason string            `json:"rest_reason,omitempty"`
	Touched    int               `json:"touched,omitempty"`
	// Keyed says that the machine to be made has its key. Wiped says that what was on the old one is lost.
	Keyed bool `json:"keyed,omitempty"`
	Wiped bool `json:"wiped,omitempty"`
	// Ending and EndReason hold the outcome while a last step looks for a machine that may have been made.
	Ending    models.ActionStatus `json:"ending,omitempty"`
	EndReason string              `json:"end_reason,omitempty"`
	// CancelledBy is who asked it to stop.
	CancelledBy string `json:"cancelled_by,omitempty"`

	// ProfileID is the one that an update moves to.
	ProfileID *uuid.UUID   `json:"profile_id,omitempty"`
	Proof     *proof       `json:"proof,omitempty"`
	Recover   spec.Recover `json:"recover,omitzero"`
	// OnlyIfGone makes a recovery spare any machine that exists.
	OnlyIfGone bool `json:"only_if_gone,omitempty"`
	Release    bool `json:"release,omitempty"`

	// Members are those that a cluster's update has to reach. Batch is the last that it started, or the one that a member is in.
	Members []uuid.UUID `json:"members,omitempty"`
	Batch   int         `json:"batch,omitempty"`
	// Note is added to the reason with which a cluster's action ends.
	Note string `json:"note,omitempty"`
}

func (t *txn) newAction(kind models.ActionKind, target models.NodeRef, c *cluster) *action {
	a := &action{Action: models.Action{
		ID: uuid.New(), DomainID: t.actor.DomainID, Name: strings.ToLower(string(kind)) + "_" + target.ID.String()[:8], Kind: kind,
		TargetID: target.ID, Target: target.Name, Inputs: spec.Values{}, Timeout: DefaultTimeout, Actor: t.actor.Name, CreatedAt: t.clock.Now,
	}}
	if c != nil {
		a.ClusterID, a.Cluster, a.Timeout = &c.ID, c.Name, cmp.Or(c.Spec.Timeout, DefaultTimeout)
	}
	return a
}

// asked returns the action with the request that it answers.
func asked[T any](a *action, request T) *action {
	a.Inputs, _ = driver.Encode(request) // a spec always encodes
	return a
}

// partOf returns the action as a part of a cluster's, which may be nil.
func (a *action) partOf(parent *action) *action {
	if parent != nil {
		// Parts are listed in the order in which they were made, and one transaction has one time.
		parent.Total++
		a.CreatedAt = a.CreatedAt.Add(time.Duration(parent.Total) * time.Microsecond)
		a.ParentID, a.ClusterID, a.Cluster, a.Actor = &parent.ID, parent.ClusterID, parent.Cluster, parent.Actor
		// An update has named all its members from the start.
		if a.Kind != models.NodeUpdate {
			parent.Outputs.Destroys = append(parent.Outputs.Destroys, a.Outputs.Destroys...)
		}
	}
	return a
}

func (t *txn) save(a *action) error {
	a.UpdatedAt, a.StatusReason = t.clock.Now, models.Text(a.StatusReason, events.MaxMessage)
	events.Wake(t.Tx, a.DomainID)
	return t.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, UpdateAll: true}).Create(a).Error
}

// openActions locks and returns the unfinished actions that meet a condition, oldest first.
func (t *txn) openActions(where string, id uuid.UUID) (open []*action, err error) {
	err = t.Raw("SELECT * FROM actions WHERE ended_at IS NULL AND "+where+" ORDER BY created_at FOR UPDATE", id).Scan(&open).Error
	return open, err
}

// refuseBusy refuses if a node or a cluster has an unfinished action.
func (t *txn) refuseBusy(noun string, id uuid.UUID) error {
	open, err := t.openActions("target_id = ?", id)
	if err != nil || len(open) == 0 {
		return err
	}
	return busy(noun, open[0], "wait for it, or cancel it")
}

// Busy is the Conflict that goes away once an action has ended.
type Busy struct{ error }

func (b Busy) Unwrap() error { return b.error }

func busy(noun string, a *action, advice string) error {
	return Busy{models.Refuse(models.Conflict, "%s %s has an action in progress (%s, %s): %s", noun, a.Target, strings.ToLower(a.Kind.Title()), a.ID.String()[:8], advice)}
}

// refuseUnforced refuses to delete what is being created, updated, deleted or recovered.
func refuseUnforced(noun string, open []*action, how spec.Deletion) error {
	guarded := []models.ActionKind{
		models.NodeCreate, models.NodeUpdate, models.NodeDelete, models.NodeRecover,
		models.ClusterCreate, models.ClusterUpdate, models.ClusterDelete, models.ClusterRecover,
	}
	for _, a := range open {
		if !how.Force && slices.Contains(guarded, a.Kind) {
			return busy(noun, a, "wait for it, or force the deletion")
		}
	}
	return nil
}

// requested puts a request in the audit trail if a worker, which acts as Drover, will be the first to speak of it.
func (t *txn) requested(a *action) error {
	switch {
	case t.actor.Origin.Via == "":
		return nil
	case a.Cancelling:
		return t.record(a.event("cancelling", a.title()+" is to be cancelled"))
	case a.StartedAt == nil:
		return t.record(a.event("requested", a.title()+" was asked for"))
	}
	return nil
}

// started records that work on an action has begun.
func (t *txn) started(a *action, status models.ActionStatus, why string) error {
	a.Status, a.StartedAt = status, &t.clock.Now
	line := a.event("started", strings.TrimSuffix(a.title()+" started: "+why, ": "))
	if line = line.By(t.actor); a.Actor != t.actor.Name {
		line.Message += ", for " + a.Actor
	}
	return events.Record(t.Tx, line)
}

// ended stores an action's outcome, which also frees its target.
func (t *txn) ended(a *action, status models.ActionStatus, reason string) error {
	a.Status, a.StatusReason, a.EndedAt, a.StartedAt = status, reason, &t.clock.Now, cmp.Or(a.StartedAt, &t.clock.Now)
	a.Owner, a.DueAt, a.Cancelling = nil, nil, false
	if err := t.save(a); err != nil {
		return err
	}
	if a.Kind == models.NodeOperation {
		if err := t.Exec("UPDATE actions SET sealed = NULL WHERE id = ?", a.ID).Error; err != nil {
			return err
		}
	}
	word := strings.ToLower(string(status))
	line := a.event(word, a.title()+" "+word+": "+lowerFirst(reason))
	switch status {
	case models.ActionFailed:
		line.Level = models.Error
	case models.ActionCancelled:
		line.Level, line.Message = models.Warning, a.title()+" "+lowerFirst(reason)
	}
	return t.record(line)
}

func (a *action) title() string {
	switch {
	case a.Kind.OnCluster():
		return "Cluster " + a.Target + ": " + strings.ToLower(a.Kind.Title())
	case a.Kind == models.NodeRecover:
		return "Recovery by " + string(a.Plan.Recover.Operation)
	case a.Kind == models.NodeOperation:
		return "Operation " + a.Inputs["name"].Text()
	case a.Plan.Release:
		return "Release"
	}
	return a.Kind.Title()
}

// event returns a line for the timelines of the action's node and cluster.
func (a *action) event(what, message string) models.Event {
	line := models.Event{Kind: "action." + what, Message: message}
	if a.ClusterID != nil {
		line = line.About(*a.ClusterID, a.Cluster)
	}
	if !a.Kind.OnCluster() {
		line = line.On(models.NodeRef{ID: a.TargetID, Name: a.Target})
	}
	return line
}

// lowerFirst lets one of this package's own sentences follow a colon.
func lowerFirst(s string) string {
	if len(s) < 2 || s[1] < 'a' && s[1] != ' ' {
		return s
	}
	return strings.ToLower(s[:1]) + s[1:]
}

func upperFirst(s string) string {
	if s == "" || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// overdue reports whether the action's time is up. A freeze or an outage gives it more.
func (t *txn) overdue(a *action) bool {
	return t.clock.Now.After(t.clock.Deadline(a.CreatedAt, time.Duration(a.Timeout)))
}
