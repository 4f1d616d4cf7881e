package auth

import (
	"context"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// accessTopic has news when anyone may have lost a right.
const accessTopic database.Topic = "access"

// recheckInterval is how long an expiry, or a lost hint, may go unnoticed.
const recheckInterval = 5 * time.Second

// Caller is where a request comes from.
type Caller struct {
	Address netip.Addr
	// CLI says that the client calls itself Drover's command line.
	CLI bool
	// Cut, if set, breaks off an answer that takes no notice of its context.
	Cut func()
	// RetryAfter, if set, tells a caller who is refused when to try again.
	RetryAfter func(seconds int)
}

// request is a Caller's request while it is served.
type request struct {
	Caller
	cancel context.CancelCauseFunc
	// counted says that a rate has been charged for it.
	counted atomic.Bool
}

type requestKey struct{}

// requests are those that have shown a credential and have not ended, with whom each acts as.
type requests struct {
	mu   sync.Mutex
	open map[*request]models.Actor
}

// Begin returns the context of a request, and what to call at its end. Actors that are found
// under it carry the caller's address, and it is cancelled when such an actor loses a right.
// So no socket, poll or download needs to watch for that itself.
func (s *Service) Begin(ctx context.Context, caller Caller) (_ context.Context, end func()) {
	r := &request{Caller: caller}
	ctx, r.cancel = context.WithCancelCause(ctx)
	return context.WithValue(ctx, requestKey{}, r), func() {
		s.requests.mu.Lock()
		defer s.requests.mu.Unlock()
		r.cancel(nil)
		delete(s.requests.open, r)
	}
}

// Revoked returns the refusal for which a request's context was cancelled, if it was.
func Revoked(ctx context.Context) error {
	if refusal, ok := errors.AsType[*models.Refusal](context.Cause(ctx)); ok {
		return refusal
	}
	return nil
}

func callerOf(ctx context.Context) Caller {
	if r, ok := ctx.Value(requestKey{}).(*request); ok {
		return r.Caller
	}
	return Caller{}
}

func (c Caller) origin(kind spec.TokenKind) models.Arrival {
	origin := models.Arrival{Via: models.ViaAPI}
	if kind == spec.TokenSession {
		origin.Via = models.ViaConsole
	} else if c.CLI {
		origin.Via = models.ViaCLI
	}
	if c.Address.IsValid() {
		origin.Address = c.Address.String()
	}
	return origin
}

// track notes whom the context's request acts as.
func (rs *requests) track(ctx context.Context, actor models.Actor) {
	r, ok := ctx.Value(requestKey{}).(*request)
	if !ok {
		return
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if ctx.Err() == nil {
		rs.open[r] = actor
	}
}

// Run ends the requests of those who have lost a right, on whichever server, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	changed, stop := s.db.Hints.Subscribe(accessTopic)
	defer stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-time.After(recheckInterval):
		}
		s.recheck(ctx)
	}
}

func (s *Service) recheck(ctx context.Context) {
	s.requests.mu.Lock()
	open := maps.Clone(s.requests.open)
	s.requests.mu.Unlock()
	type key struct{ token, domain uuid.UUID }
	present := map[key]models.Actor{}
	for r, was := range open {
		now, known := present[key{was.ID, was.DomainID}]
		if !known {
			found, err := readCredential(s.db.Read(ctx), was.DomainID, "t.id = ?", was.ID)
			if err != nil {
				return // an outage revokes nothing, and the next round looks again
			}
			if now = found.actor(); now.Roams && now.DomainID != was.DomainID {
				now = models.Actor{}
			}
			present[key{was.ID, was.DomainID}] = now
		}
		if !slices.ContainsFunc(was.Permissions, func(p spec.Permission) bool { return !now.Can(p) }) {
			continue
		}
		s.requests.mu.Lock()
		if _, running := s.requests.open[r]; running {
			r.cancel(models.Refuse(models.Unauthenticated, "access was revoked or reduced while the request ran"))
			if delete(s.requests.open, r); r.Cut != nil {
				r.Cut()
			}
		}
		s.requests.mu.Unlock()
	}
}
