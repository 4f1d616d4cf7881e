package e2e

import (
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/oauth2-proxy/mockoidc"

	"drover/models"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/events"
)

func TestAPersonIsInvitedWorksInTwoDomainsAndIsShutOut(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	admin := s.browse(s.token)
	admin.open("/settings/users")
	admin.fill("#new-user-name", " Ada ")
	admin.click("#new-user-role-author")
	admin.click("#save")
	admin.awaitText("#users [data-name=ada]", "Invited")
	admin.awaitText("#password-link", "drp_")

	ada := newTab(t, s.url)
	ada.navigate(admin.texts("#password-link")[0])
	ada.fill("#choose-new", goodPassword)
	ada.fill("#choose-again", "something else")
	ada.submitRefused("#save")
	ada.fill("#choose-new", goodPassword)
	ada.fill("#choose-again", goodPassword)
	ada.click("#save")
	ada.awaitText("#domain", "author in default")
	ada.awaitCount("#switcher", 0)

	s.cli("domain", "create", "lab")
	s.prints("user grant ada viewer --domain lab", "Role: viewer", "Other domains: 1")
	ada.open("/account")
	ada.fill("#password-current", goodPassword)
	ada.fill("#password-new", "quiet harbour kettle")
	ada.fill("#password-again", "quiet harbour kettle")
	ada.click("#change-password")
	ada.awaitText("#toasts", "Your password is changed")
	ada.click("#sign-out")
	ada.fill("#sign-in-name", "ada")
	ada.fill("#sign-in-password", goodPassword)
	ada.submitRefused("#sign-in [type=submit]")
	ada.fill("#sign-in-password", "quiet harbour kettle")
	ada.click("#sign-in [type=submit]")
	ada.click("#switcher summary")
	ada.click("#switcher [data-name=lab]")
	ada.awaitText("#domain", "viewer in lab")
	ada.awaitLive()
	s.cli("user", "revoke", "ada", "--domain", "lab")
	ada.awaitText("#domain", "author in default")

	admin.open("/settings/users/ada")
	admin.click("#role-role-operator")
	admin.click("#save")
	ada.awaitText("#domain", "operator in default")
	admin.click("#reset")
	admin.awaitText("#review #password-link", "drp_")
	admin.click("#review-no")
	admin.confirm("#disable")
	ada.awaitText("h1", "Sign in")

	admin.open("/audit")
	admin.awaitText("#audit [data-kind='session.failed']", "A sign-in as ada failed")
	admin.fill("#filter-change", "operator")
	admin.awaitCount("#audit tbody tr", 1)
	admin.click("#audit summary")
	admin.awaitText("#audit del", "role: author")
	admin.awaitText("#audit .from", "127.0.0.1")
}

func TestSigningInAtAnIdentityProvider(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Server.Close() })
	s := startServer(t, "--oidc-issuer", provider.Issuer(), "--oidc-client-id", provider.ClientID, "--oidc-name", "Acme ID",
		"--oidc-client-secret-file", writeFile(t, filepath.Join(t.TempDir(), "secret"), provider.ClientSecret+"\n"))
	b := s.browse(s.token)
	b.open("/settings/groups")
	b.fill("#new-group-name", "platform")
	b.click("#new-group-role-author")
	b.click("#save")
	b.awaitText("#groups [data-name=platform]", "author")
	s.prints("group set staff viewer", "staff viewer 0")
	b.click("#sign-out")
	b.awaitText("h1", "Sign in")

	signIn := func(groups ...string) {
		provider.QueueUser(&mockoidc.MockUser{Subject: "u-1", PreferredUsername: "Lin", Groups: groups})
		b.navigate(s.url + "/nodes?q=web")
		b.awaitText("#provider", "Continue with Acme ID")
		b.click("#provider")
	}
	signIn("staff", "platform")
	b.awaitText("#domain", "author in default")
	b.awaitTexts("#filter-q", "web")
	s.prints("user list", "lin author platform active "+provider.Issuer())
	b.click("#sign-out")
	b.awaitText("h1", "Sign in")

	signIn("staff")
	b.awaitText("#domain", "viewer in default")
	b.awaitLive()
	s.cli("group", "delete", "staff", "--yes")
	b.awaitText("h1", "Sign in")
	signIn("staff")
	b.awaitText("#link-problem", "ask an admin to grant one to lin")
	b.navigate(s.url + "/login/oidc/callback?code=x&state=y")
	b.awaitText("#link-problem", "began in another browser")
	if told := s.output() + s.cli("audit", "--diff"); strings.Contains(told, provider.ClientSecret) {
		t.Errorf("the client's secret is in %s", told)
	}
}

func TestTheAuditTrailSaysWhoHowAndFromWhere(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--trusted-proxy", "127.0.0.1")
	ada := s.hire("ada", spec.RoleAdmin, "")
	as := func(input string, args ...string) outcome {
		cmd := command([]string{"DROVER_URL=" + s.url, "DROVER_TOKEN=" + ada.token}, args...)
		cmd.Stdin = strings.NewReader(input)
		return finish(t, cmd)
	}
	s.request(ada.token, http.MethodPut, "/api/v1/templates/banner", bannerTemplate, "X-Forwarded-For", "203.0.113.9, 198.51.100.7")
	s.request("", http.MethodDelete, "/templates/banner", "", "Cookie", ada.cookie, "X-Forwarded-For", "198.51.100.8")
	s.accept(as("", "user", "invite", "sam", "--role", "Operator").stdout)
	s.prints("audit --address 198.51.100.7 --diff", "ada api ada-laptop 198.51.100.7 template.created banner", "+ DestinationPath: /etc/banner")
	s.prints("audit --via console --change hello", "ada console - 198.51.100.8 template.deleted")
	s.prints("audit --actor ada --via cli --kind role", "ada cli ada-laptop 127.0.0.1 role.granted sam")
	for _, e := range items[models.Event](s, "/events?audit=false") {
		if e.ActorKind != models.ActorSystem {
			t.Errorf("this is not audited: %+v", e)
		}
	}

	s.prints("user disable sam", "State: disabled")
	s.prints("user enable sam", "State: active")
	s.prints("user reset sam", "/login/password?token=")
	s.cli("user", "delete", "sam", "--yes")
	made, listed := as("", "user", "token", "create", "cron"), as("", "user", "token", "list")
	if revoked := as("", "user", "token", "revoke", "cron"); !strings.HasPrefix(made.stdout, "dra_") || !strings.Contains(listed.stdout, "cron") || revoked.status != 0 {
		t.Errorf("a user's own tokens: %+v, %+v, %+v", made, listed, revoked)
	}
	got := as("", "user", "password", "hunter2-hunter2")
	if got.failsWith(t, "takes no arguments"); strings.Contains(got.stderr, "hunter2") {
		t.Errorf("the password is repeated in %s", got.stderr)
	}
	as(goodPassword+"\r\nshort\r\n", "user", "password").failsWith(t, "12 to 256 characters")
	if got := as(goodPassword+"\r\nquiet harbour kettle\r\n", "user", "password"); got.status != 0 {
		t.Errorf("changing the password: %+v", got)
	}
	form := url.Values{"name": {"ada"}, "password": {"quiet harbour kettle"}}
	if got := s.request("", http.MethodPost, "/login", form.Encode(), "Content-Type", formType); got.status != http.StatusSeeOther {
		t.Errorf("signing in with it: %d %s", got.status, got.body)
	}
}

func TestRevokingEndsWhatIsOpenOnAnotherServer(t *testing.T) {
	t.Parallel()
	database := dbtest.URL(t)
	first := startServerIn(t, t.TempDir(), "--database-url", database)
	data := t.TempDir()
	for _, name := range []string{"master.key", "admin.token", "join.token"} {
		writeFile(t, filepath.Join(data, name), readFile(t, filepath.Join(first.data, name)))
	}
	second := cloudforet{server: startServerIn(t, data, "--database-url", database)}
	ada := first.hire("ada", spec.RoleOperator, "")
	second.as = ada.token
	// A supervisor that never starts the plugin keeps a call for its endpoint waiting.
	first.cli("apply", "-f", writeFile(t, filepath.Join(t.TempDir(), "fleet.yaml"), "{kind: Plugin, name: tool, spec: {version: 1, versions: [{version: 1, image: a}]}}"))
	call[struct{}](first, http.MethodPost, "/supervisors/publish", "{name: yard, hostname: yard.invalid}")
	call[struct{}](first, http.MethodPost, "/supervisors/yard/register", "")

	conn, resp, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(second.url, "http")+"/nodes", http.Header{"Cookie": {ada.cookie}})
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	defer conn.Close()
	cursor := call[events.News](first, http.MethodGet, "/events/follow", "").Cursor
	var waiting []*process
	for i, path := range []string{"/events/follow?kind=nothing&wait=5m&cursor=" + string(cursor), "/plugins/tool/logs?cursor=0&wait=5m", ""} {
		// Each has a token of its own, whose first use shows that the call has arrived.
		name := "waits-" + string(rune('a'+i))
		second.as = fromJSON[models.IssuedToken](t, first.request(ada.token, http.MethodPost, "/api/v1/own-tokens", "{name: "+name+", permissions: [logs, operate]}").body).Secret
		cmd := second.command("get_plugin_endpoint", `{"plugin_id": "tool", "version": "1"}`)
		if path != "" {
			cmd = exec.Command("curl", "-sS", "--noproxy", "*", "-H", "Authorization: Bearer "+second.as, second.url+"/api/v1"+path)
		}
		waiting = append(waiting, launch(t, cmd))
		eventually(t, name+" is used", func() error {
			return holds(call[models.Token](first, http.MethodGet, "/tokens/"+name, "").LastUsedAt != nil)
		})
	}
	first.cli("user", "disable", "ada")
	for _, p := range waiting {
		p.await(t, "revoked")
	}
	for err = conn.SetReadDeadline(time.Now().Add(patience)); err == nil; {
		_, _, err = conn.ReadMessage()
	}
	if !websocket.IsCloseError(err, 4000) {
		t.Errorf("the socket ended with %v", err)
	}
}
