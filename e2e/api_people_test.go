package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"drover/models"
	"drover/models/spec"
)

const goodPassword = "plum lantern orbit"

// accept follows an invitation without a browser, and returns the header of the session's cookie.
func (s *server) accept(link string) string {
	s.t.Helper()
	_, secret, _ := strings.Cut(strings.TrimSpace(link), "token=")
	form := url.Values{"token": {secret}, "new": {goodPassword}, "again": {goodPassword}}
	got := s.request("", http.MethodPost, "/login/password", form.Encode(), "Content-Type", formType)
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	if err != nil {
		s.t.Fatalf("choosing a password: %d %s", got.status, got.body)
	}
	return cookieHeader(cookie)
}

// person is a user's session, and an API token of theirs that allows all that their role does.
type person struct{ cookie, token string }

func (s *server) hire(name string, role spec.Role, domain string) (p person) {
	s.t.Helper()
	invited := s.request(s.token, http.MethodPost, "/api/v1/users", fmt.Sprintf(`{"name": %q, "role": %q}`, name, role), "X-Drover-Domain", domain)
	p.cookie = s.accept(fromJSON[models.PasswordLink](s.t, invited.body).URL)
	form := url.Values{"name": {name + "-laptop"}}
	for _, permission := range role.Permissions() {
		form.Add("permissions", string(permission))
	}
	got := s.request("", http.MethodPost, "/account/tokens", form.Encode(), "Content-Type", formType, "Cookie", p.cookie)
	if p.token = html.UnescapeString(regexp.MustCompile(`dra_[^<"]+`).FindString(got.body)); p.token == "" {
		s.t.Fatalf("making a token: %d %s", got.status, got.body)
	}
	return p
}

// furnishPeople adds a user with a token and a group, and notes their ids.
func (c apiClient) furnishPeople(ids map[string]string) {
	c.t.Helper()
	c.hire("grace", spec.RoleViewer, "")
	ids["users"] = call[models.User](c.server, http.MethodGet, "/users/grace", "").ID.String()
	ids["own-tokens"] = call[models.Token](c.server, http.MethodGet, "/tokens/grace-laptop", "").ID.String()
	ids["groups"] = fromJSON[models.GroupRole](c.t, c.want(201, "POST /groups", `{"name": "night-shift", "role": "operator"}`)).ID.String()
}

func (c apiClient) walkPeople() {
	c.t.Helper()
	c.want(201, "POST /users", `{"name": " Lin@Example.com", "role": "viewer"}`, `"user":"lin@example.com"`, "/login/password?token=drp_")
	c.fault("POST /users", `{"name": "lin@example.com", "role": "viewer"}`, "line 1: name: there is already a user")
	c.fault("POST /users", `{"name": "sam", "role": "veiwer"}`, `line 1: role: "veiwer" is not allowed: did you mean "viewer"?`)
	c.want(200, "GET /users?state=invited", "", `"total":1`)
	c.want(201, "POST /users/lin@example.com/reset", "")
	c.want(201, "POST /roles", `{"user": "LIN@example.com", "role": "author"}`, `"role":"author"`)
	c.want(200, "POST /users/lin@example.com/disable", "", `"state":"disabled"`)
	c.want(200, "POST /users/lin@example.com/enable", "", `"state":"invited"`)
	c.want(204, "DELETE /users/lin@example.com/role", "")
	c.want(200, "GET /users/lin@example.com", "", `"state":"invited","from_group"`)
	c.want(204, "DELETE /users/lin@example.com", "")

	c.want(201, "POST /groups", `{"name": "/eng/platform", "role": "author"}`)
	c.want(200, "GET /groups", "", `"members":0`)
	c.want(200, "GET /groups/%2Feng%2Fplatform", "", `"role":"author"`)
	c.want(204, "DELETE /groups/%2Feng%2Fplatform", "")

	ada := c
	ada.as = c.hire("ada", spec.RoleOperator, "").token
	ada.want(200, "GET /whoami", "", `"name":"ada"`, `"role":"operator"`)
	ada.fault("POST /own-tokens", `{"name": "more", "permissions": ["author"]}`, `line 1: permissions: you cannot grant "author"`)
	ada.want(201, "POST /own-tokens", `{"name": "cron"}`)
	ada.want(200, "GET /own-tokens?kind=api", "", `"total":2`, `"user":"ada"`)
	ada.want(204, "DELETE /own-tokens/cron", "")
	ada.fault("PUT /password", `{"current": "wrong", "new": "quiet harbour kettle"}`, "line 1: current:")
	ada.want(204, "PUT /password", `{"current": "`+goodPassword+`", "new": "quiet harbour kettle"}`)
	c.want(409, "POST /own-tokens", `{"name": "nobody's"}`, "belongs to none")
	c.want(204, "DELETE /users/ada", "")
}

// watchTrail returns a function that reports whether the default domain's audit trail has grown since.
func (c apiClient) watchTrail(method string) func() bool {
	if c.audited == nil || method == http.MethodGet {
		return func() bool { return false }
	}
	length := func() int64 {
		return call[models.Page[struct{}]](c.server, http.MethodGet, "/events?audit=true&limit=1", "").Total
	}
	before := length()
	return func() bool { return length() > before }
}

// changesNothing reports whether an operation only reads, whatever its method.
func changesNothing(target string) bool {
	return strings.HasPrefix(target, "GET ") || regexp.MustCompile(`/(preview|try|endpoint)$`).MatchString(target)
}
