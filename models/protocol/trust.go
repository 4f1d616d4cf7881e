package protocol

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// SplitToken separates a token's secret from the fingerprint of Drover's
// certificate authority, which rides behind it after a dot. While the
// authority is being rotated, the next one's follows after another dot.
// What comes with pasting is left out: quotes, "Bearer", and the breaks of a wrapped line.
func SplitToken(token string) (secret, fingerprint string) {
	words := strings.FieldsFunc(token, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Quotation_Mark, unicode.Cf) })
	if len(words) > 1 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	secret, fingerprint, _ = strings.Cut(strings.Join(words, ""), ".")
	return secret, fingerprint
}

// PinToken undoes SplitToken.
func PinToken(secret string, fingerprints []string) string {
	return strings.Join(append([]string{secret}, fingerprints...), ".")
}

// Fingerprints separates those that SplitToken returns together.
func Fingerprints(joined string) []string {
	return strings.FieldsFunc(joined, func(r rune) bool { return r == '.' })
}

// ServerURL returns a server's URL ready to have a route added to it, if a secret may be sent there.
func ServerURL(raw string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "":
		return "", errors.New("this must be a URL such as https://drover.example.com:8420")
	case u.User != nil || u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
		return "", errors.New("the URL takes no user name, query or fragment")
	case u.Scheme == "http" && !OnLoopback(u):
		return "", fmt.Errorf("plain http is allowed only on loopback, because anyone on the way could take over your machines: use https://%s", u.Host)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// OnLoopback reports whether a URL leads only to the machine on which it is used.
func OnLoopback(u *url.URL) bool {
	return strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}

// TLSConfig returns how a client checks the server at host. It trusts the
// authority with this fingerprint under any name, because that authority signs
// nothing but Drover's own servers, and otherwise the system's authorities as usual.
func TLSConfig(host, fingerprint string) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: true, // VerifyConnection does the checking
		VerifyConnection: func(state tls.ConnectionState) error {
			return verify(state.PeerCertificates, host, fingerprint)
		},
	}
}

// AgentALPN is offered in an agent's TLS hello, and never chosen. It lets a busy
// server put agents, which try again, behind people before it spends anything on them.
const AgentALPN = "drover-agent"

// AgentTLSConfig is TLSConfig for an agent.
func AgentTLSConfig(host, fingerprint string) *tls.Config {
	config := TLSConfig(host, fingerprint)
	config.NextProtos = []string{"http/1.1", AgentALPN}
	return config
}

func verify(chain []*x509.Certificate, host, fingerprint string) error {
	if len(chain) == 0 || host == "" {
		return errors.New("the server showed no certificate, or its URL has no host")
	}
	opts := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, cert := range chain[1:] {
		if slices.Contains(Fingerprints(fingerprint), Hash(cert.Raw)) {
			opts.Roots = x509.NewCertPool()
			opts.Roots.AddCert(cert)
			opts.DNSName = ""
			// A machine with a flat clock battery must still reach its server.
			opts.CurrentTime = chain[0].NotBefore
			break
		}
		opts.Intermediates.AddCert(cert)
	}
	if _, err := chain[0].Verify(opts); err != nil {
		return fmt.Errorf("the server's certificate is from neither the authority in the token nor one that this system trusts "+
			"(after a rotation, a token needs the ending that `drover authority show` prints, and an agent `drover agent trust`): %w", err)
	}
	return nil
}
