package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	procs "github.com/shirou/gopsutil/v4/process"
)

// takeOver clears what a killed Drover left behind: a PostgreSQL that is still
// running, or lock files whose process id now belongs to something else.
func (s *Server) takeOver(ctx context.Context) error {
	data := filepath.Join(s.folder.path, dataFolder)
	lock := filepath.Join(data, "postmaster.pid")
	// The data's lock is what keeps two servers apart. The socket's could only
	// block a start, as it does once a power cut has left it empty.
	_ = os.Remove(filepath.Join(s.folder.path, ".s.PGSQL.5432.lock"))
	ctx, cancel := context.WithTimeout(ctx, stopLimit)
	defer cancel()
	for {
		text, err := os.ReadFile(lock)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		first, rest, _ := strings.Cut(string(text), "\n")
		id, _ := strconv.ParseInt(first, 10, 32) // a file cut short by a crash names no process
		switch identify(ctx, int32(id), data) {
		case gone, doubtful:
			// PostgreSQL's own checks decide, and also wait for the old server's backends.
			return nil
		case stranger:
			// The rest of the file names the shared memory by which old backends are noticed,
			// so keep it, under an id that PostgreSQL knows cannot be a rival: its parent's.
			return rewrite(lock, fmt.Sprintf("%d\n%s", os.Getpid(), rest))
		case ours:
			_ = syscall.Kill(int(id), syscall.SIGINT)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("an earlier PostgreSQL (process %d) does not stop", id)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func rewrite(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

type identity int

const (
	gone identity = iota
	ours
	stranger
	doubtful
)

// identify tells whether a process is the PostgreSQL of a data folder, which works in that folder.
func identify(ctx context.Context, id int32, data string) identity {
	if id <= 0 {
		return stranger
	}
	p, err := procs.NewProcessWithContext(ctx, id)
	if err != nil {
		return gone
	}
	name, nameErr := p.NameWithContext(ctx)
	status, _ := p.StatusWithContext(ctx) // unknown is not a zombie
	if nameErr == nil && name != "postgres" || slices.Contains(status, procs.Zombie) {
		return stranger
	}
	cwd, err := p.CwdWithContext(ctx)
	if err != nil {
		return doubtful
	}
	theirs, theirErr := os.Stat(cwd)
	own, ownErr := os.Stat(data)
	switch {
	case theirErr != nil || ownErr != nil:
		return doubtful
	case os.SameFile(theirs, own):
		return ours
	default:
		return stranger
	}
}
