package protocol

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"testing"
	"time"
)

func TestAPinnedAuthorityIsTrustedWhateverTheClockSays(t *testing.T) {
	for _, years := range []int{-60, 60} {
		public, private, _ := ed25519.GenerateKey(nil) // it never fails
		from := time.Now().AddDate(years, 0, 0)
		sign := func(template, parent *x509.Certificate) *x509.Certificate {
			template.NotBefore, template.NotAfter = from, from.AddDate(2, 0, 0)
			raw, err := x509.CreateCertificate(rand.Reader, template, parent, public, private)
			if err == nil {
				template, err = x509.ParseCertificate(raw)
			}
			if err != nil {
				t.Fatal(err)
			}
			return template
		}
		authority := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
		authority.Subject.CommonName = "authority"
		authority = sign(authority, authority)
		chain := []*x509.Certificate{sign(&x509.Certificate{DNSNames: []string{"drover.test"}}, authority), authority}
		for pinned, trusted := range map[string]bool{Hash(authority.Raw): true, "old." + Hash(authority.Raw): true, "old.next": false, "": false} {
			if err := verify(chain, "drover.test", pinned); (err == nil) != trusted {
				t.Errorf("%d years off, pinning %q gave %v", years, pinned, err)
			}
		}
	}
}
