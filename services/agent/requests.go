package agent

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/cache"
	"drover/services/agent/queue"
)

const (
	// maxRequests is how many may wait for the engine. Any more are left to expire.
	maxRequests = 1000
	// keptAnswers is how many answers to runs are kept, each of which may be as large as a report.
	keptAnswers = 8
)

// errand is a request with the time at which it is no longer wanted.
type errand struct {
	protocol.Request
	expires time.Time
}

// errands carries requests from the link to the engine, and answers back. Nothing
// here is stored: the server sends a request again until it has the answer.
type errands struct {
	mu      sync.Mutex
	waiting []errand
	// taken holds those that are waiting, running or answered but not yet sent.
	taken   map[uuid.UUID]bool
	answers []protocol.Answer
	// ran holds the answers to the latest runs. One that is lost on its way is asked for again, and a command must not run twice for that.
	ran []protocol.Answer
}

func (q *errands) add(request protocol.Request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.taken == nil {
		q.taken = map[uuid.UUID]bool{}
	}
	if !q.taken[request.ID] && len(q.taken) < maxRequests {
		q.taken[request.ID] = true
		q.waiting = append(q.waiting, errand{request, time.Now().Add(time.Duration(request.TTLMS) * time.Millisecond)})
	}
}

// next returns the oldest request that is still wanted.
func (q *errands) next() (protocol.Request, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		first := q.waiting[0]
		if q.waiting = slices.Delete(q.waiting, 0, 1); time.Now().Before(first.expires) {
			return first.Request, true
		}
		delete(q.taken, first.ID)
	}
	return protocol.Request{}, false
}

// repeat sends the answer to a run again, if it has one.
func (q *errands) repeat(id uuid.UUID) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.IndexFunc(q.ran, func(answer protocol.Answer) bool { return answer.ID == id })
	if at >= 0 {
		q.answers = append(q.answers, q.ran[at])
	}
	return at >= 0
}

func (q *errands) answer(kind protocol.RequestKind, answer protocol.Answer) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.answers = append(q.answers, answer); kind == protocol.RequestRun {
		q.ran = append(slices.Delete(q.ran, 0, max(len(q.ran)+1-keptAnswers, 0)), answer)
	}
}

// send passes the answers to the link, and keeps those that it could not take.
func (q *errands) send(send func(protocol.Message) error) error {
	for {
		q.mu.Lock()
		answers := q.answers
		q.mu.Unlock()
		if len(answers) == 0 {
			return nil
		}
		if err := send(protocol.Message{Answer: &answers[0]}); err != nil {
			return err
		}
		q.mu.Lock()
		delete(q.taken, answers[0].ID)
		q.answers = slices.Delete(q.answers, 0, 1)
		q.mu.Unlock()
	}
}

// serve carries a request out, and answers it.
func (e *engine) serve(ctx context.Context, request protocol.Request) {
	defer e.outputs.raise()
	if e.errands.repeat(request.ID) {
		return
	}
	r := queue.Fit(e.fulfil(ctx, request))
	// A check that the agent's stop cut short says nothing of the node.
	if ctx.Err() != nil {
		return
	}
	e.errands.answer(request.Kind, protocol.Answer{ID: request.ID, Revision: r.Revision, Status: r.Status, Held: r.Held, Message: r.Message, Resources: r.Resources})
}

func (e *engine) fulfil(ctx context.Context, request protocol.Request) protocol.Report {
	refuse := func(format string, args ...any) protocol.Report {
		return protocol.Report{Status: protocol.Failed, Message: fmt.Sprintf(format, args...)}
	}
	if request.Kind == protocol.RequestPreview && len(request.Contents) > 0 {
		return e.look(ctx, previewTask(request.Contents))
	}
	if request.Kind == protocol.RequestReboot {
		if err := e.reboot(ctx, request.BootID); err != nil {
			return refuse("%s", err)
		}
		return protocol.Report{Status: protocol.Compliant}
	}
	if request.Kind != protocol.RequestCheck && request.Kind != protocol.RequestRun {
		return refuse("agent %s does not know the request %q", protocol.Release, request.Kind)
	}
	at := slices.IndexFunc(e.tasks, func(t *task) bool { return t.config.ID == request.ConfigurationID })
	if at < 0 {
		return refuse("the node does not have this configuration")
	}
	t := e.tasks[at]
	if request.Kind == protocol.RequestRun {
		t.demand = &request
		// A repair wakes an applied ApplyOnly configuration, which must then rest again.
		defer func() {
			t.demand = nil
			e.rewatch()
			e.publish()
		}()
	}
	switch _, runs := e.mode(t); {
	case runs && t.demand != nil:
		t.asked = true
		return e.run(ctx, t)
	case !runs && t.demand == nil:
		// An applied ApplyOnly configuration is Compliant whatever has happened since.
		return protocol.Report{Revision: t.config.Revision, Status: protocol.Compliant}
	}
	return e.look(ctx, t)
}

// look checks a task, and neither reports nor moves its timers.
func (e *engine) look(ctx context.Context, t *task) protocol.Report {
	e.syncPauses(protocol.Pauses{}, false)
	began := time.Now()
	results, err := e.execute(ctx, t, protocol.Monitor)
	report := t.report(protocol.Monitor, began, results, err)
	report.Message, report.Held = e.mask.Apply(report.Message), e.held(results, "")
	return report
}

func previewTask(contents []protocol.Content) *task {
	snapshot := cache.Snapshot{Content: map[string][]byte{}}
	for _, content := range contents {
		if protocol.Hash(content.Body) == content.Hash {
			snapshot.Content[content.Hash] = content.Body
		}
	}
	t := &task{definition: loadDefinition(snapshot, protocol.Section{Kind: protocol.SectionConfiguration, Hash: contents[0].Hash}), preview: true}
	// Under its own name, it is no rival of the revision that it would replace.
	t.section.Name = t.config.Name
	return t
}
