package faults

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/google/uuid"

	"drover/models/protocol"
)

// wiretap records the reports that one agent has sent, and how far a server has acknowledged them.
type wiretap struct {
	name    string
	history *history

	mu     sync.Mutex
	stream uuid.UUID
	sent   map[int64]protocol.Report
	acked  int64
}

func (w *wiretap) listen() (requests, answers io.Writer) {
	return &frames{take: w.take}, &frames{take: w.take}
}

func (w *wiretap) take(frame []byte) {
	var m protocol.Message
	if err := json.Unmarshal(frame, &m); err != nil {
		w.history.violate(harnessFailed, "the tap on %s cannot read a message: %v", w.name, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case m.Hello != nil:
		if w.stream != uuid.Nil && w.stream != m.Hello.Stream {
			w.history.violate(reportLost, "%s lost its queue, and began another", w.name)
		}
		w.stream = m.Hello.Stream
	case m.Welcome != nil:
		w.acked = max(w.acked, m.Welcome.Acked)
	case m.Ack != nil:
		w.acked = max(w.acked, m.Ack.Seq)
	case m.Reports != nil:
		for _, report := range m.Reports.Items {
			if first, again := w.sent[report.Seq]; again && !first.Time.Equal(report.Time) {
				w.history.violate(reportLost, "%s gave the number %d to two reports", w.name, report.Seq)
			}
			w.sent[report.Seq] = report
		}
	}
}

// repairKey tells a stored report from others. It is empty unless the run repaired something, since only those are all kept.
func repairKey(r protocol.Report) string {
	if !slices.ContainsFunc(r.Resources, func(res protocol.ResourceResult) bool { return res.Result == protocol.ResultRepaired }) {
		return ""
	}
	results, _ := json.Marshal(r.Resources) // they came as JSON
	return fmt.Sprintf("revision %d of %s, %d ms, results %.6x", r.Revision, r.ConfigurationID, r.DurationMS, sha256.Sum256(results))
}

// frames finds the messages in one direction of a websocket, and ignores any other HTTP.
type frames struct {
	take             func([]byte)
	begun, websocket bool
	rest, message    []byte
}

func (f *frames) Write(p []byte) (int, error) {
	f.rest = append(f.rest, p...)
	if !f.begun {
		head, body, whole := bytes.Cut(f.rest, []byte("\r\n\r\n"))
		if whole {
			f.begun, f.websocket, f.rest = true, bytes.Contains(head, []byte("Upgrade: websocket")), body
		}
	}
	for more := f.websocket; more; {
		more = f.next()
	}
	return len(p), nil
}

// next takes one frame, if all of it has come. RFC 6455 has the layout in section 5.2.
func (f *frames) next() bool {
	if len(f.rest) < 2 {
		return false
	}
	final, control, masked := f.rest[0]&0x80 != 0, f.rest[0]&0x08 != 0, f.rest[1]&0x80 != 0
	size, at := int(f.rest[1]&0x7f), 2
	if digits := map[int]int{126: 2, 127: 8}[size]; digits > 0 {
		if at += digits; len(f.rest) < at {
			return false
		}
		size = 0
		for _, digit := range f.rest[2:at] {
			size = size<<8 | int(digit)
		}
	}
	var mask [4]byte
	if masked {
		copy(mask[:], f.rest[at:])
		at += len(mask)
	}
	if len(f.rest) < at+size {
		return false
	}
	payload := f.rest[at : at+size]
	if f.rest = f.rest[at+size:]; control {
		return true
	}
	for i, b := range payload {
		f.message = append(f.message, b^mask[i%len(mask)])
	}
	if final {
		f.take(f.message)
		f.message = nil
	}
	return true
}
