// Package postgres runs a private PostgreSQL in a folder: reachable only by a
// socket in that folder, restarted if it dies, and stopped when Drover is.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// startLimit allows for replaying the log after a crash.
	startLimit = 5 * time.Minute
	// A backend that outlived the last server blocks a start until it notices.
	startRetries = 20
	stopLimit    = 30 * time.Second
)

// Options says where and how to run. The caller makes sure that nobody else uses Dir.
type Options struct {
	Dir string
	// Disposable turns fsync off and makes room for many servers, for tests.
	Disposable bool
	Log        *slog.Logger
}

// Server is a running private PostgreSQL.
type Server struct {
	opts    Options
	folder  *folder
	bin     string
	stop    context.CancelFunc
	stopped chan struct{}
}

// Start makes the database if Dir has none, and returns once it takes connections.
func Start(ctx context.Context, opts Options) (*Server, error) {
	folder, err := openFolder(opts.Dir)
	if err != nil {
		return nil, err
	}
	s := &Server{opts: opts, folder: folder, stopped: make(chan struct{})}
	running, err := s.start(ctx)
	if err != nil {
		folder.close()
		return nil, fmt.Errorf("start PostgreSQL in %s: %w", opts.Dir, err)
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	go s.supervise(ctx, running)
	return s, nil
}

// URL returns the address of a database on this server, for this process.
func (s *Server) URL(database string) string { return socketURL(s.folder.ownPath(), database) }

func socketURL(dir, database string) string {
	return "postgres:///" + database + "?" + url.Values{
		"host": {dir}, "port": {"5432"}, "user": {"drover"}, "sslmode": {"disable"},
	}.Encode()
}

// Stop shuts the server down and waits for it.
func (s *Server) Stop() {
	s.stop()
	<-s.stopped
	s.folder.close()
}

func (s *Server) start(ctx context.Context) (*process, error) {
	major, err := s.folder.major()
	if err != nil {
		return nil, err
	}
	if s.bin, err = findPrograms(major); err != nil {
		return nil, err
	}
	if major == "" {
		if err := s.initialise(); err != nil {
			return nil, err
		}
	}
	for retry := 0; ; retry++ {
		running, err := s.launch(ctx)
		if !errors.Is(err, errExited) || retry == startRetries {
			return running, err
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// initialise works beside the real folder and renames, so that a folder is either whole or absent.
func (s *Server) initialise() error {
	const draft = dataFolder + ".new"
	if err := os.RemoveAll(filepath.Join(s.opts.Dir, draft)); err != nil {
		return err
	}
	// Text sorts by bytes, which no upgrade of the C library can change, but lower() must know every script.
	args := []string{"-D", s.folder.childPath(draft), "-U", "drover", "--auth-local=trust", "--auth-host=reject", "-E", "UTF8", "--locale=C", "--lc-ctype=" + letterCase, "--data-checksums"}
	if s.opts.Disposable {
		args = append(args, "--no-sync")
	}
	initdb, err := s.spawn("initdb", args...)
	if err != nil {
		return err
	}
	if <-initdb.done; initdb.err != nil {
		return fmt.Errorf("initdb: %w\n%s", initdb.err, s.folder.logTail())
	}
	if err := os.Rename(filepath.Join(s.opts.Dir, draft), filepath.Join(s.opts.Dir, dataFolder)); err != nil {
		return err
	}
	return s.folder.dir.Sync()
}

var errExited = errors.New("it exited")

func (s *Server) launch(ctx context.Context) (*process, error) {
	if err := s.takeOver(ctx); err != nil {
		return nil, err
	}
	fsync, connections, cache := "on", "100", s.folder.cacheFlags()
	if s.opts.Disposable {
		fsync, connections, cache = "off", "300", nil
	}
	running, err := s.spawn("postgres", append(cache, "-D", s.folder.childPath(dataFolder),
		"-c", "listen_addresses=", "-c", "port=5432", "-c", `unix_socket_directories="`+s.folder.childPath("")+`"`,
		"-c", "fsync="+fsync, "-c", "max_connections="+connections,
		// Statements and the details of errors can quote users' data.
		"-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse", "-c", "log_checkpoints=off")...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.URL("postgres"))
		if err == nil {
			_ = conn.Close(ctx)
			return running, nil
		}
		select {
		case <-running.done:
			return nil, fmt.Errorf("%w:\n%s", errExited, s.folder.logTail())
		case <-ctx.Done():
			running.end()
			return nil, fmt.Errorf("it did not become ready: %w\n%s", err, s.folder.logTail())
		case <-time.After(25 * time.Millisecond):
		}
	}
}

func (s *Server) supervise(ctx context.Context, running *process) {
	defer close(s.stopped)
	for {
		select {
		case <-ctx.Done():
			running.end()
			return
		case <-running.done:
		}
		s.opts.Log.Error("PostgreSQL stopped; starting it again", "error", running.err)
		for {
			var err error
			if running, err = s.launch(ctx); err == nil {
				break
			}
			s.opts.Log.Error("PostgreSQL did not start", "error", err)
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
		}
	}
}

// process is a child. Once done is closed, err says how it ended.
type process struct {
	os   *os.Process
	done chan struct{}
	err  error
}

func (s *Server) spawn(program string, args ...string) (*process, error) {
	cmd := s.folder.command(filepath.Join(s.bin, program), args...)
	p := &process{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The child is signalled when the thread that started it ends, so that thread must outlive it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		p.os = cmd.Process
		if started <- err; err == nil {
			p.err = cmd.Wait()
			close(p.done)
		}
	}()
	return p, <-started
}

// end asks for a fast shutdown and then, if that hangs, for an immediate one.
func (p *process) end() {
	_ = p.os.Signal(syscall.SIGINT)
	select {
	case <-p.done:
	case <-time.After(stopLimit):
		_ = p.os.Signal(syscall.SIGQUIT)
		<-p.done
	}
}
