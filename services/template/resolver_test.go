package template

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

func decode[T any](tb testing.TB, text string) T {
	tb.Helper()
	var v T
	if _, err := spec.Decode("", []byte(text), &v); err != nil {
		tb.Fatal(err)
	}
	return v
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	var errs spec.Errors
	if !errors.As(err, &errs) || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %.400v, want Errors with %q", err, want)
	}
}

func exampleScope(tb testing.TB) Scope {
	tb.Helper()
	return Scope{
		Node: protocol.Node{
			ID: uuid.Max, Name: "web-1", Tags: []string{"eu", "web"},
			Metadata: decode[spec.Values](tb, `{rack: 4, example.org/team: ops, note: "{{ s }}"}`),
		},
		Facts: decode[spec.Values](tb, `{cpus: 2, serial: null, nics: [{mac: "aa:bb"}]}`),
	}
}

func exampleResolver(t *testing.T) *resolver {
	t.Helper()
	template := decode[spec.Template](t, `
Parameters:
  n: {Type: Number, Default: 8080}
  big: {Type: Number, Default: 1048576}
  s: {Default: eu}
  o: {Type: Json, Default: {k: v}}
  l: {Type: List, Default: [1, x]}
  q: {Default: "{{s}}"}
  version: {Default: 1.10}
  empty: {Default: ""}
`)
	bound, err := Bind(template, nil)
	if err != nil {
		t.Fatal(err)
	}
	r := newResolver(template, bound)
	r.machine = machineValues(exampleScope(t))
	return r
}

func TestResolution(t *testing.T) {
	r := exampleResolver(t)
	for property, want := range map[string]string{
		`" {{ n }} "`:                           `8080`,
		`"{{o}}"`:                               `{"k":"v"}`,
		`"{{ n }}\n"`:                           `"8080\n"`,
		`"{{s}}:{{ n }}"`:                       `"eu:8080"`,
		`"{{o.k}} {{l[1]}}"`:                    `"v x"`,
		`"m={{big}}"`:                           `"m=1048576"`,
		`"{{o}} {{l}}"`:                         `"{\"k\":\"v\"} [1,\"x\"]"`,
		`["{{s}}", {"{{s}}": ["{{n}}", true]}]`: `["eu",{"{{s}}":[8080,true]}]`,
		`"{{q}}"`:                               `"{{s}}"`,
		`"{{q}}/{{s}}"`:                         `"{{s}}/eu"`,
		`"{{s}}/{{q}}"`:                         `"eu/{{s}}"`,
		`"v{{ version }}{{ empty }}"`:           `"v1.10"`,
		`"${{{ s }}}"`:                          `"${eu}"`,
		`"{{ open\n{{ s }}"`:                    `"{{ open\neu"`,
		`"{{ .Name }} {{ s }}"`:                 `"{{ .Name }} eu"`,
		`"{{ node.name }} {{ node.id }}"`:       `"web-1 ffffffff-ffff-ffff-ffff-ffffffffffff"`,
		`"{{ node.tags }}"`:                     `["eu","web"]`,
		`"{{ node.metadata.rack }}"`:            `4`,
		`"{{ node.metadata.note }}"`:            `"{{ s }}"`,
		`"{{ node.metadata.example.org/team}}"`: `"ops"`,
		`"{{ facts.cpus }}"`:                    `2`,
		`"{{facts.nics[0].mac}}"`:               `"aa:bb"`,
		`"{{facts.nics.0.mac}}"`:                `"aa:bb"`,
	} {
		v, err := r.value(decode[spec.Value](t, property))
		if got, _ := json.Marshal(v); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", property, got, err, want)
		}
	}
	for _, text := range []string{
		"{{ $labels.job }}", "{{ .Name }}", "{{ s | upper }}", "{{ range .Items }}", "{{- s -}}", "{{#s}}", "{{}}", "{{ s", "{{\ns }}",
		"{{1,2},{3,4}}", `{"a":{"b":1}}`, `{{ printf "{{" }}`,
	} {
		if v, err := r.text(text); err != nil || v.Text() != text {
			t.Errorf("%q: got %q, %v", text, v.Text(), err)
		}
	}
}

func TestBadPlaceholders(t *testing.T) {
	r := exampleResolver(t)
	for text, want := range map[string]string{
		"{{ zz }}":                "not a declared parameter: add it to Parameters or, to keep the braces as text, set Literal: true",
		"{{ Version }}":           `did you mean "version"?`,
		"{{ fact.cpus }}":         `did you mean "facts"?`,
		"{{o.j}}":                 "there is no o.j",
		"{{s.k}}":                 "only a parameter of Type Json or List has parts",
		"{{ item }}":              "a state with ForEach",
		"{{ a{{s}} }}":            `"{{ a{{s}}" has a placeholder inside other braces`,
		"{{ node }}":              "name a field",
		"{{ facts }}":             "name a fact",
		"{{ node.nmae }}":         `did you mean "name"?`,
		"{{ node.name.first }}":   "has no parts",
		"{{ node.metadata.row }}": "this node has no node.metadata.row",
		"{{ facts.cpu }}":         `this node has no facts.cpu: did you mean "cpus"?`,
		"{{ facts.serial }}":      "this node has no facts.serial",
		"{{ facts.nics[1] }}":     "facts.nics is a list of 1",
		"{{ facts.nics.-1 }}":     "facts.nics is a list of 1",
		"{{ facts.cpus.model }}":  "facts.cpus is a number",

		"{{" + strings.Repeat("a", MaxReference+1) + "}}": "at most 1000",
	} {
		_, err := r.properties(spec.State{Properties: spec.Values{"Contents": spec.StringValue(text)}})
		wantError(t, err, want)
	}
}

func TestTextAroundPlaceholdersIsKept(t *testing.T) {
	pieces := [][2]string{
		{"{{ s }}", "eu"}, {"{{n}}", "8080"}, {"{{ q }}", "{{s}}"}, {"{{ $x }}", "{{ $x }}"},
		{"}}", "}}"}, {"{ ", "{ "}, {"{{\n", "{{\n"}, {"\r\n", "\r\n"}, {"é ", "é "},
	}
	r, random := exampleResolver(t), rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text, want := ">", ">"
		for range random.IntN(8) {
			piece := pieces[random.IntN(len(pieces))]
			text, want = text+piece[0], want+piece[1]
		}
		if got, err := r.text(text); err != nil || got.Text() != want {
			t.Fatalf("%q: got %q, %v; want %q", text, got.Text(), err, want)
		}
	}
}
