package e2e

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"drover/models"
	"drover/models/spec"
)

const formType = "application/x-www-form-urlencoded"

// session signs in without a browser, and returns the cookie.
func (s *server) session(token string) *http.Cookie {
	s.t.Helper()
	got := s.request("", http.MethodPost, "/login", "token="+url.QueryEscape(token), "Content-Type", formType)
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	if err != nil {
		s.t.Fatalf("signing in: %d %v", got.status, err)
	}
	return cookie
}

func cookieHeader(c *http.Cookie) string { return c.Name + "=" + c.Value }

func TestSigningInAndOut(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	link := call[models.LoginLink](s, http.MethodPost, "/login-links", "").URL
	first := newTab(t, s.url)
	first.navigate(link)
	first.awaitText("h1", "Overview")
	if cookies := script[string](first, "document.cookie"); cookies != "" {
		t.Errorf("scripts can read the cookies %q", cookies)
	}

	second := newTab(t, s.url)
	second.navigate(link)
	second.awaitText("#link-problem", "has been used")
	second.navigate(s.url + "/nodes?q=web")
	second.fill("#login-token", "dra_wrong")
	second.submitRefused("#login [type=submit]")
	second.fill("#login-token", " "+s.token+" ")
	second.click("#login [type=submit]")
	second.awaitTexts("#filter-q", "web")

	// Revoking the other browser's session closes its socket, which sends it to the sign-in page.
	second.open("/settings/sessions")
	second.confirm("#tokens tbody tr:nth-child(2) button")
	first.awaitText("h1", "Sign in")

	second.click("#sign-out")
	second.awaitText("h1", "Sign in")
	second.navigate(s.url + "/nodes")
	second.awaitText("h1", "Sign in")
}

func TestAnEditorOutlivesItsSession(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.browse(s.token)
	b.open("/templates/new")
	b.withoutReload(func() {
		b.fill("#edit-name", "kept")
		call[struct{}](s, http.MethodDelete, "/tokens/"+items[models.Token](s, "/tokens?kind=session")[0].ID.String(), "")
		b.awaitCount("body[data-connection=lost]", 1)
		b.click("#save")
		b.awaitText("#toasts", "Your session has ended")
		// As another tab would.
		script[bool](b, `fetch("/login", {method: "POST", body: new URLSearchParams({token: %s})}).then((r) => r.ok)`, s.token)
		b.awaitLive()
	})
	b.click("#save")
	b.awaitTexts("h1", "kept")
}

func TestOnlyTheConsolesOwnPagesCanUseASession(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	cookie := s.session(s.token)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("the cookie is %s", cookie)
	}
	post := func(name string, headers ...string) int {
		return s.request("", http.MethodPost, "/settings/domains", "name="+name, append(headers, "Content-Type", formType, "Cookie", cookieHeader(cookie))...).status
	}
	for name, c := range map[string]struct {
		headers []string
		want    int
	}{
		"own":          {[]string{"Origin", s.url, "Sec-Fetch-Site", "same-origin"}, http.StatusNoContent},
		"cross-site":   {[]string{"Origin", "http://localhost:1", "Sec-Fetch-Site", "cross-site"}, http.StatusForbidden},
		"other-port":   {[]string{"Origin", "http://127.0.0.1:1", "Sec-Fetch-Site", "same-site"}, http.StatusForbidden},
		"old-browser":  {[]string{"Origin", "http://localhost:1"}, http.StatusForbidden},
		"other-domain": {[]string{"Drover-Domain", "own"}, http.StatusConflict},
	} {
		if got := post(name, c.headers...); got != c.want {
			t.Errorf("%s: status %d, want %d", name, got, c.want)
		}
	}
	if domains := items[models.Domain](s, "/domains"); len(domains) != 2 {
		t.Errorf("the domains are %+v", domains)
	}

	dial := func(origin, cookie string) (*websocket.Conn, error) {
		conn, resp, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(s.url, "http")+"/nodes", http.Header{"Origin": {origin}, "Cookie": {cookie}})
		if resp != nil {
			resp.Body.Close()
		}
		if err == nil {
			t.Cleanup(func() { conn.Close() })
			err = conn.SetReadDeadline(time.Now().Add(patience))
		}
		return conn, err
	}
	if _, err := dial("http://127.0.0.1:1", cookieHeader(cookie)); !errors.Is(err, websocket.ErrBadHandshake) {
		t.Errorf("another origin's socket: %v", err)
	}
	stranger, err := dial(s.url, "")
	if err != nil {
		t.Fatal(err)
	}
	if _, message, err := stranger.ReadMessage(); !websocket.IsCloseError(err, 4000) {
		t.Errorf("a socket with no session read %q, %v", message, err)
	}
	own, err := dial(s.url, cookieHeader(cookie))
	if err != nil {
		t.Fatal(err)
	}
	if _, message, err := own.ReadMessage(); err != nil || !strings.Contains(string(message), "No nodes yet") {
		t.Fatalf("the session's socket read %q, %v", message, err)
	}
	s.request("", http.MethodPost, "/logout", "", "Cookie", cookieHeader(cookie))
	for err == nil {
		_, _, err = own.ReadMessage()
	}
	if !websocket.IsCloseError(err, 4000) {
		t.Errorf("the socket of an ended session: %v", err)
	}
}

func TestTheCookieIsSecureBehindTLS(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--advertise-url", "https://localhost:1")
	if cookie := s.session(s.token); !cookie.Secure {
		t.Errorf("the cookie is %s", cookie)
	}
}

func TestAReaderIsOfferedNothingThatWouldBeRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(greetingFleet)
	s.apply(intakeFleet + "---\nkind: Tag\nname: any\nspec: {rule: 'true'}")
	s.enrolOnly("n", nil, "web", "new")
	s.awaitModel("n", models.ModelWaiting)
	reader := call[models.IssuedToken](s, http.MethodPost, "/tokens", jsonText(t, spec.Token{Name: "reader"})).Secret
	b := s.browse(reader)
	for _, path := range []string{
		"/", "/nodes", "/nodes/n", "/templates", "/templates/greeting", "/configurations", "/configurations/greeting", "/reports",
		"/tags", "/tags/any", "/models", "/models/vetted", "/policies", "/policies/intake", "/active-models", "/active-models/n",
		"/configurations/greeting/resolved", "/configurations/greeting/rollout", "/secrets", "/settings/fleet-file", "/settings/freeze",
	} {
		b.open(path)
		b.wantNoOffers()
	}

	s.wantForbidden(reader,
		"GET /logs", "GET /settings", "GET /nodes/new", "GET /templates/new", "POST /templates", "POST /configurations/preview",
		"POST /nodes/tags", "DELETE /nodes/n", "DELETE /configurations/greeting", "POST /settings/tokens", "POST /settings/freeze",
		"GET /active-models/logs", "POST /tags", "DELETE /tags/any", "POST /models", "DELETE /models/vetted", "POST /policies/preview",
		"POST /policies/intake/move", "POST /policies/intake/enabled", "DELETE /policies/intake", "POST /active-models/n/decision",
		"POST /active-models/n/retry", "POST /active-models/remove/preview", "POST /active-models/remove",
		"POST /configurations/check", "POST /configurations/greeting/run", "POST /configurations/greeting/halt", "POST /configurations/greeting/resume",
		"POST /configurations/greeting/rollback", "GET /secrets/new", "POST /secrets", "DELETE /secrets/any",
	)
}

// wantNoOffers fails if a reader's page has a control that changes something, or a link that is refused.
func (b *tab) wantNoOffers() {
	b.t.Helper()
	path := script[string](b, "location.pathname")
	if controls := b.texts("main :is([hx-post], [hx-delete], [data-select], [data-grip], [hx-get*=run], #resume, #log)"); len(controls) > 0 {
		b.t.Errorf("%s offers %q", path, controls)
	}
	broken := script[[]string](b, `Promise.all([...new Set([...document.links].map((a) => a.href))].map(async (href) => (await fetch(href)).ok ? [] : [href])).then((all) => all.flat())`)
	if len(broken) > 0 {
		b.t.Errorf("%s links to %q", path, broken)
	}
}

// wantForbidden fails unless each route, such as "GET /logs", refuses a session of the token.
func (s *server) wantForbidden(token string, routes ...string) {
	s.t.Helper()
	cookie := cookieHeader(s.session(token))
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		if got := s.request("", method, path, "", "Cookie", cookie); got.status != http.StatusForbidden || !strings.Contains(got.body, "permission") {
			s.t.Errorf("%s: status %d", route, got.status)
		}
	}
}

func TestErrorsSuitWhoeverAsked(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	cookie := cookieHeader(s.session(s.token))
	for _, c := range []struct {
		path, htmx  string
		status      int
		media, says string
	}{
		{"/nowhere", "", 404, "text/html", "There is nothing at /nowhere"},
		{"/nodes/ghost", "", 404, "text/html", "There is no node"},
		{"/nodes?sort=colour", "", 422, "text/html", "colour"},
		{"/nodes?sort=colour", "true", 400, "text/plain", "colour"},
		{"/api/v2/nodes", "", 404, "application/problem+json", "there is nothing at"},
		{"/agent/v1/nothing", "", 404, "application/problem+json", "there is nothing at"},
	} {
		got := s.request("", http.MethodGet, c.path, "", "Cookie", cookie, "HX-Request", c.htmx)
		if got.status != c.status || !strings.HasPrefix(got.header.Get("Content-Type"), c.media) || !strings.Contains(got.body, c.says) {
			t.Errorf("%s: %d %s\n%s", c.path, got.status, got.header.Get("Content-Type"), got.body)
		}
		if policy := got.header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", c.path, policy)
		}
	}
	if got := s.request("", http.MethodPost, "/login", "token="+strings.Repeat("x", 65<<10), "Content-Type", formType); got.status != http.StatusRequestEntityTooLarge {
		t.Errorf("a huge sign-in form gets status %d", got.status)
	}
}
