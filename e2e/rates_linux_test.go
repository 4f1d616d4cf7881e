package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"drover/models/protocol"
)

// exhaust repeats a request until it is refused for its rate, and checks the form of that.
func (s *server) exhaust(status int, token, method, path, text string, headers ...string) {
	s.t.Helper()
	// It does not pause, since a rate is only passed by asking fast.
	for began := time.Now(); ; {
		got := s.request(token, method, path, "", headers...)
		if got.status == status && got.header.Get("Retry-After") == "1" && strings.Contains(got.body, text) && strings.Contains(got.body, "over the limit of") {
			return
		}
		if time.Since(began) > patience {
			s.t.Fatalf("%s is not refused for its rate: got %d %.300s", path, got.status, got.body)
		}
	}
}

func TestRequestRatesRefuseUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	const tooMany = http.StatusTooManyRequests
	s := startCapped(t, "--request-rate", "1", "--trusted-proxy", "127.0.0.1")
	busy, quiet := s.session(s.token), s.session(s.token)

	// An address that is over its rate keeps out neither another address nor a valid credential.
	s.exhaust(tooMany, "wrong", "GET", "/api/v1/nodes", "without a valid credential")
	s.exhaust(tooMany, "", "GET", "/api/v1/nodes", "without a valid credential")
	s.exhaust(tooMany, "", "GET", "/login", "without a valid credential")
	if got := s.request("wrong", "GET", "/api/v1/nodes", "", "X-Forwarded-For", "192.0.2.1"); got.status != http.StatusUnauthorized {
		t.Errorf("another address got %d", got.status)
	}
	token, _ := protocol.SplitToken(s.joinToken)
	for range 30 {
		if got := s.request("", "POST", protocol.PathEnrol, fmt.Sprintf(`{"token": %q, "credential": %q, "name": "n"}`, token, rand.Text())); got.status != http.StatusOK {
			t.Fatalf("enrolling: %d %s", got.status, got.body)
		}
	}

	s.exhaust(tooMany, "", "GET", "/nodes", "<html", "Cookie", cookieHeader(busy))
	s.exhaust(tooMany, s.token, "GET", "/hanlon/api/v1/active_model", "Slice::TooManyRequests")
	s.exhaust(tooMany, s.token, "GET", "/clustering/v1/clusters", `"type":"TooManyRequests"`)
	s.exhaust(tooMany, s.token, "POST", "/plugin/supervisor/list", `"code":"ERROR_TOO_MANY_REQUESTS"`)
	s.exhaust(tooMany, s.token, "GET", "/api/v1/nodes", `"status":429`)
	// The command waits, and sends its body again.
	s.apply(`{kind: Tag, name: late, spec: {rule: "true"}}`)
	for _, path := range []string{"/nodes", "/healthz"} {
		if got := s.request("", "GET", path, "", "Cookie", cookieHeader(quiet)); got.status != http.StatusOK {
			t.Errorf("%s with another credential: %d", path, got.status)
		}
	}
	s.bootPort().exhaust(http.StatusServiceUnavailable, "", "GET", "/nothing", "5 requests a second")
}
