package template

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"drover/models/spec"
)

const site = `
parameters:
  site: {}
  perm: {default: 640}
states:
  - resourcetype: acs:file
    properties:
      destinationpath: /etc/{{ site }}.conf
      mode: {{ perm }}
      contents: "{{ facts.cpus }}\n"
  - resourcetype: file
    properties: {destinationpath: "/etc/{{ node.name }}.conf"}
  - resourcetype: file
    literal: yes
    properties: {destinationpath: "/etc/{{ end }}", contents: "{{ a{{ b }} }}"}
  - resourcetype: file
    properties: {destinationpath: /etc/fixed.conf}
`

func validSite(t *testing.T) spec.Template {
	t.Helper()
	template := decode[spec.Template](t, site)
	if err := Validate(&template); err != nil {
		t.Fatal(err)
	}
	return template
}

func TestValidateGivesTheStoredForm(t *testing.T) {
	got := validSite(t)
	want := decode[spec.Template](t, `
FormatVersion: OOS-2019-06-01-State
Parameters: {site: {Type: String}, perm: {Type: String, Default: "640"}}
States:
  - {ResourceType: "ACS:File", Properties: {DestinationPath: "/etc/{{ site }}.conf", Mode: "{{ perm }}", Contents: "{{ facts.cpus }}\n"}}
  - {ResourceType: File, Properties: {DestinationPath: "/etc/{{ node.name }}.conf"}}
  - {ResourceType: File, Literal: true, Properties: {DestinationPath: "/etc/{{ end }}", Contents: "{{ a{{ b }} }}"}}
  - {ResourceType: File, Properties: {DestinationPath: /etc/fixed.conf}}
`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestValidateNamesEveryFaultOnItsLine(t *testing.T) {
	var template spec.Template
	doc, err := spec.Decode("t.yaml", []byte(`FormatVersion: 2
Parameters:
  a b: {}
  node: {}
States:
  - ResourceType: Fiel
  - ResourceType: File
    Properties:
      DestinationPath: /a
      contents: "{{ zz }}"
      mode: 999
  - ResourceType: File
    Properties: {DestinationPath: /b, Contents: "{{ node.name }}"}
  - ResourceType: File
    Properties: {DestinationPath: //b/}
  - ResourceType: File
    Literal: true
    Properties: {DestinationPath: /c, Mode: "{{ perm }}"}
`), &template)
	if err != nil {
		t.Fatal(err)
	}
	err = doc.Locate(Validate(&template))
	for _, want := range []string{
		"t.yaml:1: FormatVersion: ", "t.yaml:3: Parameters.a b: ", "t.yaml:4: Parameters.node: ", "t.yaml:6: States[0].ResourceType: ",
		"t.yaml:10: States[1].Properties.contents: {{ zz }}", "t.yaml:11: States[1].Properties.Mode: ",
		`t.yaml:14: States[3]: "/b" is already managed by States[2]`, "t.yaml:18: States[4].Properties.Mode: ",
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("no %q in:\n%v", want, err)
		}
	}
	wantError(t, Validate(&spec.Template{}), "States: a template needs at least one state")
}

func TestCheckJudgesWhatParametersSettle(t *testing.T) {
	template := validSite(t)
	for _, perm := range []string{`0644`, `644`, `"644"`} {
		if err := Check(template, decode[spec.Values](t, "site: eu\nperm: "+perm)); err != nil {
			t.Errorf("%s: %v", perm, err)
		}
	}
	for given, want := range map[string]string{
		`{}`:                                  "site: a value is required",
		`{site: eu, perm: 999}`:               "perm: States[0].Properties.Mode: ",
		`{site: eu, perm: "{{ facts.cpu }}"}`: "perm: States[0].Properties.Mode: ",
		`{site: ../root/x}`:                   "site: States[0].Properties.DestinationPath: ",
		`{site: fixed}`:                       `States[3]: "/etc/fixed.conf" is already managed by States[0]`,
	} {
		wantError(t, Check(template, decode[spec.Values](t, given)), want)
	}
	if diff := cmp.Diff(validSite(t), template); diff != "" {
		t.Errorf("the template changed: %s", diff)
	}
}

func TestResolveBuildsResourcesInOrder(t *testing.T) {
	template, scope := validSite(t), exampleScope(t)
	scope.Parameters = spec.Values{"site": spec.StringValue("eu")}
	built, err := Resolve(template, scope)
	var paths []string
	for _, resource := range built {
		paths = append(paths, resource.Paths()...)
	}
	if want := []string{"/etc/eu.conf", "/etc/web-1.conf", "/etc/{{ end }}", "/etc/fixed.conf"}; err != nil || !slices.Equal(paths, want) {
		t.Errorf("got %q, %v", paths, err)
	}
	if diff := cmp.Diff(validSite(t), template); diff != "" {
		t.Errorf("the template changed: %s", diff)
	}

	scope.Node.Name = "eu"
	_, err = Resolve(template, scope)
	wantError(t, err, `States[1]: "/etc/eu.conf" is already managed by States[0]`)

	scope.Facts = nil
	_, err = Resolve(template, scope)
	wantError(t, err, "States[0].Properties.Contents: {{ facts.cpus }}: this node has no facts.cpus")
}

func TestExpansionIsBounded(t *testing.T) {
	template := withParameter(t, "")
	template.States[0].Properties["Contents"] = spec.StringValue(strings.Repeat("{{p}}", 10_000))
	given := spec.Values{"p": spec.StringValue(strings.Repeat("x", 1<<20))}
	wantError(t, Check(template, given), "more than 32 MiB")
	_, err := Resolve(template, Scope{Parameters: given})
	wantError(t, err, "more than 32 MiB")
}

func BenchmarkLargeTemplate(b *testing.B) {
	template := decode[spec.Template](b, "Parameters: {port: {Type: Number, Default: 8080}}")
	for i := range 20_000 {
		template.States = append(template.States, spec.State{ResourceType: "File", Properties: spec.Values{
			"DestinationPath": spec.StringValue(fmt.Sprintf("/etc/many/%d.conf", i)),
			"Contents":        spec.StringValue("name={{ node.name }}\nport={{ port }}\n" + strings.Repeat("x", 80)),
		}})
	}
	b.Run("Validate", func(b *testing.B) {
		for b.Loop() {
			if err := Validate(&template); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Resolve", func(b *testing.B) {
		scope := exampleScope(b)
		for b.Loop() {
			if _, err := Resolve(template, scope); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestPrepareAndResolveFindWhatValidateDoes(t *testing.T) {
	const file = "{ResourceType: file, Properties: {destinationpath: /a}}"
	for _, states := range []string{
		"{ResourceType: File, Properties: {DestinationPath: a, Mode: 9}}",
		"{ResourceType: Flie}",
		file + ", " + file,
		"{ResourceType: File, When: 'false', Properties: {Mode: 644}}",
		"{ResourceType: File, Properties: {Mode: 644}}, {ResourceType: File, Properties: {DestinationPath: '{{ p }}'}}",
	} {
		stored, run := decode[spec.Template](t, "States: ["+states+"]"), decode[spec.Template](t, "States: ["+states+"]")
		want, got := Validate(&stored), Prepare(&run)
		if got == nil {
			_, got = Resolve(run, Scope{})
		}
		if want == nil || got == nil || got.Error() != want.Error() {
			t.Errorf("%s: got %v, want %v", states, got, want)
		}
	}
}
