package web

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"drover/models/protocol"
)

// rationedServer returns the address of a server with one turn, and the settings of an agent and of a person.
func rationedServer(t *testing.T, one turns, patience time.Duration) (address string, agent, person *tls.Config) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Listener = one.ration(server.Listener, &tls.Config{MinVersion: tls.VersionTLS13, Certificates: lender.TLS.Certificates, NextProtos: []string{"h2", "http/1.1"}}, patience)
	server.Start()
	t.Cleanup(server.Close)
	person = lender.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	person.ServerName = "127.0.0.1"
	agent = person.Clone()
	agent.NextProtos = protocol.AgentTLSConfig("", "").NextProtos
	return server.Listener.Addr().String(), agent, person
}

func shakeHands(address string, config *tls.Config) error {
	conn, err := tls.Dial("tcp", address, config)
	if err != nil {
		return err
	}
	return conn.Close()
}

func TestOnlyAgentsWaitForATurn(t *testing.T) {
	one := make(turns, 1)
	address, agent, person := rationedServer(t, one, 200*time.Millisecond)
	one <- struct{}{}
	if err := shakeHands(address, person); err != nil {
		t.Errorf("a person was kept out: %v", err)
	}
	if shakeHands(address, agent) == nil {
		t.Error("an agent got in without a turn")
	}
	<-one
	if err := shakeHands(address, agent); err != nil {
		t.Error(err)
	}
}

// mute sends its hello, and then neither reads nor hangs up.
type mute struct {
	net.Conn
	waiting chan struct{}
	end     <-chan struct{}
}

func (m mute) Read([]byte) (int, error) {
	m.waiting <- struct{}{}
	<-m.end
	return 0, net.ErrClosed
}

func TestStalledAndFailedHandshakesHoldNoTurn(t *testing.T) {
	address, agent, _ := rationedServer(t, make(turns, 1), time.Minute)
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	stalled := mute{conn, make(chan struct{}), t.Context().Done()}
	go func() { _ = tls.Client(stalled, agent).Handshake() }()
	<-stalled.waiting
	if _, err := conn.Read(make([]byte, 1)); err != nil { // the server has answered it
		t.Fatal(err)
	}

	old := agent.Clone()
	old.MaxVersion = tls.VersionTLS12
	if shakeHands(address, old) == nil {
		t.Fatal("an old version was accepted")
	}
	if err := shakeHands(address, agent); err != nil {
		t.Error(err)
	}
}
