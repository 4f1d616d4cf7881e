package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"drover/models"
)

const placeTemplate = `kind: StateTemplate
name: place
spec:
  States:
    - ResourceType: File
      Properties: {DestinationPath: /etc/place, Contents: "{{ facts.site }}/{{ facts.rack }}"}
`

// The default policy takes any node that is seen without its facts, and keeps it.
const placeFleet = placeTemplate + `---
{kind: StateConfiguration, name: place, spec: {template: place, mode: ApplyAndAutoCorrect}}
---
{kind: Tag, name: site, spec: {value: facts.site}}
---
{kind: Tag, name: top, spec: {rule: facts.rack > 10}}
---
{kind: Model, name: place, spec: {steps: [{apply: place}]}}
---
{kind: Model, name: hold, spec: {steps: [approve]}}
---
{kind: Policy, name: ams, spec: {tags: ["site:ams", top], model: place}}
---
{kind: Policy, name: rest, spec: {default: true, model: hold}}
`

// placeFacts gives a folder one fact in a file and one from a program, which leaves a mark beside the folder.
func placeFacts(t *testing.T, folder string) (mark string) {
	t.Helper()
	mark = folder + ".ran"
	writeFile(t, filepath.Join(folder, "site.yaml"), "site: ams\r\n")
	if err := os.Chmod(writeFile(t, filepath.Join(folder, "rack"), "#!/bin/sh\n: >"+mark+"\necho rack=12\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return mark
}

func (s *server) awaitFact(node models.Node, name, want string) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("facts.%s is %q", name, want), func() error {
		if got := call[models.NodeDetail](s, http.MethodGet, "/nodes/"+node.ID.String(), "").Facts[name].Text(); got != want {
			return fmt.Errorf("it is %q", got)
		}
		return nil
	})
}

func TestCustomFactsDecideTheFirstPolicy(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(placeFleet)
	folder := filepath.Join(t.TempDir(), "facts")
	placeFacts(t, folder)
	a := s.startAgent("web-1", "--facts-dir", folder)
	a.awaitFile("/etc/place", "ams/12")

	site := writeFile(t, filepath.Join(folder, "site.yaml"), "site: fra\n")
	a.awaitFile("/etc/place", "fra/12")
	node := s.awaitNode("web-1", "retagged", func(n models.Node) bool { return slices.Equal(n.Tags, []string{"site:fra", "top"}) })

	writeFile(t, site, "site: lon\nsite: par\n")
	fault := site + ":2: site: the key is given twice; the first is on line 1"
	s.awaitFact(node, "fact_errors", `["`+fault+`"]`)
	a.await(t, fault)
	if got := finish(t, command(nil, "agent", "status", "--data", a.data)); !strings.Contains(got.stdout, fault) {
		t.Errorf("the status is %+v", got)
	}
	a.kill()
	writeFile(t, filepath.Join(a.data, "facts.d/rack.txt"), "rack=3")
	a.restart()
	a.awaitFile("/etc/place", "fra/3")

	if err := os.Remove(site); err != nil {
		t.Fatal(err)
	}
	s.awaitFact(node, "fact_errors", "")
	s.awaitNode("web-1", "untagged", func(n models.Node) bool { return len(n.Tags) == 0 })
}

func TestAnObservingAgentRunsNoFactProgram(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	folder := filepath.Join(t.TempDir(), "facts")
	mark := placeFacts(t, folder)
	s.startAgent("web-1", "--observe", "--facts-dir", folder)
	node := s.awaitOnline("web-1", true)
	s.awaitFact(node, "site", "ams")
	s.awaitFact(node, "fact_errors", `["`+folder+`/rack: not run, because the agent only observes"]`)
	if _, err := os.Stat(mark); err == nil {
		t.Error("the program ran")
	}
}

func TestAFactProgramUnderTheRootIsNotRun(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	root := t.TempDir()
	mark := placeFacts(t, filepath.Join(root, "etc/drover/facts.d"))
	a := s.startAgent("web-1", "--root", root)
	s.awaitFact(s.awaitOnline("web-1", true), "site", "ams")
	a.await(t, "cannot be confined to --root")
	if _, err := os.Stat(mark); err == nil {
		t.Error("the program ran")
	}
}

func TestAnImageEnrolsWithItsOwnFacts(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	image := t.TempDir()
	mark := placeFacts(t, filepath.Join(image, "etc/drover/facts.d"))
	if got := finish(t, command(nil, "agent", "install", "--prefix", image, "--server", s.url, "--join-token", s.joinToken, "--name", "web-1")); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	s.awaitFact(s.awaitOnline("web-1", false), "site", "ams")
	if _, err := os.Stat(mark); err == nil {
		t.Error("the image's program ran on this machine")
	}
}

func TestStateSeesCustomFacts(t *testing.T) {
	t.Parallel()
	root, folder := t.TempDir(), filepath.Join(t.TempDir(), "facts")
	placeFacts(t, folder)
	broken := writeFile(t, filepath.Join(folder, "broken.txt"), "a=1\nb\n")
	got := finish(t, command(nil, "state", "apply", writeFile(t, filepath.Join(t.TempDir(), "place.yaml"), placeTemplate), "--root", root, "--facts-dir", folder))
	if got.status != 0 || !strings.Contains(got.stderr, "warning: "+broken+":2: ") {
		t.Fatalf("%+v", got)
	}
	if text := readFile(t, filepath.Join(root, "etc/place")); text != "ams/12" {
		t.Errorf("it wrote %q", text)
	}
}
