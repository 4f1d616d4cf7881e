package bench

import (
	"bytes"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

const crowd = 200

// sighting is when a browser got a page, and the newest event on it.
type sighting struct {
	at     time.Time
	newest int64
}

// browsers compares how long events take to reach the overview of a crowd, and of one browser, during a push.
func (h *herd) browsers(b *testing.B) {
	sessions := make([]*browser, crowd)
	for i := range sessions {
		sessions[i] = h.signIn()
	}
	var many, one []float64
	for range takes {
		one, many = append(one, h.watchPush(sessions[:1])), append(many, h.watchPush(sessions))
	}
	fmt.Printf("Event to screen at p99, in ms: %.0f for one browser, %.0f for %d\n", one, many, crowd)
	figure{"event to screen", "ms", quantile(many, 0.5), quantile(one, 0.5)}.atMost(b, 3)
}

// watchPush returns the 99th percentile, over all browsers and events, of the milliseconds from an event until a page as new as it arrives.
func (h *herd) watchPush(sessions []*browser) float64 {
	var mu sync.Mutex
	seen := make([][]sighting, len(sessions))
	for i, session := range sessions {
		conn := session.watch("/")
		defer conn.Close()
		go follow(conn, func(s sighting) {
			mu.Lock()
			defer mu.Unlock()
			seen[i] = append(seen[i], s)
		})
	}
	awaitEvent := func(id int64) {
		h.await(h.tb, "every browser is current", func() error {
			mu.Lock()
			defer mu.Unlock()
			for i, s := range seen {
				if len(s) == 0 || s[len(s)-1].newest < id {
					return fmt.Errorf("browser %d lacks event %d", i, id)
				}
			}
			return nil
		})
	}
	last := int64(h.number("SELECT max(id) FROM events"))
	awaitEvent(last)
	time.Sleep(time.Second)
	h.change(h.sim, h.agents)
	var events []struct {
		ID   int64
		Time time.Time
	}
	check(h.tb, h.database().Read(h.tb.Context()).Raw("SELECT id, time FROM events WHERE id > ? AND time > now() - interval '1 hour' ORDER BY id", last).Scan(&events).Error)
	awaitEvent(events[len(events)-1].ID)

	mu.Lock()
	defer mu.Unlock()
	var delays []float64
	for _, sightings := range seen {
		for _, e := range events {
			for sightings[0].newest < e.ID {
				sightings = sightings[1:]
			}
			delays = append(delays, float64(sightings[0].at.Sub(e.Time))/float64(time.Millisecond))
		}
	}
	return quantile(delays, 0.99)
}

// follow reads a page's socket until it closes.
func follow(conn *websocket.Conn, saw func(sighting)) {
	for {
		_, message, err := conn.ReadMessage()
		if err != nil {
			return
		}
		if _, rest, found := bytes.Cut(message, []byte(`id=\"event-`)); found {
			digits, _, _ := bytes.Cut(rest, []byte(`\`))
			if id, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
				saw(sighting{time.Now(), id})
			}
		}
	}
}
