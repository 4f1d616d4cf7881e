package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/events"
)

// maxLogRows is the most rows that a viewer may hold.
const maxLogRows = 600

// scribe writes on a server's timeline, as another server on its database would.
type scribe struct {
	t     *testing.T
	db    *database.DB
	admin models.Actor
	// written counts the numbered lines.
	written int
}

func startServerWithScribe(t *testing.T) (*server, *scribe) {
	t.Helper()
	address := dbtest.URL(t)
	s, db := startServerIn(t, t.TempDir(), "--database-url", address), dbtest.Connect(t, address)
	return s, &scribe{t: t, db: db, admin: dbtest.Admin(t, db)}
}

// write records events, and runs meanwhile, if it is given, before they commit.
func (w *scribe) write(meanwhile func(), lines ...models.Event) {
	for i := range lines {
		lines[i] = lines[i].By(w.admin)
	}
	err := w.db.Transact(w.t.Context(), func(tx *database.Tx) error {
		err := events.Record(tx, lines...)
		if meanwhile != nil {
			meanwhile()
		}
		return err
	})
	if err != nil {
		w.t.Error(err)
	}
}

// next returns the next n of "line 0", "line 1" and so on.
func (w *scribe) next(n int) (lines []models.Event) {
	for range n {
		lines = append(lines, models.Event{Kind: "test.line", Message: fmt.Sprint("line ", w.written)})
		w.written++
	}
	return lines
}

// stream writes lines, some too many at once for a window, until the function that it returns is called.
func (w *scribe) stream() (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			n := 3
			if i == 5 {
				n = events.WindowLines + 50
			}
			w.write(nil, w.next(n)...)
			time.Sleep(100 * time.Millisecond)
		}
	})
	stop = func() {
		cancel()
		writer.Wait()
	}
	w.t.Cleanup(stop)
	return stop
}

// watchRows has the page check, at every change, that its rows are few and numbered without a gap, and note which it has shown.
const watchRows = `{
	const list = document.getElementById("log");
	window.seen = new Set();
	window.faults = [];
	window.look = () => {
		const numbers = [...list.querySelectorAll(".text")].map((text) => Number(text.textContent.slice(5)));
		const at = numbers.findIndex((n, i) => n !== numbers[0] + i);
		if (at >= 0) faults.push("line " + numbers[at] + " follows line " + numbers[at - 1]);
		if (numbers.length > %s) faults.push(numbers.length + " rows");
		for (const n of numbers) seen.add(n);
	};
	new MutationObserver(look).observe(list, {childList: true});
	true;
}`

// scrollLog scrolls towards one end of the log, as far as it goes, until a line is there.
func (b *tab) scrollLog(down bool, until string) {
	b.t.Helper()
	for end := ""; end != until; {
		eventually(b.t, "scrolling goes beyond "+end, func() error {
			before := end
			end = script[string](b, `{
				const box = document.getElementById("log-box"), down = %s;
				box.scrollTop = down ? box.scrollHeight : 0;
				box.querySelector(down ? "li:last-child .text" : "li .text").textContent;
			}`, down)
			return holds(end != before)
		})
	}
}

func TestTheLogViewerMissesAndDoublesNothingThroughARestart(t *testing.T) {
	t.Parallel()
	s, w := startServerWithScribe(t)
	w.write(nil, w.next(300)...)
	b := s.browse(s.token)
	b.open("/logs?kind=test")
	const last = "#log > li:last-child .text"
	b.awaitTexts(last, "line 299")
	script[bool](b, watchRows, maxLogRows)
	awaitMore := func(n int) {
		t.Helper()
		newest := func() int { return script[int](b, `Number(document.querySelector(%s).textContent.slice(5))`, last) }
		goal := newest() + n
		eventually(t, fmt.Sprint("it follows to line ", goal), func() error { return holds(newest() >= goal) })
	}
	b.withoutReload(func() {
		stop := w.stream()
		awaitMore(events.WindowLines + 100)
		s.kill()
		b.awaitTexts("#log-state", "Reconnecting")
		s.restart()
		b.awaitTexts("#log-state", "Following")
		awaitMore(30)
		stop()
		// Batches that fit a window join it, and the oldest rows make room.
		for range 4 {
			w.write(nil, w.next(events.WindowLines-10)...)
			b.awaitTexts(last, fmt.Sprint("line ", w.written-1))
		}
		b.awaitCount("#log > li", maxLogRows)

		for _, down := range []bool{false, true} {
			script[bool](b, "seen.clear(), look(), true")
			if down {
				b.scrollLog(down, fmt.Sprint("line ", w.written-1))
			} else {
				b.scrollLog(down, "line 0")
				b.awaitTexts("#log-state", "Paused")
			}
			if seen := script[int](b, "seen.size"); seen != w.written {
				t.Errorf("scrolling (down: %v) showed %d lines of %d", down, seen, w.written)
			}
		}
		if faults := script[[]string](b, "faults"); len(faults) > 0 {
			t.Errorf("the window had %q", faults)
		}

		// A line that commits late takes its place, even in a paused window.
		b.scrollLog(true, fmt.Sprint("line ", w.written-1))
		b.awaitTexts("#log-state", "Following")
		w.write(func() {
			w.write(nil, w.next(1)...)
			b.awaitTexts(last, fmt.Sprint("line ", w.written-1))
			b.click("#log-follow")
			b.awaitTexts("#log-state", "Paused")
		}, w.next(1)...)
		w.write(nil, w.next(1)...)
		b.awaitCount("#log-newest:not([hidden])", 1)
		b.awaitTexts("#log > li:nth-last-child(-n+2) .text", fmt.Sprint("line ", w.written-3), fmt.Sprint("line ", w.written-2))
		b.click("#log-newest")
		b.awaitTexts(last, fmt.Sprint("line ", w.written-1))
	})
}

func TestTheLogViewerFiltersLinksAndDownloads(t *testing.T) {
	t.Parallel()
	s, w := startServerWithScribe(t)
	s.enrolOnly("web-1", nil)
	web := models.NodeRef{ID: items[models.Node](s, "/nodes")[0].ID, Name: "web-1"}
	w.write(nil,
		models.Event{Kind: "test.disk", Level: models.Error, Message: "\x1b[31mdisk\x1b[0m sda is <b>full\x1b[2K"}.On(web),
		models.Event{Kind: "test.disk", Message: "disk sdb is fine"}.On(models.NodeRef{ID: uuid.New(), Name: "db-1"}),
		models.Event{Kind: "test.edit", Message: "edited", Diff: "@@ -1 +1 @@\n+needle\n" + strings.Repeat("+hay\n", 600)}.On(web),
	)
	w.write(nil, w.next(500)...)
	b := s.browse(s.token)
	b.open("/logs")
	full, fine := "disk sda is <b>full", "disk sdb is fine"
	b.withoutReload(func() {
		b.fill("#log-pattern", `k sd[ab]\b`)
		b.awaitTexts("#log .text", full, fine)
		b.awaitTexts("#log .ink-red", "disk")
		b.awaitTexts("#log mark", "k", " sda", "k sdb")
		b.choose("#log-level", "error")
		b.awaitTexts("#log .text", full)
		script[bool](b, "history.back(), true")
		b.awaitTexts("#log .text", full, fine)
		b.awaitTexts("#log-level", "")
		script[bool](b, "history.forward(), true")
		b.awaitTexts("#log .text", full)
	})
	b.click("#log-wrap")
	b.do(chromedp.Reload())
	b.awaitTexts("#log .text", full)
	b.awaitTexts("#log-pattern, #log-level", `k sd[ab]\b`, "error")
	b.awaitCount("#log-wrap[aria-pressed=false]", 1)
	file := script[string](b, `fetch(document.getElementById("log-download").href).then((r) => r.text())`)
	if strings.Count(file, "\n") != 1 || !strings.Contains(file, "error    test.disk  web-1  "+full) {
		t.Errorf("the download reads %q", file)
	}

	link := script[string](b, `document.querySelector(".log-at").href`)
	b.fill("#log-pattern", "sd(a")
	b.awaitText("#log-fault", "missing closing )")
	b.awaitCount("#log > li, #log-pattern:not([aria-invalid=true])", 0)
	b.navigate(link)
	b.awaitTexts("#log [aria-current] .text", full)
	b.awaitTexts("#log-state", "Paused")
	script[bool](b, `document.getElementById("log-box").focus(), true`)
	b.do(chromedp.KeyEvent(kb.End))
	b.awaitText("#log > li:last-child .kind", "session.")
	b.do(chromedp.KeyEvent(kb.ArrowUp + kb.ArrowUp))
	b.awaitTexts("#log > li:focus .text", "line 499")
	b.do(chromedp.KeyEvent("f"))
	b.awaitTexts("#log-state", "Following")

	// Where it shares a page, its values have a prefix. A long diff is fetched when it is unfolded.
	b.open("/nodes/web-1?log.q=needle")
	b.click("#log summary:has(.matched)")
	b.awaitTexts("#log ins mark", "needle")
	b.open("/logs?source=db-1&since=" + url.QueryEscape(time.Now().Add(-time.Hour).Format(time.RFC3339)))
	b.awaitTexts("#log .text", fine)
	b.awaitTexts("#log-period", "between")

	found := items[models.Event](s, "/events?level=error&source=WEB-1&pattern="+url.QueryEscape("^disk sd"))
	if out := s.cli("logs", "--pattern", `sd[b-z]`, "--source", "db-1,web-1"); len(found) != 1 || strings.Count(out, "\n") != 1 || !strings.Contains(out, fine) {
		t.Errorf("the API found %+v, and the command %q", found, out)
	}
	if got := s.request(s.token, http.MethodGet, "/api/v1/events?pattern=%28", ""); got.status != http.StatusUnprocessableEntity {
		t.Errorf("a bad pattern got %d %s", got.status, got.body)
	}
}

func TestARunAndAnInstallShowTheirOutput(t *testing.T) {
	t.Parallel()
	s, w := startServerWithScribe(t)
	a := &agent{t: t, args: []string{"agent", "--server", s.url, "--join-token", s.joinToken, "--name", "web", "--data", t.TempDir(), "--facts-dir", t.TempDir()}}
	a.restart()
	dir := t.TempDir()
	writeFile(t, dir+"/done", "")
	s.apply(strings.ReplaceAll(`
kind: StateTemplate
name: site
spec:
  States:
    - Name: build
      ResourceType: Command
      Properties: {Unless: test -e DIR/done -a ! -e DIR/again, Run: "printf '\\033[32mbuilt\\033[0m\\nwarning: slow\\n'; rm DIR/again"}
---
kind: StateConfiguration
name: site
spec: {template: site, mode: ApplyAndMonitor, targets: {all: true}}
`, "DIR", dir))
	node := s.awaitCompliance("web", "Compliant")
	w.write(nil, models.Event{Kind: models.OutputEvent, Message: "site: build: before the run"}.On(models.NodeRef{ID: node.ID, Name: node.Name}))
	writeFile(t, dir+"/again", "")
	run := call[models.Run](s, http.MethodPost, "/configurations/site/run", `{"repair": true}`)
	b := s.browse(s.token)
	b.open("/runs/" + run.ID.String())
	b.awaitTexts("#output .text", "built", "warning: slow")
	b.awaitTexts("#output .ink-green, #output .warn .from", "built", "web · build")

	s.cli("machine", "declare", "rack-1", "-f", writeFile(t, dir+"/rack-1.json", `{"serial": "S1"}`))
	b.open("/machines/rack-1")
	machine := models.NodeRef{ID: items[models.Node](s, "/nodes?name=rack-1")[0].ID, Name: "rack-1"}
	w.write(nil, models.Event{Kind: models.InstallOutputEvent, Message: "two", Diff: "one\ntwo"}.On(machine))
	b.awaitTexts("#output-viewer[data-seen] .text", "one", "two")
	b.click("#output-filter")
	b.fill("#output-q", "two")
	b.awaitTexts("#output .text", "two")
}
