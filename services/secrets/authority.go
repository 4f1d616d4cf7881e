package secrets

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	"drover/models/protocol"
	"drover/services/database"
)

const (
	authorityPurpose = "certificate authority"
	authorityYears   = 30
	// serverDays is the longest that every browser accepts from a private authority.
	serverDays = 824
)

// Authority signs the certificates of this installation's servers, and nothing else.
type Authority struct {
	// MasterKey is the key that unsealed it, and so is known to be this database's.
	MasterKey *Key

	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// OpenAuthority unseals the database's authority with the master key at keyPath.
// The first server to start makes both.
func OpenAuthority(ctx context.Context, db *database.DB, keyPath string) (*Authority, error) {
	return database.Try(ctx, db, false, func(tx *database.Tx) (*Authority, error) {
		var stored struct{ CaCertificate, CaSealedKey []byte }
		if err := tx.Raw("SELECT ca_certificate, ca_sealed_key FROM installation FOR UPDATE").Scan(&stored).Error; err != nil {
			return nil, err
		}
		key, err := loadKey(keyPath, stored.CaCertificate == nil)
		if err != nil {
			return nil, err
		}
		if stored.CaCertificate == nil {
			certificate, plain, err := newAuthority()
			if err != nil {
				return nil, err
			}
			stored.CaCertificate, stored.CaSealedKey = certificate, key.Seal(authorityPurpose, plain)
			err = tx.Exec("UPDATE installation SET ca_certificate = ?, ca_sealed_key = ?", stored.CaCertificate, stored.CaSealedKey).Error
			if err != nil {
				return nil, err
			}
		}
		plain, err := key.Open(authorityPurpose, stored.CaSealedKey)
		if err != nil {
			return nil, err
		}
		a := &Authority{MasterKey: key}
		if a.key, err = x509.ParseECPrivateKey(plain); err != nil {
			return nil, err
		}
		a.certificate, err = x509.ParseCertificate(stored.CaCertificate)
		return a, err
	})
}

func newAuthority() (certificate, key []byte, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Drover authority " + rand.Text()[:8]},
		NotBefore:             time.Now().AddDate(-1, 0, 0),
		NotAfter:              time.Now().AddDate(authorityYears, 0, 0),
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
		MaxPathLenZero:        true,
	}
	if certificate, err = x509.CreateCertificate(rand.Reader, template, template, private.Public(), private); err != nil {
		return nil, nil, err
	}
	key, err = x509.MarshalECPrivateKey(private)
	return certificate, key, err
}

// Fingerprint is what tokens carry, so that their holders know the server.
func (a *Authority) Fingerprint() string { return protocol.Hash(a.certificate.Raw) }

// PEM returns the authority's certificate, for browsers and curl.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// Issue returns a server certificate for these names and addresses, followed by the authority's own.
func (a *Authority) Issue(hosts []string) (*tls.Certificate, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Drover server"},
		NotBefore:   time.Now().AddDate(0, 0, -1),
		NotAfter:    time.Now().AddDate(0, 0, serverDays-1),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	leaf, err := x509.CreateCertificate(rand.Reader, template, a.certificate, private.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{leaf, a.certificate.Raw}, PrivateKey: private}, err
}
