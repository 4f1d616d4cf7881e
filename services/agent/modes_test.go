package agent

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"drover/models/protocol"
	"drover/models/schedule"
	"drover/models/spec"
)

const (
	apply   = protocol.Apply
	monitor = protocol.Monitor
	conf    = "/etc/shop/shop.conf"
)

func shop(mode spec.Mode) given { return given{name: "shop", path: conf, text: "good\n", mode: mode} }

func TestDecide(t *testing.T) {
	for mode, want := range map[spec.Mode][2]protocol.RunMode{
		spec.ApplyOnly:           {apply, ""},
		spec.ApplyAndMonitor:     {apply, monitor},
		spec.ApplyAndAutoCorrect: {apply, apply},
		spec.MonitorOnly:         {monitor, monitor},
		"ApplyOnce":              {monitor, monitor},
	} {
		for i, applied := range []bool{false, true} {
			if got, runs := decide(mode, applied, false); got != want[i] || runs != (want[i] != "") {
				t.Errorf("%s, applied %t: got %q, %t; want %q", mode, applied, got, runs, want[i])
			}
			if got, runs := decide(mode, applied, true); got != monitor || !runs {
				t.Errorf("%s, applied %t, observing: got %q, %t", mode, applied, got, runs)
			}
		}
	}
}

func TestAutoCorrectReportsEachDriftOnce(t *testing.T) {
	r := newRig(t)
	r.give("web-1", shop(spec.ApplyAndAutoCorrect), canary)
	r.start()
	r.report("shop", 1, apply, protocol.Compliant)
	const edits = 12
	for i := range edits {
		r.edit(conf, fmt.Sprintf("bad %d\n", i))
		got := r.report("shop", i+2, apply, protocol.Compliant).Resources[0]
		if got.Result != protocol.ResultRepaired || !strings.Contains(got.Diff, fmt.Sprintf("-bad %d\n+good", i)) {
			t.Fatalf("edit %d gave %+v", i, got)
		}
		r.wantFile(conf, "good\n")
	}
	r.edit("/etc/shop/neighbour", "x")
	r.must(os.Chtimes(r.path(conf), time.Now(), time.Now()))
	r.settle()
	r.wantShopReports(edits + 1)
}

func TestDriftThroughFoldersAndLinks(t *testing.T) {
	r := newRig(t)
	r.must(os.MkdirAll(r.path("/v1"), 0o755))
	r.must(os.MkdirAll(r.path("/v2"), 0o755))
	r.must(os.Symlink("v1", r.path("/etc")))
	r.give("web-1", shop(spec.ApplyAndAutoCorrect))
	r.start()
	r.awaitFile("/v1/shop/shop.conf", "good\n")

	r.must(os.Rename(r.path("/v1/shop"), r.path("/v1/old")))
	r.awaitFile("/v1/shop/shop.conf", "good\n")

	r.must(os.Symlink("v2", r.path("/next")))
	r.must(os.Rename(r.path("/next"), r.path("/etc")))
	r.awaitFile("/v2/shop/shop.conf", "good\n")

	r.must(os.Chmod(r.path(conf), 0o666))
	r.eventually("the mode to be restored", func() bool {
		info, err := os.Stat(r.path(conf))
		return err == nil && info.Mode().Perm() == 0o640
	})
}

func TestApplyOnlyRunsOncePerGiving(t *testing.T) {
	r := newRig(t)
	g := shop(spec.ApplyOnly)
	r.give("web-1", g, canary)
	r.start()
	r.report("shop", 1, apply, protocol.Compliant)
	r.edit(conf, "mine")
	r.settle()
	r.restart()
	checkpoint := r.give("renamed", g, canary)
	r.awaitStatus("the new manifest", func(s Status) bool { return s.Checkpoint == checkpoint })
	r.settle()
	r.wantFile(conf, "mine")
	r.wantShopReports(1)

	g.serial = 7
	r.give("renamed", g, canary)
	if got := r.report("shop", 2, apply, protocol.Compliant); got.Serial != 7 {
		t.Errorf("the report has serial %d", got.Serial)
	}
	r.wantFile(conf, "good\n")
}

func TestApplyAndMonitorOnlyReportsDrift(t *testing.T) {
	r := newRig(t)
	r.give("web-1", shop(spec.ApplyAndMonitor), canary)
	r.start()
	r.report("shop", 1, apply, protocol.Compliant)
	r.edit(conf, "mine")
	r.report("shop", 2, monitor, protocol.NotCompliant)
	r.edit(conf, "mine")
	r.settle()
	r.wantShopReports(2)
	r.restart()
	r.report("shop", 3, monitor, protocol.NotCompliant)
	r.wantFile(conf, "mine")
	r.edit(conf, "good\n")
	r.awaitLatest("shop", protocol.Compliant)
}

func TestFirstApplyIsRetried(t *testing.T) {
	for _, mode := range []spec.Mode{spec.ApplyOnly, spec.ApplyAndMonitor, spec.ApplyAndAutoCorrect} {
		t.Run(string(mode), func(t *testing.T) {
			r := newRig(t)
			r.edit("/etc", "in the way")
			r.give("web-1", shop(mode))
			r.start()
			r.report("shop", 1, apply, protocol.Failed)
			if got := r.report("shop", 2, apply, protocol.Failed); !strings.Contains(got.Message, conf) {
				t.Errorf("the message %q does not name the path", got.Message)
			}
			r.must(os.Remove(r.path("/etc")))
			r.awaitLatest("shop", protocol.Compliant)
			r.wantFile(conf, "good\n")
		})
	}
}

func TestMonitorOnlyAndObserveNeverWrite(t *testing.T) {
	r := newRig(t)
	r.cfg.Observe = true
	r.give("web-1", shop(spec.ApplyOnly), given{name: "audit", path: "/audit", text: "x", mode: spec.MonitorOnly})
	r.start()
	r.report("shop", 1, monitor, protocol.NotCompliant)
	r.cfg.Observe = false
	r.awaitStatus("an empty queue", func(s Status) bool { return s.QueuedReports == 0 })
	r.restart()
	r.report("shop", 2, monitor, protocol.NotCompliant)
	if entries, _ := os.ReadDir(r.root); len(entries) > 0 {
		t.Errorf("an observer wrote %v", entries)
	}
	r.awaitServer("two hellos that say so", func() bool { return r.hellos[0].Observe && r.hellos[1].Observe })

	r.cfg.StopObserving = true
	r.restart()
	r.awaitFile(conf, "good\n")
	r.stop()
	r.wantFile("/audit", "")
}

func TestScheduleAndNodeChangesSetOffRuns(t *testing.T) {
	r := newRig(t)
	named := given{name: "named", path: "/name", text: "{{ node.name }}", mode: spec.ApplyAndAutoCorrect}
	timed := given{name: "timed", path: "/timed", mode: spec.MonitorOnly, rate: "1 second"}
	r.give("web-1", named, timed)
	r.start()
	r.awaitFile("/name", "web-1")
	r.give("web-2", named, timed)
	r.awaitFile("/name", "web-2")
	r.report("timed", 4, monitor, protocol.NotCompliant)
}

func TestWhatIsNotUnderstoodFails(t *testing.T) {
	for want, change := range map[string]func(*given){
		`"Window"`:    func(g *given) { g.extraConfig = `"Window": "night",` },
		`"Requires"`:  func(g *given) { g.extraState = `"Requires": "false",` },
		`"ApplyOnce"`: func(g *given) { g.mode = "ApplyOnce" },
		"schedule":    func(g *given) { g.rate = "often" },
		"facts.rack":  func(g *given) { g.text = "{{ facts.rack }}" },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			g := shop(spec.ApplyAndAutoCorrect)
			change(&g)
			r.give("web-1", g)
			r.start()
			r.awaitLatest("shop", protocol.Failed)
			if got := r.reportsOf("shop")[0]; !strings.Contains(got.Message, want) || got.Revision != 1 {
				t.Errorf("got %+v", got)
			}
			r.wantFile(conf, "")
		})
	}
}

func TestTheLaterClaimToAPathFails(t *testing.T) {
	r := newRig(t)
	first := shop(spec.ApplyAndAutoCorrect)
	rival := given{name: "rival", path: conf, text: "rival\n", mode: spec.ApplyAndAutoCorrect}
	audit := given{name: "audit", path: conf, text: "good\n", mode: spec.MonitorOnly}
	r.give("web-1", audit, first, canary)
	r.start()
	r.awaitLatest("audit", protocol.Compliant)

	// Neither a new revision nor a restart nor its place in the manifest costs the first its path.
	first.text, first.serial = "better\n", 9
	r.give("web-1", rival, first, canary)
	if got := r.report("rival", 1, apply, protocol.Failed).Message; !strings.Contains(got, conf) || !strings.HasSuffix(got, "configuration shop") {
		t.Errorf("the message is %q", got)
	}
	r.restart()
	r.settle()
	r.wantFile(conf, "better\n")

	r.give("web-1", rival, canary)
	r.awaitFile(conf, "rival\n")
}

func TestADroppedConfigurationUndoesNothing(t *testing.T) {
	r := newRig(t)
	r.give("web-1", shop(spec.ApplyAndAutoCorrect), canary)
	r.start()
	r.report("shop", 1, apply, protocol.Compliant)
	r.give("web-1", canary)
	r.awaitStatus("the drop", func(s Status) bool { return len(s.Configurations) == 1 })
	r.wantFile(conf, "good\n")
	r.edit(conf, "mine")
	r.settle()
	r.wantFile(conf, "mine")
	r.wantShopReports(1)
}

func TestDamper(t *testing.T) {
	var d damper
	now := time.Unix(1e9, 0)
	for i := range freeRepairs {
		if d.note(now, true); d.until.After(now) {
			t.Fatalf("edit %d is held back", i)
		}
		if d.note(now, false); d.until.After(now) {
			t.Fatalf("the echo of edit %d holds back the next", i)
		}
	}
	for _, want := range []time.Duration{1, 2, 4, 8, 16, 32, 60, 60} {
		if got := d.note(now, true); got != want*time.Second {
			t.Fatalf("the delay is %s, want %d s", got, want)
		}
		now = d.until
	}
	if got := d.note(now.Add(2*calmPeriod), true); got != 0 {
		t.Errorf("after a calm spell the delay is %s", got)
	}
}

func TestTimersFollowTheWallClock(t *testing.T) {
	hourly, err := schedule.Parse(spec.Schedule{Rate: "1 hour"}, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	a := &agent{board: openBoard(t.TempDir(), nil)}
	job := &task{definition: definition{schedule: hourly, config: protocol.Configuration{Mode: spec.MonitorOnly}}}
	e := &engine{agent: a, ledger: &ledger{}, tasks: []*task{job}}
	now := time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)
	job.plan("node", now)
	if due, wait := e.pick(now); due != nil || wait > clockCheck {
		t.Errorf("at once: due %t, wait %s", due != nil, wait)
	}
	if due, _ := e.pick(now.Add(9 * time.Hour)); due == nil {
		t.Error("not due after a suspend")
	}
	back := now.AddDate(-1, 0, 0)
	if e.pick(back); job.next.Sub(back) > time.Hour {
		t.Errorf("with the clock set back to %s, the next run is at %s", back, job.next)
	}
}
