package sso

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
)

func TestAnAnswerCountsOnlyForTheAttemptThatAskedForIt(t *testing.T) {
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	defer provider.Server.Close()
	secret := filepath.Join(t.TempDir(), "secret")
	keep := func(text string) {
		if err := os.WriteFile(secret, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	keep(provider.ClientSecret + "\r\n")
	p, err := New(Config{Issuer: provider.Issuer(), ClientID: provider.ClientID, SecretFile: secret}, "http://127.0.0.1:1")
	if err != nil {
		t.Fatal(err)
	}
	begin := func() (Attempt, url.Values) {
		address, attempt, err := p.Start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		resp, err := p.client.Transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		back, err := resp.Location()
		if err != nil {
			t.Fatal(err)
		}
		return attempt, back.Query()
	}
	attempt, answer := begin()
	if who, err := p.Finish(t.Context(), attempt, answer); err != nil || who.Subject != "1234567890" || who.Name != "jane.doe" || !slices.Contains(who.Groups, "design") {
		t.Fatalf("got %+v, %v", who, err)
	}
	if _, err := p.Finish(t.Context(), attempt, answer); err == nil {
		t.Error("an answer counted twice")
	}
	for what, spoil := range map[string]func(*Attempt, url.Values){
		"another state":    func(a *Attempt, _ url.Values) { a.State = attempt.State },
		"no state":         func(a *Attempt, q url.Values) { a.State = ""; q.Del("state") },
		"another nonce":    func(a *Attempt, _ url.Values) { a.Nonce = attempt.Nonce },
		"another verifier": func(a *Attempt, _ url.Values) { a.Verifier = attempt.Verifier },
		"a refusal":        func(_ *Attempt, q url.Values) { q.Set("error", "access_denied") },
	} {
		a, q := begin()
		spoil(&a, q)
		if _, err := p.Finish(t.Context(), a, q); err == nil {
			t.Errorf("%s was accepted", what)
		}
	}
	keep("outdated-secret")
	attempt, answer = begin()
	if _, err := p.Finish(t.Context(), attempt, answer); err == nil || strings.Contains(err.Error(), "outdated-secret") {
		t.Errorf("a wrong secret gave %v", err)
	}
	if _, err := New(Config{Issuer: "http://id.test", ClientID: "x"}, ""); err == nil {
		t.Error("an issuer without TLS was accepted")
	}
}

func TestGroupsAreFoundInEachShape(t *testing.T) {
	var said claims
	if err := json.Unmarshal([]byte(`{"one": "a", "https://x.test/groups": ["a"], "realm": {"roles": ["a"]}}`), &said); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"one": true, "https://x.test/groups": true, "realm.roles": true, "realm.none": false, "one.two": false} {
		if got, found := said.texts(name); found != want || found && !slices.Equal(got, []string{"a"}) {
			t.Errorf("%s: %q, %v", name, got, found)
		}
	}
}
