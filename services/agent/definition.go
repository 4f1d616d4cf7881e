package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"drover/models/protocol"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/agent/cache"
	"drover/services/resources"
	"drover/services/template"
)

// definition is a configuration as the cache holds it, with all that it needs.
type definition struct {
	section  protocol.Section
	config   protocol.Configuration
	template spec.Template
	schedule schedule.Schedule
	windows  schedule.Windows
	// secrets holds each value by its name.
	secrets   map[string]string
	concealed bool
	// resolved holds its resources as they were last worked out, for resolvedIn.
	resolved   []resources.Resource
	resolvedIn scope
	// fault is why it cannot run. Its one run then reports that.
	fault error
}

func loadDefinition(snapshot cache.Snapshot, section protocol.Section) definition {
	d := definition{section: section}
	d.fault = d.load(snapshot)
	return d
}

func (d *definition) load(snapshot cache.Snapshot) error {
	// An unknown field does not stop the known ones being read, so the report can still name its revision.
	if err := decodeStrictly(snapshot, "configuration", d.section.Hash, &d.config); err != nil {
		return err
	}
	if !slices.Contains(d.config.Mode.Choices(), string(d.config.Mode)) {
		return fmt.Errorf("agent %s does not know the mode %q", protocol.Release, d.config.Mode)
	}
	if err := decodeStrictly(snapshot, "template", d.config.Template, &d.template); err != nil {
		return err
	}
	d.secrets = make(map[string]string, len(d.config.Secrets))
	for name, hash := range d.config.Secrets {
		var secret protocol.Secret
		// A decoder's error could quote the value.
		if body, ok := snapshot.Content[hash]; !ok || json.Unmarshal(body, &secret) != nil {
			return errNotCached("secret " + name)
		}
		d.secrets[name] = secret.Value
	}
	var err error
	if d.schedule, err = schedule.Parse(d.config.Schedule, time.Local); err != nil {
		return fmt.Errorf("schedule: %w", err)
	}
	if d.windows, err = schedule.ParseWindows(d.config.Windows); err != nil {
		return fmt.Errorf("windows: %w", err)
	}
	return nil
}

// decodeStrictly refuses a field that this build does not know, because a newer
// server may mean by it that something must not be done.
func decodeStrictly[T protocol.Configuration | spec.Template](snapshot cache.Snapshot, what, hash string, into *T) error {
	body, ok := snapshot.Content[hash]
	if !ok {
		return errNotCached(what)
	}
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.DisallowUnknownFields()
	if err := dec.Decode(into); err != nil {
		return fmt.Errorf("agent %s does not understand the %s: %w", protocol.Release, what, err)
	}
	return nil
}

// loadNode reads the node's own section, or returns fallback if the manifest has none.
func loadNode(snapshot cache.Snapshot, fallback protocol.Node) (node protocol.Node, err error) {
	i := slices.IndexFunc(snapshot.Sections, func(s protocol.Section) bool { return s.Kind == protocol.SectionNode })
	if i < 0 {
		return fallback, nil
	}
	body, ok := snapshot.Content[snapshot.Sections[i].Hash]
	if !ok {
		return fallback, errNotCached("node's description")
	}
	err = json.Unmarshal(body, &node)
	return node, err
}

func errNotCached(what string) error {
	return fmt.Errorf("the %s is missing from the agent's cache or damaged, and must be fetched again", what)
}

// resolve remembers its answer, because it would otherwise be most of the time from drift to repair.
func (d *definition) resolve(s scope) (_ []resources.Resource, err error) {
	if d.resolved == nil || !reflect.DeepEqual(s, d.resolvedIn) {
		d.resolved, err = template.Resolve(d.template, template.Scope{Parameters: d.config.Parameters, Node: s.node, Facts: s.facts, Secrets: d.secrets})
		d.resolvedIn = s
	}
	return d.resolved, err
}

// conceal tells mask the secrets, once.
func (d *definition) conceal(mask *resources.Mask) {
	if !d.concealed {
		for _, value := range d.secrets {
			mask.Add(value)
		}
	}
	d.concealed = true
}

// name is what people call the configuration.
func (d *definition) name() string { return cmp.Or(d.config.Name, d.section.Name) }
