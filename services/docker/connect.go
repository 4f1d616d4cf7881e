// Package docker connects to a container engine that serves the Docker API, and fetches images.
// It knows no database, so an agent can use it too.
package docker

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/moby/moby/client"

	"drover/models/spec"
	"drover/services/outbound"
)

// Endpoint says how to reach an engine.
type Endpoint struct {
	// Address is unix:///path, tcp://host:port or https://host:port. With a CA or a certificate, tcp:// is TLS too.
	Address string
	// CA is an authority to trust in place of the system's, and Certificate is the client's with its key. Both are PEM.
	CA, Certificate string
}

// Connect returns a client. It makes no request; the first one settles the API's version.
func Connect(to Endpoint) (*client.Client, error) {
	u, err := url.Parse(strings.TrimSpace(to.Address))
	if err != nil {
		u = new(url.URL)
	}
	transport, scheme := outbound.Transport(nil), "http"
	var host string
	switch {
	case u.Scheme == "unix" && u.Host == "" && u.Path != "":
		host = "unix://" + u.Path
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return outbound.Dialer().DialContext(ctx, "unix", u.Path)
		}
	case (u.Scheme == "tcp" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil:
		host = "tcp://" + u.Host + strings.TrimRight(u.Path, "/")
		if u.Scheme == "https" || to.CA != "" || to.Certificate != "" {
			scheme = "https"
			if transport.TLSClientConfig, err = to.tls(); err != nil {
				return nil, err
			}
		}
	default:
		return nil, spec.Invalid("endpoint", "write this as unix:///var/run/docker.sock, tcp://host:2376 or https://host:2376")
	}
	// The transport comes after the host, which would replace its dialer.
	return client.New(client.WithHost(host), client.WithScheme(scheme),
		client.WithHTTPClient(&http.Client{Transport: transport, CheckRedirect: client.CheckRedirect}))
}

func (to Endpoint) tls() (*tls.Config, error) {
	config, err := outbound.Trust(to.CA)
	if err != nil {
		return nil, spec.Invalid("ca", "%v", err)
	}
	if to.Certificate == "" {
		return config, nil
	}
	pair, err := tls.X509KeyPair([]byte(to.Certificate), []byte(to.Certificate))
	if err != nil {
		return nil, spec.Invalid("secret", "this must be a client certificate and its key, both in PEM (%v)", err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

// Said reports whether err is an answer of the engine that holds one of some lower-case phrases.
// Status codes do not tell enough: podman answers 500 to most things, and any web server can answer 404.
func Said(err error, phrases ...string) bool {
	if err == nil || client.IsErrConnectionFailed(err) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	text := strings.ToLower(err.Error())
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// NoContainer reports whether the engine says that a container does not exist.
func NoContainer(err error) bool { return Said(err, "no such container") }
