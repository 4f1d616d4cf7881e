//go:build long

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

// notPages are what the console answers a GET with that is no page: files, parts of pages and redirects.
var notPages = []string{
	"/healthz", "/readyz", "/static/*", "/palette", "/login/oidc", "/login/oidc/callback",
	"/logs/:id", "/logs/:id/detail", "/logs/:id/download", "/inventory/export", "/settings/fleet-file/export", "/images/:id/file",
	"/nodes/list/export", "/nodes/list/suggest", "/nodes/:id/details", "/models/new/step", "/configurations/:id/run", "/configurations/:id/resume",
}

// otherViews are addresses at which a route's page has much that it otherwise lacks.
var otherViews = []string{
	"/nodes?q=db-&group=tag&columns=id,address,facts.cpus", "/nodes?q=complianse:Failed", "/nodes/worker-1", "/nodes/nobody",
	"/profiles/new?type=os.nova.server-1.0", "/inventory?q=ssl", "/supervisors/edge-2",
}

// dialogs are opened by a key on a button. Those of a list need its rows ticked.
var dialogs = []struct{ path, button string }{
	{"/", "#find"},
	{"/nodes", "#choose-columns"},
	{"/nodes", "#bulk-delete"},
	{"/nodes", "#operate-reboot"},
	{"/nodes/web-3", "#pause"},
	{"/nodes/web-3", "#delete"},
	{"/clusters/workers", "#update"},
	{"/clusters/workers", "#delete"},
	{"/configurations/sshd", "#repair-now"},
	{"/machines/CZ2", "#reinstall"},
	{"/machines", "#reinstall-list"},
}

// tour has an object of every kind to show.
type tour struct {
	// metal has what the demo lacks: machines that boot from the network, and an agent that may run commands.
	demo, metal *server
	// examples name an object by the part of a route before its ":id".
	examples   map[string]string
	invitation string
}

func startTour(t *testing.T) tour {
	metal, port := startBootPort(t, "{install: debian}")
	port.discover(2, "CZ2", "Other", usedDisks...)
	callbacks, _ := port.begin()
	port.wants(200, callbacks+protocol.CallProgress, `{"done": 1000, "total": 4000, "lines": ["writing"]}`)
	port.register(`"serial": "SN4", "mac_id": "525400000004", "uuid": "`+clonedUUID+`"`, "Other")
	port.clone(metal, "525400000005")
	metal.awaitOnline(metal.newFreeAgent("free-1").start().name, true)

	demo := startDemo(t)
	demo.hire("grace", spec.RoleOperator, "")
	demo.post("/groups", `{"name": "night-shift", "role": "operator"}`)
	demo.post("/domains", `{"name": "staging"}`)
	demo.post("/secrets", `{"name": "db-password", "spec": {"value": "correct horse"}}`)
	demo.post("/connections", fmt.Sprintf(`{"name": "yard", "spec": {"kind": "docker", "endpoint": %q}}`, "unix://"+filepath.Join(demo.data, "absent.sock")))
	demo.post("/receivers", fmt.Sprintf(`{"name": "pager", "spec": {"type": "webhook", "url": %q, "secret": "hunter"}}`, startAlertSink(t).url))
	demo.post("/receivers/pager/test", "")
	link := call[models.PasswordLink](demo, http.MethodPost, "/users", `{"name": "lin", "role": "viewer"}`)
	return tour{demo: demo, metal: metal, invitation: strings.TrimPrefix(link.URL, demo.url), examples: map[string]string{
		"/nodes/": "web-3", "/clusters/": "workers", "/profiles/": "worker-v1", "/tags/": "web", "/models/": "web-server", "/policies/": "web",
		"/active-models/": "db-2", "/templates/": "nginx-site", "/configurations/": "sshd", "/secrets/": "db-password",
		"/supervisors/": "build-1", "/plugins/": "hello", "/machines/": "web-1", "/images/": "debian",
		"/settings/users/": "grace", "/settings/connections/": "yard", "/settings/alerts/": "pager", "/settings/api/": "nodes",
		"/actions/": demo.firstID("/actions"), "/reports/": demo.firstID("/reports?node=web-3"), "/runs/": demo.post("/configurations/sshd/run", ""),
		"/operations/": metal.post("/operations", `{"kind": "command", "command": "echo no; exit 3", "targets": {"nodes": ["free-1"]}}`),
	}}
}

// pages returns an address for each page that the router has.
func (r tour) pages(t *testing.T) (paths []string) {
	for _, d := range doors() {
		before, _, named := strings.Cut(d.path, ":id")
		switch {
		case d.method != http.MethodGet || !d.isConsole() || slices.Contains(notPages, d.path):
		case named && r.examples[before] == "":
			t.Errorf("%s needs an example in startTour, or a place in notPages", d.path)
		case strings.HasPrefix(r.invitation, d.path+"?"):
			paths = append(paths, r.invitation)
		default:
			paths = append(paths, strings.Replace(d.path, ":id", r.examples[before], 1))
		}
	}
	return append(paths, otherViews...)
}

// serverOf returns the server that has something to show at a path.
func (r tour) serverOf(path string) *server {
	if (door{path: path}).under("machines", "images", "operations") {
		return r.metal
	}
	return r.demo
}

// visitor returns a function that opens a path, ready to be inspected, in one tab for each server.
func (r tour) visitor(t *testing.T) func(path string) *tab {
	tabs := map[*server]*tab{}
	tools := readFile(t, "testdata/axe-core-4.14.1/axe.min.js") + ";\n" + readFile(t, "testdata/inspect.js") + "; true"
	return func(path string) *tab {
		s := r.serverOf(path)
		if tabs[s] == nil {
			on := *s
			on.t = t
			tabs[s] = on.browse(s.token)
		}
		b := tabs[s]
		b.navigate(b.site + path)
		if len(b.texts("#connection")) > 0 {
			b.awaitLive()
		}
		if _, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](tools)); err != nil {
			t.Fatal(err)
		}
		return b
	}
}

// inspect holds the part of the page that a selector takes to axe-core, the keyboard and a phone's width.
func (b *tab) inspect(name, scope string) {
	b.t.Helper()
	// A long table takes axe-core seconds of processor time, and a busy machine stretches those.
	ctx, cancel := context.WithTimeout(b.ctx, 4*patience)
	defer cancel()
	found, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](fmt.Sprintf("inspect.themes(%q)", scope), chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", name, err)
	}
	// A field for a date has several stops, so there may be more presses than controls.
	presses := script[int](b, "inspect.beginWalk(%s)", scope) + 1
	for round := 0; round < 10 && !script[bool](b, "inspect.walked()"); round++ {
		b.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, presses)))
		presses = 8
	}
	found = append(found, script[[]string](b, "inspect.endWalk()")...)
	b.do(chromedp.EmulateViewport(390, 844))
	found = append(found, script[[]string](b, "inspect.narrow(%s)", scope)...)
	b.do(chromedp.EmulateViewport(1360, 900))
	for _, complaint := range found {
		b.t.Errorf("%s: %s", name, complaint)
	}
}

func (r tour) checkPages(t *testing.T, paths []string) {
	visit := r.visitor(t)
	for _, path := range paths {
		b := visit(path)
		if problem := b.texts("#problem"); len(b.texts("main h1")) != 1 || len(problem) > 0 != (path == "/nodes/nobody") {
			t.Errorf("%s is not the page that it should be: %q", path, problem)
			continue
		}
		// What is around main is the same on every page but those for signing in.
		scope := "main"
		if path == "/" || path == "/login" {
			scope = "html"
		}
		b.inspect(path, scope)
	}
}

func (r tour) checkDialogs(t *testing.T) {
	const open = "dialog:is(:modal, :popover-open)"
	visit := r.visitor(t)
	for _, d := range dialogs {
		b := visit(d.path)
		if d.path == "/nodes" {
			b.press("[data-select-all]", " ")
		}
		b.press(d.button, kb.Enter)
		b.awaitCount(open+":focus-within", 1)
		b.inspect(d.path+" "+d.button, open)
		b.do(chromedp.KeyEvent(kb.Tab + kb.Escape))
		// The first may only have closed a list of suggestions.
		if len(b.texts(open)) > 0 {
			b.do(chromedp.KeyEvent(kb.Escape))
		}
		b.awaitCount(open, 0)
		b.awaitCount(d.button+":focus", 1)
	}
}

// tabTo presses Tab until the focus is on an element, then types keys.
func (b *tab) tabTo(selector, keys string) {
	b.t.Helper()
	for presses := 0; !script[bool](b, "document.activeElement.matches(%s)", selector); presses++ {
		if presses == 100 {
			b.t.Fatalf("Tab does not reach %s", selector)
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.do(chromedp.KeyEvent(keys))
}

// checkKeyboard finds a node and tags it, with no pointer and no help from a script.
func (r tour) checkKeyboard(t *testing.T) {
	b := r.visitor(t)("/")
	b.tabTo(`nav a[href="/nodes"]`, kb.Enter)
	b.awaitText("h1", "Nodes")
	b.awaitLive()
	b.tabTo("#filter-q", "cache-2")
	b.awaitTexts("#nodes .name", "cache-2")
	b.tabTo("[data-select]", " ")
	b.tabTo("#bulk-tag", "by-keyboard"+kb.Enter)
	b.awaitText("#nodes .tag", "by-keyboard")
	b.tabTo("#nodes .name", kb.Enter)
	b.awaitText("h1", "cache-2")
	b.awaitLive()
	b.tabTo(".skip", kb.Enter)
	b.tabTo(`[data-tag="by-keyboard"] button`, kb.Enter)
	b.awaitCount(`[data-tag="by-keyboard"]`, 0)
	// The button has gone with its row, and the next Tab must not start from the top.
	b.do(chromedp.KeyEvent(kb.Tab))
	b.awaitCount("main :focus", 1)
}

// view is what back, forward and reload must keep: the address, the filters, the order, the tab and the rows.
func (b *tab) view() string {
	b.t.Helper()
	return script[string](b, `{
		if (document.body.dataset.connection !== "open" || document.querySelector(".htmx-request")) throw new Error("it is loading");
		const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
		JSON.stringify([location.href, all("#filters [name]", (e) => e.value), all("th[aria-sort]", (e) => e.textContent + e.ariaSort),
			all(".tabs [aria-current]", (e) => e.textContent), all("#results tbody tr", (e) => e.id)]);
	}`)
}

// retrace takes steps that each change the view, then goes back through them, forward again, and reloads.
func (b *tab) retrace(steps ...func()) {
	b.t.Helper()
	views := []string{b.view()}
	for _, step := range steps {
		from := script[string](b, "location.href")
		step()
		eventually(b.t, "the address changes from "+from, func() error { return holds(script[string](b, "location.href") != from) })
		views = append(views, b.view())
	}
	move := func(how, want string) {
		script[bool](b, "setTimeout(() => "+how+"), true")
		eventually(b.t, how+" shows "+want, func() error {
			if got := b.view(); got != want {
				return fmt.Errorf("it shows %s", got)
			}
			return nil
		})
	}
	for _, want := range slices.Backward(views[:len(steps)]) {
		move("history.back()", want)
	}
	for _, want := range views[1:] {
		move("history.forward()", want)
	}
	b.do(chromedp.Reload())
	move("0", views[len(steps)])
}

func (r tour) checkHistory(t *testing.T) {
	visit := r.visitor(t)
	b := visit("/nodes?limit=2")
	b.retrace(
		func() { b.fill("#filter-q", "web-") },
		func() { b.choose("#filter-compliance", "Compliant") },
		func() { b.click(`th[aria-sort] a`) },
		func() { b.click("[rel=next]") },
	)
	b.awaitTexts("#nodes .name", "web-1")
	visit("/settings/users").retrace(
		func() { b.click(`.tabs a[href="/settings/groups"]`) },
		func() { b.click(`nav a[href="/configurations"]`) },
		func() { b.fill("#filter-q", "sh") },
	)
}

func TestEveryPageIsAccessible(t *testing.T) {
	t.Parallel()
	r := startTour(t)
	pages := r.pages(t)
	half := len(pages) / 2
	for name, check := range map[string]func(*testing.T){
		"first pages": func(t *testing.T) { r.checkPages(t, pages[:half]) },
		"other pages": func(t *testing.T) { r.checkPages(t, pages[half:]) },
		"dialogs":     r.checkDialogs,
		"keyboard":    r.checkKeyboard,
		"history":     r.checkHistory,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t)
		})
	}
}
