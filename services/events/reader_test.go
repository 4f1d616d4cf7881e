package events_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// fill writes "line 1" to "line n", ten to a microsecond, so that times tie.
func (l timeline) fill(n int) {
	must(0, l.db.Read(l.t.Context()).Exec(`
		INSERT INTO events (time, domain_id, level, kind, actor, actor_kind, subject_name, node_name, message, diff)
		SELECT now() - interval '1 minute' + n / 10 * interval '1 microsecond', ?, 'info', 'test.line', '', '', '', '', 'line ' || n, ''
		FROM generate_series(1, ?::int) n`, l.admin.DomainID, n).Error)(l.t)
}

func (l timeline) write(lines ...models.Event) {
	for i := range lines {
		lines[i].DomainID = l.admin.DomainID
	}
	must(0, l.db.Transact(l.t.Context(), func(tx *database.Tx) error { return events.Record(tx, lines...) }))(l.t)
}

func (l timeline) open(log events.Log, pairs ...string) events.Reader {
	var list query.List
	for i := 0; i < len(pairs); i += 2 {
		list = list.Where(pairs[i], pairs[i+1])
	}
	return must(l.Open(l.admin, log, list.Filter))(l.t)
}

func texts(lines []models.LogLine) (all []string) {
	for _, line := range lines {
		all = append(all, line.Message)
	}
	return all
}

// both reads a log backwards and then as a download, insists that they agree, and returns its lines and how many reads the first took.
func (l timeline) both(r events.Reader) (back []string, reads int) {
	l.t.Helper()
	for w := (models.LogWindow{Older: true}); w.Older; reads++ {
		w = must(r.Before(l.t.Context(), w.From))(l.t)
		back = append(texts(w.Lines), back...)
	}
	var forth []string
	must(0, r.Export(l.t.Context(), func(w models.LogWindow) error {
		forth = append(forth, texts(w.Lines)...)
		return nil
	}))(l.t)
	if !slices.Equal(back, forth) {
		l.t.Errorf("backwards it has %d lines, and forwards %d", len(back), len(forth))
	}
	return back, reads
}

func TestWindowsJoinWithNoGap(t *testing.T) {
	l := newTimeline(t)
	const n = events.ScanLines + 500
	l.fill(n)
	log := events.Timeline(l.admin)

	// These lie on both sides of where a scan ends, in either direction.
	rare := []string{"line 1", "line 500", "line 501", "line 502", "line 49999", "line 50000", "line 50001", "line 50500"}
	if got, reads := l.both(l.open(log, "pattern", "^("+strings.Join(rare, "|")+")$")); !slices.Equal(got, rare) || reads != 2 {
		t.Errorf("%d reads found %q", reads, got)
	}
	var want []string
	for i := 100; i <= n; i += 100 {
		want = append(want, fmt.Sprint("line ", i))
	}
	if got, _ := l.both(l.open(log, "pattern", `00$`)); !slices.Equal(got, want) {
		t.Errorf("it found %d lines of %d", len(got), len(want))
	}

	r := l.open(log)
	first := must(r.After(t.Context(), ""))(t)
	place := first.Lines[150].Place()
	w := must(r.Around(t.Context(), place))(t)
	if got := texts(w.Lines); w.Lost || !w.Older || !w.Newer || got[0] != "line 51" || got[len(got)-1] != "line 250" {
		t.Errorf("around line 151 it has %q", got)
	}
	if next := must(r.After(t.Context(), w.To))(t); next.Lines[0].Message != "line 251" || next.Lost {
		t.Errorf("it goes on with %q", next.Lines[0].Message)
	}
	must(0, l.db.Read(t.Context()).Exec("DELETE FROM events WHERE id <= ?", first.Lines[160].ID).Error)(t)
	if !must(r.Around(t.Context(), place))(t).Lost || !must(r.After(t.Context(), place))(t).Lost {
		t.Error("lines are gone, and it does not say so")
	}
}

func TestAFollowerGetsLateLinesAndMovesWhenFarBehind(t *testing.T) {
	l := newTimeline(t)
	r := l.open(events.Timeline(l.admin), "kind", "test")
	var w models.LogWindow
	must(0, l.db.Transact(t.Context(), func(tx *database.Tx) error {
		err := events.Record(tx, models.Event{Kind: "test.line", Message: "late"}.By(l.admin))
		l.record(l.admin, "test.line", "prompt")
		w = must(r.Before(t.Context(), ""))(t)
		return err
	}))(t)
	l.record(l.admin, "test.line", "next")
	if got := texts(must(r.Since(t.Context(), w.Cursor, w.From, w.To))(t).Lines); !slices.Equal(got, []string{"late"}) {
		t.Errorf("a paused reader of %q got %q", texts(w.Lines), got)
	}
	news := must(r.Since(t.Context(), w.Cursor, w.From, ""))(t)
	if got := texts(news.Lines); !slices.Equal(got, []string{"late", "next"}) || news.Moved {
		t.Errorf("a follower got %q", got)
	}
	l.fill(events.WindowLines + 1)
	if w = must(r.Since(t.Context(), news.Cursor, "", ""))(t); !w.Moved || !w.Older || w.Lines[len(w.Lines)-1].Message != "next" {
		t.Errorf("far behind, it got %q", texts(w.Lines))
	}
}

func TestOutputIsFilteredLineByLineWithoutItsEscapes(t *testing.T) {
	l := newTimeline(t)
	node := models.NodeRef{ID: uuid.New(), Name: "rack-1"}
	l.write(
		models.Event{Kind: models.InstallOutputEvent, Message: "done", Diff: "start\n\x1b[1;31mERROR\x1b[0m: no disk\n\x1b]0;title\x1b\\warning: slow\n0 errors\ndone"}.On(node),
		models.Event{Kind: models.InstallOutputEvent, Message: "alone"}.On(node),
		models.Event{Kind: models.InstallOutputEvent, Message: "another's"}.On(models.NodeRef{ID: uuid.New()}),
	)
	for _, c := range []struct {
		field, value string
		want         int
	}{
		{"source", "RACK-1,other", 6}, {"source", "other", 0}, {"level", "error", 1}, {"level", "warning,error", 2}, {"q", "error: NO", 1},
		{"q", "31m", 0}, {"q", "title", 0}, {"pattern", "^ERROR: no", 1}, {"pattern", "^warning", 1}, {"since", "1h", 6}, {"until", "1h", 0},
		{"since", "1 hour ago", 6}, {"since", "2001-03-01 09:00 Europe/Berlin", 6}, {"until", "2001-03-01 09:00 UTC", 0},
	} {
		if got, _ := l.both(l.open(events.InstallOutput(l.admin, node.ID), c.field, c.value)); len(got) != c.want {
			t.Errorf("%s=%s found %q", c.field, c.value, got)
		}
	}
}

func TestTheDatabaseFindsWhatAPatternMatches(t *testing.T) {
	l := newTimeline(t)
	random := rand.New(rand.NewPCG(8, 3))
	some := func(n int, from ...string) (text string) {
		for range 1 + random.IntN(n) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	var lines []models.Event
	for range 60 {
		lines = append(lines, models.Event{Kind: "test.line", Message: some(6, "a", "b", "B", "é", "É", "1", " ", "\n", ".", "?", "'", `\`, "😀")})
	}
	l.write(lines...)
	for range 200 {
		pattern := some(5, "a", "b", "é", ".", `\.`, `\?`, `\\`, "'", `\d`, `\W`, `\s`, `\b`, `\B`, "^", "$", `\A`, `\z`, "[^a]", `\p{Lu}`, "(a|b)", "()", "|", "*", "+?", "?", "{2}", "(?i)", "(?s)")
		finder, fault := regexp.Compile("(?m)" + pattern)
		page, err := l.List(t.Context(), l.admin, query.List{}.Where("kind", "test").Where("pattern", pattern))
		if err != nil || fault != nil {
			if _, alone := regexp.Compile(pattern); (err == nil) != (alone == nil) {
				t.Errorf("%q: Go says %v, and the filter %v", pattern, alone, err)
			}
			continue
		}
		want := slices.DeleteFunc(messages(lines), func(text string) bool { return !finder.MatchString(text) })
		slices.Reverse(want)
		if got := messages(page.Items); !slices.Equal(got, want) {
			t.Errorf("%q found %q, want %q", pattern, got, want)
		}
	}
	for pattern, want := range map[string]string{"a(b": "missing closing )", `(a)\1`: "invalid escape", "(a{30}b){33}": "repeats too much", strings.Repeat("a", 513): "at most 512"} {
		if _, err := l.Open(l.admin, events.Timeline(l.admin), query.List{}.Where("pattern", pattern).Filter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: %v", pattern, err)
		}
	}
}
