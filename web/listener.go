package web

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"drover/handlers/cli"
	"drover/models/spec"
	"drover/services/secrets"
)

// listener is the port for people and agents.
type listener struct {
	net.Listener
	// url is how others reach it, and localURL how commands on this machine do.
	url, localURL string
	// ownCertificate says that others are shown a certificate from Drover's own authority.
	ownCertificate bool

	encrypted bool
	hosts     []string
}

func listen(opts cli.ServerOptions) (*listener, error) {
	advertised, err := parseAdvertised(opts.AdvertiseURL)
	if err != nil {
		return nil, err
	}
	tcp, err := net.Listen("tcp", listenAddress(opts.Listen))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	addr := tcp.Addr().(*net.TCPAddr)
	l := &listener{Listener: tcp, encrypted: !addr.IP.IsLoopback() || opts.TLSCert != ""}
	l.ownCertificate = l.encrypted && opts.TLSCert == ""

	public, local := addr.IP.String(), addr.IP.String()
	if addr.IP.IsUnspecified() {
		hostname, _ := os.Hostname() // localhost will do for a machine without one
		public, local = cmp.Or(hostname, "localhost"), "127.0.0.1"
	}
	scheme := "http://"
	if l.encrypted {
		scheme = "https://"
	}
	port := strconv.Itoa(addr.Port)
	l.url, l.localURL = scheme+net.JoinHostPort(public, port), scheme+net.JoinHostPort(local, port)
	l.hosts = []string{public, local, "localhost"}
	if advertised != nil {
		l.url, l.hosts = advertised.Scheme+"://"+advertised.Host, append(l.hosts, advertised.Hostname())
	}
	if opts.TLSCert != "" {
		// Someone else's certificate is good only for the public name.
		l.localURL = l.url
	}
	return l, nil
}

// listenAddress reads a flag. A port alone takes the harmless meaning.
func listenAddress(text string) string {
	address := strings.TrimSpace(text)
	if _, err := strconv.ParseUint(address, 10, 16); err == nil {
		return "127.0.0.1:" + address
	}
	return address
}

func parseAdvertised(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery != "" || u.User != nil {
		return nil, errors.New("--advertise-url is a scheme, a host and perhaps a port, as in https://drover.example.com:8420")
	}
	return u, nil
}

// secure puts TLS on the listener, unless it is plain HTTP on loopback.
func (l *listener) secure(opts cli.ServerOptions, authority *secrets.Authority) error {
	if !l.encrypted {
		return nil
	}
	c := &certificates{life: 365 * 24 * time.Hour, signer: authority.Fingerprint, load: func() (*tls.Certificate, error) { return authority.Issue(l.hosts) }}
	if opts.TLSCert != "" {
		c = &certificates{life: time.Minute, load: func() (*tls.Certificate, error) { return loadPair(opts.TLSCert, opts.TLSKey) }}
	}
	if _, err := c.get(nil); err != nil {
		return fmt.Errorf("load the TLS certificate: %w", err)
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: c.get, NextProtos: []string{"h2", "http/1.1"}}
	l.Listener = newTurns().ration(l.Listener, config, maxHandshakeWait)
	return nil
}

// loadPair reads the files as text, since a byte order mark would hide the first block of each.
func loadPair(certFile, keyFile string) (*tls.Certificate, error) {
	var texts [2][]byte
	for i, file := range []string{certFile, keyFile} {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if texts[i], err = spec.Text(file, data); err != nil {
			return nil, fmt.Errorf("%s is not in PEM, which is text that starts with -----BEGIN", file)
		}
	}
	pair, err := tls.X509KeyPair(texts[0], texts[1])
	return &pair, err
}

// certificates loads the certificate again now and then, so that a renewal needs no restart.
type certificates struct {
	load func() (*tls.Certificate, error)
	life time.Duration
	// signer, if set, names who would sign a new one. When that changes, it is loaded at once.
	signer func() string

	mu      sync.Mutex
	current *tls.Certificate
	loaded  time.Time
	signed  string
}

func (c *certificates) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var signer string
	if c.signer != nil {
		signer = c.signer()
	}
	if time.Since(c.loaded) > c.life || signer != c.signed {
		// Files caught half-way through a renewal are no reason to turn clients away.
		if fresh, err := c.load(); err == nil {
			c.current = fresh
		} else if c.current == nil {
			return nil, err
		}
		c.loaded, c.signed = time.Now(), signer
	}
	return c.current, nil
}
