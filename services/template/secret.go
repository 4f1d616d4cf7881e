package template

import (
	"fmt"
	"slices"
	"strings"

	"drover/models/spec"
)

// secretRoot is the name under which a template finds secrets.
const secretRoot = "secret"

// Secrets returns the names of the secrets that a valid template uses, in lower case and in order.
func Secrets(t spec.Template) []string {
	var names []string
	for _, state := range t.States {
		if !state.Literal {
			names = appendSecrets(names, spec.ObjectValue(state.Properties))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func appendSecrets(names []string, v spec.Value) []string {
	for _, item := range v.Items() {
		names = appendSecrets(names, item)
	}
	for _, field := range v.Fields() {
		names = appendSecrets(names, field)
	}
	if v.Kind() == spec.String {
		found, _ := placeholders(v.Text()) // a valid template has no faults
		for _, p := range found {
			if name, ok := strings.CutPrefix(p.reference, secretRoot+"."); ok {
				names = append(names, strings.ToLower(name))
			}
		}
	}
	return names
}

// secret answers a reference that starts with secretRoot. Away from a node, its value is not known yet.
func (r *resolver) secret(path []string) (spec.Value, error) {
	if len(path) != 2 {
		return spec.Value{}, fmt.Errorf("name one secret, as in %s.db_password", secretRoot)
	}
	if r.machine == nil {
		return spec.Value{}, nil
	}
	value, ok := r.secrets[strings.ToLower(path[1])]
	if !ok {
		return spec.Value{}, fmt.Errorf("there is no secret %s here", spec.Quote(path[1]))
	}
	return spec.StringValue(value), nil
}
