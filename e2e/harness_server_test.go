package e2e

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database/dbtest"
)

// server is a running `drover serve`.
type server struct {
	*process
	t *testing.T
	// data is its data folder; url, token and joinToken are what it left there.
	data, url, token, joinToken string
	flags                       []string
}

// startServer starts a server on a new, migrated database of the tests' shared PostgreSQL.
func startServer(t *testing.T, flags ...string) *server {
	t.Helper()
	return startServerIn(t, t.TempDir(), append([]string{"--database-url", dbtest.URL(t)}, flags...)...)
}

// startServerIn starts a server in a data folder. Without --database-url it runs its private PostgreSQL.
func startServerIn(t *testing.T, data string, flags ...string) *server {
	t.Helper()
	s := &server{t: t, data: data, flags: flags}
	s.start("127.0.0.1:0")
	return s
}

func (s *server) start(listen string) {
	s.t.Helper()
	s.process = launch(s.t, command(nil, append([]string{"serve", "--data", s.data, "--listen", listen}, s.flags...)...))
	s.await(s.t, "Drover is serving")
	s.readFolder()
}

func (s *server) readFolder() {
	read := func(name string) string { return strings.TrimSpace(readFile(s.t, filepath.Join(s.data, name))) }
	s.url, s.token, s.joinToken = read("server.url"), read("admin.token"), read("join.token")
}

// restart starts it again on the same port, after stop or kill.
func (s *server) restart() {
	s.t.Helper()
	s.start(strings.TrimPrefix(s.url, "http://"))
}

// loopbackCertificate returns files for --tls-cert and --tls-key.
func loopbackCertificate(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	// httptest has a certificate for 127.0.0.1 that is its own authority.
	lender := httptest.NewTLSServer(http.NotFoundHandler())
	lender.Close()
	pair, dir := lender.TLS.Certificates[0], t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile = writeFile(t, filepath.Join(dir, "cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	keyFile = writeFile(t, filepath.Join(dir, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return certFile, keyFile
}

// answer is an HTTP response, read whole.
type answer struct {
	status int
	header http.Header
	body   string
}

// request calls a path with a token, or with none if that is empty. Headers come as name, value.
func (s *server) request(token, method, path, body string, headers ...string) answer {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	// A server that refuses a large body hangs up, and writing it may fail before the answer is read.
	if len(body) > 64<<10 {
		req.Header.Set("Expect", "100-continue")
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	_, fingerprint := protocol.SplitToken(s.token)
	transport := &http.Transport{TLSClientConfig: protocol.TLSConfig(req.URL.Hostname(), fingerprint), ExpectContinueTimeout: patience, DisableKeepAlives: true}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Header, string(text)}
}

// call makes a request under /api/v1 as the admin, insists on success and decodes the answer.
func call[T any](s *server, method, path, body string) (result T) {
	s.t.Helper()
	got := s.request(s.token, method, "/api/v1"+path, body)
	if got.status/100 != 2 {
		s.t.Fatalf("%s %s: %d %s", method, path, got.status, got.body)
	}
	if got.body != "" {
		if err := json.Unmarshal([]byte(got.body), &result); err != nil {
			s.t.Fatalf("%s %s: %v in %s", method, path, err, got.body)
		}
	}
	return result
}

// items returns one page of a list.
func items[T any](s *server, path string) []T {
	s.t.Helper()
	return call[models.Page[T]](s, http.MethodGet, path, "").Items
}

// try runs a client command as the admin.
func (s *server) try(args ...string) outcome {
	s.t.Helper()
	return finish(s.t, command([]string{"DROVER_URL=" + s.url, "DROVER_TOKEN=" + s.token}, args...))
}

// piping runs a client command with some standard input.
func (s *server) piping(input string, args ...string) outcome {
	s.t.Helper()
	cmd := command(s.adminEnv(), args...)
	cmd.Stdin = strings.NewReader(input)
	return finish(s.t, cmd)
}

// cli runs a client command that must succeed, and returns its standard output.
func (s *server) cli(args ...string) string {
	s.t.Helper()
	got := s.try(args...)
	if got.status != 0 {
		s.t.Fatalf("drover %s: status %d\n%s%s", strings.Join(args, " "), got.status, got.stdout, got.stderr)
	}
	return got.stdout
}

// apply applies a fleet file.
func (s *server) apply(fleet string) {
	s.t.Helper()
	s.cli("apply", "-f", writeFile(s.t, filepath.Join(s.t.TempDir(), "fleet.yaml"), fleet))
}

// awaitNode waits until the one node with a name is as wanted, and returns it.
func (s *server) awaitNode(name, what string, wanted func(models.Node) bool) (node models.Node) {
	s.t.Helper()
	eventually(s.t, name+" is "+what, func() error {
		found := items[models.Node](s, "/nodes?name="+url.QueryEscape(name))
		if len(found) != 1 || !wanted(found[0]) {
			return fmt.Errorf("the list has %+v", found)
		}
		node = found[0]
		return nil
	})
	return node
}

func (s *server) awaitCompliance(name string, status protocol.Status) models.Node {
	s.t.Helper()
	return s.awaitNode(name, string(status), func(n models.Node) bool { return n.Compliance == status })
}

func (s *server) awaitOnline(name string, online bool) models.Node {
	s.t.Helper()
	return s.awaitNode(name, fmt.Sprint("online: ", online), func(n models.Node) bool { return n.Online == online })
}

// agent is a running `drover agent`, confined to root.
type agent struct {
	*process
	t                *testing.T
	name, data, root string
	args             []string
}

// startAgent joins an agent with the server's first join token. It does not wait for it.
func (s *server) startAgent(name string, flags ...string) *agent {
	s.t.Helper()
	a := &agent{t: s.t, name: name, data: s.t.TempDir(), root: s.t.TempDir()}
	a.args = append([]string{"agent", "--server", s.url, "--join-token", s.joinToken, "--name", name, "--data", a.data, "--root", a.root}, flags...)
	a.restart()
	return a
}

// restart starts it again, after stop or kill.
func (a *agent) restart() {
	a.t.Helper()
	a.process = launch(a.t, command(nil, a.args...))
}

// path returns where a managed path really is.
func (a *agent) path(managed string) string { return filepath.Join(a.root, managed) }

// awaitFile waits until a managed file holds text.
func (a *agent) awaitFile(managed, text string) {
	a.t.Helper()
	awaitFile(a.t, a.path(managed), text)
}

func awaitFile(t *testing.T, path, text string) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s holds %q", path, text), func() error {
		got, err := os.ReadFile(path)
		if err == nil && string(got) != text {
			err = fmt.Errorf("it holds %q", got)
		}
		return err
	})
}
