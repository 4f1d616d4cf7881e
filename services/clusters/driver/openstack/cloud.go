// Package openstack drives Nova servers and Heat stacks.
package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"golang.org/x/time/rate"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/outbound"
)

const (
	requestTimeout = 45 * time.Second
	maxAnswer      = 32 << 20
	// refusalPause keeps a fleet's health checks from locking the account with a wrong password.
	refusalPause = time.Minute
	// noToken stands for the token before the first sign-in, so that callers who meet there share one.
	noToken = "none"
)

// cloud is a connection with its sign-in.
type cloud struct {
	conn     spec.Connection
	provider *gophercloud.ProviderClient
	identity *gophercloud.ServiceClient
	grant    atomic.Pointer[grant]
	// rereads rations the sign-ins that only look for a service that the catalogue lacked.
	rereads *rate.Limiter

	// Only signIn uses these, and the provider runs one at a time.
	refusal   error
	refusedAt time.Time
}

// grant is what comes with a token.
type grant struct {
	Catalog []tokens.CatalogEntry `json:"catalog"`
	Project tokens.Project        `json:"project"`
}

func connect(conn spec.Connection) (*cloud, error) {
	endpoint, err := url.Parse(conn.Endpoint)
	if err != nil || endpoint.Host == "" || endpoint.User != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return nil, spec.Invalid("endpoint", "this must be the URL of Keystone, such as https://cloud.example.com:5000/v3")
	}
	trust, err := outbound.Trust(conn.CA)
	if err != nil {
		return nil, spec.Invalid("ca", "%s", err)
	}
	client := http.Client{Transport: bounded{outbound.Transport(trust)}, Timeout: requestTimeout}
	c := &cloud{conn: conn, provider: &gophercloud.ProviderClient{HTTPClient: client}, rereads: rate.NewLimiter(rate.Every(time.Minute), 3)}
	c.provider.UseTokenLock()
	c.provider.SetToken(noToken)
	c.provider.ReauthFunc = c.signIn

	// A redirect would take the password to an address that nobody chose.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.identity = &gophercloud.ServiceClient{ProviderClient: &gophercloud.ProviderClient{HTTPClient: client}, Endpoint: versioned(conn.Endpoint, "v3")}
	return c, nil
}

// bounded cuts off an answer that is larger than any real one.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := b.RoundTripper.RoundTrip(r)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxAnswer)
	}
	return resp, err
}

// versioned returns an endpoint that ends in a version, whether or not it was given with it.
func versioned(endpoint, version string) string {
	return strings.TrimSuffix(strings.TrimRight(endpoint, "/"), "/"+version) + "/" + version + "/"
}

func (c *cloud) credentials() *tokens.AuthOptions {
	if c.conn.ApplicationCredential != "" {
		return &tokens.AuthOptions{ApplicationCredentialID: c.conn.ApplicationCredential, ApplicationCredentialSecret: c.conn.Secret}
	}
	domain := cmp.Or(c.conn.Domain, "Default")
	return &tokens.AuthOptions{Username: c.conn.User, Password: c.conn.Secret, DomainName: domain, Scope: tokens.Scope{ProjectName: c.conn.Project, DomainName: domain}}
}

func (c *cloud) signIn(ctx context.Context) error {
	if c.refusal != nil && time.Since(c.refusedAt) < refusalPause {
		return c.refusal
	}
	result := tokens.Create(ctx, c.identity, c.credentials())
	if f := faultOf(result.Err); f.status == http.StatusUnauthorized {
		c.refusal, c.refusedAt = driver.Refuse("Keystone refuses the connection's credentials: %s", f), time.Now()
		return c.refusal
	}
	var g grant
	if err := result.ExtractInto(&g); err != nil {
		return fmt.Errorf("sign in to Keystone: %w", classify(err))
	}
	token := result.Header.Get("X-Subject-Token")
	if token == "" {
		return errors.New("sign in to Keystone: the answer has no token")
	}
	c.grant.Store(&g)
	c.provider.SetToken(token)
	return nil
}

// place is the property context.
type place struct {
	Region string `json:"region_name,omitempty"`
}

var contextProperty = models.Property{
	Name: "context", Kind: models.PropertyMap, Change: models.ChangeNever, Help: "Where in the cloud it is made. Credentials come from the connection alone.",
	Fields: []models.Property{{Name: "region_name", Kind: models.PropertyLine, Help: "A region to use in place of the connection's."}},
}

// service returns a client for a type of service in the catalogue, and signs in if nobody has.
func (c *cloud) service(ctx context.Context, kind string, at place) (*gophercloud.ServiceClient, error) {
	if c.grant.Load() == nil {
		if err := c.provider.Reauthenticate(ctx, noToken); err != nil {
			return nil, err
		}
	}
	region := cmp.Or(at.Region, c.conn.Region)
	endpoint, err := c.grant.Load().endpoint(kind, region)
	if err != nil && c.rereads.Allow() {
		if err := c.provider.Reauthenticate(ctx, c.provider.Token()); err != nil {
			return nil, err
		}
		endpoint, err = c.grant.Load().endpoint(kind, region)
	}
	if err != nil {
		return nil, err
	}
	client := &gophercloud.ServiceClient{ProviderClient: c.provider, Type: kind, Endpoint: gophercloud.NormalizeURL(endpoint)}
	switch kind {
	case "compute":
		client.Microversion = microversion
	case "network":
		client.ResourceBase = versioned(endpoint, "v2.0")
	case "image":
		client.ResourceBase = versioned(endpoint, "v2")
	}
	return client, nil
}

// endpoint never picks among regions: in the wrong one, every machine would seem to be gone.
func (g *grant) endpoint(kind, region string) (string, error) {
	byRegion := map[string]string{}
	for _, entry := range g.Catalog {
		for _, e := range entry.Endpoints {
			if name := cmp.Or(e.RegionID, e.Region); entry.Type == kind && e.Interface == "public" && (region == "" || region == name) {
				byRegion[name] = cmp.Or(byRegion[name], e.URL)
			}
		}
	}
	regions := slices.Sorted(maps.Keys(byRegion))
	switch {
	case len(regions) == 1:
		return byRegion[regions[0]], nil
	case len(regions) > 1:
		return "", driver.Refuse("the cloud has the regions %s: name one in the connection", strings.Join(regions, ", "))
	case region != "":
		return "", driver.Refuse("the cloud's catalogue has no public %s service in the region %s", kind, spec.Quote(region))
	}
	return "", driver.Refuse("the cloud's catalogue has no public %s service", kind)
}

// accepted are the codes with which the services take a request.
func accepted() *gophercloud.RequestOpts {
	return &gophercloud.RequestOpts{OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent}}
}

// fetch reads an answer into out.
func fetch[T any](ctx context.Context, client *gophercloud.ServiceClient, address string, out *T) error {
	_, err := client.Get(ctx, address, out, nil) //nolint:bodyclose // gophercloud closes it
	return err
}

// send makes a request whose answer does not matter.
func send[T any](ctx context.Context, client *gophercloud.ServiceClient, method, address string, body T) error {
	opts := accepted()
	opts.JSONBody = body
	_, err := client.Request(ctx, method, address, opts) //nolint:bodyclose // gophercloud closes it
	return err
}
