package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"drover/models"
	"drover/models/spec"
)

func (c apiClient) walkFinding() {
	c.t.Helper()
	c.want(200, "GET /nodes?q=tag:frontend+facts.cpus>0&online=true&columns=facts.arch,index", "", `"total":1`, `"columns":{"facts.arch":"`)
	c.want(200, "GET /node-groups?group=tag", "", `{"value":"frontend","count":1,"filter":"tag:frontend"}`)
	c.want(200, "GET /node-export?tag=frontend&columns=name,online", "", "name,online\nweb-1,true\n")
	c.want(200, "GET /node-suggestions?q=tag:fr", "", `"text":"tag:frontend"`)
	c.want(200, "GET /node-suggestions?columns=name,cpu", "", `"text":"name,facts.cpus"`)
	c.want(200, "GET /search?q=greet", "", `"kind":"configuration"`)
	c.fault("GET /nodes?q=web+tga:x", "", `q: at character 5: there is no field "tga": did you mean "tag"?`)
	c.fault("GET /node-export?columns=naame", "", `columns: there is no field "naame": did you mean "name"?`)
	c.fault("GET /node-groups", "", "group: name a field")
}

func startHerd(t *testing.T) *server {
	s := startServer(t)
	for name, cpus := range map[string]int64{"web-a": 16, "web-b": 32, "web-c": 4} {
		s.enrolOnly(name, spec.Values{"cpus": spec.IntValue(cpus), "serial": spec.StringValue("SN-" + name)}, "web", "eu")
	}
	s.enrolOnly("=2+2", spec.Values{"cpus": spec.IntValue(4)}, "sums")
	return s
}

func TestFindingFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := startHerd(t)
	for args, want := range map[string]string{
		"node list tag:sums --columns name,facts.cpus -o CSV":                "name,facts.cpus '=2+2,4",
		"node list facts.cpus>8 --tag web --columns name --sort -facts.cpus": "NAME web-b web-a",
		"node list --filter -tag:sums --group facts.cpus -o csv":             "facts.cpus,count 4,1 16,1 32,1",
		"node list --group tag":                                                   "VALUE NODES FILTER eu 3 tag:eu sums 1 tag:sums web 3 tag:web",
		"node list not tag:web --group facts.cpus --columns name":                 "VALUE NODES FILTER 4 1 facts.cpus:4 facts.cpus:4 NAME =2+2",
		"node list --search web-a,web-c --group facts.cpus --columns name -o csv": "facts.cpus,name 4,web-c 16,web-a",
	} {
		if got := strings.Join(strings.Fields(s.cli(strings.Fields(args)...)), " "); got != want {
			t.Errorf("%s prints %q, want %q", args, got, want)
		}
	}
	if got := s.cli("find", "sn-web-b"); !strings.Contains(got, "web-b") || strings.Contains(got, "web-a") {
		t.Errorf("found %s", got)
	}
}

func TestConsoleFiltersGroupsAndSelectsAllThatMatch(t *testing.T) {
	t.Parallel()
	s := startHerd(t)
	b := s.browse(s.token)
	b.open("/nodes?limit=1&tag=eu")
	b.fill("#filter-q", "cpu")
	b.awaitTexts("#filter-q-offers .label", "facts.cpus:")
	b.do(chromedp.KeyEvent(kb.ArrowDown + kb.Enter))
	b.awaitTexts("#filter-q-offers .label", "4", "16", "32")
	b.fill("#filter-q", "web cpus>8")
	b.awaitText("#filter-faults", `At character 5: there is no field "cpus": did you mean "facts.cpus"?`)
	b.fill("#filter-q", "facts.cpus>8")
	b.awaitText("#results .tools", "Select all 2 that match")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.awaitCount("#filter-q[aria-expanded=false]", 1)

	b.click("#choose-columns")
	b.click(`#columns [value="facts.cpus"]`)
	b.click("#show-columns")
	b.awaitTexts("#nodes td.entry", "16")
	b.awaitLive()
	if got := script[string](b, `fetch(document.querySelector("#export").href).then((r) => r.text())`); !strings.HasSuffix(got, ",32\n") || strings.Count(got, "\n") != 3 {
		t.Errorf("the export is %q", got)
	}

	// A node that comes to match while the question stands is not tagged, and nor is any other.
	b.click("#select-matching")
	b.awaitTexts("[data-select-count]", "All 2")
	b.fill("#bulk-tag", "big")
	b.click("#bulk-add")
	b.awaitTexts("#review[open] h2", "Add big to 2 nodes?")
	s.enrolOnly("web-d", spec.Values{"cpus": spec.IntValue(64)}, "eu")
	b.click("#review-yes")
	b.awaitText("#toasts", "have changed")
	b.click("#bulk-add")
	b.awaitTexts("#review[open] h2", "Add big to 3 nodes?")
	b.click("#review-yes")
	b.awaitText("#toasts", "Tagged 3 nodes")

	b.awaitCount("[data-select]:checked", 0)
	b.click("#select-matching")
	b.click("#bulk-delete")
	b.awaitTexts("#review[open] h2", "Delete 3 nodes?")
	s.enrolOnly("web-e", spec.Values{"cpus": spec.IntValue(64)}, "eu")
	b.click("#review-yes")
	b.awaitText("#review [role=alert]", "have changed")
	b.awaitTexts("#review h2", "Delete 4 nodes?")
	if left := items[models.Node](s, "/nodes"); len(left) != 6 {
		t.Errorf("%d nodes are left", len(left))
	}
	b.click("#review-yes")
	b.awaitCount("#outcomes li", 4)

	b.open("/nodes?q=facts.cpus<8")
	b.choose("#filter-group", "tag")
	b.awaitTexts("#nodes tbody .name", "eu", "web-c", "sums", "=2+2", "web", "web-c")
	b.do(chromedp.Reload())
	b.click("tr[data-name=web-c] [data-select]")
	b.awaitCount("[data-select]:checked", 2)
	b.awaitTexts("[data-select-count]", "1")
	b.click("#group-1-head a")
	b.awaitTexts("#filter-q", "facts.cpus<8 tag:sums")
}

func TestConsolePalette(t *testing.T) {
	t.Parallel()
	s := startHerd(t)
	b := s.browse(s.token)
	open := chromedp.KeyEvent("k", chromedp.KeyModifiers(chromedp.ModifierCtrl))
	b.open("/nodes")
	b.click("#filter-role")
	b.do(open)
	b.awaitText("#palette [aria-selected=true]", "Overview")
	// Each page and command that it offers must be there.
	const missing = `Promise.all([...document.querySelectorAll("#palette-offers [data-url^='/']")].map((o) => fetch(o.dataset.url)
		.then((r) => r.text().then(() => r))))
		.then((all) => all.filter((r) => !r.ok).map((r) => r.url))`
	if got := script[[]string](b, missing); len(got) > 0 {
		t.Errorf("it offers %q", got)
	}
	b.do(chromedp.KeyEvent(kb.Escape))
	b.awaitCount("#filter-role:focus", 1)
	b.do(open, chromedp.KeyEvent("sn-web-b"+kb.Enter))
	b.awaitTexts("h1", "web-b")
	b.awaitLive()
	b.do(chromedp.KeyEvent("?"))
	b.awaitText("#keys[open]", "Find any page")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.click("#find")
	b.do(chromedp.KeyEvent("delete"))
	b.awaitText("#palette [data-kind=search] .muted", "delete")
	b.awaitText("#palette [aria-selected=true]", "Delete")
	// One event, as from a keyboard. KeyEvent sends the character apart, and that would press the question's Cancel.
	enter := kb.Encode('\r')[0]
	enter.Text = kb.Enter
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *enter); err != nil {
		t.Fatal(err)
	}
	b.awaitText("dialog[open] h2", "Delete web-b?")

	viewer := s.browse(call[models.IssuedToken](s, "POST", "/tokens", `{"name": "new-viewer", "permissions": ["read"]}`).Secret)
	viewer.click("#find")
	viewer.do(chromedp.KeyEvent("new"))
	viewer.awaitTexts("#palette-offers .label", "Filter nodes", "Search the inventory")
	if got := script[[]string](viewer, missing); len(got) > 0 {
		t.Errorf("it offers a viewer %q", got)
	}
}
