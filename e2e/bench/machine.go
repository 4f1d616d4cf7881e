package bench

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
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
	var node protocol.Node
	rerun := false
	for _, section := range manifest.Sections {
		if section.Kind == protocol.SectionNode {
			rerun = !slices.Contains(m.held, section)
			if err := json.Unmarshal(m.cache[section.Hash], &node); err != nil {
				return err
			}
		}
	}
	for _, section := range manifest.Sections {
		if fresh := !slices.Contains(m.held, section); section.Kind == protocol.SectionConfiguration && (fresh || rerun) {
			if err := m.report(section, node, fresh); err != nil {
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

// report queues the outcome of one run.
func (m *machine) report(section protocol.Section, node protocol.Node, fresh bool) error {
	var c protocol.Configuration
	if err := json.Unmarshal(m.cache[section.Hash], &c); err != nil {
		return err
	}
	r := protocol.Report{ConfigurationID: c.ID, Revision: c.Revision, Serial: section.Serial, Time: time.Now().UTC(), DurationMS: 5, Mode: protocol.Apply, Status: protocol.Compliant}
	switch {
	case !fresh && c.Mode == spec.ApplyOnly:
		return nil
	case !fresh && c.Mode == spec.ApplyAndMonitor, c.Mode == spec.MonitorOnly:
		r.Mode = protocol.Monitor
	}
	t, err := m.template(c.Template)
	if err != nil {
		return err
	}
	scope := template.Scope{Parameters: c.Parameters, Node: node, Facts: m.facts(), Secrets: map[string]string{}}
	for name, hash := range c.Secrets {
		var secret protocol.Secret
		if err := json.Unmarshal(m.cache[hash], &secret); err != nil {
			return fmt.Errorf("the secret %s: %w", name, err)
		}
		scope.Secrets[name] = secret.Value
	}
	list, err := template.Resolve(t, scope)
	if err != nil {
		r.Status, r.Message = protocol.Failed, err.Error()
	}
	for _, resource := range list {
		result := protocol.ResourceResult{Name: resource.Name(), Result: protocol.ResultUnchanged}
		if fresh && r.Mode == protocol.Apply {
			result.Result, result.Message, result.Diff = protocol.ResultRepaired, "created", m.diff(resource.Name())
		}
		r.Resources = append(r.Resources, result)
	}
	m.seq++
	r.Seq = m.seq
	m.queue = append(m.queue, r)
	m.fleet.count(func(s *Status) { s.Reports++ })
	return nil
}

func (m *machine) template(hash string) (t spec.Template, err error) {
	if m.cache[hash] == nil {
		return t, fmt.Errorf("the manifest lacks the template %s", hash)
	}
	if known, ok := m.fleet.templates.Load(hash); ok {
		return known.(spec.Template), nil
	}
	if err = json.Unmarshal(m.cache[hash], &t); err == nil {
		m.fleet.templates.Store(hash, t)
	}
	return t, err
}

// diff returns about 200 bytes, as the first write of a small file gives.
func (m *machine) diff(name string) string {
	return fmt.Sprintf("--- /dev/null\n+++ %s\n@@ -0,0 +1,6 @@\n+# Managed by Drover. Changes are undone.\n+name = %s\n+listen = 0.0.0.0:8080\n+workers = 16\n+log_level = info\n+keepalive = 75\n", name, m.name)
}
