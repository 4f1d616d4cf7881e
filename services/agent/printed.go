package agent

import (
	"strings"
	"sync"
	"time"

	"drover/models/protocol"
)

// staleOutput is how long output may wait for a connection. Later, it would pass for news on the timeline.
const staleOutput = time.Minute

// printed gathers what programs print into the next message. It keeps the
// newest lines that fit, so that a program never waits for the server.
type printed struct {
	ready signal

	mu    sync.Mutex
	parts []protocol.Output
	size  int
	last  time.Time
}

func newPrinted() *printed { return &printed{ready: make(signal, 1)} }

func (p *printed) add(configuration, resource, line string) {
	defer p.ready.raise()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.expire()
	if n := len(p.parts); n == 0 || p.parts[n-1].Configuration != configuration || p.parts[n-1].Resource != resource {
		p.parts = append(p.parts, protocol.Output{Configuration: configuration, Resource: resource})
	}
	p.parts[len(p.parts)-1].Text += line + "\n"
	p.size, p.last = p.size+len(line)+1, time.Now()
	for p.size > protocol.MaxOutputText || len(p.parts) > protocol.MaxOutputParts {
		oldest := &p.parts[0]
		dropped, rest, _ := strings.Cut(oldest.Text, "\n")
		oldest.Text, p.size = rest, p.size-len(dropped)-1
		if oldest.Dropped++; rest == "" {
			p.parts = p.parts[1:]
		}
	}
}

func (p *printed) expire() {
	if time.Since(p.last) > staleOutput {
		p.parts, p.size = nil, 0
	}
}

func (p *printed) take() []protocol.Output {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.expire()
	parts := p.parts
	p.parts, p.size = nil, 0
	return parts
}
