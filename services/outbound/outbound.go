// Package outbound is the one way in which the server connects to an address that a user gave.
package outbound

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// metadata holds the addresses, beyond the link-local ones, at which clouds hand out their machines' credentials.
var metadata = []netip.Prefix{netip.MustParsePrefix("100.100.100.200/32"), netip.MustParsePrefix("fd00:ec2::/64"), netip.MustParsePrefix("fd20:ce::254/128")}

// nat64 holds the addresses that a gateway turns into the IPv4 address at their end.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// Allowed refuses an address that is link-local, multicast or a cloud's metadata service.
func Allowed(addr netip.Addr) error {
	addr = addr.Unmap().WithZone("")
	if b := addr.As16(); nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(b[12:]))
	}
	refused := addr.IsLinkLocalUnicast() || addr.IsMulticast()
	for _, prefix := range metadata {
		refused = refused || prefix.Contains(addr)
	}
	if refused {
		return fmt.Errorf("%s is a link-local, multicast or metadata address, to which Drover does not connect", addr)
	}
	return nil
}

// AllowedHost is Allowed for a host as it was typed, to refuse early. A name passes: Dialer judges what it resolves to.
func AllowedHost(host string) error {
	if addr, err := netip.ParseAddr(host); err == nil {
		return Allowed(addr)
	}
	return nil
}

// Dialer checks each address after its name is resolved, so neither a name nor a redirect gets round it.
func Dialer() *net.Dialer {
	return &net.Dialer{Timeout: 10 * time.Second, Control: func(network, address string, _ syscall.RawConn) error {
		if network == "unix" {
			return nil
		}
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return Allowed(target.Addr())
	}}
}

// Transport connects by Dialer, and never by a proxy, which would hide the address from it.
func Transport(config *tls.Config) *http.Transport {
	return &http.Transport{
		DialContext: Dialer().DialContext, TLSClientConfig: config, TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute,
	}
}

// Trust returns the TLS settings that trust only the authorities in a PEM text or, if that is empty, the system's.
func Trust(pem string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if pem == "" {
		return config, nil
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(pem)) {
		return nil, errors.New("this is not a certificate in PEM, which starts with -----BEGIN CERTIFICATE-----")
	}
	return config, nil
}
