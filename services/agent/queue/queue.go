// Package queue keeps reports on disk until the server has acknowledged them.
//
// Each report is a file whose name is its number. Beside them, the head records
// the highest number ever handed out for sending. Only a report at or below
// that mark, or one with a newer report behind it, is ever removed, so the
// next number can be worked out after a crash at any point.
package queue

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/durable"
)

// The cap on a queue. The newest report of each configuration is kept even beyond it.
const (
	MaxReports = 2000
	MaxBytes   = 64 << 20
)

const (
	headFile = "head"
	suffix   = ".json"
	// batchBytes leaves room in a frame for what surrounds the reports and for their numbers.
	batchBytes = protocol.MaxAgentMessage - 16<<10
)

// Queue is safe for concurrent use.
type Queue struct {
	dir                  string
	maxReports, maxBytes int

	mu      sync.Mutex
	head    head
	entries []entry // oldest first
}

type head struct {
	Stream uuid.UUID `json:"stream"`
	Sent   int64     `json:"sent"`
}

// record is a report's file. It holds no number, so that renaming it renumbers it.
type record struct {
	Eventful bool            `json:"eventful"`
	Report   protocol.Report `json:"report"`
}

// entry is what stays in memory of a record.
type entry struct {
	seq           int64
	size          int
	configuration uuid.UUID
	eventful      bool
}

// Open returns the queue in dir, which it makes if need be.
func Open(dir string) (*Queue, error) {
	if err := durable.Mkdir(dir); err != nil {
		return nil, err
	}
	q := &Queue{dir: dir, maxReports: MaxReports, maxBytes: MaxBytes}
	intact := durable.ReadJSON(filepath.Join(dir, headFile), &q.head) == nil && q.head.Stream != uuid.Nil
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		seq, ok := number(file.Name())
		if !ok {
			if file.Name() != headFile {
				_ = os.Remove(filepath.Join(dir, file.Name())) // half-written when the agent died
			}
			continue
		}
		// A damaged record keeps its number until Batch reaches it.
		r, size, _ := q.read(seq)
		q.entries = append(q.entries, entry{seq, size, r.Report.ConfigurationID, r.Eventful})
	}
	if !intact {
		// Nothing says which numbers were used, so start a stream in which none was.
		return q, q.setHead(head{Stream: uuid.New()})
	}
	return q, nil
}

// Count returns how many reports wait in dir. It changes nothing, so another process may own the queue.
func Count(dir string) (int, error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	return len(slices.DeleteFunc(files, func(f fs.DirEntry) bool {
		_, ok := number(f.Name())
		return !ok
	})), err
}

// Stream names this queue's numbering.
func (q *Queue) Stream() uuid.UUID {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.head.Stream
}

// Add numbers a report and returns once it is on disk. A full queue first
// drops reports that are not eventful, which is to say that told nothing new.
func (q *Queue) Add(report protocol.Report, eventful bool) error {
	data, err := json.Marshal(record{eventful, Fit(report)})
	if err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	seq := q.last() + 1
	if err := durable.Write(q.path(seq), data, 0o600); err != nil {
		return err
	}
	q.entries = append(q.entries, entry{seq, len(data), report.ConfigurationID, eventful})
	q.trim()
	return nil
}

// Batch returns as many of the oldest reports as one message holds. They stay queued until Ack.
func (q *Queue) Batch() ([]protocol.Report, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var batch []protocol.Report
	var damaged []int64
	total, sent := 0, q.head.Sent
	for _, e := range q.entries {
		if len(batch) == protocol.MaxBatch || (len(batch) > 0 && total+e.size > batchBytes) {
			break
		}
		sent = max(sent, e.seq)
		r, _, err := q.read(e.seq)
		switch {
		case errors.Is(err, errDamaged):
			damaged = append(damaged, e.seq)
		case err != nil:
			return nil, err
		default:
			r.Report.Seq = e.seq
			batch, total = append(batch, r.Report), total+e.size
		}
	}
	if err := q.setHead(head{q.head.Stream, sent}); err != nil {
		return nil, err
	}
	q.drop(func(e entry) bool { return slices.Contains(damaged, e.seq) })
	return batch, nil
}

// Ack drops the reports that were sent, up to seq.
func (q *Queue) Ack(seq int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.drop(func(e entry) bool { return e.seq <= min(seq, q.head.Sent) })
}

// Resume takes the last number that the server has stored. One that was never
// sent from this disk means that the disk went back in time: what waits is then
// numbered afresh, or the server would take it for reports that it already has.
func (q *Queue) Resume(acked int64) error {
	q.Ack(acked)
	q.mu.Lock()
	defer q.mu.Unlock()
	if acked <= q.head.Sent {
		return nil
	}
	// Newest first, so that a crash half-way keeps the order.
	base := max(acked, q.last())
	for i, e := range slices.Backward(q.entries) {
		seq := base + int64(i) + 1
		if err := os.Rename(q.path(e.seq), q.path(seq)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		q.entries[i].seq = seq
	}
	if err := durable.SyncDir(q.dir); err != nil {
		return err
	}
	return q.setHead(head{q.head.Stream, acked})
}

// trim brings the queue within its cap.
func (q *Queue) trim() {
	count, bytes := len(q.entries), 0
	newest := map[uuid.UUID]int64{}
	for _, e := range q.entries {
		bytes += e.size
		newest[e.configuration] = e.seq
	}
	for _, eventful := range []bool{false, true} {
		q.drop(func(e entry) bool {
			if (count <= q.maxReports && bytes <= q.maxBytes) || e.eventful != eventful || newest[e.configuration] == e.seq {
				return false
			}
			count, bytes = count-1, bytes-e.size
			return true
		})
	}
}

// drop asks about each entry, oldest first, and removes those chosen.
func (q *Queue) drop(chosen func(entry) bool) {
	kept := q.entries[:0]
	for _, e := range q.entries {
		if chosen(e) {
			_ = os.Remove(q.path(e.seq)) // one that stays is dropped by Resume after a restart
		} else {
			kept = append(kept, e)
		}
	}
	q.entries = kept
}

// last is the highest number in use.
func (q *Queue) last() int64 {
	if len(q.entries) == 0 {
		return q.head.Sent
	}
	return max(q.head.Sent, q.entries[len(q.entries)-1].seq)
}

func (q *Queue) setHead(h head) error {
	if h == q.head {
		return nil
	}
	if err := durable.WriteJSON(filepath.Join(q.dir, headFile), h); err != nil {
		return err
	}
	q.head = h
	return nil
}

var errDamaged = errors.New("the report is lost or damaged")

func (q *Queue) read(seq int64) (r record, size int, err error) {
	data, err := os.ReadFile(q.path(seq))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && json.Unmarshal(data, &r) != nil) {
		return record{}, 0, errDamaged
	}
	return r, len(data), err
}

// path pads the number so that names sort in order.
func (q *Queue) path(seq int64) string {
	return filepath.Join(q.dir, fmt.Sprintf("%019d%s", seq, suffix))
}

func number(name string) (int64, bool) {
	digits, ok := strings.CutSuffix(name, suffix)
	seq, err := strconv.ParseInt(digits, 10, 64)
	return seq, ok && err == nil
}
