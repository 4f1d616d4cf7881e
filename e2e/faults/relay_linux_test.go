package faults

import (
	"io"
	"net"
	"sync"
	"testing"
	"time"
)

// weather is what a relay does with its traffic.
type weather int

const (
	fair weather = iota
	// cut ends every connection, and refuses new ones.
	cut
	// stalled holds everything back, and delivers it late.
	stalled
	// deaf delivers requests and loses their answers, so the caller cannot know what was done. It ends in a cut.
	deaf
)

// relay stands between a client and its server.
type relay struct {
	address string
	dial    func() (net.Conn, error)
	// tap returns what sees one connection's requests and answers.
	tap func() (requests, answers io.Writer)

	spell   sync.Mutex
	changed *sync.Cond
	weather weather
	conns   map[net.Conn]bool
}

func noTap() (requests, answers io.Writer) { return io.Discard, io.Discard }

func startRelay(t *testing.T, dial func() (net.Conn, error), tap func() (requests, answers io.Writer)) (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &relay{address: listener.Addr().String(), dial: dial, tap: tap, changed: sync.NewCond(new(sync.Mutex)), conns: map[net.Conn]bool{}}
	t.Cleanup(func() {
		_ = listener.Close()
		r.set(cut)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.serve(client)
		}
	}()
	return r, nil
}

func (r *relay) serve(client net.Conn) {
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	if r.weather != cut {
		if server, err := r.dial(); err == nil {
			r.conns[client], r.conns[server] = true, true
			requests, answers := r.tap()
			go r.carry(io.TeeReader(client, requests), server, false)
			go r.carry(io.TeeReader(server, answers), client, true)
			return
		}
	}
	_ = client.Close()
}

func (r *relay) carry(from io.Reader, to net.Conn, answers bool) {
	buffer := make([]byte, 32<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = from.Read(buffer)
		r.changed.L.Lock()
		for r.weather == stalled {
			r.changed.Wait()
		}
		lost := answers && r.weather == deaf
		r.changed.L.Unlock()
		if err == nil && !lost {
			_, err = to.Write(buffer[:n])
		}
	}
	_ = to.Close()
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	delete(r.conns, to)
}

func (r *relay) set(w weather) {
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	if w == cut || r.weather == deaf {
		for conn := range r.conns {
			_ = conn.Close()
		}
	}
	r.weather = w
	r.changed.Broadcast()
}

// suffer has a spell of bad weather, after any that is under way.
func (r *relay) suffer(w weather, length time.Duration) {
	r.spell.Lock()
	defer r.spell.Unlock()
	r.set(w)
	time.Sleep(length)
	r.set(fair)
}
