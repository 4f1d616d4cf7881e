package auth_test

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

const password = "caf\u00e9 lantern orbit"

func secretOf(link models.PasswordLink) string {
	_, secret, _ := strings.Cut(link.URL, "token=")
	return secret
}

// hire returns the actor of a new user's session, and its secret.
func hire(f *fleettest.Fleet, by models.Actor, name string, role spec.Role) (models.Actor, string) {
	f.T.Helper()
	t, ctx := f.T, f.T.Context()
	link := must(f.Auth.Invite(ctx, by, spec.User{Name: name, Role: role}))(t)
	session := must(f.Auth.SetPassword(ctx, secretOf(link), password))(t)
	return must(f.Auth.Session(ctx, session))(t), session
}

func grant(f *fleettest.Fleet, by models.Actor, name string, role spec.Role) {
	f.T.Helper()
	must(f.Auth.Grant(f.T.Context(), by, spec.Grant{User: name, Role: role}))(f.T)
}

// from returns the context of a request from an address.
func from(f *fleettest.Fleet, address string) context.Context {
	ctx, end := f.Auth.Begin(f.T.Context(), auth.Caller{Address: netip.MustParseAddr(address)})
	f.T.Cleanup(end)
	return ctx
}

func trail(f *fleettest.Fleet, in models.Actor, kind string) []models.Event {
	f.T.Helper()
	return must(f.Events.List(f.T.Context(), in, query.List{}.Where("kind", kind).Where("audit", "true")))(f.T).Items
}

func TestAPasswordIsChosenByLinkAndChangedByItsUser(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	link := secretOf(must(f.Auth.Invite(ctx, f.Admin, spec.User{Name: "ada.lovelace", Role: "Viewer"}))(t))
	for _, bad := range []string{"short", "Ada.Lovelace", "two lines\nof password", strings.Repeat("x", 257)} {
		if _, err := f.Auth.SetPassword(ctx, link, bad); err == nil {
			t.Errorf("%q was taken for a password", bad)
		}
	}
	wantRefused(t, models.Unauthenticated, map[string]error{"no password yet": errOf(f.Auth.SignInWithPassword(ctx, "ada.lovelace", ""))})
	first := must(f.Auth.SetPassword(ctx, link, password))(t)
	second := must(f.Auth.SignInWithPassword(ctx, " Ada.Lovelace ", "cafe\u0301 lantern orbit"))(t)
	ada := must(f.Auth.Session(ctx, second))(t)
	if !ada.Can(spec.PermitLogs) || ada.Can(spec.PermitOperate) {
		t.Errorf("a viewer has %v", ada.Permissions)
	}
	token := must(f.Auth.CreateOwnToken(ctx, ada, spec.Token{Name: "laptop"}))(t).Secret
	must(0, f.Auth.ChangePassword(ctx, ada, spec.PasswordChange{Current: password, New: "quiet harbour kettle"}))(t)
	must(f.Auth.Session(ctx, second))(t)
	must(f.Auth.Authenticate(ctx, token))(t)
	wantRefused(t, models.Unauthenticated, map[string]error{
		"a spent link":      errOf(f.Auth.SetPassword(ctx, link, password)),
		"the other session": errOf(f.Auth.Session(ctx, first)),
		"the old password":  errOf(f.Auth.SignInWithPassword(ctx, "ada.lovelace", password)),
	})

	replaced := secretOf(must(f.Auth.ResetLink(ctx, f.Admin, "ada.lovelace"))(t))
	reset := secretOf(must(f.Auth.ResetLink(ctx, f.Admin, "ada.lovelace"))(t))
	var stored string
	must(0, f.DB.Read(ctx).Raw(`SELECT concat((SELECT json_agg(u) FROM users u), (SELECT json_agg(l) FROM password_links l), (SELECT json_agg(e) FROM events e))`).Scan(&stored).Error)(t)
	if strings.Contains(stored, "harbour") || strings.Contains(stored, reset) || !strings.Contains(stored, "argon2id") {
		t.Errorf("the database holds %s", stored)
	}
	wantRefused(t, models.Unauthenticated, map[string]error{"a replaced link": errOf(f.Auth.LinkedUser(ctx, replaced))})
	must(f.Auth.SetPassword(ctx, reset, password))(t)
	wantRefused(t, models.Unauthenticated, map[string]error{
		"a session after a reset": errOf(f.Auth.Session(ctx, second)), "a token after a reset": errOf(f.Auth.Authenticate(ctx, token)),
	})
}

func TestFailedSignInsAreAlikeAndCountedByEveryServer(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	servers := []*auth.Service{f.Auth, auth.New(dbtest.Connect(t, f.URL), auth.Site{})}
	hire(f, f.Admin, "ada", spec.RoleViewer)
	hire(f, f.Admin, "gone", spec.RoleViewer)
	must(f.Auth.Disable(t.Context(), f.Admin, "gone"))(t)
	ctx := from(f, "192.0.2.1")
	want := errOf(f.Auth.SignInWithPassword(ctx, "ada", "a wrong password"))
	for _, name := range []string{"gone", "typed-by-mistake", "no\x00name"} {
		if err := errOf(f.Auth.SignInWithPassword(ctx, name, password)); err == nil || err.Error() != want.Error() {
			t.Errorf("%q is told %v, not %v", name, err, want)
		}
	}
	failures := trail(f, f.Admin, "session.failed")
	if len(failures) != 4 || failures[3].SubjectName != "ada" || failures[3].Address != "192.0.2.1" || strings.Contains(fmt.Sprint(failures), "mistake") {
		t.Errorf("the failures are %+v", failures)
	}

	for _, name := range []string{"ada", "typed-by-mistake"} {
		var checked atomic.Int32
		var tries sync.WaitGroup
		for i := range auth.AttemptsPerName + 3 {
			ctx := from(f, fmt.Sprint("198.51.100.", i))
			tries.Go(func() {
				if _, err := servers[i%2].SignInWithPassword(ctx, name, "a wrong password"); models.Refused(err, models.Unauthenticated) {
					checked.Add(1)
				}
			})
		}
		tries.Wait()
		if checked.Load() > auth.AttemptsPerName-1 {
			t.Errorf("%d more guesses at %s were checked", checked.Load(), name)
		}
		wantRefused(t, models.Throttled, map[string]error{name: errOf(f.Auth.SignInWithPassword(ctx, name, password))})
	}
	must(0, f.DB.Read(ctx).Exec("UPDATE sign_in_attempts SET ends_at = now()").Error)(t)
	must(f.Auth.SignInWithPassword(ctx, "ada", password))(t)

	for i := range auth.AttemptsPerAddress + 5 {
		_, _ = servers[i%2].SignIn(from(f, fmt.Sprintf("2001:db8::%x", i+1)), "dra_wrong")
	}
	crowded := from(f, "2001:db8::ffff")
	wantRefused(t, models.Throttled, map[string]error{"a crowded network": errOf(f.Auth.SignInWithPassword(crowded, "ada", password))})
	must(f.Auth.SignInWithPassword(from(f, "2001:db8:0:1::1"), "ada", password))(t)
	_, token := holder(f, f.Admin, "rescue", spec.PermitAdmin)
	must(f.Auth.SignIn(crowded, token))(t)
}

func TestAnAdminTakesOverNobodyWithRightsElsewhere(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	acme, _ := tenant(f)
	boss, _ := hire(f, acme, "boss", spec.RoleAdmin)
	hire(f, f.Admin, "ours", spec.RoleAdmin)
	hire(f, boss, "theirs", spec.RoleViewer)
	wantRefused(t, models.NotFound, map[string]error{
		"showing": errOf(f.Auth.User(ctx, boss, "ours")), "resetting": errOf(f.Auth.ResetLink(ctx, boss, "ours")), "entering": errOf(f.Auth.Enter(ctx, boss, "default")),
	})
	wantRefused(t, models.Conflict, map[string]error{
		"one's own role": f.Auth.RevokeRole(ctx, boss, "boss"), "one's own link": errOf(f.Auth.ResetLink(ctx, boss, "boss")), "oneself": errOf(f.Auth.Disable(ctx, boss, "boss")),
	})
	beyond := func(by models.Actor, name string) {
		t.Helper()
		wantRefused(t, models.Forbidden, map[string]error{
			"resetting " + name: errOf(f.Auth.ResetLink(ctx, by, name)), "disabling " + name: errOf(f.Auth.Disable(ctx, by, name)),
			"enabling " + name: errOf(f.Auth.Enable(ctx, by, name)), "deleting " + name: f.Auth.DeleteUser(ctx, by, name),
		})
	}
	grant(f, boss, "ours", spec.RoleViewer)
	beyond(boss, "ours")
	// Their own domain may give the role back, so they are not free for the taking meanwhile.
	must(0, f.Auth.RevokeRole(ctx, f.Admin, "ours"))(t)
	beyond(boss, "ours")

	early := secretOf(must(f.Auth.ResetLink(ctx, boss, "theirs"))(t))
	grant(f, f.Admin, "theirs", spec.RoleAdmin)
	wantRefused(t, models.Unauthenticated, map[string]error{"a link from before the new role": errOf(f.Auth.LinkedUser(ctx, early))})
	beyond(boss, "theirs")

	grant(f, f.Admin, "boss", spec.RoleAdmin)
	token := must(f.Auth.CreateOwnToken(ctx, boss, spec.Token{Name: "one-domain", Permissions: []spec.Permission{spec.PermitAdmin}}))(t).Secret
	beyond(must(f.Auth.Authenticate(ctx, token))(t), "theirs")
	late := secretOf(must(f.Auth.ResetLink(ctx, boss, "theirs"))(t))
	must(f.Auth.LinkedUser(ctx, late))(t)
	grant(f, f.Admin, "boss", spec.RoleViewer)
	wantRefused(t, models.Unauthenticated, map[string]error{"the link of one who is no longer an admin": errOf(f.Auth.LinkedUser(ctx, late))})
	if entered := must(f.Auth.Enter(ctx, boss, "default"))(t); entered.Can(spec.PermitOperate) {
		t.Errorf("an admin of acme is a viewer in default, with %v", entered.Permissions)
	}
}

func TestAUsersTokensShrinkAndEndWithTheirRights(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	acme, _ := tenant(f)
	ada, session := hire(f, f.Admin, "ada", spec.RoleAdmin)
	grant(f, acme, "ada", spec.RoleAdmin)
	laptop, secret := holder(f, ada, "laptop", spec.PermitAdmin)
	browser := must(f.Auth.SignIn(ctx, linkFor(f, laptop)))(t)
	wantRefused(t, models.NotFound, map[string]error{
		"a token in another domain": errOf(f.Auth.Enter(ctx, laptop, "acme")), "its session": errOf(f.Auth.Enter(ctx, must(f.Auth.Session(ctx, browser))(t), "acme")),
	})
	spare, _ := holder(f, ada, "spare", spec.PermitLogs)
	child := must(f.Auth.CreateOwnToken(ctx, spare, spec.Token{Name: "child"}))(t).Secret
	wantRefused(t, models.Forbidden, map[string]error{"revoking a greater token": f.Auth.RevokeOwnToken(ctx, spare, "laptop")})
	must(0, f.Auth.RevokeOwnToken(ctx, ada, "spare"))(t)
	wantRefused(t, models.Unauthenticated, map[string]error{"a token made with a revoked one": errOf(f.Auth.Authenticate(ctx, child))})

	grant(f, f.Admin, "ada", spec.RoleOperator)
	for _, actor := range []models.Actor{must(f.Auth.Authenticate(ctx, secret))(t), must(f.Auth.Session(ctx, browser))(t)} {
		if !slices.Equal(actor.Permissions, []spec.Permission{spec.PermitRead, spec.PermitLogs, spec.PermitOperate}) {
			t.Errorf("an operator's %s has %v", actor.Origin.Via, actor.Permissions)
		}
	}
	must(0, f.Auth.RevokeRole(ctx, f.Admin, "ada"))(t)
	if ada = must(f.Auth.Session(ctx, session))(t); ada.Domain != "acme" {
		t.Errorf("the session went on in %s", ada.Domain)
	}
	grant(f, f.Admin, "ada", spec.RoleAdmin)
	_, there := holder(f, ada, "there", spec.PermitRead)
	must(f.Auth.Disable(ctx, f.Admin, "ada"))(t)
	must(f.Auth.Enable(ctx, f.Admin, "ada"))(t)
	wantRefused(t, models.Unauthenticated, map[string]error{
		"a token whose role came back":    errOf(f.Auth.Authenticate(ctx, secret)),
		"its session":                     errOf(f.Auth.Session(ctx, browser)),
		"a token from before disabling":   errOf(f.Auth.Authenticate(ctx, there)),
		"a session from before disabling": errOf(f.Auth.Session(ctx, session)),
	})
	must(0, f.Auth.Tidy(ctx))(t)
}

func TestAnIdentityIsItsIssuerAndSubjectAndItsGroupsAreReadAfresh(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	local, _ := hire(f, f.Admin, "ada", spec.RoleAdmin)
	must(f.Auth.SetGroup(ctx, f.Admin, spec.Group{Name: "staff", Role: spec.RoleViewer}))(t)
	must(f.Auth.SetGroup(ctx, f.Admin, spec.Group{Name: "ops", Role: spec.RoleOperator}))(t)
	who := models.Identity{Issuer: "https://id.test", Subject: "1", Name: "Ada", Groups: []string{"staff", "ops"}}
	signIn := func(who models.Identity) models.Actor {
		t.Helper()
		return must(f.Auth.Session(ctx, must(f.Auth.SignInAs(ctx, who))(t)))(t)
	}
	first := signIn(who)
	if first.UserID == local.UserID || first.Name == "ada" || first.Role != spec.RoleOperator {
		t.Errorf("a namesake signed in as %+v", first)
	}
	if other := signIn(models.Identity{Issuer: "https://other.test", Subject: "1", Name: first.Name, Groups: who.Groups}); other.UserID == first.UserID {
		t.Error("another issuer's subject is the same user")
	}
	token := must(f.Auth.CreateOwnToken(ctx, first, spec.Token{Name: "laptop", Permissions: []spec.Permission{spec.PermitOperate}}))(t).Secret
	wantRefused(t, models.Conflict, map[string]error{"a password": errOf(f.Auth.ResetLink(ctx, f.Admin, first.Name)), "a group's role": f.Auth.RevokeRole(ctx, f.Admin, first.Name)})

	must(0, f.DB.Read(ctx).Exec("UPDATE users SET signed_in_at = now() - interval '31 days'").Error)(t)
	wantRefused(t, models.Unauthenticated, map[string]error{"the token of one not heard of": errOf(f.Auth.Authenticate(ctx, token))})
	who.Name, who.Groups = "renamed", []string{"staff", "OPS"}
	if again := signIn(who); again.UserID != first.UserID || again.Role != spec.RoleViewer || must(f.Auth.Authenticate(ctx, token))(t).Can(spec.PermitOperate) {
		t.Errorf("after leaving a group: %+v", again)
	}
	if change := trail(f, f.Admin, "role")[0]; !strings.Contains(change.Diff, "-role: operator\n+role: viewer") {
		t.Errorf("the change is %+v", change)
	}
	who.Groups = nil
	wantRefused(t, models.Forbidden, map[string]error{"no role": errOf(f.Auth.SignInAs(ctx, who))})
	wantRefused(t, models.Unauthenticated, map[string]error{"its token": errOf(f.Auth.Authenticate(ctx, token))})
	grant(f, f.Admin, first.Name, spec.RoleAuthor)
	signIn(who)
	must(f.Auth.Disable(ctx, local, first.Name))(t)
	wantRefused(t, models.Forbidden, map[string]error{"disabled": errOf(f.Auth.SignInAs(ctx, who))})
}

func TestLosingARightEndsRequestsOnAnotherServer(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	other := auth.New(dbtest.Connect(t, f.URL), auth.Site{})
	dbtest.Background(t, other.Run)
	open := func(session, domain string) context.Context {
		request, end := other.Begin(ctx, auth.Caller{})
		t.Cleanup(end)
		must(other.Enter(request, must(other.Session(request, session))(t), domain))(t)
		return request
	}
	acme, _ := tenant(f)
	_, session := hire(f, f.Admin, "ada", spec.RoleOperator)
	grant(f, acme, "ada", spec.RoleOperator)
	promoted := open(session, "")
	grant(f, f.Admin, "ada", spec.RoleAuthor)
	ends := func(what string, request context.Context, cause func()) {
		t.Helper()
		cause()
		fleettest.Eventually(t, "the end of a request after "+what, true, func() bool { return auth.Revoked(request) != nil })
	}
	ends("a lesser role", open(session, "acme"), func() { grant(f, acme, "ada", spec.RoleViewer) })
	ends("no role", open(session, "acme"), func() { must(0, f.Auth.RevokeRole(ctx, acme, "ada"))(t) })
	_, token := holder(f, f.Admin, "ci", spec.PermitRead)
	ends("its token", open(must(f.Auth.SignIn(ctx, token))(t), ""), func() { must(0, f.Auth.RevokeToken(ctx, f.Admin, "ci"))(t) })
	if promoted.Err() != nil {
		t.Error("a request ended that had lost nothing")
	}
	ends("disabling", promoted, func() { must(f.Auth.Disable(ctx, f.Admin, "ada"))(t) })
}
