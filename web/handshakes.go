package web

import (
	"crypto/tls"
	"errors"
	"net"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"drover/models/protocol"
)

// maxHandshakeWait ends before an agent gives up, so that no turn is spent on one that has left.
const maxHandshakeWait = 15 * time.Second

var errNoTurn = errors.New("too many agents are connecting")

// turns is a semaphore with room for the handshakes that may compute at once.
type turns chan struct{}

// newTurns leaves a processor for everything else.
func newTurns() turns { return make(turns, max(1, runtime.GOMAXPROCS(0)-1)) }

// ration returns a TLS listener on which agents' handshakes take turns, and other clients pass.
// Otherwise a fleet that connects at once fills the scheduler: every query's answer then
// queues behind thousands of handshakes, with its locks held, and most of those time out.
func (t turns) ration(inner net.Listener, config *tls.Config, patience time.Duration) net.Listener {
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if !slices.Contains(hello.SupportedProtos, protocol.AgentALPN) {
			return nil, nil
		}
		select {
		case t <- struct{}{}:
		case <-time.After(patience):
			return nil, errNoTurn
		}
		hello.Conn.(*rationedConn).held.Store(&t)
		// A goroutine that is handed a turn runs next, and a chain of them would overtake all other work.
		runtime.Gosched()
		return nil, nil
	}
	return tls.NewListener(rationedListener{inner}, config)
}

type rationedListener struct{ net.Listener }

func (l rationedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &rationedConn{Conn: conn}, nil
}

// rationedConn gives its turn back before it next touches the network, so a slow client holds none.
type rationedConn struct {
	net.Conn
	held atomic.Pointer[turns]
}

func (c *rationedConn) yield() {
	if t := c.held.Swap(nil); t != nil {
		<-*t
	}
}

func (c *rationedConn) Read(p []byte) (int, error) {
	c.yield()
	return c.Conn.Read(p)
}

func (c *rationedConn) Write(p []byte) (int, error) {
	c.yield()
	return c.Conn.Write(p)
}

func (c *rationedConn) Close() error {
	c.yield()
	return c.Conn.Close()
}
