package agent

import (
	"context"
	"net"
	"net/netip"
	"reflect"
	"sync"

	"drover/models/protocol"
	"drover/services/agent/supervisor"
)

// plugins ties a supervisor to the agent. There is none until the agent has a reason for one.
// After the start, only the link touches it, but for posted.
type plugins struct {
	supervisor *supervisor.Supervisor
	// life ends when the agent stops, and session when the connection from local does.
	life, session context.Context
	local         netip.Addr

	mu     sync.Mutex
	posted *supervisor.Status
}

func (a *agent) startPlugins(ctx context.Context) {
	a.plugins.life = ctx
	a.supervise(a.id.Supervisor != "" || supervisor.Remains(a.dir) || supervisor.Asked(a.cache.Manifest()))
}

func (a *agent) awaitPlugins() {
	if s := a.plugins.supervisor; s != nil {
		s.Wait()
	}
}

// supervise gives the cached manifest to the supervisor, which it first makes if one is needed.
// It does not go by way of the engine, so that no plugin waits for a long run.
func (a *agent) supervise(needed bool) {
	p := &a.plugins
	if p.supervisor == nil {
		if !needed {
			return
		}
		p.supervisor = supervisor.New(p.life, supervisor.Config{
			Node: a.id.NodeID, DataDir: a.dir, Offer: a.id.Supervisor, Settings: a.id.Supervision, Observe: a.id.Observe,
			Mask: &a.mask, Log: a.log, Changed: a.postPlugins, Printed: a.outputs.raise,
		})
		if p.session != nil {
			p.supervisor.Connected(p.session, p.local)
		}
	}
	snapshot, _ := a.cache.Load() // the engine logs a failure, and an empty snapshot removes nothing
	p.supervisor.Give(snapshot, a.removed.Load())
}

// tellPlugins says that there is a connection from local, for as long as session lasts.
func (a *agent) tellPlugins(session context.Context, local net.Addr) {
	p := &a.plugins
	if tcp, ok := local.(*net.TCPAddr); ok {
		p.session, p.local = session, tcp.AddrPort().Addr().Unmap()
	}
	if p.supervisor != nil {
		p.supervisor.Connected(p.session, p.local)
	}
}

// postPlugins passes the supervisor's news to the status and the link.
func (a *agent) postPlugins() {
	p := &a.plugins
	p.mu.Lock()
	defer p.mu.Unlock()
	if status, ready := p.supervisor.Status(); ready && !reflect.DeepEqual(status, p.posted) {
		p.posted = status
		a.board.update(func(s *Status) { s.Supervisor = status })
		a.outputs.raise()
	}
}

// sendPlugins sends the supervisor's report if the server lacks it, and the output that is due.
func (s *session) sendPlugins() error {
	if s.plugins.supervisor == nil {
		return nil
	}
	if report := s.plugins.supervisor.Report(); !reflect.DeepEqual(report, s.toldPlugins) {
		if s.toldPlugins = report; report != nil {
			if err := s.wire.send(protocol.Message{Supervisor: report}); err != nil {
				return err
			}
		}
	}
	for _, output := range s.plugins.supervisor.Output() {
		if err := s.wire.send(protocol.Message{PluginOutput: &output}); err != nil {
			return err
		}
	}
	return nil
}
