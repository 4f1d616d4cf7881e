package promises

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// apiBreaks asks oasdiff what would break a client of the released document.
func apiBreaks(t *testing.T, released, now []byte) (breaks []string) {
	t.Helper()
	before, after := filepath.Join(t.TempDir(), "released.json"), filepath.Join(t.TempDir(), "now.json")
	if err := errors.Join(os.WriteFile(before, released, 0o644), os.WriteFile(after, now, 0o644)); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	cmd := exec.Command("oasdiff", "breaking", before, after, "--format", "json", "--severity-levels", "testdata/levels.txt")
	cmd.Stderr = &said
	out, err := cmd.Output()
	var changes []struct{ ID, Operation, Path, Text string }
	if err == nil {
		err = json.Unmarshal(out, &changes)
	}
	if err != nil {
		t.Fatalf("oasdiff, which `make test` installs: %v\n%s", err, &said)
	}
	for _, c := range changes {
		breaks = append(breaks, fmt.Sprintf("%s %s: %s [%s]", c.Operation, c.Path, c.Text, c.ID))
	}
	return breaks
}

// object is a part of the document, which a test changes.
type object = map[string]any

func at(o object, keys ...string) object {
	for _, key := range keys {
		o = o[key].(object)
	}
	return o
}

// changedAPI returns the real document after a change to its paths and schemas.
func changedAPI(t *testing.T, change func(paths, schemas object)) []byte {
	t.Helper()
	var document object
	if err := json.Unmarshal(ofAPI(), &document); err != nil {
		t.Fatal(err)
	}
	change(at(document, "paths"), at(document, "components", "schemas"))
	return must(json.Marshal(document))
}

func appendTo(o object, key string, value any) {
	list, _ := o[key].([]any)
	o[key] = append(list, value)
}

func TestAdditionsToTheAPIPass(t *testing.T) {
	t.Parallel()
	wantBreaks(t, apiBreaks(t, ofAPI(), changedAPI(t, func(paths, schemas object) {
		paths["/herds"] = object{"get": object{"responses": object{"204": object{"description": "None"}}}}
		appendTo(at(paths, "/nodes", "get"), "parameters", object{"name": "colour", "in": "query", "schema": object{"type": "string"}})
		at(schemas, "NodeRow", "properties")["colour"] = object{"type": "string"}
		appendTo(at(schemas, "NodeRow"), "required", "colour")
		at(schemas, "TemplateSpec", "properties")["Colour"] = object{"type": "string"}
		appendTo(at(schemas, "ConfigurationSpec", "properties", "mode"), "enum", "Sometimes")
	})))
}

func TestBreakingChangesToTheAPIFail(t *testing.T) {
	t.Parallel()
	breaks := apiBreaks(t, ofAPI(), changedAPI(t, func(paths, schemas object) {
		delete(paths, "/whoami")
		delete(at(paths, "/tags/{ref}"), "delete")
		delete(at(paths, "/reports", "get"), "parameters")
		appendTo(at(paths, "/nodes", "get"), "parameters", object{"name": "colour", "in": "query", "required": true, "schema": object{"type": "string"}})
		delete(at(schemas, "NodeRow", "properties"), "online")
		at(schemas, "NodeRow", "properties")["status_reason"] = object{"type": "integer"}
		delete(at(schemas, "TemplateSpec", "properties"), "Description")
		appendTo(at(schemas, "TemplateSpec"), "required", "Parameters")
		at(schemas, "ConfigurationSpec", "properties", "mode")["enum"] = []string{"ApplyOnly"}
		at(paths, "/templates", "get")["security"] = []object{{"token": []string{"system"}}}
	}))
	for _, want := range [][2]string{
		{"GET /whoami", "api-path-removed"},
		{"DELETE /tags/{ref}", "api-removed"},
		{"GET /reports", "request-parameter-removed"},
		{"colour", "new-required-request-parameter"},
		{"online", "response-required-property-removed"},
		{"status_reason", "response-property-type-changed"},
		{"Description", "request-property-removed"},
		{"Description", "response-optional-property-removed"},
		{"Parameters", "request-property-became-required"},
		{"MonitorOnly", "request-property-enum-value-removed"},
		{"GET /templates", "api-security-scope-added"},
	} {
		if !slices.ContainsFunc(breaks, func(b string) bool { return strings.Contains(b, want[0]) && strings.Contains(b, "["+want[1]) }) {
			t.Errorf("%s is not reported for %s", want[1], want[0])
		}
	}
}
