package bench

import (
	"cmp"
	"strings"
	"time"
)

// bareServer is the baseline, with simulated sockets that back off as agents do.
type bareServer struct {
	*browser
	sim simulator
}

func (b *browser) startBare(agents int) *bareServer {
	bare := &bareServer{browser: &browser{server: &server{tb: b.tb, certificate: b.certificate, joinToken: b.joinToken}, client: b.client}}
	bare.start()
	bare.sim = bare.simulate(agents, "-bare")
	bare.sim.awaitStatus("all are connected", func(s Status) bool { return s.Connected == agents })
	return bare
}

func (s *bareServer) start() {
	s.child = launch(s.tb, program("bare", nil, "-certificate", s.certificate, "-listen", cmp.Or(strings.TrimPrefix(s.url, "https://"), "127.0.0.1:0")))
	s.url = s.awaitLine(s.tb)
}

func (s *bareServer) stop() { s.child.stop() }

// broadcast returns how long it takes to send each socket a message and get its reply.
func (s *bareServer) broadcast() time.Duration {
	began := time.Now()
	_, err := s.get("/broadcast")
	check(s.tb, err)
	return time.Since(began)
}
