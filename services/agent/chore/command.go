package chore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/resources"
)

const (
	// keeperName is the name by which this program is called to keep a command.
	keeperName = "drover-command-keeper"
	// The keeper holds lockFile, as lockFD, for as long as it lives, and stops the command once stopFile exists.
	lockFile = "keeper.lock"
	lockFD   = 3
	stopFile = "stop"
	// Poll paces the looks that the keeper and the agent take at the record.
	Poll = 100 * time.Millisecond
	// outputRate is how many bytes a second a command's growing output may cost, since each outcome holds all of it.
	outputRate = 16 << 10
	// roomPatience is how long a keeper holds a result for which the disk has no room.
	roomPatience = time.Hour
)

var errStopped = errors.New("it was cancelled, and its processes were ended")

// A keeper never reaches main, so any program that holds an agent can be one.
func init() {
	if len(os.Args) > 0 && os.Args[0] == keeperName {
		os.Exit(keep())
	}
}

// Start runs a command under a keeper: a process of its own, so that the command, its timeout and its result outlive the agent.
func (r Record) Start(c protocol.Chore) error {
	lock, err := r.lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	// Unlike its path, this names the running program even after an upgrade.
	self := "/proc/self/exe"
	if runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return err
		}
	}
	input, err := json.Marshal(c)
	if err != nil {
		return err
	}
	keeper := &exec.Cmd{
		Path: self, Args: []string{keeperName, r.ID.String()}, Dir: r.dir, Env: []string{"GOMAXPROCS=1"},
		Stdin: bytes.NewReader(input), ExtraFiles: []*os.File{lock}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := keeper.Start(); err != nil {
		return err
	}
	go func() { _ = keeper.Wait() }() // what matters of its end is in the record
	return nil
}

func (r Record) lock() (*os.File, error) {
	file, err := os.OpenFile(r.file(lockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Stop has the keeper, if there is one, end the command's process group.
func (r Record) Stop() error { return os.WriteFile(r.file(stopFile), nil, 0o600) }

// Look is Read, but ends a chore whose keeper has gone without a word.
func (r Record) Look() protocol.Outcome {
	lock, err := r.lock()
	if err == nil {
		defer lock.Close()
	}
	outcome := r.Read()
	if outcome.Ending == "" && !errors.Is(err, syscall.EWOULDBLOCK) {
		outcome.Ending, outcome.Message = protocol.EndedBadly, "it was cut short, as by a reboot, and is not run again"
	}
	return outcome
}

// conclude stores the last outcome. It waits out a full disk, since nothing else knows how the command ended.
func (r Record) conclude(outcome protocol.Outcome) error {
	for began := time.Now(); ; time.Sleep(time.Second) {
		err := r.Write(outcome)
		if full := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT); !full || time.Since(began) > roomPatience {
			return err
		}
	}
}

func keep() int {
	syscall.CloseOnExec(lockFD)
	var c protocol.Chore
	if json.NewDecoder(os.Stdin).Decode(&c) != nil {
		return 1 // the agent died before it had said all
	}
	r, limit := Record{c.ID, "."}, time.Duration(c.TimeoutMS)*time.Millisecond
	ctx, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer release()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	errLate := fmt.Errorf("it ran for more than %s, and its processes were ended", spec.Duration(limit))
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errLate)
	defer cancel()

	var out transcript
	ended := make(chan protocol.Outcome)
	go func() {
		status, err := resources.RunScript(ctx, c.Script, out.add)
		outcome := protocol.Outcome{Ending: protocol.EndedBadly, Output: out.String()}
		switch {
		case errors.Is(err, errStopped):
			outcome.Ending, outcome.Message = protocol.EndedStopped, errStopped.Error()
		case errors.Is(err, errLate):
			outcome.Message = errLate.Error()
		case err != nil:
			outcome.Message = err.Error()
		case status == 0:
			outcome.Ending, outcome.ExitStatus = protocol.EndedWell, &status
		default:
			outcome.ExitStatus, outcome.Message = &status, fmt.Sprint("exit status ", status)
		}
		ended <- outcome
	}()
	var written string
	var next time.Time
	for tick := time.Tick(Poll); ; {
		select {
		case outcome := <-ended:
			if r.conclude(outcome) != nil {
				return 1
			}
			return 0
		case now := <-tick:
			if _, err := os.Stat(stopFile); err == nil {
				stop(errStopped)
			}
			if now.Before(next) {
				continue
			}
			if text := out.String(); text != written {
				written, next = text, now.Add(max(protocol.OutputInterval, time.Duration(len(text))*time.Second/outputRate))
				_ = r.Write(protocol.Outcome{Output: text}) // the last one has it all
			}
		}
	}
}
