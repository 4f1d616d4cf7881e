// Package cloudtest is a fake OpenStack cloud for tests: Keystone, Nova, Neutron, Glance and Heat on one loopback port.
//
// Time does not pass in it. A change to a server or stack ends once that has been looked at often enough.
package cloudtest

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
)

// What every cloud has from the start.
const (
	Region = "one"

	Flavor        = "small"
	LargeFlavor   = "large"
	Image         = "debian-12"
	OtherImage    = "debian:13"
	Network       = "private"
	OtherNetwork  = "backend"
	PublicNetwork = "public"
	Group         = "web"
	OtherGroup    = "ssh"
	KeyPair       = "deploy"
)

const projectID = "5f0c6c1e9d7b4a0c8e2f3b4a5c6d7e8f"

// Cloud is a running fake. Its methods may be called from any goroutine.
type Cloud struct {
	URL string
	ca  string

	mu        sync.Mutex
	settings  Settings
	inject    func(*http.Request) Fault
	requests  []string
	tokens    map[string]bool
	addresses int

	images   []*image
	servers  []*Server
	ports    []*Port
	floating []*FloatingIP
	stacks   []*Stack
}

// Settings say how the cloud behaves. They hold for the work that starts after they are set.
type Settings struct {
	// Looks is how often a server, stack or snapshot is seen busy before its change ends. It starts at 1.
	Looks int
	// BuildFault makes builds and rebuilds end in ERROR with this message.
	BuildFault string
	// StackFault makes a stack's creation, update or deletion fail with this reason.
	StackFault string
	// NoRoom makes resizes end with the old flavor.
	NoRoom bool
	// MaxServers, MaxPorts and MaxCores are quotas, unless they are 0.
	MaxServers, MaxPorts, MaxCores int
	// SoftDelete keeps a deleted server until that is forced.
	SoftDelete bool
	// Unlisted is a type of service that the catalogue lacks.
	Unlisted string
	// TwoRegions adds an empty region "two" to the catalogue, in which every request fails.
	TwoRegions bool
}

// Fault is something that goes wrong with one request.
type Fault int

// The faults. Only with LostAnswer does the request take effect.
const (
	None Fault = iota
	Unavailable
	InternalError
	Throttled
	ProxyNotFound
	Dropped
	LostAnswer
)

// New starts a cloud, which ends with the test.
func New(t testing.TB) *Cloud { return start(t, httptest.NewServer) }

// NewTLS starts one behind a certificate of its own, which its connections trust.
func NewTLS(t testing.TB) *Cloud { return start(t, httptest.NewTLSServer) }

func start(t testing.TB, listen func(http.Handler) *httptest.Server) *Cloud {
	c := &Cloud{settings: Settings{Looks: 1}, tokens: map[string]bool{}}
	for _, name := range []string{Image, OtherImage} {
		c.images = append(c.images, &image{ID: ID(name), Name: name, Status: "active"})
	}
	mux := http.NewServeMux()
	for _, routes := range []map[string]handler{c.keystone(), c.nova(), c.neutron(), c.glance(), c.heat()} {
		for pattern, h := range routes {
			mux.Handle(pattern, c.serve(h))
		}
	}
	server := listen(mux)
	t.Cleanup(server.Close)
	c.URL = server.URL
	if cert := server.Certificate(); cert != nil {
		c.ca = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw}))
	}
	return c
}

// ID returns the id of an image, network or security group that every cloud has. A network's subnet is named NETWORK-v4.
func ID(name string) string { return uuid.NewSHA1(uuid.NameSpaceOID, []byte(name)).String() }

// Set changes the settings.
func (c *Cloud) Set(change func(*Settings)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.settings)
}

// Inject has decide pick a fault for each request, one at a time. It must not call the cloud's methods. Nil ends that.
func (c *Cloud) Inject(decide func(*http.Request) Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inject = decide
}

// InjectOnce gives a fault to the next request with a method whose path ends as given.
func (c *Cloud) InjectOnce(fault Fault, method, pathEnd string) {
	c.Inject(func(r *http.Request) (f Fault) {
		if r.Method == method && strings.HasSuffix(r.URL.Path, pathEnd) {
			f, fault = fault, None
		}
		return f
	})
}

// Requests returns all that came so far, each as "METHOD /path".
func (c *Cloud) Requests() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// object is a piece of an answer.
type object = map[string]any

type answer struct {
	status int
	body   any
	header map[string]string
}

type handler func(*http.Request) answer

func ok(body any) answer { return answer{status: http.StatusOK, body: body} }

func (c *Cloud) serve(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fault, a, body := c.handle(h, r)
		switch fault {
		case Dropped, LostAnswer:
			panic(http.ErrAbortHandler)
		case Unavailable, Throttled, ProxyNotFound:
			status := map[Fault]int{Unavailable: http.StatusServiceUnavailable, Throttled: http.StatusTooManyRequests, ProxyNotFound: http.StatusNotFound}[fault]
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			_, _ = w.Write([]byte("<html><h1>" + http.StatusText(status) + "</h1></html>"))
			return
		}
		for name, value := range a.header {
			w.Header().Set(name, value)
		}
		if a.body != nil {
			w.Header().Set("Content-Type", "application/json")
		}
		w.WriteHeader(a.status)
		_, _ = w.Write(body)
	}
}

func (c *Cloud) handle(h handler, r *http.Request) (fault Fault, a answer, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests = append(c.requests, r.Method+" "+r.URL.Path)
	if c.inject != nil {
		fault = c.inject(r)
	}
	switch {
	case fault == InternalError:
		a = novaFault(http.StatusInternalServerError, "Unexpected API error.")
	case fault != None && fault != LostAnswer:
	case !strings.HasPrefix(r.URL.Path, "/identity/") && !c.tokens[r.Header.Get("X-Auth-Token")]:
		a = unauthorized()
	default:
		a = h(r)
	}
	if a.body != nil {
		body, _ = json.Marshal(a.body) // all that is sent can be encoded
	}
	return fault, a, body
}

// decode refuses unknown fields, as the services' schemas do.
func decode[T any](r *http.Request) (body T, err error) {
	dec := json.NewDecoder(r.Body)
	dec.DisallowUnknownFields()
	err = dec.Decode(&body)
	return body, err
}

// task is a change under way.
type task struct {
	looks  int
	finish func()
}

func (c *Cloud) later(finish func()) task { return task{c.settings.Looks, finish} }

func (t *task) look() {
	if t.looks--; t.finish != nil && t.looks < 0 {
		finish := t.finish
		t.finish = nil
		finish()
	}
}

func find[T any](all []*T, is func(*T) bool) *T {
	if at := slices.IndexFunc(all, is); at >= 0 {
		return all[at]
	}
	return nil
}

func remove[T any](all []*T, one *T) []*T {
	return slices.DeleteFunc(all, func(other *T) bool { return other == one })
}

// snapshot copies things out from under the lock. Their maps and slices are replaced, never changed.
func snapshot[T any](c *Cloud, all *[]*T) []T {
	c.mu.Lock()
	defer c.mu.Unlock()
	copies := make([]T, len(*all))
	for i, one := range *all {
		copies[i] = *one
	}
	return copies
}

var joinToken = regexp.MustCompile(`--join-token ([^\s)]+)`)

func tokenIn(script string) string {
	if found := joinToken.FindStringSubmatch(script); found != nil {
		return found[1]
	}
	return ""
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
