package docker_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/moby/moby/client"

	"drover/services/docker"
	"drover/services/docker/dockertest"
)

func TestAFailedPullGivesItsCause(t *testing.T) {
	engine := dockertest.Start(t)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		status, code, message := http.StatusNotFound, "MANIFEST_UNKNOWN", "manifest unknown"
		if user, password, _ := r.BasicAuth(); user != "me" || password != "a:b" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			status, code, message = http.StatusUnauthorized, "UNAUTHORIZED", "authentication required"
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"errors": [{"code": %q, "message": %q}]}`, code, message)
	}))
	defer registry.Close()
	private := registry.Listener.Addr().String() + "/app"
	engine.Load(dockertest.Image{Name: private + ":here"})
	for _, c := range []struct {
		image   docker.Image
		cause   string
		lasting bool
	}{
		{docker.Image{Name: private + ":here"}, "", false},
		{docker.Image{Name: private + ":here", Pull: docker.PullAlways}, "unauthorized", true},
		{docker.Image{Name: private, Login: "me:a:b"}, "manifest unknown", true},
		{docker.Image{Name: private, Pull: docker.PullNever}, "not to be pulled", true},
		{docker.Image{Name: "../containers"}, "invalid reference", true},
		{docker.Image{Name: "127.0.0.1:1/app"}, "connection refused", false},
	} {
		_, err := docker.EnsureImage(t.Context(), engine.Client, c.image)
		if (err == nil) != (c.cause == "") || !strings.Contains(fmt.Sprint(err), c.cause) || errors.Is(err, docker.ErrNoImage) != c.lasting {
			t.Errorf("%+v gives %v", c.image, err)
		}
	}
}

func TestConnectUsesTheCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Api-Version", "1.41") }))
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	pair := strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))+ca, "\n", "\r\n")
	for to, fault := range map[docker.Endpoint]string{
		{Address: server.URL, CA: ca, Certificate: pair}:                                        "",
		{Address: " TCP://" + server.Listener.Addr().String() + "/", CA: ca, Certificate: pair}: "",
		{Address: server.URL, Certificate: pair}:                                                "unknown authority",
		{Address: server.URL, CA: ca, Certificate: ca}:                                          "secret:",
		{Address: server.URL, CA: "x"}:                                                          "ca:",
		{Address: "ssh://127.0.0.1"}:                                                            "endpoint:",
		{Address: "unix://relative/path"}:                                                       "endpoint:",
		{}:                                                                                      "endpoint:",
	} {
		engine, err := docker.Connect(to)
		if err == nil {
			_, err = engine.Ping(t.Context(), client.PingOptions{})
		}
		if (err == nil) != (fault == "") || !strings.Contains(fmt.Sprint(err), fault) {
			t.Errorf("%s gives %v, want %q", to.Address, err, fault)
		}
	}
}
