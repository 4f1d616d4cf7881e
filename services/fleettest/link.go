package fleettest

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
)

// Link is an agent's end of a session.
type Link struct {
	Session *gateway.Session
	fleet   *Fleet
	seq     int64

	mu       sync.Mutex
	manifest protocol.Manifest
	requests []protocol.Request
	pauses   protocol.Pauses
	told     []protocol.Message
	code     int
}

// Connect opens a session for an agent. Its reports are numbered in a stream named after the node.
func (f *Fleet) Connect(agent models.Actor, facts spec.Values) *Link {
	f.T.Helper()
	return f.Greet(agent, protocol.Hello{Facts: facts})
}

// Greet is Connect for an agent that has more to say of itself than its facts.
func (f *Fleet) Greet(agent models.Actor, hello protocol.Hello) *Link {
	f.T.Helper()
	l := &Link{fleet: f}
	hello.Protocol, hello.Stream = protocol.Version, agent.ID
	l.Session = Must(f.Gateway.Open(f.T.Context(), agent, hello, l))(f.T)
	l.seq = l.Session.Welcome.Acked
	l.Session.Start()
	return l
}

// Push implements gateway.Link.
func (l *Link) Push(manifest protocol.Manifest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.manifest = manifest
}

// Pause implements gateway.Link.
func (l *Link) Pause(pauses protocol.Pauses) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pauses = pauses
}

// Pauses returns what the node was last told of its pauses.
func (l *Link) Pauses() protocol.Pauses {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pauses
}

// Tell implements gateway.Link.
func (l *Link) Tell(step protocol.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.told = append(l.told, step)
}

// Told returns the steps of rotations that have come.
func (l *Link) Told() []protocol.Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.told)
}

// Ask implements gateway.Link.
func (l *Link) Ask(request protocol.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, request)
}

// Asked takes the oldest request that has come, if there is one.
func (l *Link) Asked() (request protocol.Request, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ok = len(l.requests) > 0; ok {
		request, l.requests = l.requests[0], l.requests[1:]
	}
	return request, ok
}

// Request waits for the next request.
func (l *Link) Request() (request protocol.Request) {
	l.fleet.T.Helper()
	Eventually(l.fleet.T, "being asked", true, func() (ok bool) {
		if ok = request.ID != uuid.Nil; !ok {
			request, ok = l.Asked()
		}
		return ok
	})
	return request
}

// Answer answers a request on the revision that the node holds.
func (l *Link) Answer(request protocol.Request, name string, results ...protocol.ResourceResult) {
	l.fleet.T.Helper()
	answer := protocol.Answer{ID: request.ID, Revision: l.Held(name).Revision, Status: protocol.StatusOf(results), Resources: results}
	Must(0, l.fleet.States.Answer(l.fleet.T.Context(), l.Session, answer))(l.fleet.T)
}

// Close implements gateway.Link.
func (l *Link) Close(code int, _ string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.code = code
}

// CloseCode is zero until the server hangs up.
func (l *Link) CloseCode() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.code
}

// Section returns a configuration's section of the latest manifest, or nothing.
func (l *Link) Section(name string) protocol.Section {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.manifest.Sections, func(s protocol.Section) bool { return s.Kind == protocol.SectionConfiguration && s.Name == name })
	if at < 0 {
		return protocol.Section{}
	}
	return l.manifest.Sections[at]
}

// Held returns the configuration with a name in the latest manifest, or nothing.
func (l *Link) Held(name string) (held protocol.Configuration) {
	if body := Must(l.Session.Content(l.fleet.T.Context(), l.Section(name).Hash))(l.fleet.T); body != nil {
		Must(0, json.Unmarshal(body, &held))(l.fleet.T)
	}
	return held
}

// Run waits until the node holds a configuration, and returns the next report on it, unsent.
func (l *Link) Run(name string, results ...protocol.ResourceResult) protocol.Report {
	l.fleet.T.Helper()
	var report protocol.Report
	Eventually(l.fleet.T, "holding "+name, true, func() (held bool) {
		if held = report.Seq != 0; !held {
			report, held = l.RunIfHeld(name, results...)
		}
		return held
	})
	return report
}

// RunIfHeld is Run without the wait.
func (l *Link) RunIfHeld(name string, results ...protocol.ResourceResult) (protocol.Report, bool) {
	section, held := l.Section(name), l.Held(name)
	if held.ID == uuid.Nil || section != l.Section(name) {
		return protocol.Report{}, false
	}
	l.seq++
	return protocol.Report{
		Seq: l.seq, ConfigurationID: held.ID, Revision: held.Revision, Serial: section.Serial,
		Time: time.Now(), Mode: protocol.Apply, Status: protocol.StatusOf(results), Resources: results,
	}, true
}

// Send delivers reports and returns the acknowledgement.
func (l *Link) Send(reports ...protocol.Report) (int64, error) {
	return l.fleet.States.Record(l.fleet.T.Context(), l.Session, protocol.Reports{SentAt: time.Now(), Items: reports})
}

// Body returns the content of the first section of a kind in the latest manifest, or nil.
func (l *Link) Body(kind protocol.SectionKind) []byte {
	for {
		l.mu.Lock()
		sections := l.manifest.Sections
		l.mu.Unlock()
		at := slices.IndexFunc(sections, func(s protocol.Section) bool { return s.Kind == kind })
		if at < 0 {
			return nil
		}
		if body := Must(l.Session.Content(l.fleet.T.Context(), sections[at].Hash))(l.fleet.T); body != nil {
			return body
		}
		time.Sleep(10 * time.Millisecond) // a newer manifest is on its way
	}
}

// Manifest returns the latest one.
func (l *Link) Manifest() protocol.Manifest {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.manifest
}
