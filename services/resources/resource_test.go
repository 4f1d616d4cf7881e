package resources

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
)

// state takes properties as "Name=value".
func state(properties ...string) spec.State {
	s := spec.State{ResourceType: "File", Properties: spec.Values{}}
	for _, p := range properties {
		name, value, _ := strings.Cut(p, "=")
		s.Properties[name] = spec.StringValue(value)
	}
	return s
}

func hasBraces(v spec.Value) bool { return strings.Contains(v.Text(), "{{") }

func TestCleanGivesProperSpellings(t *testing.T) {
	for written, want := range map[string]string{"file": "File", "acs:FILE": "ACS:File"} {
		s := state("destinationPATH=/a", " state=directory ", "mode={{ m }}")
		s.ResourceType = " " + written + " "
		if err := Clean(&s, hasBraces); err != nil {
			t.Fatal(err)
		}
		if s.ResourceType != want || !s.Properties.Equal(state("DestinationPath=/a", "State=Directory", "Mode={{ m }}").Properties) {
			t.Errorf("got %+v", s)
		}
	}
}

func TestCleanNamesEveryFault(t *testing.T) {
	for properties, want := range map[string]string{
		"Contents=x": "DestinationPath",
		"DestinationPath=a|Mode=999|Ensure=gone|Onwer=x":              "Onwer DestinationPath Ensure Mode",
		"DestinationPath=/a/../b":                                     "DestinationPath",
		"DestinationPath=//":                                          "DestinationPath",
		"DestinationPath=/a\nb":                                       "DestinationPath",
		"DestinationPath=/" + strings.Repeat("n", MaxPathName+1):      "DestinationPath",
		"DestinationPath=" + strings.Repeat("/n", MaxPathDepth+1):     "DestinationPath",
		"DestinationPath=/a|Mode=644|mode=600":                        "mode",
		"DestinationPath=/a|MODE=644|Mode=600":                        "MODE",
		"DestinationPath=/a|Mode=17777":                               "Mode",
		"DestinationPath=/a|Mode=64":                                  "Mode",
		"DestinationPath=/a|Owner=a:b|Group=4294967295":               "Owner Group",
		"DestinationPath=/a|State=Link|Contents=x|Mode=644":           "Target Contents Mode",
		"DestinationPath=/a|Target={{ t }}":                           "Target",
		"DestinationPath=/a|State=Link|Ensure=Absent":                 "",
		"DestinationPath={{ p }}|State={{ s }}|Target=b|Mode=|Owner=": "",
	} {
		s := state(strings.Split(properties, "|")...)
		faults, _ := errors.AsType[spec.Errors](Clean(&s, hasBraces))
		var got []string
		for _, fault := range faults {
			got = append(got, strings.TrimPrefix(fault.Path, "Properties."))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q: want faults in %q, got:\n%v", properties, want, faults)
		}
	}
}

func TestBuildRefusesWhatItDoesNotKnow(t *testing.T) {
	if _, err := Build(spec.State{ResourceType: "Flie"}); err == nil || !strings.HasPrefix(err.Error(), "ResourceType: ") {
		t.Errorf("unknown type: %v", err)
	}
	if _, err := Build(state("DestinationPath=/a", "Content=x")); err == nil || !strings.Contains(err.Error(), `"Contents"`) {
		t.Errorf("unknown property: %v", err)
	}
}

func TestEverySpellingOfAModeMeansTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		mode := random.IntN(0o10000)
		for _, format := range []string{"%03o", "0%03o", "0o%03o", `"%04o"`, `" %03o "`} {
			var s spec.State
			text := "{ResourceType: File, Properties: {DestinationPath: /a//b/, Contents: 1.10, Mode: " + fmt.Sprintf(format, mode) + "}}"
			if _, err := spec.Decode("t", []byte(text), &s); err != nil {
				t.Fatal(err)
			}
			r, err := Build(s)
			if err != nil {
				t.Fatal(text, err)
			}
			if f := r.planner.(*file); f.mode != mode || f.contents != "1.10" || f.Name() != "/a/b" {
				t.Fatalf("%s: got %+v", text, f)
			}
		}
	}
}

func TestReferenceListsEveryProperty(t *testing.T) {
	names, err := filepath.Glob("../../docs/*resources.md")
	must(t, err)
	var page []byte
	for _, name := range append(names, "../../docs/inventory.md") {
		text, err := os.ReadFile(name)
		must(t, err)
		page = append(page, text...)
	}
	for _, kind := range Types() {
		want := "## " + kind.Name + "\n\n" + kind.Summary + "\n\n| Property | Value | Default | Meaning |\n|---|---|---|---|\n"
		for _, p := range kind.Properties {
			value, fallback := string(p.Kind), p.Default
			if p.Kind == KindChoice {
				value = strings.Join(p.Choices, ", ")
			}
			if p.Required {
				fallback = "required"
			}
			want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", p.Name, value, fallback, p.Help)
		}
		if !strings.Contains(string(page), want+"\n") {
			t.Errorf("a docs/*resources.md should have:\n%s", want)
		}
	}
}
