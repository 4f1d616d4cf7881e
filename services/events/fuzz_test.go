package events

import (
	"cmp"
	"testing"

	"drover/services/database/dbtest"
)

func FuzzCursor(f *testing.F) {
	for _, text := range []string{"10:20:12,15", "10:10:_12:14:13_99", "0:0:", "1:2:_"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, ok := Cursor(text).position()
		if !ok {
			return
		}
		if again, ok := p.cursor().position(); !ok || again != p {
			t.Fatalf("%+v is read again as %+v", p, again)
		}
		dbtest.OnlyPlaceholders(t, p.seen.Until(cmp.Or(p.goal, p.seen)))
	})
}
