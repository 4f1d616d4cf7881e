package chore

import (
	"fmt"
	"strings"
	"sync"

	"drover/models/protocol"
)

// The room for the start of the output and for its end, which leaves some for the note between them.
const (
	headRoom = protocol.MaxChoreOutput / 4
	tailRoom = protocol.MaxChoreOutput - headRoom - 100
)

// transcript keeps the first and the last lines of any amount of output.
type transcript struct {
	mu        sync.Mutex
	head      strings.Builder
	tail      []string
	tailBytes int
	dropped   int
}

func (t *transcript) add(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if line += "\n"; len(t.tail) == 0 && t.head.Len()+len(line) <= headRoom {
		t.head.WriteString(line)
		return
	}
	t.tail, t.tailBytes = append(t.tail, line), t.tailBytes+len(line)
	for t.tailBytes > tailRoom {
		t.tail, t.tailBytes, t.dropped = t.tail[1:], t.tailBytes-len(t.tail[0]), t.dropped+1
	}
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	gap := ""
	if t.dropped > 0 {
		gap = fmt.Sprintf("[lines left out: %d]\n", t.dropped)
	}
	return t.head.String() + gap + strings.Join(t.tail, "")
}
