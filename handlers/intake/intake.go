// Package intake bounds the memory that large bodies and messages take together. They wait their turn; small ones never do.
package intake

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"drover/models/spec"
	"drover/services/auth"
)

const (
	// smallWork is how much memory an input may be thought to take without waiting for it.
	smallWork = 2 << 20
	// What decoding, checking, comparing and storing take for each byte and each value of an input.
	perByte, perValue = 16, 600
	// patience is how long an input waits for its turn.
	patience = 30 * time.Second
)

// Lane is a kind of sender. Each has room of its own to arrive in, so that slow senders hold up only their like.
type Lane int

// The lanes.
const (
	People Lane = iota
	Agents
	Strangers
)

// small is how many bytes may arrive without a place.
var small = [...]int64{People: 64 << 10, Agents: 256 << 10, Strangers: 64 << 10}

// Room is one server's memory for inputs. Each takes a place to arrive in, and then one to be worked on, in that order.
type Room struct {
	arriving [len(small)]space
	working  space
}

type space struct {
	*semaphore.Weighted
	size int64
}

func newSpace(size int64) space { return space{semaphore.NewWeighted(size), size} }

// New returns the room of a server that has so many bytes in all.
func New(memory int64) *Room {
	return &Room{
		arriving: [...]space{People: newSpace(memory / 16), Agents: newSpace(memory / 16), Strangers: newSpace(memory / 32)},
		working:  newSpace(memory / 4),
	}
}

// Stay is what one input holds of a Room. It is for one goroutine at a time.
type Stay struct {
	room *Room
	held []func()
}

// Enter returns a stay that holds nothing yet.
func (r *Room) Enter() *Stay { return &Stay{room: r} }

// Leave gives back what the stay holds.
func (s *Stay) Leave() {
	for _, release := range s.held {
		release()
	}
	s.held = nil
}

// take lets an input that is larger than the whole space have it alone.
func (s *Stay) take(ctx context.Context, from space, bytes int64) error {
	bytes = min(bytes, from.size)
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if from.Acquire(waiting, bytes) != nil {
		return auth.Throttle(ctx, time.Second, "the server had no room for this beside other large requests within %s; try again", spec.Duration(patience))
	}
	s.held = append(s.held, func() { from.Release(bytes) })
	return nil
}

// Work waits until there is room to work on an input that has arrived.
func (s *Stay) Work(ctx context.Context, bytes, values int) error {
	if cost := int64(bytes)*perByte + int64(values)*perValue; cost > smallWork {
		return s.take(ctx, s.room.working, cost)
	}
	return nil
}

type stayKey struct{}

// Handler gives each request a stay, which ends with it.
func (r *Room) Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		stay := r.Enter()
		defer stay.Leave()
		next.ServeHTTP(w, req.WithContext(context.WithValue(req.Context(), stayKey{}, stay)))
	})
}

// Of returns the stay of a request that Handler serves.
func Of(ctx context.Context) *Stay { return ctx.Value(stayKey{}).(*Stay) }
