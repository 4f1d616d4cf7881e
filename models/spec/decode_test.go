package spec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"drover/models/spec"
)

func toJSON(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	var errs spec.Errors
	if !errors.As(err, &errs) || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %.300v, want Errors with %q", err, want)
	}
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const clean = "template: site\ndescription: |\n  one\n  twö\nmode: ApplyOnly\nparameters: {Region: eu}\ntargets:\n  all: true\n  tags: [web]\n"
	const want = `{"description":"one\ntwö\n","template":"site","parameters":{"Region":"eu"},"mode":"ApplyOnly","targets":{"all":true,"tags":["web"]}}`
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for name, input := range map[string]string{
		"clean":           clean,
		"byte order mark": "\ufeff" + clean,
		"joined files":    "\ufeff# first\n\ufeff---\n\ufeff" + clean,
		"CRLF":            crlf,
		"UTF-16":          utf16,
		"empty documents": "---\n# nothing\n---\n" + clean + "---\n...\n",
		"letter case":     strings.NewReplacer("template", "Template", "tags", "TAGS", "ApplyOnly", `" applyonly "`, "true", "Yes").Replace(clean),
		"list of one":     strings.Replace(clean, "[web]", "web", 1),
		"merge keys":      "<<: [{Template: other, mode: ApplyOnly}, {mode: MonitorOnly, <<: {targets: {all: on, tags: web}}}]\ntemplate: site\ndescription: \"one\\ntwö\\n\"\nparameters: {<<: {Region: us}, Region: eu}",
		"JSON":            want,
		"indented JSON":   "\ufeff" + strings.NewReplacer("{", "{\r\n\t", `,"`, ",\r\n\t\"").Replace(want),
	} {
		var got spec.Configuration
		if _, err := spec.Decode("f", []byte(input), &got); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if toJSON(t, got) != want {
			t.Errorf("%s: got %s", name, toJSON(t, got))
		}
	}
}

func TestScalarsKeepTheirText(t *testing.T) {
	for input, want := range map[string]string{
		"v: 1.10":                             `1.10`,
		"v: 644":                              `644`,
		"v: 0644":                             `"0644"`,
		"v: 0x1F":                             `"0x1F"`,
		"v: 1_000":                            `"1_000"`,
		"v: 12345678901234567890123":          `12345678901234567890123`,
		"v: 2027-01-01":                       `"2027-01-01"`,
		"v: [yes, no, on, off, True, true]":   `["yes","no","on","off","True",true]`,
		"v: [~, null, '', 'null', .inf]":      `[null,null,"","null",".inf"]`,
		"v: !!str 12":                         `"12"`,
		"v: {1.10: a, A: b, a: c, '<<': d}":   `{"1.10":"a","\u003c\u003c":"d","A":"b","a":"c"}`,
		"a: &a {x: 1}\nv: [*a, {<<: *a}]":     `[{"x":1},{"x":1}]`,
		"a: &a 1\nb: &a 2\nv: *a":             `2`,
		"v: {{ mode }}":                       `"{{ mode }}"`,
		"v: [{{mode}}, {{  node.näme }}] # c": `["{{mode}}","{{  node.näme }}"]`,
		`{"v": "\/ \ud83d\ude00"}`:            `"/ 😀"`,
		`{"v": [1.10, -0, 1E+2]}`:             `[1.10,-0,1E+2]`,
		"{\"v\"\n:\n{\"\": {}}}":              `{"":{}}`,
	} {
		var got spec.Values
		if _, err := spec.Decode("f", []byte(input), &got); err != nil {
			t.Errorf("%s: %v", input, err)
		} else if toJSON(t, got["v"]) != want {
			t.Errorf("%s: got %s, want %s", input, toJSON(t, got["v"]), want)
		}
	}
	var domain spec.Domain
	if _, err := spec.Decode("f", []byte("name: 1.10"), &domain); err != nil || domain.Name != "1.10" {
		t.Errorf("got %q, %v", domain.Name, err)
	}
}

func TestAllFaultsAreNamedWithTheirPlace(t *testing.T) {
	_, err := spec.Decode("t.yaml", []byte(`Descrption: x
Parameters:
  a: {type: Numbr, MinLength: few}
  a: {}
States:
  - ResourceType: [File]
    Literal: perhaps
    literal: true
    Properties: {Mode: 1, Mode: 2}
  -
`), &spec.Template{})
	fault := func(line, column int, path, message string) spec.FieldError {
		return spec.FieldError{File: "t.yaml", Line: line, Column: column, Path: path, Message: message}
	}
	want := spec.Errors{
		fault(1, 1, "Descrption", `unknown key: did you mean "Description"?`),
		fault(3, 13, "Parameters.a.Type", `"Numbr" is not allowed: did you mean "Number"?`),
		fault(3, 31, "Parameters.a.MinLength", `"few" is not a whole number`),
		fault(4, 3, "Parameters.a", "the key is given twice; the first is on line 3"),
		fault(6, 19, "States[0].ResourceType", "must be a single value, not a list"),
		fault(7, 14, "States[0].Literal", `"perhaps" is not true or false`),
		fault(8, 5, "States[0].Literal", "the key is given twice; the first is on line 7"),
		fault(9, 27, "States[0].Properties.Mode", "the key is given twice; the first is on line 9"),
		fault(10, 4, "States[1]", "the item is empty"),
	}
	if diff := cmp.Diff(error(want), err); diff != "" {
		t.Error(diff)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	merges := "a0: &a0 {x: 1}\n"
	tower := "a0: &a0 x\n"
	for i := range 2 * spec.MaxDepth {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
		tower += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i+1, i)
	}
	nested := strings.Repeat("[", spec.MaxDepth+1) + strings.Repeat("]", spec.MaxDepth+1)
	huge := strings.Repeat("x", spec.MaxDocument+1<<20)
	repeated := "---\n- &a " + huge[:1<<16] + strings.Repeat("\n- *a", 70) + "\n"
	for _, c := range [][2]string{
		{"", "f: the document is empty"},
		{"template: a\n---\ntemplate: b", "f:3: a second document"},
		{"- a", "f:1: must be a mapping"},
		{"zzz: 1", "use description, template,"},
		{"targets: {tags: {a: b}}", "targets.tags: must be a list"},
		{"{\n\t\"template\": \"a\",\n\t\"template\": \"b\"\n}", "f:3: template: the key is given twice"},
		{"{\n\"template\": \"a\"\n\"mode\": \"b\"}", "f:3: "},
		{"<<: {mode: ApplyOnly, mode: ApplyOnly}", "given twice"},
		{"<<: a", "merges mappings"},
		{"mode: a\ntemplate: caf\xe9", "f:2: this line is not UTF-8"},
		{"mode: a\ntemplate: \x01", "f:2: control"},
		{"targets:\n\tall: true", "not tabs"},
		{"```yaml\nmode: a\n```", "f:1: this line is a Markdown fence"},
		{"template: ! tls", `the YAML tag "!" is not supported; if it is text, put it in quotes`},
		{"template: !tls || a", "put a value that starts with ! in quotes"},
		{"mode:\u00a0a\ntemplate: b", "has a no-break space"},
		{"targets:\n\u00a0\u00a0all: true", "f:2: this line is indented with no-break spaces"},
		{"parameters:\n  a: 1\n  \u00a0\u00a0b: 2", "f:3: this line is indented with no-break spaces"},
		{"parameters:\n  site:\u00a0ams", "no-break space after a colon"},
		{"// the base\n{\n  \"mode\": \"a\"\n}", "has // comments"},
		{"template: \"a\nmode: b\n", "line 1"},
		{"template: {{ a }}/b", "put it in quotes"},
		{"template: {{ a, b }}", "put it in quotes"},
		{"template: { { a } }", "put it in quotes"},
		{"template: !include x", `tag "!include"`},
		{"template: *a", "unknown anchor"},
		{"parameters: &a {b: *a}", "contains itself"},
		{laughs, "aliases expanded"},
		{merges, "aliases expanded"},
		{tower, "nest more than 100"},
		{nested, "nest more than 100"},
		{"a: " + nested, "nest more than 100"},
		{strings.Repeat("[", 1<<20), "nest more than 100"},
		{"template: " + huge, "document is larger than 5 MiB"},
		{`"` + huge + `"`, "document is larger than 5 MiB"},
		{strings.Repeat(repeated, 20), "larger than 32 MiB"},
		{strings.Repeat("zzz: 1\n", 1000), "only the first 100 faults"},
	} {
		t.Run(c[1], func(t *testing.T) {
			_, err := spec.Decode("f", []byte(c[0]), &spec.Configuration{})
			wantError(t, err, c[1])
		})
	}
	_, err := spec.Parse("f", make([]byte, spec.MaxFile+1))
	wantError(t, err, "file is larger than 32 MiB")
}

func TestDeferredDocumentsLocateLaterFaults(t *testing.T) {
	docs, err := spec.Parse("fleet.yaml", []byte(`kind: empty
spec:
---
kind: StateTemplate
spec:
  parameters:
    a.b: {Default: 1}
    A: {}
    a: {}
  states:
    - ResourceType: File
    - ResourceType: File
      properties:
        mode: 999
`))
	if err != nil || len(docs) != 2 {
		t.Fatal(docs, err)
	}
	type named struct{ Kind string }
	var envelope struct {
		named
		Spec spec.Document
	}
	if err := docs[0].Decode(&envelope); err != nil || !envelope.Spec.IsZero() {
		t.Fatal(envelope, err)
	}
	var template spec.Template
	if err := errors.Join(docs[1].Decode(&envelope), envelope.Spec.Decode(&template)); err != nil || envelope.Kind != "StateTemplate" || len(template.States) != 2 {
		t.Fatal(envelope, template, err)
	}
	if got := toJSON(t, envelope.Spec); !strings.Contains(got, `{"mode":999}`) {
		t.Errorf("the document marshals as %s", got)
	}
	for path, line := range map[string]int{
		"": 6, "Description": 6, "Parameters.a.b.Default": 7, "Parameters.A": 8, "Parameters.a.Type": 9, "States[7]": 10,
		"States[0].Properties.Mode": 11, "States[1].Properties.Owner": 13, "States[1].Properties.Mode": 14,
	} {
		wantError(t, envelope.Spec.Locate(spec.Invalid(path, "bad")), fmt.Sprintf("fleet.yaml:%d: %s", line, path))
	}
	for _, other := range []error{nil, errors.New("no database")} {
		if got := envelope.Spec.Locate(other); !errors.Is(got, other) {
			t.Errorf("%v became %v", other, got)
		}
	}
}

func TestDamagedInputGivesAResultOrErrors(t *testing.T) {
	const whole = "Parameters: &p\n  a: {Type: List, Default: [1, {{ b }}]}\nStates:\n- Properties:\n    <<: *p\n    Contents: |\n      x\n---\n"
	const marks = "{}[]:,&*!|>-?'\"#%\n\t <p"
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		data := []byte(whole)
		for range 1 + random.IntN(4) {
			data[random.IntN(len(data))] = marks[random.IntN(len(marks))]
		}
		if _, err := spec.Decode("f", data, &spec.Template{}); err != nil {
			var errs spec.Errors
			if !errors.As(err, &errs) || errs[0].Line == 0 {
				t.Fatalf("%q: no place in %v", data, err)
			}
		}
	}
}

// largeTemplate is a little over 4 MiB as YAML.
func largeTemplate(tb testing.TB, marshal func(any) ([]byte, error)) []byte {
	tb.Helper()
	var template spec.Template
	for i := range 20_000 {
		template.States = append(template.States, spec.State{ResourceType: "File", Properties: spec.Values{
			"DestinationPath": spec.StringValue(fmt.Sprintf("/etc/many/%d.conf", i)),
			"Contents":        spec.StringValue(strings.Repeat("setting = a value of some length, on its own line\n", 2)),
		}})
	}
	data, err := marshal(template)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestAFileHoldsSeveralLargeTemplates(t *testing.T) {
	data := largeTemplate(t, spec.YAML)
	if len(data) < 4<<20 {
		t.Fatalf("the template is only %d bytes", len(data))
	}
	docs, err := spec.Parse("f", fmt.Appendf(nil, "%s---\n%[1]s", data))
	if err != nil || len(docs) != 2 {
		t.Fatal(len(docs), err)
	}
	var template spec.Template
	if err := docs[1].Decode(&template); err != nil || len(template.States) != 20_000 {
		t.Fatal(len(template.States), err)
	}
}

func TestJSONEscapesDoNotCountTowardsTheLimit(t *testing.T) {
	want := spec.Template{Description: strings.Repeat("<", 1<<20)}
	var got spec.Template
	if _, err := spec.Decode("f", []byte(toJSON(t, want)), &got); err != nil || got.Description != want.Description {
		t.Error(len(got.Description), err)
	}
}

func BenchmarkDecode(b *testing.B) {
	for name, marshal := range map[string]func(any) ([]byte, error){"YAML": spec.YAML, "JSON": json.Marshal} {
		b.Run(name, func(b *testing.B) {
			data := largeTemplate(b, marshal)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := spec.Decode("f", data, &spec.Template{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
