package copies

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/runner"
)

// listeners is a backend whose copies are sockets, and whose calls can be made to fail.
type listeners struct {
	t       *testing.T
	mu      sync.Mutex
	copies  map[Name]*Copy
	sockets map[Name]net.Listener
	down    bool
	changes int
}

var errDown = errors.New("down")

func (l *listeners) Instances(context.Context) ([]uuid.UUID, error) { return nil, nil }
func (l *listeners) Admit(runner.Instance) error                    { return nil }
func (l *listeners) Fetch(context.Context, runner.Instance) error   { return nil }
func (l *listeners) Forget(uuid.UUID) error                         { return nil }

func (l *listeners) Output(context.Context, uuid.UUID, Name, int, bool, func(protocol.PluginLine)) error {
	return nil
}

func (l *listeners) List(context.Context, uuid.UUID) (list []Copy, _ error) {
	if l.down {
		return nil, errDown
	}
	for _, c := range l.copies {
		list = append(list, *c)
	}
	return list, nil
}

func (l *listeners) Start(_ context.Context, _ runner.Instance, name Name, at Address) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for other, c := range l.copies {
		if other == name || c.Running && other.Generation == name.Generation && other.Slot == name.Slot {
			l.t.Errorf("%s is started beside %s", name, other)
		}
	}
	socket, err := net.Listen("tcp", netip.AddrPortFrom(at.Listen, uint16(at.Port)).String())
	if err == nil {
		l.copies[name], l.sockets[name] = &Copy{Name: name, Address: at, Running: true}, socket
		l.changes++
	}
	return err
}

func (l *listeners) Stop(_ context.Context, _ uuid.UUID, name Name) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c := l.copies[name]; c.Running {
		c.Running, c.Exit = false, &Exit{Code: 1}
		l.changes++
		return l.sockets[name].Close()
	}
	return nil
}

func (l *listeners) Delete(_ context.Context, _ uuid.UUID, name Name) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.copies, name)
	l.changes++
	return nil
}

func (l *listeners) running() (names []Name) {
	for name, c := range l.copies {
		if c.Running {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b Name) int { return (a.Generation-b.Generation)*1000 + a.Slot - b.Slot })
	return names
}

// world is an engine with a clock of the test's.
type world struct {
	*listeners
	engine *Engine
	now    time.Time
	want   runner.Instance
}

func newWorld(t *testing.T) *world {
	w := &world{listeners: &listeners{t: t, copies: map[Name]*Copy{}, sockets: map[Name]net.Listener{}}, now: time.Unix(0, 0)}
	w.want.Copies, w.want.Run.PluginSettings = 1, spec.PluginSettings{Protocol: spec.SpeakTCP}.Over(spec.PluginSettings{})
	w.restart()
	t.Cleanup(func() {
		if w.down = false; w.engine.Remove(context.Background(), w.want.ID) != nil || len(w.copies) > 0 {
			t.Errorf("%d copies are left", len(w.copies))
		}
	})
	return w
}

func (w *world) restart() {
	w.engine = New(w.listeners, Network{Host: "127.0.0.78"})
	w.engine.now = func() time.Time { return w.now }
}

func (w *world) second(frozen bool) protocol.InstanceStatus {
	w.now = w.now.Add(time.Second)
	status, _ := w.engine.Keep(w.t.Context(), w.want, frozen)
	w.engine.jobs.running.Wait()
	return status
}

func TestAnyHistoryEndsWithTheWantedCopies(t *testing.T) {
	for seed := range uint64(40) {
		w, random, frozen := newWorld(t), rand.New(rand.NewPCG(seed, 0)), false
		for range 60 {
			switch running := w.running(); random.IntN(14) {
			case 0:
				w.want.Generation++
			case 1:
				w.want.Copies = 1 + random.IntN(4)
			case 2:
				frozen = !frozen
			case 3:
				w.down = !w.down
			case 4:
				w.restart()
			case 5:
				w.want.Probe++
			case 6, 7:
				if len(running) > 0 {
					_ = w.Stop(t.Context(), w.want.ID, running[random.IntN(len(running))])
				}
			case 8:
				if len(running) > 0 {
					_ = w.sockets[running[random.IntN(len(running))]].Close() // it hangs
				}
			}
			before := w.changes
			if w.second(frozen); (frozen || w.down) && w.changes != before {
				t.Fatalf("seed %d: something changed while frozen or blind", seed)
			}
		}
		w.down = false
		var status protocol.InstanceStatus
		for range 130 {
			status = w.second(false)
		}
		running := w.running()
		if status.State != spec.InstanceActive || status.Ready != w.want.Copies || len(status.Endpoints) != w.want.Copies ||
			len(running) != w.want.Copies || running[0].Generation != w.want.Generation || len(w.copies) > 2*w.want.Copies {
			t.Fatalf("seed %d: it ends as %+v, with %v running of %d", seed, status, running, len(w.copies))
		}
	}
}

func TestRestartsBackOffUntilACopyIsSteady(t *testing.T) {
	w := newWorld(t)
	crash := func() (seconds int) {
		_ = w.Stop(t.Context(), w.want.ID, w.running()[0])
		for w.second(false); len(w.running()) == 0; seconds++ {
			w.second(false)
		}
		return seconds
	}
	for len(w.running()) == 0 {
		w.second(false)
	}
	var waits []int
	for range 9 {
		waits = append(waits, crash())
	}
	for range 62 {
		w.second(false)
	}
	if waits = append(waits, crash()); !slices.Equal(waits, []int{0, 1, 2, 4, 8, 16, 32, 60, 60, 0}) {
		t.Errorf("it waited %v seconds", waits)
	}
}

func TestWhereCopiesListen(t *testing.T) {
	for _, c := range []struct {
		network              Network
		host, listen, probed string
	}{
		{Network{Local: func() netip.Addr { return netip.MustParseAddr("192.0.2.7") }}, "192.0.2.7", "192.0.2.7", "192.0.2.7:1"},
		{Network{Host: "127.0.0.2"}, "127.0.0.2", "127.0.0.2", "127.0.0.2:1"},
		{Network{Host: "localhost"}, "localhost", "127.0.0.1", "127.0.0.1:1"},
		{Network{Host: "web-1.example.com"}, "web-1.example.com", "0.0.0.0", "127.0.0.1:1"},
		{Network{Host: "203.0.113.9"}, "203.0.113.9", "0.0.0.0", "127.0.0.1:1"},
		{Network{Host: "2001:db8::9"}, "2001:db8::9", "::", "[::1]:1"},
		{Network{Remote: "engine"}, "engine", "0.0.0.0", "engine:1"},
	} {
		at, err := c.network.address()
		if at.Port = 1; err != nil || at.Host != c.host || at.Listen.String() != c.listen || c.network.target(at) != c.probed {
			t.Errorf("%+v gives %+v, %v, probed at %s", c.network, at, err, c.network.target(at))
		}
	}
}
