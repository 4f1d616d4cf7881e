package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"drover/models"
)

// alertSink takes posts unless it is down, and keeps the last.
type alertSink struct {
	url  string
	down atomic.Bool
	last atomic.Value
}

func startAlertSink(t *testing.T) *alertSink {
	sink := &alertSink{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sink.down.Load() {
			http.Error(w, r.URL.Path, http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		sink.last.Store(r.URL.Path + " " + string(body))
	}))
	t.Cleanup(listener.Close)
	sink.url = listener.URL + "/hunter"
	return sink
}

func (sink *alertSink) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, "an alert with "+text, func() error {
		if last, _ := sink.last.Load().(string); !strings.HasPrefix(last, "/hunter ") || !strings.Contains(last, text) {
			return fmt.Errorf("the last was %q", last)
		}
		return nil
	})
}

func (c apiClient) walkAlerts() {
	sink := startAlertSink(c.t)
	sink.down.Store(true)
	c.want(201, "POST /receivers", fmt.Sprintf(`{"name": "pager", "spec": {"type": "webhook", "url": %q, "secret": "hunter"}}`, sink.url))
	c.want(200, "PUT /receivers/pager", `{"type": "webhook", "kinds": ["drift"], "wait": "1h"}`, `"action":"updated"`)
	c.want(200, "GET /receivers/pager", "", `"url":"(hidden)"`, `"secret":"(hidden)"`)
	id := fromJSON[models.Delivery](c.t, c.want(200, "POST /receivers/pager/test", "", `"state":"failed"`)).ID.String()
	c.want(200, "GET /receivers", "", `"fault":"answered 503 Service Unavailable"`)
	sink.down.Store(false)
	c.want(200, "POST /deliveries/"+id+"/retry", "", `"state":"pending"`)
	sink.await(c.t, id)
	c.want(200, "GET /deliveries/"+id[:8], "", `"kind":"test"`)
	c.want(200, "GET /deliveries?receiver=pager", "", id)
	c.want(204, "DELETE /receivers/pager", "")
}

func TestAlertsFromTheConsoleAndTheCommandLine(t *testing.T) {
	t.Parallel()
	s, sink := startServer(t), startAlertSink(t)
	b := s.browse(s.token)
	b.open("/settings/alerts")
	b.click("#new")
	b.awaitCount("#edit-url", 1)
	b.fill("#edit-name", "chat")
	b.fill("#edit-url", " "+sink.url+"\n")
	b.submitRefused("#save")
	b.awaitText("#edit-secret-notes", "A secret to sign with is required")
	b.click("#edit-type-slack")
	b.fill("#edit-wait", "1 second")
	b.click("#save")
	b.awaitText("#receivers", "Quiet")
	b.click("#receivers .test")
	sink.await(t, `{"text":"*`)
	b.awaitText("#deliveries", "Delivered")

	sink.down.Store(true)
	if got := s.try("receiver", "test", "chat"); got.status != 1 || !strings.Contains(got.stdout, "503") {
		t.Errorf("testing a receiver that is down: %+v", got)
	}
	b.awaitText("#receivers", "Not reached")
	sink.down.Store(false)
	s.cli("receiver", "update", "chat", "--kind", "Drift, plugin_crashing")
	b.awaitText("#receivers", "Drift, crashing plugin")
	b.click("#receivers .name")
	b.awaitTexts("#edit-url", "(hidden)")
	b.fill("#edit-description", "The operators' channel")
	b.click("#save")
	b.awaitText("#receivers", "The operators' channel")

	s.apply(bannerFleet)
	s.startAgent("web-1", "--observe")
	sink.await(t, "Not in the declared state: 1 node (web-1)")
	b.awaitText("#receivers", "1 firing")

	if got := s.piping("hunter\n", "receiver", "create", "ops", "--type", "email", "--smtp", "127.0.0.1", "--user", "drover", "--secret-file", "-",
		"--from", "drover@example.com", "--to", "a@example.com", "--to", "b@example.com", "--disabled"); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	shown := s.cli("receiver", "list") + s.cli("receiver", "show", "chat") + s.cli("receiver", "show", "ops") + s.cli("delivery", "list", "-o", "json") +
		s.cli("logs", "-o", "json") + s.cli("export") + s.output() + script[string](b, "document.documentElement.outerHTML")
	if strings.Contains(shown, "hunter") || !strings.Contains(shown, "a@example.com, b@example.com") {
		t.Errorf("a secret is shown, or the addresses are not: %s", shown)
	}
}
