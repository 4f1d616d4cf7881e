package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"drover/models/protocol"
	"drover/services/database/dbtest"
)

// islandAddress is not loopback, and exists only on an island.
const islandAddress = "192.0.2.1"

// newIsland makes a network namespace with no way out, which needs no privileges,
// and returns a function that moves a command into it.
func newIsland(t *testing.T) func(*exec.Cmd) *exec.Cmd {
	t.Helper()
	// Root keeps every account, because the database's socket belongs to another.
	accounts := 1
	if os.Geteuid() == 0 {
		accounts = 1 << 16
	}
	holder := exec.Command("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; ip address add "+islandAddress+"/32 dev lo; echo ready; exec sleep 3600")
	holder.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: accounts}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: accounts}},
	}
	launch(t, holder).await(t, "ready")
	return func(cmd *exec.Cmd) *exec.Cmd {
		inside := exec.Command("nsenter", append([]string{"--target", strconv.Itoa(holder.Process.Pid), "--user", "--net", "--preserve-credentials"}, cmd.Args...)...)
		inside.Env = cmd.Env
		return inside
	}
}

func TestOffLoopbackTheServerUsesItsOwnAuthority(t *testing.T) {
	t.Parallel()
	inside := newIsland(t)
	s := &server{t: t, data: t.TempDir()}
	s.process = launch(t, inside(command(nil, "serve", "--data", s.data, "--listen", islandAddress+":8420", "--database-url", dbtest.EmptyURL(t))))
	s.await(t, "Drover is serving https://"+islandAddress+":8420")
	s.readFolder()
	cli := func(args ...string) string {
		got := finish(t, inside(command([]string{"DROVER_DATA=" + s.data}, args...)))
		if got.status != 0 {
			t.Fatalf("%v gave %+v", args, got)
		}
		return got.stdout
	}
	curl := func(args ...string) outcome {
		return finish(t, inside(exec.Command("curl", append([]string{"-fsS", "--noproxy", "*"}, args...)...)))
	}
	if got := curl("--cacert", filepath.Join(s.data, "ca.pem"), s.url+"/readyz"); got.stdout != "ok\n" {
		t.Errorf("with ca.pem, curl got %+v", got)
	}
	if got := curl("http://" + islandAddress + ":8420/healthz"); got.status == 0 {
		t.Errorf("plain HTTP got %+v", got)
	}

	secret, _ := protocol.SplitToken(s.joinToken)
	for _, token := range []string{secret, secret + "." + strings.Repeat("0", 64)} {
		doubter := launch(t, inside(command(nil, "agent", "--server", s.url, "--join-token", token, "--name", "doubter", "--data", t.TempDir(), "--root", t.TempDir())))
		doubter.await(t, "neither the authority in the token")
		doubter.stop()
	}

	m := newImage(t)
	cli("apply", "-f", writeFile(t, filepath.Join(t.TempDir(), "fleet.yaml"), managedFile("base", "ApplyOnly", "over TLS\n")))
	if got := finish(t, inside(m.shell(cli("token", "create", "rack", "--installer")))); got.status != 0 {
		t.Fatalf("the installer gave %+v", got)
	}
	launch(t, inside(m.service()))
	awaitFile(t, filepath.Join(m.root, "base/file"), "over TLS\n")
	if nodes := cli("node", "list"); strings.Contains(nodes, "doubter") {
		t.Errorf("the nodes are:\n%s", nodes)
	}
}

func TestACertificateFromFilesIsCheckedAsUsual(t *testing.T) {
	t.Parallel()
	certFile, keyFile := loopbackCertificate(t)
	s := startServer(t, "--tls-cert", certFile, "--tls-key", keyFile)

	a := s.startAgent("web")
	a.await(t, "nor one that this system trusts")
	a.stop()
	trusting := []string{"SSL_CERT_FILE=" + certFile, "DROVER_DATA=" + s.data}
	launch(t, command(trusting[:1], a.args...)).await(t, "msg=connected")
	if got := finish(t, command(trusting, "token", "create", "rack", "--installer")); !strings.Contains(got.stdout, "curl -fsS -o") || !strings.Contains(got.stdout, "'https://127.0.0.1:") {
		t.Errorf("the installer must check the certificate too: %+v", got)
	}
}
