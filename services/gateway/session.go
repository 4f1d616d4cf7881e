package gateway

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

// Session is one connection of one agent.
type Session struct {
	// Actor is the node's agent.
	Actor models.Actor
	// Welcome has the session's number. Only a node's newest session can write.
	Welcome protocol.Welcome

	gateway  *Gateway
	serverID uuid.UUID
	link     Link
	// printLimit is made when the agent first sends output.
	printLimit *rate.Limiter
	// sent holds the open requests that the agent has been sent. Only the sender of manifests uses it.
	sent map[uuid.UUID]bool
	// pauses are those that it was last sent.
	pauses protocol.Pauses

	mu       sync.Mutex
	manifest protocol.Manifest
	// node is the content of the manifest's node section, which is stored nowhere else.
	node []byte
	// toldAuthorities and askedRenewal are what it was last sent of a rotation.
	toldAuthorities string
	askedRenewal    bool
}

type arrival struct {
	actor    models.Actor
	hello    protocol.Hello
	serverID uuid.UUID
}

// ErrNotReady means that the server is starting or stopping.
var ErrNotReady = errors.New("this server is not taking agents")

// Open starts a session for an agent that has said hello, and shuts out its older ones.
// The caller sends the Welcome, calls Start, and calls Close when the connection ends.
func (g *Gateway) Open(ctx context.Context, actor models.Actor, hello protocol.Hello, link Link) (s *Session, err error) {
	if hello.Protocol < 1 || hello.Protocol > protocol.Version {
		return nil, spec.Invalid("protocol", "this server speaks protocol %d and the agent %d; upgrade the server first", protocol.Version, hello.Protocol)
	}
	if hello.Facts, err = nodes.CleanFacts(hello.Facts); err != nil {
		return nil, spec.Invalid("facts", "%s", err)
	}
	s = &Session{Actor: actor, gateway: g, serverID: g.server(), link: link}
	if s.serverID == uuid.Nil || g.draining.Load() {
		return nil, ErrNotReady
	}
	restored, err := g.restoreOpen(ctx)
	if err != nil {
		return nil, err
	}
	// Leaving early could leave a session stored that nobody would close.
	s.Welcome, err = g.arrivals.Do(context.WithoutCancel(ctx), arrival{actor, hello, s.serverID})
	s.Welcome.Restored = restored
	return s, err
}

func (g *Gateway) arrive(tx *database.Tx, calls []*database.Call[arrival, protocol.Welcome]) error {
	states, calls, err := nodes.LockCalls(tx, calls, func(a arrival) uuid.UUID { return a.actor.ID })
	if err != nil || len(calls) == 0 {
		return err
	}
	seats, err := readSeats(tx, states)
	if err != nil {
		return err
	}
	type row struct {
		NodeID   uuid.UUID `json:"node_id"`
		Session  int64     `json:"session"`
		ServerID uuid.UUID `json:"server_id"`
		Observe  bool      `json:"observe"`
		Stream   uuid.UUID `json:"stream"`
		Seq      int64     `json:"seq"`

		Abilities *protocol.Abilities `json:"abilities"`

		Instance    uuid.UUID `json:"instance"`
		Contested   bool      `json:"contested"`
		Authorities []string  `json:"authorities"`
	}
	rows := map[uuid.UUID]row{}
	facts := map[uuid.UUID]spec.Values{}
	var elsewhere []uuid.UUID
	var lines []models.Event
	for _, call := range calls {
		state, hello := states[call.In.actor.ID], call.In.hello
		if state == nil {
			call.Err = ErrSessionEnded
			continue
		}
		var bearer protocol.Bearer
		if hello.Bearer != nil {
			bearer = *hello.Bearer
			bearer.Authorities = cleanAuthorities(bearer.Authorities)
		}
		if call.Err = seats[state.NodeID].take(call.In.actor.Proof, bearer); errors.Is(call.Err, ErrCopy) {
			if err := nodes.NoteCopy(tx, state, bearer.Instance, hello.Facts); err != nil {
				return err
			}
		}
		if call.Err != nil {
			continue
		}
		if state.ServerID != nil && *state.ServerID != call.In.serverID {
			elsewhere = append(elsewhere, state.NodeID)
		}
		if state.ReportStream == nil || *state.ReportStream != hello.Stream {
			state.ReportStream, state.ReportSeq = &hello.Stream, 0
		}
		state.Session++
		call.Out = protocol.Welcome{Session: state.Session, Acked: state.ReportSeq, Time: time.Now().UTC()}
		rows[state.NodeID] = row{
			state.NodeID, state.Session, call.In.serverID, hello.Observe, hello.Stream, state.ReportSeq, cleanAbilities(hello.Abilities),
			bearer.Instance, bearer.Displaced, bearer.Authorities,
		}
		facts[state.NodeID] = hello.Facts
		message := "Online"
		if hello.Observe {
			message = "Online, observing only"
		}
		lines = append(lines, models.Event{Kind: "node.online", Message: message}.On(state.Ref()).By(state.Agent()))
	}
	if len(rows) == 0 {
		return nil
	}
	err = tx.Exec(`
		UPDATE node_states s SET session = r.session, server_id = r.server_id, observe = r.observe,
			report_stream = r.stream, report_seq = r.seq, abilities = r.abilities, presence_at = now(),
			instance = r.instance, contested = r.contested, authorities = r.authorities
		FROM json_each(?::json) e, json_to_record(e.value) AS r (node_id uuid, session bigint, server_id uuid, observe boolean, stream uuid, seq bigint, abilities jsonb,
			instance uuid, contested boolean, authorities text[])
		WHERE s.node_id = r.node_id AND s.node_id = ANY (?::uuid[])`, database.JSON(rows), database.Array(slices.Collect(maps.Keys(rows)))).Error
	if err != nil {
		return err
	}
	if err := g.nodes.SetFacts(tx, states, facts); err != nil {
		return err
	}
	if err := nodes.Notify(tx, elsewhere); err != nil {
		return err
	}
	return events.Record(tx, lines...)
}

// cleanAbilities keeps what this server can use of an agent's claims, as PostgreSQL can store it.
func cleanAbilities(said *protocol.Abilities) *protocol.Abilities {
	if said == nil {
		return nil
	}
	kept := &protocol.Abilities{Platform: models.Text(said.Platform, spec.MaxName), Refusals: map[protocol.RequestKind]string{}}
	for _, kind := range []protocol.RequestKind{protocol.RequestCommand, protocol.RequestReboot, protocol.RequestUpgrade} {
		if refusal, knows := said.Refusals[kind]; knows {
			kept.Refusals[kind] = models.Text(refusal, maxReason)
		}
	}
	return kept
}

// Start has the session sent its manifest, now and whenever that changes.
func (s *Session) Start() {
	g := s.gateway
	g.mu.Lock()
	defer g.mu.Unlock()
	other := g.sessions[s.Actor.ID]
	switch {
	case g.serverID != s.serverID, g.draining.Load():
		s.link.Close(closeRestart, "the server is stopping")
	case other != nil && other.Welcome.Session > s.Welcome.Session:
		s.supersede()
	default:
		if other != nil {
			other.supersede()
		}
		g.sessions[s.Actor.ID] = s
		g.stale[s.Actor.ID] = struct{}{}
		database.Nudge(g.wake)
	}
}

func (s *Session) supersede() {
	s.link.Close(protocol.CloseSuperseded, "a newer connection has this node's credential")
}

// Close ends the session. The node goes offline unless it has a newer one.
func (s *Session) Close(ctx context.Context) {
	g := s.gateway
	g.mu.Lock()
	if g.sessions[s.Actor.ID] == s {
		delete(g.sessions, s.Actor.ID)
	}
	g.mu.Unlock()
	// While the lease lives the node reads as online, so this must get through. A server that stops ends its sessions all together.
	for g.server() == s.serverID && !g.draining.Load() {
		if _, err := g.departures.Do(context.WithoutCancel(ctx), s); err == nil {
			return
		}
		time.Sleep(time.Second)
	}
}

func depart(tx *database.Tx, calls []*database.Call[*Session, struct{}]) error {
	states, calls, err := nodes.LockCalls(tx, calls, func(s *Session) uuid.UUID { return s.Actor.ID })
	if err != nil {
		return err
	}
	var gone []uuid.UUID
	for _, call := range calls {
		if state := states[call.In.Actor.ID]; call.In.Holds(state) && state.ServerID != nil {
			gone = append(gone, state.NodeID)
		}
	}
	return markOffline(tx, gone, models.Warning, "Offline")
}

// Holds reports whether the session may write to its node, whose state the caller has locked.
func (s *Session) Holds(state *nodes.State) bool {
	return state != nil && state.Session == s.Welcome.Session
}

// SetFacts stores the facts that the agent has sent.
func (s *Session) SetFacts(ctx context.Context, facts spec.Values) error {
	facts, err := nodes.CleanFacts(facts)
	if err != nil {
		return spec.Invalid("facts", "%s", err)
	}
	return s.Write(ctx, func(tx *database.Tx, node *nodes.State) error {
		return s.gateway.nodes.SetFacts(tx, map[uuid.UUID]*nodes.State{node.NodeID: node}, map[uuid.UUID]spec.Values{node.NodeID: facts})
	})
}

// Write calls write with the node locked, unless the session has ended.
func (s *Session) Write(ctx context.Context, write func(*database.Tx, *nodes.State) error) error {
	return s.gateway.db.Transact(ctx, func(tx *database.Tx) error {
		states, err := nodes.Lock(tx, []uuid.UUID{s.Actor.ID})
		if err != nil {
			return err
		}
		if !s.Holds(states[s.Actor.ID]) {
			return ErrSessionEnded
		}
		return write(tx, states[s.Actor.ID])
	})
}

// Content returns what a hash names, or nil unless it is in this node's own manifest.
func (s *Session) Content(ctx context.Context, hash string) ([]byte, error) {
	s.mu.Lock()
	sections, node := s.manifest.Sections, s.node
	s.mu.Unlock()
	at := slices.IndexFunc(sections, func(section protocol.Section) bool { return section.Hash == hash })
	switch {
	case at < 0:
		return nil, nil
	case sections[at].Kind == protocol.SectionNode:
		return node, nil
	default:
		return s.gateway.source.Content(ctx, s.Actor.DomainID, hash)
	}
}
