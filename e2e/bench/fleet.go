// Package bench simulates a fleet of agents, and measures Drover under it.
//
// A simulated agent speaks the real protocol over its own socket. It has no disk: every
// resource is changed by its first apply and found unchanged from then on. It keeps no schedule.
package bench

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"

	"drover/models/protocol"
)

// Config describes a fleet.
type Config struct {
	Server, JoinToken string
	// Agents are numbered from First, and a number decides a machine's name and facts.
	Agents, First int
	Tags          []string
	// Bare is for the baseline's server. The agents then only hold sockets, and send each message back.
	Bare bool
}

// Run is what a simulated run finds.
type Run string

// The runs.
const (
	// Repairs one file, with a diff of 200 bytes.
	Repairs      Run = "repairing"
	FindsNothing Run = "unchanged"
)

// Order has every agent run its first configuration some times. It sends Together reports in a message, once the last is acknowledged.
type Order struct {
	Run      Run `json:"run"`
	Times    int `json:"times"`
	Together int `json:"together"`
}

// Status counts agents, and what they have done since the start.
type Status struct {
	Enrolled  int `json:"enrolled"`
	Connected int `json:"connected"`
	// Sessions counts welcomes.
	Sessions int `json:"sessions"`
	// Reports were made, of which Acked are stored.
	Reports int `json:"reports"`
	Acked   int `json:"acked"`
	// Retries counts attempts that failed and sessions that ended. Problem is why the last did.
	Retries int    `json:"retries"`
	Problem string `json:"problem,omitempty"`
}

// Fleet is a set of simulated agents. Each takes one goroutine and one descriptor.
type Fleet struct {
	cfg    Config
	secret string
	client http.Client
	dialer websocket.Dialer
	// plans holds a *plan for each configuration's hash, once for all agents.
	plans    sync.Map
	machines []*machine

	mu     sync.Mutex
	status Status
}

// New returns a fleet that has not started.
func New(cfg Config) (*Fleet, error) {
	var err error
	if cfg.Server, err = protocol.ServerURL(cfg.Server); err != nil {
		return nil, fmt.Errorf("the server: %w", err)
	}
	address, err := url.Parse(cfg.Server)
	if err != nil {
		return nil, err
	}
	secret, fingerprint := protocol.SplitToken(cfg.JoinToken)
	// As with real agents, no connection or TLS session is used twice.
	trust := func() *tls.Config { return protocol.AgentTLSConfig(address.Hostname(), fingerprint) }
	f := &Fleet{
		cfg: cfg, secret: secret,
		client: http.Client{Timeout: requestTimeout, Transport: &http.Transport{TLSClientConfig: trust(), DisableKeepAlives: true}},
		dialer: websocket.Dialer{TLSClientConfig: trust(), HandshakeTimeout: requestTimeout, ReadBufferSize: 512, WriteBufferPool: &sync.Pool{}},
	}
	for i := range cfg.Agents {
		f.machines = append(f.machines, newMachine(f, cfg.First+i))
	}
	return f, nil
}

// Run starts every agent at once. It returns when ctx ends, or with the first
// refusal or breach of the protocol that any agent meets.
func (f *Fleet) Run(ctx context.Context) error {
	agents, ctx := errgroup.WithContext(ctx)
	for _, a := range f.machines {
		agents.Go(func() error {
			if err := a.run(ctx); err != nil {
				return fmt.Errorf("%s: %w", a.name, err)
			}
			return nil
		})
	}
	return agents.Wait()
}

// Give passes an order to every agent that is connected.
func (f *Fleet) Give(order Order) {
	for _, m := range f.machines {
		m.mu.Lock()
		if m.session != nil {
			m.order = order
			_ = m.session.flush() // its reader meets any error
		}
		m.mu.Unlock()
	}
}

// Status returns the counts as they stand.
func (f *Fleet) Status() Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.status
}

func (f *Fleet) count(change func(*Status)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.status)
}
