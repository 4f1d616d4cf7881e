package openstack_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"drover/services/clusters/driver"
	"drover/services/clusters/driver/openstack"
	"drover/services/clusters/driver/openstack/cloudtest"
)

const signIn = "POST /identity/v3/auth/tokens"

func TestCallersShareOneSignIn(t *testing.T) {
	r := novaRig(t)
	m := r.made(plain)
	before := len(r.cloud.Requests())
	r.open(r.cloud.Connection())
	same(r, len(r.cloud.Requests()), before)
	for round := range 3 {
		var wg sync.WaitGroup
		for range 16 {
			wg.Go(func() {
				if status, err := r.Status(t.Context(), m); err != nil || status.State != driver.Healthy {
					t.Errorf("got %+v, %v", status, err)
				}
			})
		}
		wg.Wait()
		same(r, r.count(signIn), 2+round)
		r.cloud.ExpireTokens()
	}
}

func TestWaysToSignIn(t *testing.T) {
	r := novaRig(t)
	r.open(r.cloud.ApplicationConnection())
	m := r.made(plain)
	for _, endpoint := range []string{"/identity", "/identity/", "/identity/v3/"} {
		conn := r.cloud.Connection()
		conn.Endpoint, conn.Domain, conn.Region = r.cloud.URL+endpoint, "", ""
		r.open(conn)
		r.rests(m, driver.Healthy, "")
	}
	for _, endpoint := range []string{"cloud.example.com", "unix:///run/x", "https://me:sesame@cloud.example.com"} {
		conn := r.cloud.Connection()
		conn.Endpoint = endpoint
		_, err := r.kind.Open(conn)
		r.passes(err, "URL of Keystone")
		r.lacks(err.Error(), "sesame")
	}
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	r := novaRig(t)
	conn := r.cloud.Connection()
	conn.Secret = "wrong-password"
	r.open(conn)
	for range 5 {
		err := r.Verify(t.Context(), r.machine(plain))
		r.refused(err, "Keystone refuses")
		r.lacks(err.Error(), conn.Secret)
	}
	same(r, r.count(signIn), 1)
}

func TestThePasswordFollowsNoRedirect(t *testing.T) {
	r := novaRig(t)
	conn := r.cloud.Connection()
	moved := httptest.NewServer(http.RedirectHandler(conn.Endpoint+"/auth/tokens", http.StatusTemporaryRedirect))
	defer moved.Close()
	conn.Endpoint = moved.URL
	r.open(conn)
	r.passes(r.Verify(t.Context(), r.machine(plain)), "307")
	same(r, r.count(signIn), 0)
}

func TestTheConnectionsAuthorityIsTrusted(t *testing.T) {
	r := novaRig(t)
	conn := cloudtest.NewTLS(t).Connection()
	r.open(conn)
	r.ok(r.Verify(t.Context(), r.machine(plain)))
	conn.CA = ""
	r.open(conn)
	r.passes(r.Verify(t.Context(), r.machine(plain)), "certificate")
}

func TestARegionIsNeverGuessed(t *testing.T) {
	r := novaRig(t)
	r.cloud.Set(func(s *cloudtest.Settings) { s.TwoRegions = true })
	conn := r.cloud.Connection()
	conn.Region = ""
	r.open(conn)
	r.refused(r.Verify(t.Context(), r.machine(plain)), "regions one, two")
	r.made("{flavor: small, image: debian-12, context: {region_name: one}}")
	r.refused(r.Verify(t.Context(), r.machine("{flavor: small, image: debian-12, context: {region_name: three}}")), `region "three"`)
}

func TestOnlyTheServiceCanSayThatAMachineIsGone(t *testing.T) {
	for service, c := range map[string]struct {
		kind       driver.Type
		properties string
		remove     func(*cloudtest.Cloud, string)
	}{
		"compute":       {openstack.Nova(), plain, (*cloudtest.Cloud).RemoveServer},
		"orchestration": {openstack.Heat(), "parameters: {size: s}", (*cloudtest.Cloud).RemoveStack},
	} {
		t.Run(service, func(t *testing.T) {
			r := newRig(t, c.kind)
			m := r.made(c.properties)
			unknown := func(check func(error, string), words string) {
				t.Helper()
				_, err := r.Status(t.Context(), m)
				check(err, words)
				gone, err := r.Delete(t.Context(), m)
				check(err, words)
				same(r, gone, false)
			}
			for fault, words := range map[cloudtest.Fault]string{
				cloudtest.ProxyNotFound: "404", cloudtest.Unavailable: "503", cloudtest.Throttled: "429", cloudtest.InternalError: "Unexpected", cloudtest.Dropped: "",
			} {
				r.cloud.Inject(func(*http.Request) cloudtest.Fault { return fault })
				unknown(r.passes, words)
			}
			r.cloud.ExpireTokens()
			r.cloud.Inject(func(req *http.Request) cloudtest.Fault {
				return map[bool]cloudtest.Fault{true: cloudtest.ProxyNotFound}[strings.HasPrefix(req.URL.Path, "/identity")]
			})
			unknown(r.passes, "sign in to Keystone")
			r.cloud.Inject(nil)

			r.cloud.Set(func(s *cloudtest.Settings) { s.Unlisted = service })
			r.open(r.cloud.Connection())
			unknown(r.refused, "catalogue has no public "+service)
			r.cloud.Set(func(s *cloudtest.Settings) { s.Unlisted = "" })
			r.rests(m, driver.Healthy, "")

			c.remove(r.cloud, m.ID)
			r.rests(m, driver.Gone, "gone")
			_, err := r.Details(t.Context(), m)
			r.refused(err, "is gone")
			r.ok(r.destroy(m))
		})
	}
}
