package models

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// ModelState is where an active model stands.
type ModelState string

// The states. Only the first line of a log has ModelUnbound, as its old state.
const (
	ModelUnbound  ModelState = "unbound"
	ModelRunning  ModelState = "running"
	ModelWaiting  ModelState = "waiting"
	ModelComplete ModelState = "complete"
	ModelFailed   ModelState = "failed"
)

// ModelAction is what a line of an active model's log records.
type ModelAction string

// The actions.
const (
	ActBind    ModelAction = "bind"
	ActStart   ModelAction = "start"
	ActReport  ModelAction = "report"
	ActSucceed ModelAction = "succeed"
	ActTimeout ModelAction = "timeout"
	ActApprove ModelAction = "approve"
	ActReject  ModelAction = "reject"
	ActRetry   ModelAction = "retry"
	ActFail    ModelAction = "fail"
	ActRestart ModelAction = "restart"
)

var modelMoves = map[ModelAction]struct{ from, to []ModelState }{
	ActBind:    {[]ModelState{ModelUnbound}, []ModelState{ModelRunning}},
	ActStart:   {[]ModelState{ModelRunning}, []ModelState{ModelRunning, ModelWaiting}},
	ActReport:  {[]ModelState{ModelRunning}, []ModelState{ModelRunning}},
	ActSucceed: {[]ModelState{ModelRunning}, []ModelState{ModelRunning, ModelComplete}},
	ActTimeout: {[]ModelState{ModelRunning, ModelWaiting}, []ModelState{ModelRunning, ModelFailed}},
	ActApprove: {[]ModelState{ModelWaiting}, []ModelState{ModelRunning, ModelComplete}},
	ActReject:  {[]ModelState{ModelWaiting}, []ModelState{ModelFailed}},
	ActFail:    {[]ModelState{ModelRunning}, []ModelState{ModelRunning, ModelFailed}},
	ActRestart: {[]ModelState{ModelRunning, ModelWaiting, ModelComplete, ModelFailed}, []ModelState{ModelRunning}},
	ActRetry:   {[]ModelState{ModelFailed}, []ModelState{ModelRunning}},
}

// Allows reports whether an action can happen in this state.
func (s ModelState) Allows(action ModelAction) bool {
	return slices.Contains(modelMoves[action].from, s)
}

// Leads reports whether an action can take an active model from this state to next.
func (s ModelState) Leads(action ModelAction, next ModelState) bool {
	return s.Allows(action) && slices.Contains(modelMoves[action].to, next)
}

// ActiveModel is a frozen copy of a policy and its model, bound to one node.
type ActiveModel struct {
	ID       uuid.UUID `json:"id"`
	NodeID   uuid.UUID `json:"node_id"`
	NodeName string    `json:"node_name" gorm:"column:name"`
	Online   bool      `json:"online"`
	PolicyID uuid.UUID `json:"policy_id"`
	Policy   string    `json:"policy"`
	// Number counts the policy's bindings from 1, and is never given twice.
	Number    int        `json:"number"`
	ModelName string     `json:"model_name"`
	State     ModelState `json:"state" enum:"running,waiting,complete,failed"`
	// Step names the step that it is at, and is empty once it is complete. StepNumber counts from 1.
	Step       string `json:"step"`
	StepNumber int    `json:"step_number"`
	StepCount  int    `json:"step_count"`
	// Attempt counts from 1, and is 0 until the step begins.
	Attempt  int        `json:"attempt"`
	Deadline *time.Time `json:"deadline"`
	// Reason says what it waits for, or why it failed.
	Reason string `json:"reason"`
	// Fits is false once the node lacks the policy's tags. Like the next two, it is only a mark.
	Fits          bool      `json:"fits"`
	ModelChanged  bool      `json:"model_changed"`
	PolicyDeleted bool      `json:"policy_deleted"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`
}

// Title is how people name it, as in "web #3".
func (a ActiveModel) Title() string { return fmt.Sprintf("%s #%d", a.Policy, a.Number) }

// FrozenModel is a model as it was when a node was bound.
type FrozenModel struct {
	ID          uuid.UUID `json:"id"`
	Name        string    `json:"name"`
	Version     int       `json:"version"`
	Description string    `json:"description"`
	Steps       []Step    `json:"steps" nullable:"false"`
}

// ActiveModelDetail is an active model with what lists leave out.
type ActiveModelDetail struct {
	ActiveModel
	Model FrozenModel `json:"model" gorm:"serializer:json"`
	// PolicySpec is the policy as it was when the node was bound.
	PolicySpec spec.Policy `json:"policy_spec" gorm:"serializer:json"`
	Node       NodeDetail  `json:"node" gorm:"-"`
	// Log is its last MaxShownLog lines, oldest first, and is empty for a caller who may not read logs.
	Log []Transition `json:"log" gorm:"-" nullable:"false"`
	// LogLines is how many the whole log has.
	LogLines int `json:"log_lines"`
}

// MaxShownLog is how many lines an ActiveModelDetail holds.
const MaxShownLog = 1000

// Transition is a line of an active model's log.
type Transition struct {
	ActiveModelID uuid.UUID `json:"active_model_id"`
	// Seq counts one log's lines from 1.
	Seq        int         `json:"seq"`
	NodeID     uuid.UUID   `json:"node_id"`
	NodeName   string      `json:"node_name"`
	Policy     string      `json:"policy"`
	Time       time.Time   `json:"time"`
	OldState   ModelState  `json:"old_state"`
	State      ModelState  `json:"state"`
	StepNumber int         `json:"step_number"`
	Step       string      `json:"step"`
	Action     ModelAction `json:"action"`
	Result     string      `json:"result"`
	Actor      string      `json:"actor"`
	// SinceLastMS and SinceFirstMS are measured from the line before and from the first.
	SinceLastMS  int64 `json:"since_last_ms"`
	SinceFirstMS int64 `json:"since_first_ms"`
}

// Move spells the line's states as "old=>new", or as one name if they are the same.
func (t Transition) Move() string {
	if t.OldState == t.State {
		return string(t.State)
	}
	return string(t.OldState + "=>" + t.State)
}

// ModelTally counts active models by state, and the nodes that have none.
type ModelTally struct {
	Running  int `json:"running"`
	Waiting  int `json:"waiting"`
	Complete int `json:"complete"`
	Failed   int `json:"failed"`
	Unbound  int `json:"unbound"`
}

// Removal is what removing active models did or, in a dry run, would do.
type Removal struct {
	// Removed are the nodes whose active models go, and Unbound those of them that no policy then takes.
	Removed Reach `json:"removed"`
	Unbound Reach `json:"unbound"`
	// Binds says what runs next: on those nodes again, and on others that take the freed places.
	Binds []Binding `json:"binds" nullable:"false"`
	// Plan sums all this up. A removal that is given the Plan of its dry run is refused if the outcome would differ.
	Plan string `json:"plan"`
}

// Binding is some nodes that one policy takes.
type Binding struct {
	Policy string `json:"policy"`
	Model  string `json:"model"`
	Steps  []Step `json:"steps" nullable:"false"`
	Nodes  Reach  `json:"nodes"`
}
