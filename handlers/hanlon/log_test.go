package hanlon

import "testing"

func TestSpan(t *testing.T) {
	for milliseconds, want := range map[int64]string{0: "0 sec", 59_999: "59 sec", 60_000: "60.0 sec", 61_000: "1.0 min", 90_000: "1.5 min", 7_200_000: "120.0 min"} {
		if got := span(milliseconds); got != want {
			t.Errorf("%d ms is %q, want %q", milliseconds, got, want)
		}
	}
}
