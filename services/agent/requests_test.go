package agent

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// ask sends a request, with a new id unless it has one, and insists on the status of its answer.
func (r *rig) ask(request protocol.Request, status protocol.Status) (answer protocol.Answer) {
	r.t.Helper()
	if request.TTLMS = time.Minute.Milliseconds(); request.ID == uuid.Nil {
		request.ID = uuid.New()
	}
	r.locked(func() {
		r.answers = nil
		_ = r.conn.WriteJSON(protocol.Message{Request: &request})
	})
	r.awaitServer("an answer", func() bool { return len(r.answers) > 0 })
	if r.locked(func() { answer = r.answers[0] }); answer.ID != request.ID || answer.Status != status {
		r.t.Fatalf("the answer to %+v is %+v, want %s", request, answer, status)
	}
	return answer
}

func about(kind protocol.RequestKind, repair bool) protocol.Request {
	return protocol.Request{Kind: kind, ConfigurationID: idOf("shop"), Repair: repair}
}

func previewOf(g given) protocol.Request {
	template := []byte(g.template())
	config := fmt.Appendf(nil, `{"id": %q, "name": %q, "revision": 2, "template": %q, "mode": %q, "schedule": {"rate": "1 day"}}`, idOf(g.name), g.name, protocol.Hash(template), g.mode)
	return protocol.Request{Kind: protocol.RequestPreview, Contents: []protocol.Content{{Hash: protocol.Hash(config), Body: config}, {Hash: protocol.Hash(template), Body: template}}}
}

func TestRequestsWriteOnlyAsTheModeAllows(t *testing.T) {
	for _, c := range []struct {
		mode    spec.Mode
		observe bool
		check   protocol.Status
		repairs bool
	}{
		{spec.ApplyAndMonitor, false, protocol.NotCompliant, true},
		{spec.ApplyOnly, false, protocol.Compliant, true},
		{spec.MonitorOnly, false, protocol.NotCompliant, false},
		{spec.ApplyAndAutoCorrect, true, protocol.NotCompliant, false},
	} {
		t.Run(string(c.mode), func(t *testing.T) {
			r := newRig(t)
			r.cfg.Observe = c.observe
			r.must(os.MkdirAll(r.path("/etc/shop"), 0o755))
			r.edit(conf, "good\n")
			r.give("web-1", shop(c.mode))
			r.start()
			r.awaitLatest("shop", protocol.Compliant)
			r.edit(conf, "mine\n")

			r.ask(about(protocol.RequestCheck, true), c.check)
			r.ask(about(protocol.RequestRun, false), protocol.NotCompliant)
			if r.wantFile(conf, "mine\n"); !c.repairs {
				r.ask(about(protocol.RequestRun, true), protocol.NotCompliant)
				r.wantFile(conf, "mine\n")
				return
			}
			repair := about(protocol.RequestRun, true)
			repair.ID = uuid.New()
			r.ask(repair, protocol.Compliant)
			r.wantFile(conf, "good\n")

			// The server asks again if the answer was lost.
			r.edit(conf, "mine again\n")
			if again := r.ask(repair, protocol.Compliant); !strings.Contains(again.Resources[0].Diff, "-mine\n") {
				t.Errorf("the second answer is %+v", again)
			}
			r.wantFile(conf, "mine again\n")
			r.awaitStatus("only ApplyOnly to rest", func(s Status) bool { return (s.Configurations[0].NextRun == nil) == (c.mode == spec.ApplyOnly) })
		})
	}
}

func TestAPreviewLeavesNoTrace(t *testing.T) {
	r := newRig(t)
	r.give("web-1", shop(spec.ApplyAndAutoCorrect), canary)
	r.start()
	r.report("shop", 1, apply, protocol.Compliant)
	r.settle()

	next := shop(spec.ApplyAndAutoCorrect)
	next.text = "better\n"
	if got := r.ask(previewOf(next), protocol.NotCompliant); !strings.Contains(got.Resources[0].Diff, "-good\n+better") {
		t.Errorf("the preview is %+v", got)
	}
	next.extraState = `"Sensitive": true,`
	if got := r.ask(previewOf(next), protocol.NotCompliant); got.Resources[0].Diff != "" {
		t.Errorf("a sensitive preview is %+v", got)
	}
	next.path = canary.path
	if got := r.ask(previewOf(next), protocol.Failed); !strings.Contains(got.Message, "by the configuration canary") {
		t.Errorf("a preview of another's path is %+v", got)
	}
	r.settle()
	r.wantFile(conf, "good\n")
	r.wantShopReports(1)
	r.edit(conf, "bad\n")
	if got := r.report("shop", 2, apply, protocol.Compliant); !strings.Contains(got.Resources[0].Diff, "-bad\n+good") {
		t.Errorf("the next repair is %+v", got)
	}
}

func TestARequestThatCannotBeMetIsAnswered(t *testing.T) {
	r := newRig(t)
	r.give("web-1", canary)
	r.start()
	r.awaitLatest(canary.name, protocol.Compliant)
	damaged := previewOf(shop(spec.ApplyOnly))
	damaged.Contents[1].Body = nil
	for want, request := range map[string]protocol.Request{
		"does not have this configuration":  about(protocol.RequestRun, true),
		`does not know the request "dance"`: about("dance", false),
		"template is missing":               damaged,
	} {
		if got := r.ask(request, protocol.Failed); !strings.Contains(got.Message, want) {
			t.Errorf("got %q, want %q", got.Message, want)
		}
	}
}

func TestAnExpiredRequestIsDroppedAndADoubledOneRunsOnce(t *testing.T) {
	var q errands
	wanted := protocol.Request{ID: uuid.New(), TTLMS: time.Hour.Milliseconds()}
	for _, request := range []protocol.Request{{ID: uuid.New()}, wanted, wanted} {
		q.add(request)
	}
	first, _ := q.next()
	q.add(wanted)
	if _, more := q.next(); first.ID != wanted.ID || more {
		t.Errorf("got %v, and more is %t", first.ID, more)
	}
}

func TestAClosedWindowHoldsWritesBackUntilAPersonAsks(t *testing.T) {
	r := newRig(t)
	g := shop(spec.ApplyAndAutoCorrect)
	g.extraConfig = `"windows": [{"cron": "0 0 2 1 1 ? 2099", "duration": "1h"}],`
	r.give("web-1", g)
	r.start()
	if got := r.report("shop", 1, monitor, protocol.NotCompliant); got.Held != protocol.HeldByWindow {
		t.Errorf("the report is %+v", got)
	}
	r.wantFile(conf, "")
	r.ask(about(protocol.RequestRun, false), protocol.Compliant)
	r.wantFile(conf, "good\n")
	r.awaitLatest("shop", protocol.Compliant)
	r.edit(conf, "mine\n")
	r.awaitLatest("shop", protocol.NotCompliant)
	r.wantFile(conf, "mine\n")
}

func TestAWindowOpensWithoutTheServer(t *testing.T) {
	r := newRig(t)
	r.give("web-1", canary)
	r.start()
	r.awaitLatest(canary.name, protocol.Compliant)
	opens := time.Now().UTC().Add(4 * time.Second).Truncate(time.Second)
	g := shop(spec.ApplyOnly)
	g.extraConfig = fmt.Sprintf(`"windows": [{"cron": %q, "duration": "1h"}],`, opens.Format("5 4 15 2 1 ? 2006"))
	checkpoint := r.give("web-1", g)
	r.awaitStatus("the manifest", func(s Status) bool { return s.Checkpoint == checkpoint })
	r.answerWith(refuse(503, "away"))
	r.restart()
	r.awaitFile(conf, "good\n")
	r.answerWith(nil)
	r.awaitLatest("shop", protocol.Compliant)
	for _, report := range r.reportsOf("shop") {
		if report.Mode == apply && report.Time.Before(opens) {
			t.Errorf("it applied at %s, before %s", report.Time, opens)
		}
	}
}
