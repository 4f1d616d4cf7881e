// Package e2e tests the built binary with real PostgreSQL, agents, clients and Chromium.
package e2e

import (
	"bytes"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"drover/e2e/built"
	"drover/services/database/dbtest"
)

// patience bounds every wait. It is a limit for a stuck test, not a measure of speed.
const patience = 90 * time.Second

// binary is the program under test.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "drover-e2e-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	// One test runs it as another user.
	if err := os.Chmod(dir, 0o755); err != nil {
		log.Panic(err)
	}
	binary = filepath.Join(dir, "drover")
	if err := built.Programs(binary, "drover"); err != nil {
		log.Panic(err)
	}
	defer func() { closeChromium() }()
	dbtest.Main(m)
}

// eventually waits until check passes, and fails with its last complaint if it never does.
func eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	began := time.Now()
	for {
		err := check()
		if err == nil {
			return
		}
		if time.Since(began) > patience {
			t.Fatalf("waiting until %s: %v", what, err)
		}
		// Asking often all through a long wait would take the processor from what is awaited.
		time.Sleep(min(25*time.Millisecond+time.Since(began)/10, 200*time.Millisecond))
	}
}

// command returns the binary with an environment that has none of the developer's own settings.
func command(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=/nonexistent", built.Env, "DROVER_POSTGRES_BIN=" + os.Getenv("DROVER_POSTGRES_BIN")}, env...)
	return cmd
}

// outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	status         int
}

// finish runs a command to its end.
func finish(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	built.NoRace(t, stderr.String())
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// process is a command that runs until the test ends or stops it.
type process struct {
	cmd  *exec.Cmd
	done chan struct{}

	mu   sync.Mutex
	text strings.Builder
}

func launch(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = p, p
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		close(p.done)
	}()
	t.Cleanup(func() {
		p.stop()
		built.NoRace(t, p.output())
		if t.Failed() {
			t.Logf("%s printed:\n%s", cmd.Args[min(1, len(cmd.Args)-1)], p.output())
		}
	})
	return p
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.text.Write(b)
}

// output returns all that it has printed, on either stream.
func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.text.String()
}

// await waits until it has printed text.
func (p *process) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, "it prints "+text, func() error {
		exited := p.exited()
		if strings.Contains(p.output(), text) {
			return nil
		}
		if exited {
			t.Fatalf("it exited without printing %q", text)
		}
		return errors.New("not yet")
	})
}

// awaitExit waits until it ends, and insists on its status.
func (p *process) awaitExit(t *testing.T, status int) {
	t.Helper()
	eventually(t, "the command ends", func() error { return holds(p.exited()) })
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		t.Fatalf("status %d, want %d:\n%s", got, status, p.output())
	}
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// stop asks it to end, and returns its exit status.
func (p *process) stop() int {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(patience):
		p.kill()
	}
	return p.cmd.ProcessState.ExitCode()
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// writeFile writes text to path, making its folder, and returns the path.
func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}
