package openstack

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

// Details hides the values of parameters and outputs, as any may be a password or the join command. Addresses are shown.
func (h heat) Details(ctx context.Context, m driver.Machine) (details spec.Values, err error) {
	defer h.censor(m).explain(&err)
	_, now, err := h.existing(ctx, m)
	if err != nil {
		return nil, err
	}
	now.Reason = h.censor(m).text(now.Reason)
	for name := range now.Parameters {
		if !pseudo(name) {
			now.Parameters[name] = spec.StringValue(spec.Hidden)
		}
	}
	for i, o := range now.Outputs {
		if o.address() == "" {
			now.Outputs[i].Value = spec.StringValue(spec.Hidden)
		}
	}
	now.Tags, now.Outputs = append([]string{}, now.Tags...), append([]output{}, now.Outputs...)
	return driver.Encode(now)
}

// pseudo reports whether Heat itself supplies a parameter.
func pseudo(name string) bool {
	return strings.HasPrefix(name, "OS::") || strings.HasPrefix(name, "AWS::")
}

// masked is how Heat shows a hidden parameter.
const masked = "******"

func (h heat) Read(ctx context.Context, identity string) (found driver.Found, err error) {
	defer h.censor(driver.Machine{}).explain(&err)
	s, err := h.stack(ctx, driver.Machine{})
	if err != nil {
		return found, err
	}
	if identity = strings.TrimSpace(identity); isID(identity) {
		identity = strings.ToLower(identity)
	}
	now, err := s.get(ctx, identity)
	if err != nil {
		return found, err
	}
	if now.gone() {
		return found, driver.Refuse("the cloud has no stack %s", spec.Quote(identity))
	}
	p := stackSpec{Timeout: now.Timeout, stackBody: stackBody{DisableRollback: &now.DisableRollback, Parameters: spec.Values{}}}
	for part, into := range map[string]*spec.Values{"template": &p.Template, "environment": &p.Environment, "files": &p.Files} {
		if err := fetch(ctx, s.api, s.url(now, part), into); err != nil {
			return found, err
		}
	}
	found = driver.Found{ID: now.ID, Key: now.tag(markKey)}
	for _, name := range now.Parameters.Names() {
		switch value := now.Parameters[name]; {
		case pseudo(name):
		case name == joinParameter:
			p.Agent = new(false) // whatever agent runs there is not this node's
		case value.Text() == masked:
			found.Warnings = append(found.Warnings, fmt.Sprintf("The parameter %s is hidden: give it as an override, or a new stack will lack it.", name))
		default:
			p.Parameters[name] = value
		}
	}
	// The environment repeats the parameters, hidden ones too, and has every section even if it is empty.
	maps.DeleteFunc(p.Environment, func(section string, v spec.Value) bool {
		if section == "resource_registry" && v.Text() == `{"resources":{}}` {
			return true
		}
		return section == "parameters" || section == "encrypted_param_names" || len(v.Fields())+len(v.Items()) == 0
	})
	found.Properties, err = driver.Encode(p)
	return found, err
}
