package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"drover/models/spec"
	"drover/services/agent/durable"
	"drover/services/agent/supervisor/copies"
)

const (
	// keeperName is the name by which this program is called to be a keeper.
	keeperName = "drover-plugin-keeper"
	// pipeFD is where the keeper finds its named pipe.
	pipeFD = 3
	// statusCannotRun is a shell's status for a program that cannot be started.
	statusCannotRun = 126
	// roundEvery paces the keeper's looks at its folder, and at memory where no cgroup does that.
	roundEvery = time.Second
)

// A keeper never reaches main, so any program that holds an agent can be one. It also stays on
// the first thread, to which the kernel ties no_new_privs and the signal for a parent's death.
func init() {
	if len(os.Args) > 0 && os.Args[0] == keeperName {
		os.Exit(keep())
	}
}

// plan is what a keeper reads from its input. It runs in the copy's folder.
type plan struct {
	// Program is run from Stage, under Name.
	Program, Stage, Name string
	Args, Env            []string
	Secrets              []string
	Account              *syscall.Credential
	Limits               spec.PluginLimits
}

func keep() int {
	syscall.CloseOnExec(pipeFD)
	var p plan
	if json.NewDecoder(os.Stdin).Decode(&p) != nil {
		return 1 // the agent died before it had said all
	}
	exit, err := p.run(os.NewFile(pipeFD, pipeFile))
	if err != nil {
		exit = copies.Exit{Code: statusCannotRun, Cause: "could not be started: " + err.Error()}
	}
	exit.At = time.Now()
	if errors.Join(clearStage(p.Stage), durable.WriteJSON(exitFile, exit)) != nil {
		return 1
	}
	return 0
}

// run returns once the plugin and its process group have ended.
func (p plan) run(pipe *os.File) (copies.Exit, error) {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = pipe.Read(make([]byte, 1))
		stop <- syscall.SIGTERM
	}()
	printed, out, err := os.Pipe()
	if err != nil {
		return copies.Exit{}, err
	}
	plugin, limits, err := p.start(out)
	if err := errors.Join(err, out.Close()); err != nil {
		return copies.Exit{}, err
	}
	if caveat := limits.caveat(); caveat != "" {
		_ = os.WriteFile(caveatFile, []byte(caveat), 0o600)
	}
	silent, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(silent)
		store(printed, p.Secrets)
	}()
	go func() {
		defer close(ended)
		_ = plugin.Wait() // ProcessState has it all
	}()

	group := plugin.Process.Pid
	asked, greedy := watch(stop, ended, func() bool { return limits.exceeded(group) })
	if asked {
		_ = syscall.Kill(-group, syscall.SIGTERM)
		_ = syscall.Kill(-group, syscall.SIGCONT)
		// The output ends when the plugin's children have ended too.
		await(copies.Grace, ended, silent)
	}
	_ = syscall.Kill(-group, syscall.SIGKILL)
	_ = plugin.Process.Kill() // it may have left its group
	<-ended
	greedy = greedy || limits.ranOut()
	if !await(time.Second, silent) {
		killStrays(workFolder(p.Stage))
	}

	status := plugin.ProcessState.Sys().(syscall.WaitStatus)
	exit := copies.Exit{Code: status.ExitStatus()}
	if status.Signaled() {
		exit = copies.Exit{Code: 128 + int(status.Signal()), Cause: fmt.Sprintf("was ended by signal %d (%s)", status.Signal(), status.Signal())}
	}
	if greedy {
		exit.Cause = "ran out of memory: its limit is " + p.Limits.Memory.String()
	}
	return exit, nil
}

func (p plan) start(out *os.File) (*exec.Cmd, *limiter, error) {
	program, err := p.setStage()
	if err != nil {
		return nil, nil, err
	}
	if p.Account != nil {
		_ = out.Chown(int(p.Account.Uid), -1) // so that it can open /dev/stdout
	}
	attr := &syscall.SysProcAttr{Setpgid: true, Credential: p.Account}
	limits, err := confine(attr, filepath.Base(p.Stage), p.Limits)
	if err != nil {
		return nil, nil, err
	}
	for {
		plugin := exec.Command(program, p.Args...)
		plugin.Dir, plugin.Env, plugin.Stdout, plugin.Stderr, plugin.SysProcAttr = workFolder(p.Stage), p.Env, out, out, attr
		err := plugin.Start()
		if err != nil && limits.relax(attr) {
			continue
		}
		if errors.Is(err, syscall.ENOEXEC) {
			err = errors.New("the file is not a program for this machine")
		}
		return plugin, limits, err
	}
}

// watch returns when the plugin has ended, is asked to, or has taken too much memory.
func watch(stop <-chan os.Signal, ended <-chan struct{}, exceeded func() bool) (asked, greedy bool) {
	for round := time.Tick(roundEvery); ; {
		select {
		case <-ended:
			return false, false
		case <-stop:
			return true, false
		case <-round:
			// Once the data folder is deleted, no agent could ever find this copy.
			var pipe syscall.Stat_t
			if syscall.Fstat(pipeFD, &pipe) == nil && pipe.Nlink == 0 {
				return true, false
			}
			if exceeded() {
				return false, true
			}
		}
	}
}

// await reports whether all the channels were closed in time.
func await(limit time.Duration, all ...<-chan struct{}) bool {
	late := time.After(limit)
	for _, closed := range all {
		select {
		case <-closed:
		case <-late:
			return false
		}
	}
	return true
}
