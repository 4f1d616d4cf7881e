package senlin

import (
	"net/http"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

// reply is a success.
type reply struct {
	status int
	// action is the id that Location ends in.
	action string
	body   envelope
}

// envelope holds an answer under the key that Senlin gives it.
type envelope map[string]any

func found(key string, object any) reply {
	return reply{status: http.StatusOK, body: envelope{key: object}}
}

// accepted answers with the id of the action that a request has started.
func accepted(a models.Action, err error) (reply, error) {
	return reply{http.StatusAccepted, a.ID.String(), envelope{"action": a.ID}}, err
}

// acceptedWith answers with the action's target, as show then finds it.
func acceptedWith(c *call, a models.Action, show func(*call) (reply, error)) (reply, error) {
	c.ref = a.TargetID.String()
	answer, err := show(c)
	answer.status, answer.action = http.StatusAccepted, a.ID.String()
	return answer, err
}

// owner says whose an object is. Senlin's project is Drover's domain.
type owner struct {
	User    *string   `json:"user"`
	Project uuid.UUID `json:"project"`
	Domain  *string   `json:"domain"`
}

func (c *call) owner(user string) owner { return owner{User: orNull(user), Project: c.actor.DomainID} }

// stamp writes a time with Z for its zone, the only form that gophercloud reads.
func stamp(t *time.Time) *string {
	if t == nil {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func orBlank(id *uuid.UUID) string {
	if id == nil {
		return ""
	}
	return id.String()
}

// mapping is never null, which the clients do not expect.
func mapping(values spec.Values) spec.Values {
	if values == nil {
		return spec.Values{}
	}
	return values
}

// seconds is how Senlin writes a length of time. It is too small to overflow a Duration.
type seconds int32

func (s seconds) duration() spec.Duration { return spec.Duration(time.Duration(s) * time.Second) }

func secondsOf(d spec.Duration) seconds { return seconds(time.Duration(d) / time.Second) }
