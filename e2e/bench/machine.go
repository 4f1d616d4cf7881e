package bench

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/template"
)

// machine is one simulated agent, with what a real one keeps in its data folder.
type machine struct {
	fleet            *Fleet
	number           int
	name, credential string
	welcomed         bool

	// mu is held while a message or an order is handled.
	mu      sync.Mutex
	session *session
	// order is what is left of the last.
	order Order

	cache map[string][]byte
	// held is the sections of the manifest in effect.
	held []protocol.Section

	stream uuid.UUID
	// queue holds the reports not yet acknowledged, of which the last is number seq.
	queue []protocol.Report
	seq   int64
}

func newMachine(f *Fleet, number int) *machine {
	return &machine{fleet: f, number: number, name: fmt.Sprintf("sim-%06d", number), credential: rand.Text(), stream: uuid.New(), cache: map[string][]byte{}}
}

// converge puts a whole manifest into effect. Like the real agent, it runs the
// configurations that are new, and all of them if the node itself has changed.
func (m *machine) converge(manifest protocol.Manifest) error {
	rerun := slices.ContainsFunc(manifest.Sections, func(s protocol.Section) bool { return s.Kind == protocol.SectionNode && !slices.Contains(m.held, s) })
	for _, section := range manifest.Sections {
		if fresh := !slices.Contains(m.held, section); section.Kind == protocol.SectionConfiguration && (fresh || rerun) {
			if err := m.report(section, fresh, FindsNothing); err != nil {
				return err
			}
		}
	}
	m.held = manifest.Sections
	maps.DeleteFunc(m.cache, func(hash string, _ []byte) bool {
		return !slices.ContainsFunc(m.held, func(s protocol.Section) bool { return s.Hash == hash })
	})
	return nil
}

// answer says that all is well with whichever revision the machine holds.
func (m *machine) answer(request protocol.Request) *protocol.Answer {
	answer := &protocol.Answer{ID: request.ID, Status: protocol.Compliant}
	for _, section := range m.held {
		var c protocol.Configuration
		if section.Kind == protocol.SectionConfiguration && json.Unmarshal(m.cache[section.Hash], &c) == nil && c.ID == request.ConfigurationID {
			answer.Revision = c.Revision
		}
	}
	return answer
}

// obey queues the next reports of the machine's order, once its queue is empty.
func (m *machine) obey() error {
	at := slices.IndexFunc(m.held, func(s protocol.Section) bool { return s.Kind == protocol.SectionConfiguration })
	if len(m.queue) > 0 || at < 0 {
		return nil
	}
	for range min(m.order.Times, max(m.order.Together, 1)) {
		m.order.Times--
		if err := m.report(m.held[at], false, m.order.Run); err != nil {
			return err
		}
	}
	return nil
}

// report queues the outcome of one run.
func (m *machine) report(section protocol.Section, fresh bool, run Run) error {
	p, err := m.plan(section.Hash)
	if err != nil {
		return err
	}
	r := protocol.Report{ConfigurationID: p.ID, Revision: p.Revision, Serial: section.Serial, Time: time.Now().UTC(), DurationMS: 5, Mode: protocol.Apply, Status: protocol.Compliant}
	switch {
	case !fresh && p.Mode == spec.ApplyOnly:
		return nil
	case !fresh && p.Mode == spec.ApplyAndMonitor, p.Mode == spec.MonitorOnly:
		r.Mode = protocol.Monitor
	}
	for i, name := range p.resources {
		result := protocol.ResourceResult{Name: name, Result: protocol.ResultUnchanged}
		// A later revision changes only the first.
		if r.Mode == protocol.Apply && (fresh && p.Revision == 1 || i == 0 && (fresh || run == Repairs)) {
			result.Result, result.Message, result.Diff = protocol.ResultRepaired, "written", m.diff(name)
		}
		r.Resources = append(r.Resources, result)
	}
	m.seq++
	r.Seq = m.seq
	m.queue = append(m.queue, r)
	m.fleet.count(func(s *Status) { s.Reports++ })
	return nil
}

// plan is a configuration with the names of its resources.
type plan struct {
	protocol.Configuration
	resources []string
}

// plan resolves a configuration for the first machine that has it, so that the simulator leaves the processors to the server.
func (m *machine) plan(hash string) (*plan, error) {
	if known, ok := m.fleet.plans.Load(hash); ok {
		return known.(*plan), nil
	}
	var p plan
	var t spec.Template
	if err := json.Unmarshal(m.cache[hash], &p.Configuration); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(m.cache[p.Template], &t); err != nil {
		return nil, fmt.Errorf("the template %s: %w", p.Template, err)
	}
	scope := template.Scope{Parameters: p.Parameters, Node: protocol.Node{Name: m.name}, Facts: m.facts(), Secrets: map[string]string{}}
	for name, hash := range p.Secrets {
		var secret protocol.Secret
		if err := json.Unmarshal(m.cache[hash], &secret); err != nil {
			return nil, fmt.Errorf("the secret %s: %w", name, err)
		}
		scope.Secrets[name] = secret.Value
	}
	list, err := template.Resolve(t, scope)
	for _, resource := range list {
		p.resources = append(p.resources, resource.Name())
	}
	if err == nil {
		m.fleet.plans.Store(hash, &p)
	}
	return &p, err
}

// diff returns about 200 bytes, as the first write of a small file gives.
func (m *machine) diff(name string) string {
	return fmt.Sprintf("--- /dev/null\n+++ %s\n@@ -0,0 +1,6 @@\n+# Managed by Drover. Changes are undone.\n+name = %s\n+listen = 0.0.0.0:8080\n+workers = 16\n+log_level = info\n+keepalive = 75\n+max_connections = 4096\n", name, m.name)
}
