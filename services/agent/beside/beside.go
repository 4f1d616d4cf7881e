// Package beside is a container's first process: it runs the container's command, and an agent beside it.
//
// The agent is a process of its own, because this one reaps every child, and
// would take the statuses of the programs that the agent runs.
package beside

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/moby/sys/user"

	"drover/services/agent"
)

const (
	// agentPatience is how long the agent has to stop once the command has ended.
	agentPatience = 2 * time.Second
	// lookEvery is how soon an ended agent is started again, and a new invitation noticed.
	lookEvery = time.Second
)

// The statuses for a command that cannot start, as a shell gives them.
const (
	StatusCannotRun = 126
	StatusNotFound  = 127
)

// Config says what to run.
type Config struct {
	// Command may be empty. Run then lasts until SIGTERM or SIGINT.
	Command []string
	// User runs Command, and is written as in an image: a name or id, and perhaps :group.
	User    string
	DataDir string
	Log     *slog.Logger
}

// Run returns the command's status once it has ended. The agent is started again whenever it ends.
func Run(cfg Config) int {
	// Apart from the rest, so that no flood of signals can crowd one out.
	children, signals := make(chan os.Signal, 1), make(chan os.Signal, 64)
	signal.Notify(children, syscall.SIGCHLD)
	signal.Notify(signals)

	command := 0
	if len(cfg.Command) > 0 {
		var err error
		if command, err = startCommand(cfg); err != nil {
			cfg.Log.Error("cannot start the command", "error", err)
			if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
				return StatusNotFound
			}
			return StatusCannotRun
		}
	}
	k := &keeper{Config: cfg}
	defer k.stop(children)
	k.look()
	for tick := time.Tick(lookEvery); ; {
		select {
		case <-tick:
			k.look()
		case <-children:
			if status, ended := k.reap()[command]; ended {
				return status
			}
		case s := <-signals:
			switch {
			case s == syscall.SIGCHLD || s == syscall.SIGURG || s == syscall.SIGPIPE: // these are about this process
			case command != 0:
				_ = syscall.Kill(command, s.(syscall.Signal)) // if it has just ended, SIGCHLD says so
			case s == syscall.SIGTERM || s == syscall.SIGINT:
				return 0
			}
		}
	}
}

func startCommand(cfg Config) (pid int, err error) {
	cmd := exec.Command(cfg.Command[0], cfg.Command[1:]...)
	cmd.Stdin = os.Stdin
	if cfg.User != "" {
		lookUp := func(name string) (*user.ExecUser, error) {
			return user.GetExecUserPath(name, &user.ExecUser{Home: "/"}, "/etc/passwd", "/etc/group")
		}
		who, err := lookUp(cfg.User)
		if err != nil {
			return 0, err
		}
		credential := &syscall.Credential{Uid: uint32(who.Uid), Gid: uint32(who.Gid), Groups: []uint32{uint32(who.Gid)}}
		for _, group := range who.Sgids {
			credential.Groups = append(credential.Groups, uint32(group))
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: credential}
		// Where the image sets no HOME, the engine has set root's.
		if root, err := lookUp("0"); err == nil && os.Getenv("HOME") == root.Home {
			cmd.Env = append(os.Environ(), "HOME="+who.Home)
		}
		// As the engine would have, so that the command can open /dev/stdout.
		for _, f := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
			if info, err := f.Stat(); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
				_ = f.Chown(who.Uid, -1)
			}
		}
	}
	return start(cmd)
}

// start leaves the waiting to reap.
func start(cmd *exec.Cmd) (pid int, err error) {
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	pid = cmd.Process.Pid
	_ = cmd.Process.Release() // it fails only on Windows
	return pid, nil
}

// keeper keeps one agent running.
type keeper struct {
	Config
	// pid is zero while there is none.
	pid int
	// invitation is what the agent found when it started.
	invitation string
	starts     int
	due        time.Time
}

// look starts an agent if one is due, and stops one that has a new invitation to find.
func (k *keeper) look() {
	invitation, _ := os.ReadFile(filepath.Join(k.DataDir, agent.InvitationFile)) // mostly there is none
	if len(invitation) > 0 && string(invitation) != k.invitation {
		k.invitation, k.starts, k.due = string(invitation), 0, time.Time{}
		if k.pid != 0 {
			_ = syscall.Kill(k.pid, syscall.SIGTERM)
		}
	}
	if k.pid != 0 || time.Now().Before(k.due) {
		return
	}
	k.due = time.Now().Add(agent.ReconnectDelay(k.starts))
	k.starts++
	if err := k.start(); err != nil {
		k.Log.Error("cannot start the agent", "error", err)
	}
}

func (k *keeper) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "agent", "--data", k.DataDir)
	// Variables that are meant for the command must not turn into the agent's flags.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DROVER_") })
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setpgid: true}
	k.pid, err = start(cmd)
	return err
}

// reap collects every child that has ended, orphans too, and returns their statuses by pid.
func (k *keeper) reap() map[int]int {
	ended := map[int]int{}
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil) // it fails when there is no child
		if pid <= 0 {
			return ended
		}
		if ended[pid] = status.ExitStatus(); status.Signaled() {
			ended[pid] = 128 + int(status.Signal())
		}
		if pid == k.pid {
			k.pid = 0
		}
	}
}

func (k *keeper) stop(children <-chan os.Signal) {
	if k.pid == 0 {
		return
	}
	_ = syscall.Kill(k.pid, syscall.SIGTERM)
	for late := time.After(agentPatience); k.pid != 0; {
		select {
		case <-children:
			k.reap()
		case <-late:
			_ = syscall.Kill(k.pid, syscall.SIGKILL)
			return
		}
	}
}
