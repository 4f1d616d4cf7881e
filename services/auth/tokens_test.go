package auth_test

import (
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func errOf[T any](_ T, err error) error { return err }

// holder returns the actor of a new API token, and its secret.
func holder(f *fleettest.Fleet, by models.Actor, name string, permissions ...spec.Permission) (models.Actor, string) {
	f.T.Helper()
	secret := must(f.Auth.CreateToken(f.T.Context(), by, spec.Token{Name: name, Permissions: permissions}))(f.T).Secret
	return must(f.Auth.Authenticate(f.T.Context(), secret))(f.T), secret
}

func linkFor(f *fleettest.Fleet, actor models.Actor) string {
	f.T.Helper()
	_, secret, _ := strings.Cut(must(f.Auth.LoginLink(f.T.Context(), actor))(f.T).URL, "token=")
	return secret
}

func wantRefused(t *testing.T, reason models.Reason, calls map[string]error) {
	t.Helper()
	for what, err := range calls {
		if !models.Refused(err, reason) {
			t.Errorf("%s gave %v", what, err)
		}
	}
}

func TestEachKindOfSecretOpensOnlyItsOwnDoorAndNoneIsStored(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	actor, api := holder(f, f.Admin, "ci", spec.PermitAdmin)
	join := must(f.Auth.CreateToken(ctx, actor, spec.Token{Name: "rack", Kind: spec.TokenJoin}))(t).Secret
	const credential = "THE-CREDENTIAL-OF-AN-ENROLLED-AGENT"
	must(f.Nodes.Enrol(ctx, protocol.Enrolment{Token: join, Credential: credential, Name: "n"}))(t)
	secrets := map[string]string{
		"api": api, "join": join, "link": linkFor(f, actor), "session": must(f.Auth.SignIn(ctx, api))(t), "agent": credential, "none": "",
	}

	var stored string
	must(0, f.DB.Read(ctx).Raw(`SELECT concat((SELECT json_agg(t) FROM tokens t), (SELECT json_agg(n) FROM nodes n),
		(SELECT json_agg(e) FROM events e), (SELECT json_agg(j) FROM river_job j))`).Scan(&stored).Error)(t)
	for kind, secret := range secrets {
		if bare, _ := protocol.SplitToken(secret); bare != "" && (strings.Contains(stored, bare) || strings.Contains(stored, hex.EncodeToString([]byte(bare)))) {
			t.Errorf("the %s secret is in the database", kind)
		}
		enrolment := protocol.Enrolment{Token: secret, Credential: credential + kind, Name: "n"}
		for door, err := range map[string]error{
			"api":      errOf(f.Auth.Authenticate(ctx, " "+secret+"\r\n")),
			"session":  errOf(f.Auth.Session(ctx, secret)),
			"join":     errOf(f.Nodes.Enrol(ctx, enrolment)),
			"agent":    errOf(f.Nodes.Authenticate(ctx, secret)),
			"api link": errOf(f.Auth.SignIn(ctx, secret)),
		} {
			if opens := strings.Contains(door, kind); opens && err != nil || !opens && !models.Refused(err, models.Unauthenticated) {
				t.Errorf("the %s secret at the door for %s gave %v", kind, door, err)
			}
		}
	}
}

func TestWhatCameFromATokenEndsWithIt(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	for name, end := range map[string]func() error{
		"revoked": func() error { return f.Auth.RevokeToken(ctx, f.Admin, "revoked") },
		// A link lasts an hour and a session longer, so only their token's limit can have passed.
		"expired": func() error {
			return f.DB.Read(ctx).Exec("UPDATE tokens SET expires_at = expires_at - interval '11 minutes'").Error
		},
	} {
		api := must(f.Auth.CreateToken(ctx, f.Admin, spec.Token{Name: name, Expires: spec.Duration(10 * time.Minute)}))(t).Secret
		session := must(f.Auth.SignIn(ctx, linkFor(f, must(f.Auth.Authenticate(ctx, api))(t))))(t)
		link := linkFor(f, must(f.Auth.Session(ctx, session))(t))
		must(0, end())(t)
		wantRefused(t, models.Unauthenticated, map[string]error{
			name + " token": errOf(f.Auth.Authenticate(ctx, api)), name + " sign-in": errOf(f.Auth.SignIn(ctx, api)),
			name + " session": errOf(f.Auth.Session(ctx, session)), name + " link": errOf(f.Auth.SignIn(ctx, link)),
		})
	}
	must(0, f.Auth.Tidy(ctx))(t)
	if left := must(f.Auth.Tokens(ctx, f.Admin, query.List{}))(t).Items; len(left) != 1 || left[0].Kind != spec.TokenAPI || !left[0].Expired {
		t.Errorf("left %+v", left)
	}
}

func TestALinkSignsInOnceWithItsMakersPermissions(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	actor, api := holder(f, f.Admin, "ci", spec.PermitLogs)
	link := linkFor(f, actor)
	var sessions atomic.Int32
	var secret atomic.Value
	var browsers sync.WaitGroup
	for range 8 {
		browsers.Go(func() {
			if got, err := f.Auth.SignIn(ctx, link); err == nil {
				sessions.Add(1)
				secret.Store(got)
			}
		})
	}
	if browsers.Wait(); sessions.Load() != 1 {
		t.Fatalf("%d browsers signed in", sessions.Load())
	}
	session := must(f.Auth.Session(ctx, secret.Load().(string)))(t)
	if !slices.Equal(session.Permissions, actor.Permissions) {
		t.Errorf("the session may %v", session.Permissions)
	}
	must(0, errors.Join(f.Auth.SignOut(ctx, session), f.Auth.SignOut(ctx, actor)))(t)
	wantRefused(t, models.Unauthenticated, map[string]error{"the ended session": errOf(f.Auth.Session(ctx, secret.Load().(string)))})
	must(f.Auth.Authenticate(ctx, api))(t)
}

func TestEachCallNeedsItsPermission(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	actors := map[string]models.Actor{"agent": f.Join("n")}
	for _, p := range spec.PermitRead.Choices() {
		actors[p], _ = holder(f, f.Admin, p, spec.Permission(p))
	}
	const anyone, admins = "read logs operate author managed admin system", " admin system"
	for name, a := range actors {
		for i, c := range []struct {
			allowed string
			err     error
		}{
			{anyone, errOf(f.Nodes.List(ctx, a, query.List{}))},
			{anyone, errOf(f.Nodes.Get(ctx, a, "n"))},
			{anyone, errOf(f.States.Reports(ctx, a, query.List{}))},
			{anyone, errOf(f.Files.Export(ctx, a))},
			{anyone, errOf(f.Gateway.Frozen(ctx, a))},
			{anyone, errOf(f.Auth.Domains(ctx, a, query.List{}))},
			{"logs" + admins, errOf(f.Events.List(ctx, a, query.List{}))},
			{"operate" + admins, errOf(f.Nodes.Update(ctx, a, "n", spec.NodeUpdate{}, nil))},
			{"operate" + admins, errOf(f.Nodes.Retag(ctx, a, []string{"n"}, []string{"x"}, nil))},
			{"operate" + admins, f.DeleteNode(ctx, a, "none")},
			{"author" + admins, errOf(f.Files.Apply(ctx, a, nil, true))},
			{admins, errOf(f.Auth.Tokens(ctx, a, query.List{}))},
			{admins, errOf(f.Auth.Token(ctx, a, "read"))},
			{admins, errOf(f.Auth.CreateToken(ctx, a, spec.Token{Name: "made", Kind: spec.TokenJoin}))},
			{admins, f.Auth.RevokeToken(ctx, a, "none")},
			{"system", errOf(f.Auth.CreateDomain(ctx, a, spec.Domain{Name: "new"}))},
			{"system", f.Auth.DeleteDomain(ctx, a, "new")},
			{"system", errOf(f.Gateway.Freeze(ctx, a, ""))},
			{"system", errOf(f.Backup.Resume(ctx, a, ""))},
		} {
			if models.Refused(c.err, models.Forbidden) == strings.Contains(c.allowed, name) {
				t.Errorf("call %d as %s gave %v", i, name, c.err)
			}
		}
	}
}

func TestAnAdminNeitherGrantsNorRevokesMoreThanItHas(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	holder(f, f.Admin, "root", spec.PermitSystem)
	admin, _ := holder(f, f.Admin, "admin", spec.PermitAdmin)
	_, err := f.Auth.CreateToken(ctx, admin, spec.Token{Name: "up", Permissions: []spec.Permission{spec.PermitRead, spec.PermitSystem}})
	if err == nil || !strings.Contains(err.Error(), "cannot grant") {
		t.Errorf("got %v", err)
	}
	wantRefused(t, models.Forbidden, map[string]error{"revoking": f.Auth.RevokeToken(ctx, admin, "root")})
}

func TestABadTokenNamesItsField(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	for field, in := range map[string]spec.Token{
		"name":            {Name: " "},
		"expires":         {Name: "t", Expires: -1},
		"kind":            {Name: "t", Kind: spec.TokenSession},
		"permissions":     {Name: "t", Permissions: []spec.Permission{"root"}},
		"max_uses":        {Name: "t", Kind: spec.TokenJoin, MaxUses: -1},
		"tags[0]":         {Name: "t", Kind: spec.TokenJoin, Tags: []string{"*"}},
		"allowed_tags[1]": {Name: "t", Kind: spec.TokenJoin, AllowedTags: []string{"web", "<b>"}},
	} {
		_, err := f.Auth.CreateToken(t.Context(), f.Admin, in)
		if faults, _ := errors.AsType[spec.Errors](err); len(faults) != 1 || faults[0].Path != field {
			t.Errorf("want a fault in %s, got %v", field, err)
		}
	}
}

func TestSetUpCountsOnlyOnceItsTokensAreKept(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	if _, err := f.Auth.SetUp(ctx, true, func(auth.FirstTokens) error { return errors.New("the disk is full") }); err == nil {
		t.Fatal("the failure was lost")
	}
	for i, c := range []struct{ lostAdmin, first, admin bool }{{false, true, true}, {false, false, false}, {true, false, true}} {
		var kept auth.FirstTokens
		first := must(f.Auth.SetUp(ctx, c.lostAdmin, func(made auth.FirstTokens) error { kept = made; return nil }))(t)
		if first != c.first || (kept.Join != "") != c.first || (errOf(f.Auth.Authenticate(ctx, kept.Admin)) == nil) != c.admin {
			t.Errorf("start %d: first is %t, and it kept %+v", i, first, kept)
		}
	}
}
