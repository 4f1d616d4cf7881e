package web

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// ballastBytes are never touched, and so take no memory. Without them a small heap is collected for every few pages.
	ballastBytes = 32 << 20
	// A server is quiet if it allocates less than quietBytes in quietTime. It then returns what it holds unused, if that is more than spareBytes.
	quietTime  = 15 * time.Second
	quietBytes = 16 << 20
	spareBytes = 32 << 20
)

// tendMemory gives back what a storm has left behind. Go would keep as much again as is in use, for good.
func (s *server) tendMemory(ctx context.Context) error {
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	var before uint64
	for wasQuiet := false; ; {
		metrics.Read(samples)
		allocated, live, held := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()+samples[3].Value.Uint64()
		quiet := allocated-before < quietBytes
		// What was live at a storm's last collection may not be any more, so the first quiet look always collects.
		if quiet && (held > live+spareBytes || !wasQuiet && live > ballastBytes+spareBytes) {
			// The database's processes keep the most that they ever needed, too.
			s.db.Pool.Reset()
			debug.FreeOSMemory()
		}
		before, wasQuiet = allocated, quiet
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(quietTime):
		}
	}
}
