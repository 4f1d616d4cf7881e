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
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
)

const (
	authorityTopic database.Topic = "authority"
	// authorityPoll is how long a lost hint may keep a server on the last authority.
	authorityPoll  = 10 * time.Second
	authorityYears = 30
	// serverDays is the longest that every browser accepts from a private authority.
	serverDays = 824
)

// Authority signs the certificates of this installation's servers, and nothing else.
type Authority struct {
	// MasterKey is the key that unsealed it, and so is known to be this database's.
	MasterKey *Key

	db  *database.DB
	now atomic.Pointer[signer]
}

// signer is the authority as this server last read it.
type signer struct {
	authorities
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// authorities is what the database has of the authority, and of the next one during a rotation.
type authorities struct {
	CaCertificate, CaSealedKey, NextCaCertificate []byte
	FormerCas                                     models.Strings
}

func readAuthorities(db *gorm.DB, locking string) (stored authorities, err error) {
	err = db.Raw("SELECT ca_certificate, ca_sealed_key, next_ca_certificate, former_cas FROM installation " + locking).Scan(&stored).Error
	return stored, err
}

// OpenAuthority unseals the database's authority with the master key at keyPath.
// The first server to start makes both.
func OpenAuthority(ctx context.Context, db *database.DB, keyPath string) (*Authority, error) {
	a := &Authority{MasterKey: &Key{path: keyPath}, db: db}
	return a, db.Transact(ctx, func(tx *database.Tx) error {
		if err := HoldKey(tx); err != nil {
			return err
		}
		stored, err := readAuthorities(tx.DB, "FOR UPDATE")
		if err != nil {
			return err
		}
		keys, err := a.MasterKey.read()
		if errors.Is(err, fs.ErrNotExist) {
			if stored.CaCertificate != nil {
				return fmt.Errorf("this database already has a master key, and %s does not exist: copy master.key there from the first server's data folder", keyPath)
			}
			keys = []fileKey{newKey()}
			err = writeKeyFile(keyPath, keys, nil)
		}
		if err != nil {
			return err
		}
		if stored.CaCertificate == nil {
			certificate, plain, err := newAuthority()
			if err != nil {
				return err
			}
			stored.CaCertificate, stored.CaSealedKey = certificate, seal(keys[len(keys)-1].aead, authorityKey.Of(), plain)
			err = tx.Exec("UPDATE installation SET ca_certificate = ?, ca_sealed_key = ?", stored.CaCertificate, stored.CaSealedKey).Error
			if err != nil {
				return err
			}
		}
		key, err := a.adopt(stored)
		if err != nil {
			return err
		}
		return tx.Exec("UPDATE installation SET master_key_id = ? WHERE master_key_id <> ?", key.id, key.id).Error
	})
}

// adopt has this server sign with what is stored, and returns the master key that opened it.
func (a *Authority) adopt(stored authorities) (fileKey, error) {
	plain, by, err := a.MasterKey.open(authorityKey.Of(), stored.CaSealedKey)
	if err != nil {
		return by, err
	}
	s := &signer{authorities: stored}
	if s.key, err = x509.ParseECPrivateKey(plain); err != nil {
		return by, err
	}
	if s.certificate, err = x509.ParseCertificate(stored.CaCertificate); err == nil {
		a.now.Store(s)
	}
	return by, err
}

// Follow keeps up with rotations until ctx ends, and calls changed when the certificates to trust are others.
// It fails if the master key was rotated to one that this server lacks.
func (a *Authority) Follow(ctx context.Context, log *slog.Logger, changed func() error) error {
	hints, unsubscribe := a.db.Hints.Subscribe(authorityTopic)
	defer unsubscribe()
	for told := a.PEM(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-hints:
		case <-time.After(authorityPoll):
		}
		stored, err := readAuthorities(a.db.Read(ctx), "")
		if err != nil {
			continue // the other loops speak of an outage
		}
		if _, err := a.adopt(stored); err != nil {
			return err
		}
		if now := a.PEM(); now != told {
			if err := changed(); err != nil {
				log.Warn("could not bring the data folder up to date with the certificate authority; trying again", "error", err)
				continue
			}
			told = now
		}
	}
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

// Fingerprint is that of the authority that signs.
func (a *Authority) Fingerprint() string { return protocol.Hash(a.now.Load().CaCertificate) }

func (a *Authority) trusted() [][]byte {
	now := a.now.Load()
	if now.NextCaCertificate == nil {
		return [][]byte{now.CaCertificate}
	}
	return [][]byte{now.CaCertificate, now.NextCaCertificate}
}

// Trusted returns the fingerprints that tokens carry: the authority's and, during a rotation, the next one's.
func (a *Authority) Trusted() (fingerprints []string) {
	for _, certificate := range a.trusted() {
		fingerprints = append(fingerprints, protocol.Hash(certificate))
	}
	return fingerprints
}

// PEM returns the certificates of those, for browsers and curl.
func (a *Authority) PEM() string { return PEM(a.trusted()...) }

// PEM writes certificates as TLS clients read them.
func PEM(certificates ...[]byte) (text string) {
	for _, certificate := range certificates {
		text += string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	}
	return text
}

// Wrote reports whether text is what PEM returned for this database, now or before a rotation.
func (a *Authority) Wrote(text []byte) bool {
	first, _ := pem.Decode(text)
	return first != nil && slices.Contains(append(a.Trusted(), a.now.Load().FormerCas...), protocol.Hash(first.Bytes))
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
	by := a.now.Load()
	leaf, err := x509.CreateCertificate(rand.Reader, template, by.certificate, private.Public(), by.key)
	return &tls.Certificate{Certificate: [][]byte{leaf, by.certificate.Raw}, PrivateKey: private}, err
}
