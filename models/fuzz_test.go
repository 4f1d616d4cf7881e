package models

import (
	"strings"
	"testing"
	"time"
)

func FuzzPlace(f *testing.F) {
	f.Add(string(LogLine{Event: Event{ID: 7, Time: time.Unix(1_800_000_000, 1000)}, Part: 2}.Place()))
	f.Add(strings.Repeat("f", 31))
	f.Fuzz(func(t *testing.T, text string) {
		at, id, part, ok := Place(text).Split()
		if again := (LogLine{Event: Event{ID: id, Time: at}, Part: int(part)}).Place(); ok && again != Place(text) {
			t.Fatalf("it is written again as %s", again)
		}
	})
}
