package resources

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// MaxAnswer bounds the standard output of a program that is read rather than shown, in bytes.
	MaxAnswer = 64 << 20
	// searchPath is where programs are found, whatever the agent's own PATH is.
	searchPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	// stopGrace is how long a program has between SIGTERM and SIGKILL, and how long
	// a daemon that it leaves behind may hold its output open.
	stopGrace = 2 * time.Second
)

var (
	errUnconfined = errors.New("a program cannot be confined to --root")
	errObserving  = errors.New("an agent that only observes runs no programs")
	errNoProgram  = errors.New("is not installed")
)

// program is something to run. It inherits nothing from Drover's environment.
type program struct {
	// args starts with a path, or a name to find in searchPath. No shell reads them.
	args []string
	// env holds NAME=value entries, which add to or replace PATH, HOME and LC_ALL=C.
	env []string
	// dir is the working folder, by default "/".
	dir   string
	stdin string
	// as is the account to run under, if not Drover's own.
	as *syscall.Credential
	// omit matches the lines that exec must not show.
	omit *regexp.Regexp
}

// command is the program with these arguments.
func command(args ...string) program { return program{args: args} }

// shell is the program that runs a script.
func shell(script string) program { return command("/bin/sh", "-c", script) }

// exitError says that a program ran and did not succeed.
type exitError struct {
	name string
	// status is -1 if a signal ended it.
	status int
	how    string
	// lastLine is usually the program's own reason.
	lastLine string
}

func (e *exitError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s ended with %s: %s", e.name, e.how, e.lastLine), ": ")
}

// exited returns the exit status behind err, which is 0 for nil. It returns false if
// the program gave none: it could not start, ran out of time or was killed.
func exited(err error) (status int, ok bool) {
	if exit, is := errors.AsType[*exitError](err); is {
		return exit.status, exit.status >= 0
	}
	return 0, err == nil
}

// exec runs a program whose output people want to see: it goes to the resource's
// result and, line by line, to the host's sink. Any status but 0 is an error.
func (r *run) exec(p program) error {
	var last lastLine
	lines := &lineWriter{line: func(line string) {
		if p.omit == nil || !p.omit.MatchString(line) {
			last.note(line)
			r.show(line)
		}
	}}
	err := r.launch(p, lines, lines)
	lines.flush()
	return last.explain(err)
}

// ask runs a program that is a question, and returns its standard output, even
// beside an error. Nothing is shown. Any status but 0 is an error: see exited.
func (r *run) ask(p program) (string, error) {
	var last lastLine
	var answer answerBuffer
	lines := &lineWriter{line: last.note}
	err := r.launch(p, &answer, lines)
	lines.flush()
	if answer.overflowed {
		return "", fmt.Errorf("%s printed more than %d MiB", p.args[0], MaxAnswer>>20)
	}
	return answer.text.String(), last.explain(err)
}

// unconfined returns why the run may not reach beyond its files, if it may not.
// Programs are covered already; a type calls it before it acts on the machine in another way.
func (r *run) unconfined() error {
	switch {
	case r.host.Observe:
		return errObserving
	case r.host.root != "/":
		return errUnconfined
	}
	return nil
}

// find returns the path of a program, or an unmet errNoProgram.
func (r *run) find(name string) (string, error) {
	if err := r.unconfined(); err != nil {
		return "", fmt.Errorf("cannot run %s: %w", name, err)
	}
	places := []string{name}
	if !strings.Contains(name, "/") {
		places = filepath.SplitList(r.host.searchPath)
		for i := range places {
			places[i] = filepath.Join(places[i], name)
		}
	} else if !filepath.IsAbs(name) {
		return name, nil // it is relative to the working folder
	}
	for _, place := range places {
		if _, err := exec.LookPath(place); err == nil {
			return place, nil
		}
	}
	return "", unmet(fmt.Errorf("the program %s %w", name, errNoProgram))
}

func (r *run) launch(p program, stdout, stderr io.Writer) error {
	path, err := r.find(p.args[0])
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(r.ctx, path, p.args[1:]...)
	cmd.Env = append([]string{"PATH=" + r.host.searchPath, "HOME=" + home(), "LC_ALL=C"}, p.env...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = cmp.Or(p.dir, "/"), stdout, stderr
	if p.stdin != "" {
		cmd.Stdin = strings.NewReader(p.stdin)
	}
	// A session of its own is a process group too, and has no terminal to prompt on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: p.as}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = stopGrace
	r.launched = true

	err = cmd.Run()
	name := filepath.Base(path)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && r.ctx.Err() == nil {
		return &exitError{name: name, status: exit.ExitCode(), how: exit.String()}
	}
	switch {
	case err == nil:
		return nil
	case r.ctx.Err() != nil:
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group may be gone already
		}
		return fmt.Errorf("%s was stopped: %w", name, context.Cause(r.ctx))
	case errors.Is(err, exec.ErrWaitDelay):
		return nil
	}
	return unmet(fmt.Errorf("start %s: %w", name, err))
}

// home is that of the account that Drover runs under. systemd gives a service none.
var home = sync.OnceValue(func() string {
	if u, err := user.Current(); err == nil {
		return u.HomeDir
	}
	return "/"
})

// answerBuffer refuses to grow past MaxAnswer, which breaks the program's pipe.
type answerBuffer struct {
	text       bytes.Buffer
	overflowed bool
}

func (b *answerBuffer) Write(p []byte) (int, error) {
	if b.overflowed = b.overflowed || b.text.Len()+len(p) > MaxAnswer; b.overflowed {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}

// lastLine keeps the last line that is not blank.
type lastLine string

func (l *lastLine) note(line string) {
	if line = strings.TrimSpace(line); line != "" {
		*l = lastLine(line)
	}
}

func (l lastLine) explain(err error) error {
	if exit, ok := errors.AsType[*exitError](err); ok {
		exit.lastLine = string(l)
	}
	return err
}
