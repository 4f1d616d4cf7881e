package bench

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"drover/e2e/built"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/database/dbtest"
)

// patience bounds every wait. It is a limit for a stuck run, not a measure of speed.
const patience = 5 * time.Minute

// programs is the folder of the built server and simulator.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "drover-bench-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(programs)
	if err := built.Programs(programs, "drover", "./simulator", "./bare"); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// child is a running program.
type child struct {
	cmd  *exec.Cmd
	done chan struct{}
	// first and line are the first and last that it printed on standard output.
	first, line atomic.Pointer[string]
}

func program(name string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(programs, name), args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), built.Env, "DROVER_POSTGRES_BIN=" + os.Getenv("DROVER_POSTGRES_BIN")}, env...)
	return cmd
}

func launch(tb testing.TB, cmd *exec.Cmd) *child {
	tb.Helper()
	c := &child{cmd: cmd, done: make(chan struct{})}
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.StdoutPipe()
	check(tb, err)
	check(tb, cmd.Start())
	go func() {
		defer close(c.done)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			c.first.CompareAndSwap(nil, new(lines.Text()))
			c.line.Store(new(lines.Text()))
		}
		_ = cmd.Wait()
	}()
	tb.Cleanup(func() {
		c.stop()
		built.NoRace(tb, complaints.String())
		if text := complaints.String(); tb.Failed() || strings.Contains(text, "level=ERROR") {
			tb.Errorf("%s printed:\n%s", filepath.Base(cmd.Path), text)
		}
	})
	return c
}

func (c *child) stop() {
	_ = c.cmd.Process.Signal(syscall.SIGTERM)
	defer time.AfterFunc(patience, func() { _ = c.cmd.Process.Kill() }).Stop()
	<-c.done
}

// await waits until check passes, for as long as the child runs.
func (c *child) await(tb testing.TB, what string, check func() error) {
	tb.Helper()
	deadline := time.After(patience)
	for err := check(); err != nil; err = check() {
		select {
		case <-time.After(25 * time.Millisecond):
		case <-c.done:
			tb.Fatalf("%s exited before %s: %v", filepath.Base(c.cmd.Path), what, err)
		case <-deadline:
			tb.Fatalf("waiting until %s: %v", what, err)
		}
	}
}

// awaitLine returns the first line that it has printed, once there is one.
func (c *child) awaitLine(tb testing.TB) string {
	tb.Helper()
	c.await(tb, "it prints", func() error {
		if c.line.Load() == nil {
			return errors.New("it has printed nothing")
		}
		return nil
	})
	return *c.first.Load()
}

// server is `drover serve` as it is shipped, on TLS and its private PostgreSQL.
type server struct {
	*child
	tb   testing.TB
	data string
	// certificate is a file that also holds the key. The tokens carry the fingerprint of its authority.
	certificate, fingerprint string
	url, token, joinToken    string
	flags                    []string
	// profiler is the URL of its profiles.
	profiler string
	db       *database.DB
	changes  int
}

// startServer starts an empty server and applies a fleet file.
func startServer(tb testing.TB, fleet string) *server {
	tb.Helper()
	return startServerIn(tb, tb.TempDir(), fleet)
}

func startServerIn(tb testing.TB, data, fleet string) *server {
	tb.Helper()
	s := &server{tb: tb, data: data}
	s.certificate, s.fingerprint = newCertificate(tb)
	s.start("127.0.0.1:0")
	if out, err := program("drover", []string{"DROVER_URL=" + s.url, "DROVER_TOKEN=" + s.token}, "apply", "-f", fleet).CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, out)
	}
	return s
}

func (s *server) start(listen string) {
	s.tb.Helper()
	args := []string{"serve", "--data", s.data, "--listen", listen, "--profile-listen", "127.0.0.1:0", "--tls-cert", s.certificate, "--tls-key", s.certificate}
	s.child = launch(s.tb, program("drover", nil, append(args, s.flags...)...))
	s.profiler = strings.TrimPrefix(s.awaitLine(s.tb), "Profiles are at ")
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(s.data, name))
		check(s.tb, err)
		return strings.TrimSpace(string(text))
	}
	token := func(name string) string {
		secret, _ := protocol.SplitToken(read(name))
		return secret + "." + s.fingerprint
	}
	s.url, s.token, s.joinToken = read("server.url"), token("admin.token"), token("join.token")
}

// databaseURL is the address of its private PostgreSQL, for any process.
func (s *server) databaseURL() string {
	// The folder's own path may be too long for a socket's.
	folder, err := os.Open(filepath.Join(s.data, "postgres"))
	check(s.tb, err)
	s.tb.Cleanup(func() { folder.Close() })
	return fmt.Sprintf("postgres:///postgres?host=/proc/%d/fd/%d&port=5432&user=drover", os.Getpid(), folder.Fd())
}

func (s *server) database() *database.DB {
	if s.db == nil {
		var err error
		s.db, err = database.Open(s.tb.Context(), s.databaseURL(), dbtest.Quiet)
		check(s.tb, err)
		s.tb.Cleanup(s.db.Close)
	}
	return s.db
}

// number returns what a query finds in its database.
func (s *server) number(query string) (n int) {
	s.tb.Helper()
	check(s.tb, s.database().Pool.QueryRow(s.tb.Context(), query).Scan(&n))
	return n
}

// newCertificate makes a chain like that of Drover's own authority, which it does not use on loopback.
func newCertificate(tb testing.TB) (path, fingerprint string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(tb, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, NotBefore: from, NotAfter: until, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	var file, der []byte
	for _, subject := range []*x509.Certificate{{Subject: pkix.Name{CommonName: "server"}, NotBefore: from, NotAfter: until}, ca} {
		der, err = x509.CreateCertificate(rand.Reader, subject, ca, key.Public(), key)
		check(tb, err)
		file = append(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	check(tb, err)
	path = filepath.Join(tb.TempDir(), "server.pem")
	check(tb, os.WriteFile(path, append(file, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...), 0o600))
	return path, protocol.Hash(der)
}
