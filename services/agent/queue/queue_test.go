package queue

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/uuid"

	"drover/models/protocol"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, maxReports int) *Queue {
	t.Helper()
	q, err := Open(dir)
	must(t, err)
	q.maxReports = maxReports
	return q
}

// report uses the revision to tell one report from another.
func report(configuration byte, revision int) protocol.Report {
	return protocol.Report{ConfigurationID: uuid.UUID{configuration}, Revision: revision}
}

// waiting returns the next batch as number:revision.
func waiting(t *testing.T, q *Queue) string {
	t.Helper()
	batch, err := q.Batch()
	must(t, err)
	var items []string
	for _, r := range batch {
		items = append(items, fmt.Sprintf("%d:%d", r.Seq, r.Revision))
	}
	return strings.Join(items, " ")
}

// Whatever the order of adds, lost batches, lost acks and crashes, no number is
// used twice, and the server stores reports once and in order: all of them if
// there is room, and otherwise at least the last of each configuration.
func TestDeliveryProperty(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			rng, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
			room := []int{MaxReports, 4}[seed%2]
			q := open(t, dir, room)
			stream := q.Stream()
			var (
				added   int
				acked   int64
				stored  []int
				numbers = map[int64]int{}
				newest  = map[byte]int{}
			)
			send := func(arrives, answered bool) {
				batch, err := q.Batch()
				must(t, err)
				for _, r := range batch {
					if was, used := numbers[r.Seq]; used && was != r.Revision {
						t.Fatalf("number %d was given to reports %d and %d", r.Seq, was, r.Revision)
					}
					if numbers[r.Seq] = r.Revision; arrives && r.Seq > acked {
						acked, stored = r.Seq, append(stored, r.Revision)
					}
				}
				if arrives && answered {
					q.Ack(acked)
				}
			}
			for range 80 {
				switch rng.IntN(8) {
				case 0:
					send(rng.IntN(3) > 0, rng.IntN(3) > 0)
				case 1:
					must(t, q.Resume(acked))
				case 2:
					must(t, os.WriteFile(filepath.Join(dir, ".half-written"), []byte("{"), 0o600))
					q = open(t, dir, room)
				default:
					added++
					configuration := byte(rng.IntN(3))
					newest[configuration] = added
					must(t, q.Add(report(configuration, added), rng.IntN(2) == 0))
				}
				if n, _ := Count(dir); n > room {
					t.Fatalf("%d reports wait, with room for %d", n, room)
				}
			}
			send(true, true)
			if n, _ := Count(dir); n != 0 || q.Stream() != stream {
				t.Errorf("%d reports are left in stream %s, which began as %s", n, q.Stream(), stream)
			}
			if !slices.IsSorted(stored) || len(slices.Compact(slices.Clone(stored))) != len(stored) || (room == MaxReports && len(stored) != added) {
				t.Errorf("of %d reports the server stored %v", added, stored)
			}
			for _, revision := range newest {
				if !slices.Contains(stored, revision) {
					t.Errorf("report %d, the last of its configuration, was lost", revision)
				}
			}
		})
	}
}

func TestUneventfulReportsGoFirst(t *testing.T) {
	q := open(t, t.TempDir(), 3)
	must(t, q.Add(report('a', 1), false))
	must(t, q.Add(report('b', 2), true))
	must(t, q.Add(report('b', 3), false))
	must(t, q.Add(report('b', 4), true))
	if got := waiting(t, q); got != "1:1 2:2 4:4" {
		t.Errorf("got %s", got)
	}
	q.maxBytes = 1
	must(t, q.Add(report('b', 5), false))
	if got := waiting(t, q); got != "1:1 5:5" {
		t.Errorf("got %s", got)
	}
}

func TestADiskThatWentBackInTimeLosesNothing(t *testing.T) {
	dir := t.TempDir()
	q := open(t, dir, MaxReports)
	must(t, q.Add(report('a', 1), true))
	waiting(t, q)
	must(t, q.Add(report('a', 2), true))
	must(t, q.Add(report('a', 3), true))
	must(t, q.Resume(2))
	q = open(t, dir, MaxReports)
	must(t, q.Add(report('a', 4), true))
	if got := waiting(t, q); got != "4:2 5:3 6:4" {
		t.Errorf("got %s", got)
	}
	must(t, q.Resume(50))
	must(t, q.Add(report('a', 5), true))
	if got := waiting(t, q); got != "51:5" {
		t.Errorf("got %s", got)
	}
}

func TestDamage(t *testing.T) {
	dir := t.TempDir()
	q := open(t, dir, MaxReports)
	must(t, q.Add(report('a', 1), true))
	must(t, q.Add(report('a', 2), true))
	must(t, os.WriteFile(q.path(2), []byte("{"), 0o600))
	if got := waiting(t, q); got != "1:1" {
		t.Errorf("got %s", got)
	}
	q = open(t, dir, MaxReports)
	must(t, q.Add(report('a', 3), true))
	if got := waiting(t, q); got != "1:1 3:3" {
		t.Errorf("got %s", got)
	}
	must(t, os.WriteFile(filepath.Join(dir, headFile), nil, 0o600))
	if open(t, dir, MaxReports).Stream() == q.Stream() {
		t.Error("a queue that lost its head kept its stream")
	}
}

func TestBatchesKeepToTheProtocolsLimits(t *testing.T) {
	q := open(t, t.TempDir(), MaxReports)
	huge := report('a', 1)
	huge.Resources = slices.Repeat([]protocol.ResourceResult{{Result: protocol.ResultDrifted, Diff: strings.Repeat("<é", protocol.MaxDiff/2)}}, 30)
	many := report('a', 2)
	many.Resources = slices.Repeat([]protocol.ResourceResult{{Result: protocol.ResultDrifted, Name: strings.Repeat("n", 4000)}}, 1500)
	reports := append([]protocol.Report{huge, huge, many}, slices.Repeat([]protocol.Report{report('a', 3)}, protocol.MaxBatch)...)
	for _, r := range reports {
		must(t, q.Add(r, true))
	}
	for left := len(reports); left > 0; {
		batch, err := q.Batch()
		must(t, err)
		frame, _ := json.Marshal(protocol.Message{Reports: &protocol.Reports{Items: batch}})
		if len(batch) == 0 || len(batch) > protocol.MaxBatch || len(frame) > protocol.MaxAgentMessage {
			t.Fatalf("a batch has %d reports in %d bytes", len(batch), len(frame))
		}
		for _, r := range batch {
			if jsonSize(r) > protocol.MaxReport || r.Resources == nil {
				t.Errorf("report %d has %d bytes and %d results", r.Seq, jsonSize(r), len(r.Resources))
			}
			if r.Revision == 1 {
				if diff := r.Resources[0].Diff; len(r.Resources) != 30 || diff == "" || len(diff) > protocol.MaxDiff || !utf8.ValidString(diff) {
					t.Errorf("%d results are left, the first with a diff of %d bytes", len(r.Resources), len(diff))
				}
			}
		}
		q.Ack(batch[len(batch)-1].Seq)
		left -= len(batch)
	}
}
