package facts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	programTimeout = 10 * time.Second
	// lingerLimit is how long a program's children may hold its output open after it has ended.
	lingerLimit = time.Second
	// maxComplaint is how much of the end of a program's standard error is kept, in bytes.
	maxComplaint = 200
)

// run returns what a program prints. Whatever it has started in its process group ends with it.
func run(ctx context.Context, path string, timeout time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took more than %s", timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	out, complaint := &bounded{overflow: stop}, &tail{}
	cmd := exec.CommandContext(ctx, path)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = "/", out, complaint, lingerLimit
	// The agent's own settings may hold a join token.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "DROVER_") })
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	switch err := cmd.Start(); {
	case errors.Is(err, syscall.ENOEXEC):
		return nil, errors.New("it cannot be run: start a script with a line such as #!/bin/sh")
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("it cannot be run: its #! line names a program that is missing, or has a Windows line ending")
	case err != nil:
		return nil, err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // the group is empty, unless it left something behind
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return out.data, nil
	case complaint.lastLine() != "":
		return nil, fmt.Errorf("%w: %s", err, complaint.lastLine())
	}
	return nil, err
}

// bounded keeps what is written, and calls overflow rather than grow past maxSource.
type bounded struct {
	data     []byte
	overflow func(error)
}

func (b *bounded) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxSource {
		b.overflow(errTooLarge)
		return 0, errTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// tail keeps the end of what is written.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	t.data = slices.Delete(t.data, 0, max(0, len(t.data)-maxComplaint))
	return len(p), nil
}

func (t *tail) lastLine() string {
	text := clean(string(t.data))
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}
