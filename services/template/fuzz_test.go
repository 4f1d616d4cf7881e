package template

import (
	"bytes"
	"strings"
	"testing"

	"drover/models/spec"
)

func FuzzPlaceholders(f *testing.F) {
	for _, text := range []string{"a {{ b }} {{facts.disks[0].name}}", "${{{ a }}} {{ .Go }}", "{{ a {{ b }} }}", "{{\n{{ a }}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := placeholders(text) // a fault finds none
		end := 0
		for _, p := range found {
			if p.start < end || strings.Trim(text[p.start:p.end], "{}"+blanks) != p.reference {
				t.Fatalf("%+v is not where it is said to be", p)
			}
			end = p.end
		}
	})
}

// The stored form of a template is valid, is stored unchanged, and gives the same resources each time.
func FuzzTemplate(f *testing.F) {
	f.Add(site)
	f.Add(`{Parameters: {ports: {Type: List, Default: "80, 443"}}, States: [{ResourceType: File, Render: go,
  Properties: {DestinationPath: /a, Contents: "{{ range .ports }}{{ . | upper }}{{ end }}"}}]}`)
	f.Add(`{Parameters: {n: {Type: Number, Default: 2}}, States: [{ResourceType: Cron, When: n > 1, Properties: {Name: a, Schedule: "@daily", Command: "b {{ n }}"}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var first, second spec.Template
		if _, err := spec.Decode("", []byte(text), &first); err != nil || Validate(&first) != nil {
			return
		}
		stored, err := spec.YAML(first)
		if err == nil {
			_, err = spec.Decode("", stored, &second)
		}
		if err == nil {
			err = Validate(&second)
		}
		if again, _ := spec.YAML(second); err != nil || !bytes.Equal(again, stored) {
			t.Fatalf("it is stored as\n%s\nand then as\n%s\n%v", stored, again, err)
		}
		scope := Scope{Facts: spec.Values{"cpus": spec.IntValue(2)}}
		one, err := Expand(first, scope)
		if two, otherErr := Expand(second, scope); len(one) != len(two) || (err == nil) != (otherErr == nil) {
			t.Fatalf("it gives %d resources, %v, but once stored %d, %v", len(one), err, len(two), otherErr)
		}
	})
}

func FuzzRenderedText(f *testing.F) {
	for _, text := range []string{"{{ range $i, $p := .a }}{{ $p | upper }}{{ else }}-{{ end }}", "a\n{{ nothing }}", `{{ with .facts }}{{ index . "a" }}{{ end }}`, "{{ if"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := parsePage(text, func(string) error { return nil })
		if err != nil && !strings.HasPrefix(err.Error(), "on its line ") && !strings.HasPrefix(err.Error(), "define and block") {
			t.Fatalf("%q names no line", err)
		}
	})
}
