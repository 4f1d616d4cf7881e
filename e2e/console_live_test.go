package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
)

const greetingFleet = `
kind: StateTemplate
name: greeting
spec:
  Parameters:
    text: {Type: String, Default: hello}
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/greeting, Contents: "{{ text }}\n"}}
---
kind: StateConfiguration
name: greeting
spec: {template: greeting, mode: ApplyAndMonitor, targets: {all: true}}
`

// enrolOnly makes a node whose agent never connects.
func (s *server) enrolOnly(name string, facts spec.Values, tags ...string) {
	s.t.Helper()
	body := jsonText(s.t, protocol.Enrolment{Token: s.joinToken, Credential: rand.Text(), Name: name, Facts: facts, Tags: tags})
	if got := s.request("", http.MethodPost, protocol.PathEnrol, body); got.status/100 != 2 {
		s.t.Fatalf("enrolling %s: %d %s", name, got.status, got.body)
	}
}

func jsonText[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// startServerPair starts two servers on one database.
func startServerPair(t *testing.T) (first, second *server) {
	t.Helper()
	database := []string{"--database-url", dbtest.EmptyURL(t)}
	first = startServerIn(t, t.TempDir(), database...)
	data := t.TempDir()
	for _, name := range []string{"master.key", "admin.token", "join.token"} {
		writeFile(t, filepath.Join(data, name), readFile(t, filepath.Join(first.data, name)))
	}
	return first, startServerIn(t, data, database...)
}

func TestABrowserOnOneServerSeesAnAgentOnAnother(t *testing.T) {
	t.Parallel()
	first, second := startServerPair(t)
	first.apply(greetingFleet)
	b := first.browse(first.token)
	b.open("/nodes")
	b.awaitText("#results", "No nodes yet")
	b.withoutReload(func() {
		a := second.startAgent("far")
		b.awaitText("tr[data-name=far][data-compliance=Compliant]", "Online")
		writeFile(t, a.path("/etc/greeting"), "drift\n")
		b.awaitText("tr[data-name=far]", "Not compliant")
		a.stop()
		b.awaitText("tr[data-name=far]", "Offline")
	})
}

func TestLiveUpdatesLeaveTheReaderAlone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.enrolOnly("m", nil)
	s.enrolOnly("n", nil)
	b := s.browse(s.token)
	b.open("/nodes")
	b.click("tr[data-name=n] [data-select]")
	b.fill("#bulk-tag", "half-typ")
	b.point("tr[data-name=m]")

	s.enrolOnly("a", nil)
	call[models.NodeDetail](s, http.MethodPatch, "/nodes/m", `{"add_tags": ["fresh"]}`)
	b.awaitText("tr[data-name=m]", "fresh")
	b.awaitCount("#held:not([hidden])", 1)
	b.awaitTexts("#nodes a.name", "m", "n")

	b.pointAway()
	b.awaitTexts("#nodes a.name", "a", "m", "n")
	b.awaitTexts("#bulk-tag:focus", "half-typ")
	b.click("#bulk-add")
	b.awaitTexts("#nodes tr:has(:checked) .tag", "half-typ")
	b.awaitTexts("#nodes .tag", "fresh", "half-typ")
}

func TestTheAddressHoldsAListsView(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, name := range []string{"web-a", "web-b", "web-c", "db-a"} {
		s.enrolOnly(name, nil)
	}
	b := s.browse(s.token)
	b.open("/nodes?limit=2")
	b.awaitTexts("#nodes a.name", "db-a", "web-a")
	b.withoutReload(func() {
		b.fill("#filter-q", "web")
		b.awaitTexts("#nodes a.name", "web-a", "web-b")
		// The socket follows the new filter.
		s.enrolOnly("db-b", nil)
		s.enrolOnly("web-0", nil)
		b.awaitTexts("#nodes a.name", "web-0", "web-a")
	})
	b.click("th[aria-sort] a")
	b.awaitTexts("#nodes a.name", "web-c", "web-b")
	b.click("a[rel=next]")
	b.awaitTexts("#nodes a.name", "web-a", "web-0")
	b.do(chromedp.Reload())
	b.awaitTexts("#nodes a.name", "web-a", "web-0")
	script[bool](b, "history.back(), true")
	b.awaitTexts("#nodes a.name", "web-c", "web-b")
	b.awaitTexts("#filter-q", "web")
}
