package e2e

import (
	"io"
	"net"
	"strings"
	"sync"
)

// relay is a way to the server that can be cut, for agents that the test does not start itself.
type relay struct {
	url string

	mu    sync.Mutex
	conns []net.Conn
	isCut bool
}

func (s *server) startRelay() *relay {
	s.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	return s.relayFrom(listener)
}

func (s *server) relayFrom(listener net.Listener) *relay {
	r, server := &relay{url: "http://" + listener.Addr().String()}, strings.TrimPrefix(s.url, "http://")
	s.t.Cleanup(func() {
		_ = listener.Close()
		r.cut(true)
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			r.serve(conn, server)
		}
	}()
	return r
}

func (r *relay) serve(agent net.Conn, address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isCut {
		_ = agent.Close()
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		_ = agent.Close()
		return
	}
	r.conns = append(r.conns, agent, server)
	carry := func(from, to net.Conn) {
		defer to.Close()
		_, _ = io.Copy(to, from) // either end's failure ends both
	}
	go carry(agent, server)
	go carry(server, agent)
}

// cut ends every connection, and says whether new ones are refused.
func (r *relay) cut(refuse bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		_ = conn.Close()
	}
	r.conns, r.isCut = nil, refuse
}
