package web

import "testing"

func TestMachinesAreStrandedOnlyIfTheyBootFromAfarAndJoinOnLoopback(t *testing.T) {
	for urls, want := range map[[2]string]bool{
		{"http://[::]:8026", "http://127.0.0.1:8420"}:         true,
		{"http://192.0.2.1:8026", "https://localhost:8420"}:   true,
		{"http://127.0.0.1:8026", "http://127.0.0.1:8420"}:    false,
		{"http://192.0.2.1:8026", "https://drover.test:8420"}: false,
	} {
		if got := strands(urls[0], urls[1]); got != want {
			t.Errorf("%v: got %v", urls, got)
		}
	}
}
