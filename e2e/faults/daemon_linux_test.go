package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"drover/e2e/built"
)

// daemon is a server or an agent, which is started again whenever it ends, as systemd would do.
type daemon struct {
	// gate is held while the daemon is to stay as it is: dead or frozen.
	gate    sync.Mutex
	process *os.Process
	killed  bool
	retired bool
}

// startDaemon runs the binary until the test ends. Once it has printed ready, it must not end by itself.
func (r *rig) startDaemon(name, ready string, args ...string) *daemon {
	d, path := &daemon{}, filepath.Join(r.logs, name+".log")
	var loop sync.WaitGroup
	loop.Go(func() {
		// A child is killed when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for ; ; time.Sleep(500 * time.Millisecond) {
			// Its PATH leads nowhere, so that an agent finds none of this machine's programs.
			cmd := &exec.Cmd{Path: r.program, Args: append([]string{r.program}, args...), Env: []string{"PATH=/nonexistent", "HOME=/nonexistent"}}
			output, err := d.live(cmd, path)
			built.NoRace(r.t, output)
			d.gate.Lock()
			killed, retired := d.killed, d.retired
			d.gate.Unlock()
			switch {
			case retired:
				return
			case strings.Contains(output, "\ngoroutine "), err != nil:
				r.history.violate(crashed, "%s: %v; see its log", name, err)
			// A server's queue starts beside its listener, and needs the database to do so.
			case !killed && strings.Contains(output, ready) && !strings.Contains(output, "start the job queue"):
				r.history.violate(crashed, "%s ended with %s; see its log", name, cmd.ProcessState)
			}
		}
	})
	r.t.Cleanup(func() {
		d.gate.Lock()
		d.retired = true
		d.signal(syscall.SIGKILL)
		d.gate.Unlock()
		loop.Wait()
	})
	return d
}

// live runs one process to its end, and returns what that added to the log.
func (d *daemon) live(cmd *exec.Cmd, path string) (string, error) {
	before, _ := os.ReadFile(path) // there is none at first
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// In the test's own group, a frozen one would be hung up on when the shell that started the test ends.
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = file, file, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	d.gate.Lock()
	if !d.retired {
		err = cmd.Start()
		d.process, d.killed = cmd.Process, false
	}
	d.gate.Unlock()
	if err != nil {
		return "", err
	}
	_ = cmd.Wait() // it is never meant to end well
	after, err := os.ReadFile(path)
	return strings.TrimPrefix(string(after), string(before)), err
}

// signal needs gate held, and reports whether there was a process to take it.
func (d *daemon) signal(s syscall.Signal) bool {
	return d.process != nil && d.process.Signal(s) == nil
}

// hit waits until there is a process, signals it, and returns with gate held.
func (d *daemon) hit(s syscall.Signal) {
	for d.gate.Lock(); d.killed || !d.signal(s); d.gate.Lock() {
		d.gate.Unlock()
		time.Sleep(50 * time.Millisecond)
	}
}

// kill is kill -9, after which it stays dead for a while.
func (d *daemon) kill(length time.Duration) {
	d.hit(syscall.SIGKILL)
	defer d.gate.Unlock()
	d.killed = true
	time.Sleep(length)
}

// freeze stops it with its connections and locks as they are, like a machine that is suspended.
func (d *daemon) freeze(length time.Duration) {
	d.hit(syscall.SIGSTOP)
	defer d.gate.Unlock()
	time.Sleep(length)
	d.signal(syscall.SIGCONT)
}
