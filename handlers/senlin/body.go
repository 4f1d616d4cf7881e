package senlin

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
)

// maxBody holds a profile of the largest size, however its JSON is escaped.
const maxBody = 8 << 20

var errNoChange = spec.Invalid("", "the request changes nothing")

// bodyOf decodes a request. As the clients need, null counts as left out, and a number may come as text.
// An empty body is the zero T.
func bodyOf[T any](c *call) (in T, err error) {
	text, err := api.Body(maxBody).ReadFile(c.echo.Response(), c.echo.Request())
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return in, err
	}
	return decodeJSON[T](text)
}

func decodeJSON[T any](text []byte) (in T, err error) {
	// The decoder would take broken JSON for YAML.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return in, spec.Invalid("", "this is not JSON: %s", err)
	}
	_, err = spec.Decode("", text, &in)
	return in, err
}

// enveloped decodes a body that has everything under one key.
func enveloped[T any](c *call, key string) (in T, err error) {
	body, err := bodyOf[map[string]spec.Document](c)
	if err != nil {
		return in, err
	} else if len(body) != 1 || body[key].IsZero() {
		return in, spec.Invalid("", "the body must be an object with the one key %q", key)
	}
	return in, body[key].Decode(&in)
}

// verbOf reads a body whose one key names what to do.
func verbOf(c *call, noun string) (verb string, rest spec.Document, err error) {
	body, err := bodyOf[map[string]spec.Document](c)
	if err != nil {
		return "", rest, err
	} else if len(body) != 1 {
		return "", rest, spec.Invalid("", "the body must be an object with one key, which names the %s; it has %d", noun, len(body))
	}
	verb = slices.Collect(maps.Keys(body))[0]
	return verb, body[verb], nil
}

// verb starts one kind of action from what is under its key.
type verb func(spec.Document) (models.Action, error)

func taking[T any](start func(T) (models.Action, error)) verb {
	return func(given spec.Document) (models.Action, error) {
		var in T
		if err := given.Decode(&in); err != nil {
			return models.Action{}, err
		}
		return start(in)
	}
}

// act starts the action that the body names.
func act(c *call, verbs map[string]verb) (reply, error) {
	name, rest, err := verbOf(c, "action")
	if err != nil {
		return reply{}, err
	}
	if name, err = spec.Choose(name, slices.Sorted(maps.Keys(verbs))); err != nil {
		return reply{}, spec.Invalid("", "there is no such action: %s", err)
	}
	return accepted(verbs[name](rest))
}
