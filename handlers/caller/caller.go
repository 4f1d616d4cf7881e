// Package caller says where each request comes from, and ends it when its caller's access is revoked.
package caller

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/models/spec"
	"drover/services/auth"
)

// UserAgent starts that header in the command line's requests.
const UserAgent = "drover/"

// lastWords is how long a revoked request has to say why it ends.
const lastWords = 2 * time.Second

// Proxies are the networks whose X-Forwarded-For is believed.
type Proxies []netip.Prefix

// ParseProxies reads addresses and networks. An entry may hold several.
func ParseProxies(entries []string) (proxies Proxies, _ error) {
	for _, word := range strings.Fields(strings.Join(spec.SplitList(strings.Join(entries, ",")), " ")) {
		network, err := netip.ParsePrefix(word)
		if address, isOne := parseAddress(word); isOne {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%s is not an address or a network such as 10.0.0.0/24", spec.Quote(word))
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

// parseAddress also takes one with a port, as some proxies write it.
func parseAddress(text string) (netip.Addr, bool) {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if withPort, portErr := netip.ParseAddrPort(text); portErr == nil {
		address, err = withPort.Addr(), nil
	}
	return address.Unmap().WithZone(""), err == nil
}

// Address returns the nearest hop that is no trusted proxy. Whatever stands before it in the header is that hop's own claim.
func (p Proxies) Address(r *http.Request) netip.Addr {
	address, _ := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, ok := parseAddress(hop)
		if !ok || !slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) }) {
			break
		}
		address = before
	}
	return address
}

// Handler serves each request under a context from auth.Service.Begin.
func Handler(access *auth.Service, proxies Proxies, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, end := access.Begin(r.Context(), auth.Caller{
			Address: proxies.Address(r), CLI: strings.HasPrefix(r.UserAgent(), UserAgent),
			// It fails only for a connection that has closed.
			Cut:        func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(lastWords)) },
			RetryAfter: func(seconds int) { w.Header().Set("Retry-After", strconv.Itoa(seconds)) },
		})
		defer end()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
