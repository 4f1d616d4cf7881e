package bench

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"drover/models"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/events"
)

const (
	shortHistory, longHistory = 1000, 1_000_000
	// The rates are in lines a second.
	slowRate, fastRate = 50, 5000
	streamTime         = 30 * time.Second
	// writesPerSecond is how many transactions carry a stream.
	writesPerSecond = 10
)

// BenchmarkLogViewer has Chromium follow a fast stream over a long history. Its baseline is a slow stream over a short one.
func BenchmarkLogViewer(b *testing.B) {
	for b.Loop() {
		r := startLogRig(b)
		r.remember(shortHistory)
		shortNewest, shortOldest := r.opening()
		base := r.follow(slowRate)
		r.remember(longHistory)
		newest, oldest := r.opening()
		search := r.until("/logs?pattern="+url.QueryEscape(`(?i)no such \w+`), `!document.querySelector("[data-part=unmatched]").hidden`)
		fast := r.follow(fastRate)

		b.Logf("opening at the newest and the oldest line: %v, %v of %d; %v, %v of %d; searching them all: %v", shortNewest, shortOldest, shortHistory, newest, oldest, longHistory, search)
		b.Logf("slow: %+v", base)
		b.Logf("fast: %+v", fast)
		b.ReportMetric(fast.rate, "lines/s")
		b.ReportMetric(fast.frame/base.frame, "frame-ratio")
		b.ReportMetric(fast.lag/base.lag, "lag-ratio")
		b.ReportMetric(fast.heap/base.heap, "heap-ratio")
		b.ReportMetric(fast.heap/fast.earlyHeap, "heap-growth")
		b.ReportMetric(float64(newest)/float64(shortNewest), "open-ratio")
		b.ReportMetric(float64(oldest)/float64(shortOldest), "link-ratio")
	}
}

// logRig is a server, a second writer on its database, and a tab that has signed in.
type logRig struct {
	*server
	db    *database.DB
	admin models.Actor
	tab   context.Context
}

func startLogRig(b *testing.B) *logRig {
	r := &logRig{server: startServer(b, fleetFile)}
	r.db = r.database()
	dbtest.Background(b, r.db.Hints.Run)
	r.admin = dbtest.Admin(b, r.db)

	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(cmp.Or(os.Getenv("DROVER_CHROMIUM"), "chromium")), chromedp.DisableGPU, chromedp.IgnoreCertErrors,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("enable-precise-memory-info", true), chromedp.Flag("js-flags", "--expose-gc"))...)
	b.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	b.Cleanup(closeTab)
	r.tab = tab
	check(b, chromedp.Do(tab, chromedp.EmulateViewport(1360, 900), chromedp.Navigate(r.url+"/login")))
	inTab[bool](r, fmt.Sprintf(`fetch("/login", {method: "POST", body: new URLSearchParams({token: %q})}).then((r) => r.ok)`, r.token))
	return r
}

func inTab[T any](r *logRig, expression string) T {
	r.tb.Helper()
	ctx, cancel := context.WithTimeout(r.tab, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	check(r.tb, err)
	return result
}

// remember adds n lines, a millisecond apart, before all that the timeline has.
func (r *logRig) remember(n int) {
	db := r.db.Read(r.tb.Context())
	check(r.tb, db.Exec(`
		INSERT INTO events (time, domain_id, level, kind, actor, actor_kind, subject_name, node_id, node_name, message, diff)
		SELECT (SELECT min(time) FROM events) - (? - n + 1) * interval '1 millisecond', ?, 'info', 'resource.output', 'web-' || n % 500, 'node', '',
			md5((n % 500)::text)::uuid, 'web-' || n % 500, 'site: build: compiled module ' || n || ' of the tree', ''
		FROM generate_series(1, ?::int) n`, n, r.admin.DomainID, n).Error)
	check(r.tb, db.Exec("VACUUM ANALYZE events").Error)
}

// until opens a page, and returns how long it took for a condition to hold.
func (r *logRig) until(path, condition string) time.Duration {
	check(r.tb, chromedp.Do(r.tab, chromedp.Navigate(r.url+path)))
	return time.Duration(inTab[float64](r, `new Promise(function look(done) { `+condition+` ? done(performance.now()) : setTimeout(look, 5, done); })`)) * time.Millisecond
}

// opening returns the median time until the log shows its newest lines, and until a link shows its oldest.
func (r *logRig) opening() (newest, oldest time.Duration) {
	var first models.LogLine
	check(r.tb, r.db.Read(r.tb.Context()).Raw("SELECT time, id FROM events ORDER BY time, id LIMIT 1").Scan(&first).Error)
	middle := func(path, condition string) time.Duration {
		times := make([]time.Duration, 7)
		for i := range times {
			times[i] = r.until(path, condition)
		}
		slices.Sort(times)
		return times[len(times)/2]
	}
	return middle("/logs", `document.querySelector("#log > li")`), middle("/logs?line="+string(first.Place()), `document.querySelector("#log > [aria-current]")`)
}

// following is what a tab went through. Times are milliseconds, and sizes megabytes.
type following struct {
	rate float64
	// frame and worstFrame are the 95th percentile and the longest of the times between two frames.
	frame, worstFrame float64
	// lag is the median age of the newest line when it is drawn.
	lag float64
	// earlyHeap and heap are the script's memory, after a collection, a third of the way through and at the end.
	earlyHeap, heap float64
	rows            int
	server          int
}

const watchFrames = `{
	window.probe = {frames: [], lags: [], rows: 0};
	const list = document.getElementById("log");
	let before = performance.now(), place = list.lastElementChild.dataset.place;
	requestAnimationFrame(function frame() {
		const now = performance.now(), newest = list.lastElementChild.dataset.place;
		probe.frames.push(now - before);
		if (newest !== place) probe.lags.push(Date.now() - parseInt(newest.slice(0, 14), 16) / 1000);
		probe.rows = Math.max(probe.rows, list.childElementCount);
		[before, place] = [now, newest];
		requestAnimationFrame(frame);
	});
	true;
}`

// follow writes lines at a rate while the tab follows them, and waits until it shows the last.
func (r *logRig) follow(rate int) (f following) {
	r.until("/logs", `document.querySelector("#log > li")`)
	inTab[bool](r, watchFrames)
	// The frame that a collection holds up is left out.
	heap := func() float64 {
		return inTab[float64](r, `new Promise((done) => {
			gc();
			const size = performance.memory.usedJSHeapSize / 1e6;
			requestAnimationFrame(() => done((probe.frames.pop(), size)));
		})`)
	}
	const writes = int(streamTime/time.Second) * writesPerSecond
	lines, began, third, ended := make([]models.Event, rate/writesPerSecond), time.Now(), make(chan struct{}), make(chan error)
	go func() {
		var err error
		for i := range writes {
			for j := range lines {
				lines[j] = models.Event{Kind: models.OutputEvent, Message: fmt.Sprintf("site: build: \x1b[32mcompiled\x1b[0m module %d at %d a second", i*len(lines)+j, rate)}.
					On(models.NodeRef{ID: r.admin.DomainID, Name: "web-1"}).By(r.admin)
			}
			err = cmp.Or(err, r.db.Transact(r.tb.Context(), func(tx *database.Tx) error { return events.Record(tx, lines...) }))
			if i == writes/3 {
				close(third)
			}
			time.Sleep(time.Until(began.Add(time.Duration(i+1) * time.Second / writesPerSecond)))
		}
		ended <- err
	}()
	<-third
	f.earlyHeap = heap()
	check(r.tb, <-ended)
	f.rate = float64(writes*len(lines)) / time.Since(began).Seconds()
	last := fmt.Sprintf("module %d at %d a second", writes*len(lines)-1, rate)
	inTab[bool](r, fmt.Sprintf(`new Promise(function look(done) { document.querySelector("#log > li:last-child").textContent.includes(%q) ? done(true) : setTimeout(look, 20, done); })`, last))
	f.heap, f.server = heap(), r.usage(r.tb).resident>>20
	probe := inTab[struct {
		Frames, Lags []float64
		Rows         int
	}](r, "probe")
	slices.Sort(probe.Frames)
	slices.Sort(probe.Lags)
	f.frame, f.worstFrame, f.lag, f.rows = probe.Frames[len(probe.Frames)*95/100], slices.Max(probe.Frames), probe.Lags[len(probe.Lags)/2], probe.Rows
	return f
}
