//go:build long

package e2e

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"drover/services/fleettest"
)

func TestTheLogViewerKeepsEveryLineOfAFloodThroughARestart(t *testing.T) {
	const history, perWrite, writes = 1_000_000, 500, 200
	s, w := startServerWithScribe(t)
	db := w.db.Read(t.Context())
	fleettest.Must(0, db.Exec(`
		INSERT INTO events (time, domain_id, level, kind, actor, actor_kind, subject_name, node_name, message, diff)
		SELECT now() - (? - n) * interval '1 microsecond', ?, 'info', 'test.line', 'drover', 'system', '', '', 'line ' || n, ''
		FROM generate_series(0, ?::int - 1) n`, history, w.admin.DomainID, history).Error)(t)
	fleettest.Must(0, db.Exec("ANALYZE events").Error)(t)
	w.written = history

	b := s.browse(s.token)
	b.open("/logs?kind=test")
	const last = "#log > li:last-child .text"
	b.awaitTexts(last, fmt.Sprint("line ", history-1))
	script[bool](b, watchRows, maxLogRows)
	b.withoutReload(func() {
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for i, tick := 0, time.Tick(100*time.Millisecond); i < writes; i++ {
				<-tick
				w.write(nil, w.next(perWrite)...)
			}
		})
		eventually(t, "it follows the flood", func() error { return holds(script[int](b, "seen.size") > 2000) })
		s.kill()
		b.awaitTexts("#log-state", "Reconnecting")
		s.restart()
		writer.Wait()
		b.awaitTexts(last, fmt.Sprint("line ", w.written-1))
	})
	if faults := script[[]string](b, "faults"); len(faults) > 0 {
		t.Errorf("the window had %q", faults)
	}
	inOrder := script[int](b, `fetch(document.getElementById("log-download").href).then((r) => r.text()).then((file) => {
		let next = 0;
		for (const [, n] of file.matchAll(/ line (\d+) /g)) if (Number(n) !== next++) return -next;
		return next;
	})`)
	if inOrder != w.written {
		t.Errorf("the download has %d lines in order, of %d", inOrder, w.written)
	}
}
