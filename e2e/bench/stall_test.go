package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"drover/models/protocol"
)

// stall connects an agent that asks for all its contents again and again, and reads none of them.
func (s *server) stall(number int) {
	fleet, err := New(Config{Server: s.url, JoinToken: s.joinToken})
	check(s.tb, err)
	m := newMachine(fleet, number)
	check(s.tb, m.enrol(s.tb.Context()))
	conn, resp, err := fleet.dialer.Dial("ws"+strings.TrimPrefix(s.url, "http")+protocol.PathConnect, http.Header{"Authorization": {"Bearer " + m.credential}})
	check(s.tb, err)
	check(s.tb, resp.Body.Close())
	s.tb.Cleanup(func() { conn.Close() })
	check(s.tb, conn.WriteJSON(protocol.Message{Hello: &protocol.Hello{Protocol: protocol.Version, Facts: m.facts(), Stream: m.stream}}))
	var fetch protocol.Fetch
	// It waits for the node, and for two templates with their configurations.
	for len(fetch.Hashes) < 5 {
		var message protocol.Message
		if check(s.tb, conn.ReadJSON(&message)); message.Manifest != nil {
			fetch.Hashes = nil
			for _, section := range message.Manifest.Sections {
				fetch.Hashes = append(fetch.Hashes, section.Hash)
			}
		}
	}
	frame, err := json.Marshal(protocol.Message{Fetch: &fetch})
	check(s.tb, err)
	for range stalledFetches {
		check(s.tb, conn.WriteMessage(websocket.TextMessage, frame))
	}
}

// Each stalled agent asks for far more than the kernel buffers for a socket.
const stalledFetches, stalledBytes = 50, 900_000

func TestAgentsThatStopReadingCostLittleAndDelayNobody(t *testing.T) {
	t.Parallel()
	const agents, stalled = 10, 30
	b := startServer(t, fleetFile).signIn()
	sim, _ := b.join(agents)
	_, err := b.request(http.MethodPut, "/api/v1/templates/large",
		fmt.Sprintf(`{"States": [{"ResourceType": "File", "Properties": {"DestinationPath": "/large", "Contents": "%s"}}]}`, bytes.Repeat([]byte("x"), stalledBytes)))
	check(t, err)
	_, err = b.request(http.MethodPut, "/api/v1/configurations/large", `{"template": "large", "rollout": "none", "targets": {"all": true}}`)
	check(t, err)
	sim.awaitStatus("all have the large one", func(s Status) bool { return s.Acked == 2*agents })

	before := b.heap()
	for i := range stalled {
		b.stall(1000 + i)
	}
	for range 20 {
		b.change(sim, agents)
	}
	// One copy of the content for each would be 36 MB.
	if grown := b.heap() - before; grown > stalled*stalledBytes/2 {
		t.Errorf("%d stalled agents hold %.0f MB", stalled, grown/(1<<20))
	}
	if status := sim.status(); status.Retries > 0 {
		t.Errorf("the other agents stand at %+v", status)
	}
}
