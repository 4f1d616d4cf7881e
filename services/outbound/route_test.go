package outbound

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

// A loopback address stands in for a forbidden one, so that a broken guard reaches only this test's own server.
func TestNeitherANameNorARedirectGetsRoundTheGuard(t *testing.T) {
	forbidden := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the forbidden address was reached") }))
	defer forbidden.Close()
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Fatal("this test needs a second loopback address:", err)
	}
	redirecting := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.RedirectHandler(forbidden.URL, http.StatusFound)}}
	redirecting.Start()
	defer redirecting.Close()
	defer func(usual []netip.Prefix) { metadata = usual }(metadata)
	metadata = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("::1/128")}

	client := http.Client{Transport: Transport(nil)}
	for _, address := range []string{forbidden.URL, strings.Replace(forbidden.URL, "127.0.0.1", "localhost", 1), redirecting.URL} {
		answer, err := client.Get(address)
		if err == nil {
			_ = answer.Body.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "to which Drover does not connect") {
			t.Errorf("%s: got %v, want the guard's refusal", address, err)
		}
	}
}
