package template

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
)

const declarations = `
Parameters:
  port: {Type: Number, Default: 8080}
  tls: {Type: Boolean, Default: false}
  type: {Default: web}
  my-name: {Default: x}
  version: {Type: Number, Default: 1.10}
  hosts: {Type: List, Default: [b, a]}
  sites: {Type: Json, Default: {shop: {port: 81}, blog: {port: 82, tls: true}}}
  none: {Type: List, Default: []}
States:
`

// expand validates and resolves states, and returns each resource as "label=contents" or "label left out".
func expand(t *testing.T, states string, secrets map[string]string) (string, error) {
	t.Helper()
	template := decode[spec.Template](t, declarations+states)
	if err := Validate(&template); err != nil {
		return "", fmt.Errorf("saving: %w", err)
	}
	if err := Check(template, nil); err != nil {
		return "", fmt.Errorf("checking: %w", err)
	}
	scope := exampleScope(t)
	scope.Secrets = secrets
	expanded, err := Expand(template, scope)
	var lines []string
	for _, one := range expanded {
		if one.LeftOut != "" {
			lines = append(lines, one.Resource.Label+" left out")
		} else {
			lines = append(lines, one.Resource.Label+"="+one.State.Properties["Contents"].Text())
		}
	}
	return strings.Join(lines, "; "), err
}

func fileState(keys, path, contents string) string {
	return fmt.Sprintf("  - {ResourceType: File, Properties: {DestinationPath: %q, Contents: %q}, %s}\n", path, contents, keys)
}

func TestWhenAndForEach(t *testing.T) {
	for states, want := range map[string]string{
		fileState(`When: tls`, "/a", "{{ facts.missing }}") + fileState(`When: "!tls"`, "/a", "x"):                "/a left out; /a=x",
		fileState(`Name: a, When: '"web" in node.tags && facts.cpus >= 2 && port > 80'`, "/a", "x"):               "a=x",
		fileState(`When: 'params["my-name"] == "x" && params.type == "web"'`, "/a", "x"):                          "/a=x",
		fileState(`When: false`, "/{{ facts.missing }}", ""):                                                      "File at States[0] left out",
		fileState(`ForEach: "{{ hosts }}"`, "/{{ item }}", "{{ item }}"):                                          "/b=b; /a=a",
		fileState(`Name: site, ForEach: "{{ sites }}"`, "/{{ item.key }}", "{{ item.value.port }}"):               "site: /blog=82; site: /shop=81",
		fileState(`ForEach: [{n: a}, null, {n: "{{ node.name }}"}]`, "/{{ item.n }}", "{{ hosts.1 }}"):            "/a=a; /web-1=a",
		fileState(`ForEach: "{{ sites }}", When: has(item.value.tls)`, "/{{ item.key }}", "{{ item.value.tls }}"): "/blog=true; /shop left out",
		fileState(`Name: n, ForEach: "{{ none }}"`, "/{{ item }}", ""):                                            "n left out",
		fileState(`Name: n, ForEach: "{{ facts.gpus }}", When: has(facts.gpus)`, "/{{ item }}", ""):               "n left out",
		fileState(`ForEach: "{{ facts.nics }}"`, "/nic", "{{ item.mac }}"):                                        "/nic=aa:bb",
	} {
		if got, err := expand(t, states, nil); got != want || err != nil {
			t.Errorf("%s got %q, %v; want %q", states, got, err, want)
		}
	}
}

func TestFaultsAreFoundAsEarlyAsTheyCanBe(t *testing.T) {
	for states, want := range map[string]string{
		fileState(`Name: a`, "/a", "") + fileState(`Name: " A"`, "/b", ""):        `saving: States[1].Name: "A" is already the Name of States[0]`,
		fileState(`Name: "{{ port }}"`, "/a", ""):                                 "saving: States[0].Name: takes no placeholders",
		fileState(`Name: nginx, Notify: ngnix`, "/a", ""):                         `saving: States[0].Notify[0]: no state has the Name "ngnix": did you mean "nginx"?`,
		fileState(`Name: a`, "/a", "") + fileState(`Notify: a`, "/b", ""):         "saving: States[1].Notify[0]: \"a\" is a File, which does nothing when notified",
		fileState(`When: "{{ tls }}"`, "/a", ""):                                  "saving: States[0].When: a condition has no placeholders: write tls",
		fileState(`When: tsl`, "/a", ""):                                          "saving: States[0].When: at character 1: tsl is not a declared parameter",
		fileState(`When: 'tls == "true"'`, "/a", ""):                              "saving: States[0].When: ",
		fileState(`When: item > 1`, "/a", ""):                                     "saving: States[0].When: ",
		fileState(`When: 'secret.a == "b"'`, "/a", ""):                            "saving: States[0].When: ",
		fileState(`When: sites.x`, "/a", ""):                                      `checking: States[0].When: there is no key "x"`,
		fileState(`When: facts.gpu`, "/a", ""):                                    `States[0].When: there is no key "gpu"`,
		fileState(`When: false`, "/a", "{{ prot }}"):                              "saving: States[0].Properties.Contents: ",
		fileState(`ForEach: hosts`, "/{{ item }}", ""):                            "saving: States[0].ForEach: must be a list",
		fileState(`ForEach: "{{ port }}"`, "/{{ item }}", ""):                     "checking: port: States[0].ForEach: must be a list",
		fileState(`ForEach: ["{{ item }}"]`, "/a", ""):                            "saving: States[0].ForEach[0]: ",
		fileState(`ForEach: ["{{ secret.a }}"]`, "/a", ""):                        "saving: States[0].ForEach: cannot use a secret",
		fileState(`ForEach: [{n: a}, {m: b}]`, "/{{ item.n }}", ""):               "saving: States[0].Properties.DestinationPath: for item 2: {{ item.n }}: there is no item.n",
		fileState(`ForEach: [a, a]`, "/{{ item }}", ""):                           `saving: States[0]: for item 2: "/a" is already managed by an earlier item`,
		fileState(`ForEach: "{{ hosts }}"`, "{{ item }}", ""):                     "checking: hosts: States[0].Properties.DestinationPath: for item 1: ",
		fileState(`Timeout: 2 days`, "/a", ""):                                    "saving: States[0].Timeout: is at most 1 day",
		fileState(`Literal: true, Render: go`, "/a", ""):                          "saving: States[0].Literal: ",
		fileState(``, "/{{ secret.a }}", ""):                                      "saving: States[0].Properties.DestinationPath: is shown in reports",
		fileState(``, "/a", "{{ secret.a }}"):                                     `States[0].Properties.Contents: {{ secret.a }}: there is no secret "a" here`,
		"  - {ResourceType: File, Render: go, Properties: {DestinationPath: /a}}": "saving: States[0].Render: applies to the property Contents",
	} {
		if _, err := expand(t, states, nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s got %v; want %s", states, err, want)
		}
	}
}

func TestRender(t *testing.T) {
	for source, want := range map[string]string{
		`{{ range .hosts }}{{ . }}:{{ $.port }}@{{ node.name }} {{ end }}`:                                  "b:8080@web-1 a:8080@web-1 ",
		`{{ range $k, $v := .sites }}{{ $k }}={{ get $v "tls" | default "no" }} {{ end }}`:                  "blog=true shop=no ",
		`{{ .version }} {{ .hosts }} {{ index . "my-name" }} {{ .facts.cpus | mul 2 }}`:                     `1.10 ["b","a"] x 4`,
		`{{ if and (has "web" node.tags) (gt .port 80) (not .tls) }}yes{{ end }}`:                           "yes",
		`{{ .hosts | sort | join "," | upper | quote }} {{ keys .sites }}`:                                  `"A,B" ["blog","shop"]`,
		`{{ "it's" | shellQuote }} {{ printf "%-4s|%03d" "a" 7 }} {{ "a\n\nb" | indent 2 }}`:                "'it'\\''s' a   |007   a\n\n  b",
		`{{ "a.b" | split "." | toJson }} {{ "hi" | b64enc | b64dec }} {{ div 7 2 }}`:                       `["a","b"] hi 3`,
		`{{ secret.Token }} {{ secret "db-pass" | upper }} {{ "{{ port }}" }}`:                              "t0ken HUNTER2 {{ port }}",
		`{{ $n := 0 }}{{ range 5 }}{{ if eq . 3 }}{{ break }}{{ end }}{{ $n = add $n . }}{{ end }}{{ $n }}`: "3",
		`{{ join "," "one" }} {{ sort 7 }}`:                                                                 "one [7]",
		`{{ bool "Yes" }} {{ bool "no" }} {{ bool true }} {{ get .sites "wiki" | bool }}`:                   "true false true false",
		``: "",
	} {
		got, err := expand(t, fileState("Render: Go", "/a", source), map[string]string{"token": "t0ken", "db-pass": "hunter2"})
		if got != "/a="+want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestRenderRefuses(t *testing.T) {
	for source, want := range map[string]string{
		"a\n{{ .prot }}":             `saving: .*on its line 2: "prot" is not a declared parameter: did you mean "port"?`,
		"{{ port }}":                 "saving: .*write the parameter as .port",
		"{{ uper .port }}":           `saving: .*did you mean "upper"?`,
		"\n\n{{ if .tls }}":          "saving: .*on its line 3: unexpected EOF",
		"{{ .secret.a }}":            "saving: .*with no dot before it",
		"{{ secret }}":               "saving: .*name one secret",
		"{{ secret .type }}":         "saving: .*name one secret",
		`{{ "a" | secret }}`:         "saving: .*name one secret",
		`{{ (secret).a }}`:           "saving: .*name one secret",
		`{{ _step }}`:                "saving: .*there is no function _step",
		`{{ define "a" }}x{{ end }}`: "saving: .*not available",
		`{{ template "Contents" }}`:  "saving: .*not available",
		strings.Repeat("{{ if 1 }}", 200) + strings.Repeat("{{ end }}", 200): "saving: .*nest at most",
		"{{ .sites.wiki }}":                 `checking: .*.sites.wiki: there is no key "wiki"`,
		`{{ index .sites "wiki" }}`:         `checking: .*there is no key "wiki"`,
		"{{ facts.serial }}":                `States.*there is no key "serial"`,
		`{{ fail "no way" }}`:               "saving: .*no way",
		`{{ bool "maybe" }}`:                `saving: .*"maybe" is not true or false`,
		`{{ join "," .sites }}`:             "checking: .*this is a mapping",
		`{{ div 1 0 }}`:                     "saving: .*divides by zero",
		`{{ printf "%999999d" 1 }}`:         "saving: .*a width is",
		"{{ range 999999999999 }}{{ end }}": "saving: .*more than 500000 steps",
		`{{ $s := "ab" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`:      "saving: .*more than 32 MiB",
		`{{ $s := "ab" }}{{ range 99 }}{{ $s = replace "" $s $s }}{{ end }}`: "saving: .*more than 32 MiB",
		"{{ range 99999 }}" + strings.Repeat("x", 1000) + "{{ end }}":        "saving: .*more than 32 MiB",
	} {
		_, err := expand(t, fileState("Render: go", "/a", source), nil)
		stage, message, _ := strings.Cut(want, ".*")
		if err == nil || !strings.HasPrefix(err.Error(), stage) || !strings.Contains(err.Error(), message) {
			t.Errorf("%.80s: got %v; want %s", source, err, want)
		}
	}
}

func TestItemsAreBounded(t *testing.T) {
	template := decode[spec.Template](t, declarations+fileState(`ForEach: "{{ hosts }}"`, "/{{ item }}", strings.Repeat("x", 1<<20)))
	for count, want := range map[int]string{MaxItems + 1: "more than 100000 items", 100: "more than 32 MiB"} {
		items := make([]spec.Value, count)
		for i := range items {
			items[i] = spec.IntValue(int64(i))
		}
		wantError(t, Check(template, spec.Values{"hosts": spec.ListValue(items...)}), want)
	}

	// Resolving the first loop would meet the limit on text.
	template.States = append(template.States, template.States[0])
	half := slices.Repeat([]spec.Value{spec.StringValue("a")}, MaxItems/2+1)
	wantError(t, Check(template, spec.Values{"hosts": spec.ListValue(half...)}), "States[1].ForEach: the template's ForEach keys have more than 100000 items")
}

func TestALoopGivesWhatItsStatesWrittenOutWould(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		var items []string
		var writtenOut string
		limit := random.IntN(10)
		for _, n := range random.Perm(10)[:1+random.IntN(6)] {
			text := []string{"a", "é ", "}}", "\r\n", "$x", "'"}[random.IntN(6)]
			items = append(items, fmt.Sprintf("{n: %d, text: %q}", n, text))
			writtenOut += fileState(fmt.Sprintf("When: %t", n < limit), fmt.Sprint("/", n), "<"+text+"8080")
		}
		want, err := expand(t, writtenOut, nil)
		if err != nil {
			t.Fatal(err)
		}
		keys := fmt.Sprintf("ForEach: [%s], When: item.n < %d", strings.Join(items, ", "), limit)
		for _, loop := range []string{
			fileState(keys, "/{{ item.n }}", "<{{ item.text }}{{ port }}"),
			fileState(keys+", Render: go", "/{{ item.n }}", "<{{ item.text }}{{ .port }}"),
		} {
			if got, err := expand(t, loop, nil); got != want || err != nil {
				t.Fatalf("%s got %q, %v; want %q", loop, got, err, want)
			}
		}
	}
}

// A template must resolve with just the secrets listed, show no other, and put none in a name or a fault.
func TestSecretsListsExactlyWhatATemplateCanReach(t *testing.T) {
	type use struct {
		keys, text string
		reaches    bool
	}
	uses := []use{
		{"", "{{ secret.%s }}", true}, {"", "x{{secret.%s}}", true}, {"", `{{ secret "%s" }}`, false}, {"Literal: true", "{{ secret.%s }}", false},
		{"Render: go", "{{ secret.%s }}", true}, {"Render: go", `{{ secret "%s" | trim }}`, true},
		{"Render: go", `{{ range $.hosts }}{{ with (print secret.%s) }}{{ . }}{{ end }}{{ end }}`, true},
		{"Render: go", `{{ if .tls }}{{ else }}{{ $x := secret.%s }}{{ $x }}{{ end }}`, true},
		{"Render: go", `{{ "{{ secret.%s }}" }}{{ . }}`, false}, {"Render: go", `{{/* {{ secret.%s }} */}}{{ toJson $ }}`, false},
		{"Render: go", `{{ range secret.%s }}{{ end }}`, true}, {"Render: go", `{{ fail secret.%s }}`, true},
	}
	all := map[string]string{"a": "VALUE-a", "b": "VALUE-b", "c": "VALUE-c", "d": "VALUE-d"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		states, want := "", map[string]string{}
		for i := range 1 + random.IntN(3) {
			u, name := uses[random.IntN(len(uses))], string("aBcD"[random.IntN(4)])
			states += fileState(u.keys, fmt.Sprint("/", i), fmt.Sprintf(u.text, name))
			if name = strings.ToLower(name); u.reaches {
				want[name] = all[name]
			}
		}
		template := decode[spec.Template](t, declarations+states)
		if err := Validate(&template); err != nil {
			t.Fatal(states, err)
		}
		if got := Secrets(template); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("%s lists %q, want %v", states, got, want)
		}
		expanded, err := Expand(template, Scope{Secrets: all})
		if err != nil && (strings.Contains(err.Error(), "VALUE") || !strings.Contains(err.Error(), "could show a secret")) {
			t.Fatalf("%s fails with %v", states, err)
		}
		shown := map[string]string{}
		for _, one := range expanded {
			contents := one.State.Properties["Contents"].Text()
			if strings.Contains(contents, "VALUE") != one.Resource.Sensitive || strings.Contains(one.Resource.Label, "VALUE") {
				t.Fatalf("%s gives %+v", states, one)
			}
			for name, value := range all {
				if strings.Contains(contents, value) {
					shown[name] = value
				}
			}
		}
		if err == nil && !maps.Equal(shown, want) {
			t.Fatalf("%s shows %v, want %v", states, shown, want)
		}
	}
}

func TestFindCircleAgreesWithFollowingEveryEdge(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		targets := make([][]int, 1+random.IntN(6))
		for range random.IntN(7) {
			from := random.IntN(len(targets))
			targets[from] = append(targets[from], random.IntN(len(targets)))
		}
		returns := func(start int) bool {
			reached := slices.Clone(targets[start])
			for i := 0; i < len(reached); i++ {
				for _, next := range targets[reached[i]] {
					if !slices.Contains(reached, next) {
						reached = append(reached, next)
					}
				}
			}
			return slices.Contains(reached, start)
		}
		at, found := findCircle(targets)
		if found != slices.ContainsFunc([]int{0, 1, 2, 3, 4, 5}[:len(targets)], returns) || found && !returns(at) {
			t.Fatalf("%v: got %d, %t", targets, at, found)
		}
	}
}

func TestNeitherANameNorAFaultShowsASecret(t *testing.T) {
	secrets := map[string]string{"a": "VALUE"}
	for states, want := range map[string]string{
		`{ResourceType: Command, Properties: {Run: "login {{ secret.a }}"}}`:                    "Command at States[0]=",
		`{ResourceType: Command, Properties: {Run: login, Environment: {A: "{{ secret.a }}"}}}`: "login=",
		`{ResourceType: Command, Sensitive: true, Properties: {Run: "login {{ port }}"}}`:       "Command at States[0]=",
		`{ResourceType: Command, When: tls, Properties: {Run: "login {{ secret.a }}"}}`:         "Command at States[0] left out",
		`{ResourceType: Command, Properties: {Run: a, OnlyWhenNotified: "{{ secret.a }}"}}`:     "States[0].Properties.OnlyWhenNotified: is not valid once its secrets are filled in; the reason could show them",
	} {
		got, err := expand(t, "  - "+states, secrets)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", states, got, want)
		}
	}
	template := decode[spec.Template](t, `States: [{ResourceType: Command, Properties: {Run: a, OnlyWhenNotified: "{{ secret.a }}"}}]`)
	if got, err := Expand(template, Scope{Secrets: secrets, StandIns: true}); err != nil || got[0].State.Properties["OnlyWhenNotified"].Text() != "VALUE" {
		t.Errorf("with stand-ins: got %+v, %v", got, err)
	}
}

func TestNotifyIsStoredAsTheNamesAreSpelt(t *testing.T) {
	template := decode[spec.Template](t, `States:
  - {Name: " Reload é", ResourceType: Command, Properties: {Run: a}}
  - {Name: "b, c", ResourceType: Command, Properties: {Run: a}}
  - {Name: d, ResourceType: Command, Notify: ["B, C", "reload\u00a0e\u0301; RELOAD  É"], Properties: {Run: a}}`)
	if err := Validate(&template); err != nil || !slices.Equal(template.States[2].Notify, []string{"b, c", "Reload é"}) {
		t.Errorf("got %q, %v", template.States[2].Notify, err)
	}
	template.States[0].Notify = []string{"d"}
	wantError(t, Validate(&template), `States[0].Notify: leads back to "Reload é" itself`)
}
