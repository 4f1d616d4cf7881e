package resources

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
)

// verifyState is patient if it should pass, so that a busy machine cannot fail it.
func verifyState(t *testing.T, properties, want string) spec.State {
	state := yamlState(t, "Verify", "Interval: 10ms, "+properties)
	if want != "unchanged" {
		state.Timeout = spec.Duration(time.Second)
	}
	return state
}

func TestVerifyJudgesAURL(t *testing.T) {
	var tries atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/late" && tries.Add(1) < 3:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(w, "hello ", r.Host)
		}
	}))
	t.Cleanup(server.Close)
	for properties, want := range map[string]string{
		"URL: BASE/late": "unchanged",
		"URL: BASE/, Headers: {host: shop.test}, Contains: hello shop.test": "unchanged",
		"URL: BASE/moved, Status: 302":                                      "unchanged",
		"URL: 'BASE/moved?token=t0ken'":                                     "failed not healthy within its Timeout: the status is 302",
		"URL: BASE/, Contains: bye":                                         `failed not healthy within its Timeout: the page lacks "bye"`,
	} {
		t.Run(properties, func(t *testing.T) {
			t.Parallel()
			state := verifyState(t, strings.ReplaceAll(properties, "BASE", server.URL), want)
			if result := newScratch(t).expect(protocol.Apply, state, want); strings.Contains(fmt.Sprint(result), "t0ken") {
				t.Errorf("the query is shown: %+v", result)
			}
		})
	}
}

func TestVerifyJudgesAScript(t *testing.T) {
	for properties, want := range map[string]string{
		"Run: 'echo x >> tries; test $(wc -l < tries) = 3'": "unchanged",
		"Run: 'echo up; exit 3', Status: 3, Contains: up":   "unchanged",
		"Run: 'echo no database >&2; exit 1'":               "drifted not healthy: sh ended with exit status 1: no database",
		"Run: echo down, Contains: up":                      `drifted not healthy: the output lacks "up"`,
		"Run: sleep 60":                                     "drifted not healthy: sh was stopped",
	} {
		t.Run(properties, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			s.dir = strings.ReplaceAll(s.dir, "'", "''")
			s.expect(protocol.Monitor, verifyState(t, properties+", Directory: '"+s.dir+"'", want), want)
		})
	}
}

func TestVerifyAsksNothingUnderARoot(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was asked") }))
	defer server.Close()
	s := scratch{T: t, Host: newMachine(t).Host}
	s.expect(protocol.Apply, yamlState(t, "Verify", "URL: "+server.URL), "failed a health check cannot be confined to --root")
}

func TestVerifyFaults(t *testing.T) {
	wantFaults(t, "Verify", map[string]string{
		"Contains: a":                               "URL",
		"URL: http://a, Run: b":                     "URL",
		"URL: ftp://a":                              "URL",
		"URL: http://a, Status: 0, User: b":         "Status User",
		"URL: http://a, Headers: {a b: c}":          "Headers",
		`URL: http://a, Headers: {a: "b\r\nc: d"}`:  "Headers.a",
		"Run: a, Status: 256, Interval: 0s":         "Interval Status",
		"URL: '{{ u }}', Status: 404, Contains: up": "",
	})
}
