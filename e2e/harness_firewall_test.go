package e2e

import (
	"bytes"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
)

// What a firewall's file can say. The first word is what happens to the agent's
// connections, and the second whether before or after it has reported on that file.
const (
	closeBefore = "close before"
	closeAfter  = "close after"
	dropBefore  = "drop before"
	dropAfter   = "drop after"
)

// firewall is a proxy between one agent and its server, which obeys a file that the agent manages.
type firewall struct {
	file, server string

	mu    sync.Mutex
	conns []net.Conn
	// cutBy is the file's text that has cut the agent off, and waived the one that a person has overruled.
	cutBy, waived string
}

// startAgentBehind starts an agent that reaches the server only through a firewall with a managed file.
func (s *server) startAgentBehind(name, managed string) (*agent, *firewall) {
	s.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	a := s.startAgent(name, "--server", "http://"+listener.Addr().String())
	f := &firewall{file: a.path(managed), server: strings.TrimPrefix(s.url, "http://")}
	s.t.Cleanup(func() {
		_ = listener.Close()
		f.waive()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go f.serve(conn)
		}
	}()
	return a, f
}

func (f *firewall) serve(agent net.Conn) {
	server, err := net.Dial("tcp", f.server)
	if err != nil {
		_ = agent.Close()
		return
	}
	f.mu.Lock()
	f.conns = append(f.conns, agent, server)
	f.mu.Unlock()
	go f.carry(server, agent)
	f.carry(agent, server)
}

func (f *firewall) carry(from, to net.Conn) {
	defer from.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		cutBy := f.judge(buffer[:n])
		if cutBy == "" {
			_, _ = to.Write(buffer[:n]) // the other direction meets any error
		}
		// A firewall that drops does not even let a hang-up through.
		if strings.HasPrefix(cutBy, "close") || err != nil && cutBy == "" {
			_ = to.Close()
			return
		} else if err != nil {
			return
		}
	}
}

// judge returns the rule that keeps some bytes from passing, if there is one.
func (f *firewall) judge(data []byte) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	text, _ := os.ReadFile(f.file) // without the file there is no rule
	// The server's frames are not masked, and it sends either of these only once it has stored the report.
	reported := bytes.Contains(data, []byte(`{"ack"`)) || bytes.Contains(data, []byte(`{"request"`))
	if rule := string(text); rule != f.waived && (strings.Contains(rule, "before") || strings.Contains(rule, "after") && reported) {
		f.cutBy = rule
	}
	return f.cutBy
}

func (f *firewall) awaitCut(t *testing.T) {
	t.Helper()
	eventually(t, "the firewall cuts its agent off", func() error { return holds(f.judge(nil) != "") })
}

// waive lets the agent connect again, as a person at the machine would.
func (f *firewall) waive() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, conn := range f.conns {
		_ = conn.Close()
	}
	f.conns, f.waived, f.cutBy = nil, f.cutBy, ""
}
