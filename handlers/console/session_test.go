package console

import "testing"

func TestSigningInLeadsOnlyToThisSite(t *testing.T) {
	for next, want := range map[string]string{
		"":                      "/",
		"/nodes?q=a+b":          "/nodes?q=a+b",
		"nodes":                 "/",
		"https://example.com/x": "/",
		"//example.com/x":       "/",
		"///example.com":        "/",
		`/\example.com`:         "/%5Cexample.com",
		"/\t/example.com":       "/",
		"javascript:alert(1)":   "/",
	} {
		if got := localAddress(next); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
}
