package secrets_test

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"drover/models/protocol"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/secrets"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func keyPath(t *testing.T) string { return filepath.Join(t.TempDir(), "master.key") }

func TestServersThatStartTogetherShareOneAuthority(t *testing.T) {
	t.Parallel()
	db, path := dbtest.New(t), keyPath(t)
	var fingerprints [4]string
	var servers sync.WaitGroup
	for i := range fingerprints {
		servers.Go(func() {
			if a, err := secrets.OpenAuthority(t.Context(), db, path); err != nil {
				t.Error(err)
			} else {
				fingerprints[i] = a.Fingerprint()
			}
		})
	}
	servers.Wait()
	if f := fingerprints[0]; fingerprints != [4]string{f, f, f, f} {
		t.Errorf("got %v", fingerprints)
	}
	if mode := must(os.Stat(path))(t).Mode(); mode != 0o600 {
		t.Errorf("the key's mode is %s", mode)
	}
	var stored struct{ CaSealedKey []byte }
	must(0, db.Read(t.Context()).Raw("SELECT ca_sealed_key FROM installation").Scan(&stored).Error)(t)
	if _, err := x509.ParseECPrivateKey(stored.CaSealedKey); err == nil || len(stored.CaSealedKey) == 0 {
		t.Error("the authority's key is not stored sealed")
	}
}

func TestOnlyItsOwnKeyOpensADatabase(t *testing.T) {
	t.Parallel()
	db, path := dbtest.New(t), keyPath(t)
	first := must(secrets.OpenAuthority(t.Context(), db, path))(t)
	key := strings.TrimSpace(string(must(os.ReadFile(path))(t)))

	must(0, os.Remove(path))(t)
	if _, err := secrets.OpenAuthority(t.Context(), db, path); err == nil || !strings.Contains(err.Error(), "copy master.key") {
		t.Errorf("no key gave %v", err)
	}
	for text, want := range map[string]string{strings.Repeat("ab", 32): "not the master key of this database", key[2:]: "64 hexadecimal digits", "": "64 hexadecimal digits"} {
		must(0, os.WriteFile(path, []byte(text), 0o600))(t)
		if _, err := secrets.OpenAuthority(t.Context(), db, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
	must(0, os.WriteFile(path, []byte(" "+strings.ToUpper(key)+"\r\n"), 0o600))(t)
	if again := must(secrets.OpenAuthority(t.Context(), db, path))(t); again.Fingerprint() != first.Fingerprint() {
		t.Error("the authority changed")
	}
}

func TestAFingerprintTrustsOnlyItsAuthoritysServers(t *testing.T) {
	t.Parallel()
	issue := func() (*secrets.Authority, []*x509.Certificate) {
		a := must(secrets.OpenAuthority(t.Context(), dbtest.New(t), keyPath(t)))(t)
		issued := must(a.Issue([]string{"drover.test", "192.0.2.1"}))(t).Certificate
		return a, []*x509.Certificate{must(x509.ParseCertificate(issued[0]))(t), must(x509.ParseCertificate(issued[1]))(t)}
	}
	ours, own := issue()
	_, other := issue()
	for name, c := range map[string]struct {
		chain   []*x509.Certificate
		trusted bool
	}{
		"its own":                          {own, true},
		"another Drover's":                 {other, false},
		"another's with our authority too": {[]*x509.Certificate{other[0], other[1], own[1]}, false},
	} {
		err := protocol.TLSConfig("any.name.test", ours.Fingerprint()).VerifyConnection(tls.ConnectionState{PeerCertificates: c.chain})
		if (err == nil) != c.trusted {
			t.Errorf("%s: %v", name, err)
		}
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ours.PEM()))
	for host, valid := range map[string]bool{"drover.test": true, "192.0.2.1": true, "other.test": false} {
		if _, err := own[0].Verify(x509.VerifyOptions{Roots: roots, DNSName: host}); (err == nil) != valid {
			t.Errorf("a browser at %s: %v", host, err)
		}
	}
}
