package protocol

import "testing"

func TestServerURL(t *testing.T) {
	for raw, want := range map[string]string{
		"HTTP://127.0.0.1:8420/":       "http://127.0.0.1:8420",
		"http://[::1]:1":               "http://[::1]:1",
		"http://localhost":             "http://localhost",
		"https://drover.test/sub/":     "https://drover.test/sub",
		"http://drover.test":           "",
		"http://localhost.drover.test": "",
		"drover.test:8420":             "",
		"https://me:pw@drover.test":    "",
	} {
		if got, err := ServerURL(raw + " \r\n"); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", raw, got, err, want)
		}
	}
}
