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
		for property, value := range state.Properties {
			switch {
			case state.Literal:
			case state.Render != "" && isRendered(property):
				names = appendPageSecrets(names, value.Text())
			default:
				names = appendSecrets(names, value)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func appendPageSecrets(names []string, source string) []string {
	if p, err := parsePage(source, func(string) error { return nil }); err == nil {
		for _, name := range p.secrets {
			names = append(names, strings.ToLower(name))
		}
	}
	return names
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
			if path := splitReference(p.reference); path[0] == secretRoot && len(path) > 1 {
				names = append(names, secretName(path))
			}
		}
	}
	return names
}

// secretName takes the whole rest of a reference, since a name may have dots in it.
func secretName(path []string) string { return strings.ToLower(strings.Join(path[1:], ".")) }

// secret answers a reference that starts with secretRoot. Away from a node, its value is not known yet.
func (r *resolver) secret(path []string) (spec.Value, error) {
	if len(path) < 2 {
		return spec.Value{}, fmt.Errorf("name one secret, as in %s.db_password", secretRoot)
	}
	if r.machine == nil {
		return spec.Value{}, nil
	}
	value, ok := r.secrets[secretName(path)]
	if !ok {
		return spec.Value{}, fmt.Errorf("there is no secret %s here", spec.Quote(secretName(path)))
	}
	return spec.StringValue(value), nil
}
