package caller_test

import (
	"net/http"
	"strings"
	"testing"

	"drover/handlers/caller"
)

func TestOnlyTrustedProxiesSayWhereARequestCameFrom(t *testing.T) {
	proxies, err := caller.ParseProxies([]string{" 10.0.0.0/24, ::1", "127.0.0.1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ peer, header, want string }{
		{"192.0.2.1:5", "198.51.100.1", "192.0.2.1"},
		{"127.0.0.1:5", "", "127.0.0.1"},
		{"[::ffff:127.0.0.1]:5", "198.51.100.1", "198.51.100.1"},
		{"[::1]:5", "203.0.113.9, 198.51.100.1:443 ,10.0.0.7", "198.51.100.1"},
		{"127.0.0.1:5", "10.0.0.9|[2001:db8::1]", "2001:db8::1"},
		{"127.0.0.1:5", "198.51.100.1, unknown, 10.0.0.7", "10.0.0.7"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": strings.Split(c.header, "|")}}
		if got := proxies.Address(r).String(); got != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.peer, c.header, got, c.want)
		}
	}
	if _, err := caller.ParseProxies([]string{"proxy.test"}); err == nil || !strings.Contains(err.Error(), "proxy.test") {
		t.Errorf("a name gave %v", err)
	}
}
