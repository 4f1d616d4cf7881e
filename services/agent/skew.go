package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"drover/services/agent/durable"
	"drover/services/agent/pause"
)

const (
	clockFile = "clock.json"
	// tolerated is how far the machine's clock may be from the server's, and still be believed.
	tolerated = time.Minute
)

// fix is what the server's clock said at a moment.
type fix struct {
	Server time.Time    `json:"server"`
	At     pause.Moment `json:"at"`
}

// serverClock lets windows and schedules keep the server's time on a machine whose clock is wrong.
type serverClock struct {
	last atomic.Pointer[fix]
	// stored says that the fix is on disk.
	stored atomic.Bool
}

// skew returns what to add to the machine's clock, which is nothing if that is about right.
func (c *serverClock) skew() time.Duration {
	f := c.last.Load()
	if f == nil {
		return 0
	}
	now := pause.Now()
	if skew := f.Server.Add(now.Since(f.At)).Sub(now.Wall); skew.Abs() > tolerated {
		return skew
	}
	return 0
}

func (a *agent) loadClock() {
	var f fix
	if durable.ReadJSON(filepath.Join(a.dir, clockFile), &f) == nil && !f.Server.IsZero() {
		a.clock.last.Store(&f)
		a.clock.stored.Store(true)
	}
}

// checkClock returns the skew. Once the machine's clock has been put right, the stored fix goes: after a reboot it would bring the error back.
func (a *agent) checkClock() time.Duration {
	skew := a.clock.skew()
	if skew == 0 && a.clock.stored.Swap(false) {
		if err := os.Remove(filepath.Join(a.dir, clockFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			a.log.Warn("cannot forget the server's time", "error", err)
		}
	}
	return skew
}

// setClock takes the time from a Welcome. It is stored only if it is needed, for a start without the server.
func (a *agent) setClock(server time.Time) {
	if server.IsZero() {
		return
	}
	before, f := a.clock.skew(), &fix{server, pause.Now()}
	a.clock.last.Store(f)
	skew := a.checkClock()
	if skew != 0 {
		a.log.Warn("this machine's clock is wrong, so windows and schedules go by the server's", "behind_by", skew.Round(time.Second))
		if err := durable.WriteJSON(filepath.Join(a.dir, clockFile), f); err != nil {
			a.log.Warn("cannot store the server's time", "error", err)
		}
		a.clock.stored.Store(true)
	}
	if skew != before {
		a.inputs.raise()
	}
}

// release ends a session's hold on a clock that was right. A virtual machine that is stopped
// for a while loses uptime, and then its own clock is the better one.
func (c *serverClock) release() {
	if f := c.last.Load(); f != nil && f.Server.Sub(f.At.Wall).Abs() <= tolerated {
		c.last.Store(nil)
	}
}
