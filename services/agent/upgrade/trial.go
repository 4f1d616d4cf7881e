package upgrade

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// The old binary and the new must agree on these, so they stay as they are from release to release.
const (
	// trialVariable holds the chore's id in the environment of a binary on trial.
	trialVariable = "DROVER_ON_TRIAL"
	// beatFile changes every BeatInterval while that binary is connected.
	beatFile     = "upgrade.beat"
	BeatInterval = 250 * time.Millisecond
)

const (
	// beatGap without a beat means that the binary has lost the server, or hangs.
	beatGap = 5 * time.Second
	// A binary that has passed may finish the run that it has begun. One that has failed gets only a moment.
	passedPatience = 70 * time.Second
	failedPatience = 2 * time.Second
)

// OnTrial returns the upgrade for which this process is being tried, if it is.
func OnTrial() uuid.UUID {
	id, _ := uuid.Parse(os.Getenv(trialVariable)) // mostly it is not set
	return id
}

// Beat shows the old binary that this one is connected.
func Beat(dataDir string) error {
	return os.WriteFile(filepath.Join(dataDir, beatFile), []byte(rand.Text()), 0o600)
}

// Conduct tries the new binary, for which the agent has let go of its data folder. If that passes, it takes the
// old one's place on disk and in this process, and Conduct does not return. Otherwise it says why not.
func (t *Trial) Conduct(ctx context.Context) error {
	err := t.try(ctx)
	if err == nil {
		err = t.swap()
	}
	if err == nil {
		// The process keeps its id, so systemd or a shell sees the same agent throughout.
		err = syscall.Exec(t.Path, os.Args, os.Environ())
		if stuck := os.Rename(t.Path+previousSuffix, t.Path); stuck != nil {
			return errors.Join(err, t.End(protocol.EndedBadly, "the new binary is in place, and runs once the agent is restarted: "+err.Error()))
		}
	}
	return errors.Join(err, t.End(protocol.EndedBadly, err.Error()+backOnOld))
}

func (t *Trial) try(ctx context.Context) error {
	// The signal for a parent's death is tied to the thread that made the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := os.Remove(filepath.Join(t.dataDir, beatFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	child := &exec.Cmd{
		Path: t.Candidate, Args: os.Args, Env: append(os.Environ(), trialVariable+"="+t.ID.String()),
		Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: tied(),
	}
	if err := child.Start(); errors.Is(err, syscall.ENOEXEC) {
		return errors.New("the new binary is not a program for this machine")
	} else if err != nil {
		return fmt.Errorf("the new binary cannot be started: %w", errors.Unwrap(err))
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = child.Wait() // ProcessState has it all
	}()
	err, patience := t.watch(ctx, ended), failedPatience
	if errors.Is(err, errEnded) {
		err = fmt.Errorf("%w with %s", err, child.ProcessState)
	} else if err == nil {
		patience = passedPatience
	}
	// Plugins and commands have sessions of their own, and go on.
	_ = syscall.Kill(-child.Process.Pid, syscall.SIGTERM)
	select {
	case <-ended:
	case <-time.After(patience):
	}
	_ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL)
	<-ended
	if err == nil && ctx.Err() != nil {
		return errStopped
	}
	return err
}

var (
	errEnded   = errors.New("the new binary ended")
	errStopped = errors.New("the agent was stopped during the upgrade")
)

// watch returns nil once the binary has been connected, without a break, for as long as it must.
func (t *Trial) watch(ctx context.Context, ended <-chan struct{}) error {
	limit, settle := time.Duration(t.TimeoutMS)*time.Millisecond, time.Duration(t.SettleMS)*time.Millisecond
	var beat string
	var first, last time.Time
	for began, tick := time.Now(), time.Tick(BeatInterval); ; {
		select {
		case <-ctx.Done():
			return errStopped
		case <-ended:
			return errEnded
		case <-tick:
		}
		now := time.Now()
		connected := !last.IsZero() && now.Sub(last) < beatGap
		if read, _ := os.ReadFile(filepath.Join(t.dataDir, beatFile)); len(read) > 0 && string(read) != beat {
			if beat, last = string(read), now; !connected {
				first = now
			}
			if now.Sub(first) >= settle {
				return nil
			}
		}
		switch {
		case now.Sub(began) < limit, connected && first.Sub(began) < limit:
		case last.IsZero():
			return fmt.Errorf("the new binary did not connect within %s", spec.Duration(limit))
		default:
			return fmt.Errorf("the new binary did not stay connected for %s", spec.Duration(settle))
		}
	}
}
