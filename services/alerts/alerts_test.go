package alerts_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

// hook is a webhook that checks signatures, as the manual says to.
type hook struct {
	*httptest.Server
	status atomic.Int32
	mu     sync.Mutex
	alerts []models.Alert
}

func newHook(t *testing.T) *hook {
	h := &hook{}
	h.status.Store(http.StatusOK)
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte("hunter-key"))
		mac.Write([]byte(r.Header.Get("Drover-Delivery") + "." + r.Header.Get("Drover-Timestamp") + "." + string(body)))
		var alert models.Alert
		if err := json.Unmarshal(body, &alert); err != nil || r.Header.Get("Drover-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			t.Errorf("not a signed alert: %v %s", r.Header, body)
		}
		status := int(h.status.Load())
		if status == http.StatusOK {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.alerts = append(h.alerts, alert)
		}
		http.Error(w, r.URL.Path, status)
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *hook) receiver(wait time.Duration) spec.Receiver {
	return spec.Receiver{Type: spec.ByWebhook, URL: h.URL + "/hunter-path", Secret: "hunter-key", Wait: spec.Duration(wait)}
}

func (h *hook) got() []models.Alert {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.alerts)
}

// told sums up what has come, in the order of the kinds' names.
func (h *hook) told() string {
	all := h.got()
	slices.SortStableFunc(all, func(a, b models.Alert) int { return strings.Compare(a.Kind, b.Kind) })
	var parts []string
	for _, a := range all {
		parts = append(parts, fmt.Sprintf("%s %s %d", a.Kind, a.Status, a.Total))
	}
	return strings.Join(parts, ", ")
}

func save(f *fleettest.Fleet, name string, in spec.Receiver, dryRun bool) (models.Change, error) {
	return database.Save(f.T.Context(), f.DB, dryRun, f.Admin, models.Edit[spec.Receiver]{Name: name, Spec: in}, f.Alerts.SaveReceiver)
}

func deliveries(f *fleettest.Fleet) []models.Delivery {
	return must(f.Alerts.Deliveries(f.T.Context(), f.Admin, query.List{}))(f.T).Items
}

func scalar[T any](f *fleettest.Fleet, sql string) (value T) {
	must(0, f.DB.Read(f.T.Context()).Raw(sql).Scan(&value).Error)(f.T)
	return value
}

func TestTwoHundredNodesGoingOfflineSendOneAlertWhichAReceiverThatWasDownGetsLater(t *testing.T) {
	t.Parallel()
	f, h := fleettest.New(t), newHook(t)
	fleettest.On(t, f.URL) // a second server, whose workers race the first's
	agents, links := make([]models.Actor, 200), make([]*fleettest.Link, 200)
	each := func(from, to int, do func(int)) {
		var all sync.WaitGroup
		for i := from; i < to; i++ {
			all.Go(func() { do(i) })
		}
		all.Wait()
	}
	each(0, 200, func(i int) { agents[i] = f.Join(fmt.Sprintf("web-%03d", i)) })
	connect := func(i int) { links[i] = f.Connect(agents[i], nil) }
	each(0, 200, connect)
	h.status.Store(http.StatusBadGateway)
	// The wait is cut short only once all are noticed, so that a slow machine cannot split the wave.
	must(save(f, "pager", h.receiver(time.Hour), false))(t)
	for from := 0; from < 200; from += 100 {
		each(from, from+100, func(i int) { links[i].Session.Close(t.Context()) })
		fleettest.Eventually(t, "the number noticed", from+100, func() int { return scalar[int](f, "SELECT count(*) FROM incidents") })
	}
	must(0, f.DB.Read(t.Context()).Exec("UPDATE incidents SET changed_at = changed_at - interval '1 hour'; UPDATE receivers SET due_at = now()").Error)(t)
	fleettest.Eventually(t, "a failed attempt", true, func() bool { return len(deliveries(f)) > 0 && deliveries(f)[0].Result == "answered 502 Bad Gateway" })

	each(0, 200, connect)
	must(save(f, "pager", h.receiver(time.Second), false))(t)
	fleettest.Eventually(t, "the number of alerts", 2, func() int { return len(deliveries(f)) })
	h.status.Store(http.StatusOK)
	fleettest.Eventually(t, "what was told", "node_offline firing 200, node_offline resolved 200", h.told)
	if a := h.got()[0]; a.Summary != "Offline: 200 nodes (web-000, web-001, web-002, …)" || len(a.Items) != 200 || a.Items[7].URL != "https://drover.test/nodes/"+agents[7].ID.String() {
		t.Errorf("the alert is %s, with %+v", a.Summary, a.Items[7])
	}
	fleettest.Eventually(t, "what is pending", 0, func() int { return must(f.Alerts.Receiver(t.Context(), f.Admin, "pager"))(t).Pending })
	for _, w := range f.Alerts.Workers() {
		if f.HasWork(w) {
			t.Errorf("%s has work in a quiet fleet", w.Task)
		}
	}
	must(0, f.Alerts.Tidy(t.Context(), time.Hour))(t)
	kept := len(deliveries(f))
	if must(0, f.Alerts.Tidy(t.Context(), 0))(t); kept != 2 || len(deliveries(f)) != 0 {
		t.Errorf("the retention kept %d, and then %d", kept, len(deliveries(f)))
	}
}

func TestEachReceiverGetsItsKindsAndTags(t *testing.T) {
	t.Parallel()
	f, all, some := fleettest.New(t), newHook(t), newHook(t)
	web, db := f.Connect(f.Join("web-1", "web"), nil), f.Connect(f.Join("db-1", "db"), nil)
	must(f.Apply(`
kind: StateTemplate
name: motd
spec: {States: [{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: hi}}]}
---
kind: StateConfiguration
name: watched
spec: {template: motd, rollout: none, targets: {tags: [web]}}
---
kind: StateConfiguration
name: staged
spec: {template: motd, targets: {tags: [db]}}
---
kind: Model
name: vetted
spec: {steps: [{approve: true, timeout: 1s}]}
---
kind: Policy
name: intake
spec: {tags: [db], model: vetted}
`))(t)
	must(web.Send(web.Run("watched", protocol.ResourceResult{Name: "motd", Result: protocol.ResultDrifted})))(t)
	must(db.Send(db.Run("staged", protocol.ResourceResult{Name: "motd", Result: protocol.ResultFailed, Message: "disk full"})))(t)
	must(save(f, "all", all.receiver(time.Second), false))(t)
	narrow := some.receiver(time.Second)
	narrow.Kinds, narrow.Tags = []spec.AlertKind{spec.AlertDrift, spec.AlertModel}, []string{"web"}
	must(save(f, "some", narrow, false))(t)
	fleettest.Eventually(t, "what all were told", "drift firing 2, model_failed firing 1, rollout_halted firing 1", all.told)
	fleettest.Eventually(t, "what some were told", "drift firing 1", some.told)
	if item := some.got()[0].Items[0]; item.Name != "web-1" || item.Detail != "watched: drift in motd" {
		t.Errorf("the item is %+v", item)
	}

	// What a receiver no longer chooses is not resolved.
	narrow.Tags = []string{"mail"}
	must(save(f, "some", narrow, false))(t)
	fleettest.Eventually(t, "what fires", 0, func() int { return must(f.Alerts.Receiver(t.Context(), f.Admin, "some"))(t).Firing })
	must(web.Send(web.Run("watched")))(t)
	fleettest.Eventually(t, "what all were told", "drift firing 2, drift resolved 1, model_failed firing 1, rollout_halted firing 1", all.told)
	if len(deliveries(f)) != 5 {
		t.Errorf("the deliveries are %+v", deliveries(f))
	}
}

func TestARefusedAlertIsGivenUpAndNoSecretIsKeptInTheClear(t *testing.T) {
	t.Parallel()
	f, h := fleettest.New(t), newHook(t)
	h.status.Store(http.StatusBadRequest)
	must(save(f, "pager", h.receiver(time.Second), false))(t)
	f.Connect(f.Join("web-1"), nil).Session.Close(t.Context())
	fleettest.Eventually(t, "giving up", true, func() bool { return len(deliveries(f)) == 1 && deliveries(f)[0].State == models.DeliveryFailed })
	if change := must(save(f, "pager", spec.Receiver{Type: spec.ByWebhook, URL: spec.Hidden, Wait: spec.Duration(time.Second)}, false))(t); change.Action != models.Unchanged {
		t.Errorf("saving it back: %+v", change)
	}
	h.status.Store(http.StatusOK)
	must(f.Alerts.Retry(t.Context(), f.Admin, deliveries(f)[0].ID.String()))(t)
	fleettest.Eventually(t, "what was told", "node_offline firing 1", h.told)

	h.Close()
	if d := must(f.Alerts.Test(t.Context(), f.Admin, "pager"))(t); d.State != models.DeliveryFailed || !strings.Contains(d.Result, "connection refused") {
		t.Errorf("the test of a closed port: %+v", d)
	}
	for _, table := range []string{"receivers", "deliveries", "events"} {
		if rows := scalar[string](f, "SELECT json_agg(t)::text FROM "+table+" t"); strings.Contains(rows, "hunter") {
			t.Errorf("%s holds a secret: %s", table, rows)
		}
	}
}

func TestAReceiverIsRefusedWithTheField(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	const mail = "type: email, from: a@example.com, to: [b@example.com], "
	try := func(text string, dryRun bool) error {
		var in spec.Receiver
		must(spec.Decode("", []byte("{"+text+"}"), &in))(t)
		_, err := save(f, "ops", in, dryRun)
		return err
	}
	must(0, try(`type: Email, smtp: " 127.0.0.1 ", user: u, secret: hunter, from: a@example.com, to: ["Ops <b@example.com>; c@example.com"], disabled: true`, false))(t)
	if r := must(f.Alerts.Receiver(t.Context(), f.Admin, "ops"))(t); r.Spec.SMTP != "127.0.0.1:587" || r.Target != "b@example.com, c@example.com" {
		t.Errorf("it is stored as %+v", r)
	}
	for text, want := range map[string]string{
		`type: slack, url: "example.com/hunter"`:                    "url: a URL that starts",
		`type: slack, url: "http://[fe80::1]/hunter"`:               "url: fe80::1 is a link-local",
		`type: webhook, url: "http://127.0.0.1/hunter"`:             "secret: a secret to sign with",
		`type: slack, url: "http://127.0.0.1/", wait: 2d`:           "wait:",
		mail + `smtp: "smtp://example.com"`:                         "smtp: a mail server",
		mail + `smtp: 127.0.0.2, user: u`:                           "secret: give the password again",
		mail + `smtp: 127.0.0.1, user: u, security: none`:           "security:",
		mail + `smtp: 127.0.0.1, user: "u\r\nDATA"`:                 "user: this is one line",
		`type: email, smtp: h, from: a@example.com, to: [everyone]`: `to[0]: "everyone" is not`,
	} {
		if err := try(text, true); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestWorkOnANodeExcusesItsAbsenceButResolvesNothing(t *testing.T) {
	t.Parallel()
	f, h := fleettest.New(t), newHook(t)
	must(f.Apply("{kind: Model, name: again, spec: {steps: [reboot]}}\n---\n{kind: Policy, name: again, spec: {tags: [boot], model: again}}"))(t)
	f.Connect(f.Join("dead"), nil).Session.Close(t.Context())
	f.Connect(f.Join("booting", "boot"), nil).Session.Close(t.Context())
	f.Settle()
	must(save(f, "pager", h.receiver(time.Second), false))(t)
	fleettest.Eventually(t, "what was told", "node_offline firing 1", h.told)
	must(f.Nodes.Retag(t.Context(), f.Admin, []string{"dead"}, []string{"boot"}, nil))(t)
	f.Settle()
	if got := scalar[string](f, "SELECT string_agg(name || ' ' || excused, ', ') FROM receiver_troubles WHERE chosen"); got != "dead true" {
		t.Errorf("the receiver's troubles are %q", got)
	}
}
