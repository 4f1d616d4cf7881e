// Package sso signs people in at an OpenID Connect provider. It knows no database.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"drover/models"
	"drover/services/outbound"
)

// CallbackPath is where the provider sends a browser back to.
const CallbackPath = "/login/oidc/callback"

const (
	fetchTimeout = 15 * time.Second
	maxAnswer    = 1 << 20
	// rediscover is how long the provider's description of itself is kept.
	rediscover = time.Hour
)

// Config names a provider, and Drover as its client.
type Config struct {
	Issuer, ClientID string
	// SecretFile holds the client's secret. A public client has none.
	SecretFile string
	// Name is what the sign-in page calls the provider.
	Name string
	// Scopes are asked for beside openid. Without any, those are profile, email and, if the provider offers it, groups.
	Scopes      []string
	GroupsClaim string
}

// Provider is one identity provider.
type Provider struct {
	config   Config
	callback string
	client   *http.Client
	known    atomic.Pointer[discovery]
}

type discovery struct {
	*oidc.Provider
	scopes []string
	at     time.Time
}

// New returns the provider for a server at siteURL, or nil if config names none.
// It fetches nothing: a provider that is down must not keep the server from starting.
func New(config Config, siteURL string) (*Provider, error) {
	config.Issuer, config.ClientID = strings.TrimSpace(config.Issuer), strings.TrimSpace(config.ClientID)
	if config.Issuer == "" {
		return nil, nil
	}
	u, err := url.Parse(config.Issuer)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !loopback(u.Hostname())) {
		return nil, errors.New("--oidc-issuer must be a URL that starts with https://, or with http:// on loopback")
	}
	config.Name, config.GroupsClaim = cmp.Or(config.Name, u.Hostname()), cmp.Or(strings.TrimSpace(config.GroupsClaim), "groups")
	p := &Provider{config: config, callback: siteURL + CallbackPath, client: &http.Client{Transport: bounded{outbound.Transport(nil)}, Timeout: fetchTimeout}}
	if _, err := p.secret(); err != nil {
		return nil, err
	}
	return p, nil
}

func loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// bounded limits the size of each answer.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := b.RoundTripper.RoundTrip(r)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswer)
	}
	return resp, err
}

// Name is what people know the provider as. It is empty if there is none.
func (p *Provider) Name() string {
	if p == nil {
		return ""
	}
	return p.config.Name
}

// secret is read at each use, so that it can be replaced without a restart.
func (p *Provider) secret() (string, error) {
	if p.config.SecretFile == "" {
		return "", nil
	}
	text, err := os.ReadFile(p.config.SecretFile)
	if err != nil {
		return "", fmt.Errorf("--oidc-client-secret-file: %w", err)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF")), nil
}

func (p *Provider) discover(ctx context.Context) (*discovery, *oauth2.Config, error) {
	known := p.known.Load()
	if known == nil || time.Since(known.at) > rediscover {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.config.Issuer)
		var offers struct {
			Scopes []string `json:"scopes_supported"`
		}
		if err == nil {
			err = provider.Claims(&offers)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("read the provider's configuration: %w", err)
		}
		known = &discovery{provider, strings.Fields(strings.Join(p.config.Scopes, " ")), time.Now()}
		if len(known.scopes) == 0 {
			if known.scopes = []string{"profile", "email"}; slices.Contains(offers.Scopes, "groups") {
				known.scopes = append(known.scopes, "groups")
			}
		}
		if !slices.Contains(known.scopes, oidc.ScopeOpenID) {
			known.scopes = slices.Insert(known.scopes, 0, oidc.ScopeOpenID)
		}
		p.known.Store(known)
	}
	secret, err := p.secret()
	return known, &oauth2.Config{ClientID: p.config.ClientID, ClientSecret: secret, Endpoint: known.Endpoint(), RedirectURL: p.callback, Scopes: known.scopes}, err
}

// Attempt is what ties the provider's answer to the browser that asked. That browser keeps it, so any server can finish.
type Attempt struct{ State, Nonce, Verifier string }

// Start returns the address to send a browser to.
func (p *Provider) Start(ctx context.Context) (string, Attempt, error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return "", Attempt{}, err
	}
	a := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), a, nil
}

func same(kept, got string) bool {
	return kept != "" && subtle.ConstantTimeCompare([]byte(kept), []byte(got)) == 1
}

// Finish returns whom the provider vouches for, given the query with which it sent the browser back.
// Only a refusal's text is fit for that browser.
func (p *Provider) Finish(ctx context.Context, a Attempt, answer url.Values) (none models.Identity, _ error) {
	switch {
	case !same(a.State, answer.Get("state")):
		return none, models.Refuse(models.Unauthenticated, "this sign-in took too long, or began in another browser or at another address; try again from here")
	case answer.Has("error"):
		return none, models.Refuse(models.Unauthenticated, "%s did not sign you in: %s", p.Name(), models.Text(cmp.Or(answer.Get("error_description"), answer.Get("error")), 200))
	}
	provider, client, err := p.discover(ctx)
	if err != nil {
		return none, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.Verifier))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of its answer may quote the secret.
		return none, fmt.Errorf("the provider refused the code or the client: %s %s", refused.Response.Status, models.Text(refused.ErrorCode, 50))
	} else if err != nil {
		return none, fmt.Errorf("trade the code for tokens: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw)
	switch {
	case err != nil:
		return none, fmt.Errorf("check the ID token: %w", err)
	case !same(a.Nonce, token.Nonce):
		return none, errors.New("the ID token was made for another sign-in")
	case token.Subject == "":
		return none, errors.New("the ID token names no subject")
	}
	var said, more claims
	if err := token.Claims(&said); err != nil {
		return none, err
	}
	groups, found := said.texts(p.config.GroupsClaim)
	// Some providers keep the ID token small, and tell the rest when asked.
	if !found && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err == nil && info.Subject != token.Subject {
			err = errors.New("it is about another subject")
		}
		if err == nil {
			err = info.Claims(&more)
		}
		if err != nil {
			return none, fmt.Errorf("read the user's details: %w", err)
		}
		groups, _ = more.texts(p.config.GroupsClaim)
	}
	return models.Identity{Issuer: p.config.Issuer, Subject: token.Subject, Name: cmp.Or(said.name(), more.name()), Groups: groups}, nil
}
