package template

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"drover/models/spec"
)

// The names under which a template finds the node that it runs on.
const (
	nodeRoot  = "node"
	factsRoot = "facts"
)

var nodeFields = []string{"id", "name", "tags", "metadata"}

func machineValues(scope Scope) spec.Values {
	tags := make([]spec.Value, len(scope.Node.Tags))
	for i, tag := range scope.Node.Tags {
		tags[i] = spec.StringValue(tag)
	}
	return spec.Values{
		factsRoot: spec.ObjectValue(scope.Facts),
		nodeRoot: spec.ObjectValue(spec.Values{
			"id":       spec.StringValue(scope.Node.ID.String()),
			"name":     spec.StringValue(scope.Node.Name),
			"tags":     spec.ListValue(tags...),
			"metadata": spec.ObjectValue(scope.Node.Metadata),
		}),
	}
}

// checkMachinePath refuses the references that no node could answer.
func checkMachinePath(path []string) error {
	switch {
	case len(path) == 1 && path[0] == factsRoot:
		return errors.New("name a fact, as in facts.hostname")
	case len(path) == 1:
		return errors.New("name a field, as in node.name")
	case path[0] == factsRoot:
		return nil
	case !slices.Contains(nodeFields, path[1]):
		return fmt.Errorf("a node has no field %s: %s", spec.Quote(path[1]), spec.Suggest(path[1], nodeFields))
	case len(path) > 2 && (path[1] == "id" || path[1] == "name"):
		return fmt.Errorf("node.%s is text, and has no parts", path[1])
	}
	return nil
}

// follow walks from v, which is path[0], to the end of path. Null counts as missing.
// lacks starts the message for that.
func follow(v spec.Value, path []string, lacks string) (spec.Value, error) {
	for at := 1; at < len(path); {
		next, steps := child(v, path[at:])
		if next.IsZero() {
			return next, missing(lacks, v, strings.Join(path[:at], "."), path[at])
		}
		v, at = next, at+steps
	}
	return v, nil
}

// child takes the first step of path, or several if they spell a key with dots in it.
func child(v spec.Value, path []string) (next spec.Value, steps int) {
	if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(v.Items()) {
		return v.Items()[i], 1
	}
	for steps = 1; steps <= len(path); steps++ {
		if next, ok := v.Fields()[strings.Join(path[:steps], ".")]; ok {
			return next, steps
		}
	}
	return spec.Value{}, 0
}

func missing(lacks string, parent spec.Value, parentPath, key string) error {
	message := fmt.Sprintf("%s %s.%s", lacks, parentPath, key)
	switch parent.Kind() {
	case spec.Object:
		if nearest, ok := spec.Nearest(key, parent.Fields().Names()); ok && nearest != key {
			return fmt.Errorf("%s: did you mean %s?", message, spec.Quote(nearest))
		}
		return errors.New(message)
	case spec.List:
		return fmt.Errorf("%s: %s is a list of %d, counted from 0", message, parentPath, len(parent.Items()))
	}
	return fmt.Errorf("%s: %s is %s", message, parentPath, parent.Kind())
}
