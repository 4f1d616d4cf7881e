package web

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCertificateFilesMayComeFromWindows(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	want := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(want.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	save := func(kind string, der []byte) string {
		file, text := filepath.Join(t.TempDir(), "saved.pem"), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
		if err := os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	got, err := loadPair(save("CERTIFICATE", want.Certificate[0]), save("PRIVATE KEY", key))
	if err != nil || !bytes.Equal(got.Certificate[0], want.Certificate[0]) {
		t.Errorf("the certificate was not read: %v", err)
	}
}
