package postgres

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func options(dir string) Options {
	return Options{Dir: dir, Disposable: true, Log: slog.New(slog.DiscardHandler)}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ask(t *testing.T, s *Server, sql string) (answer string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL("postgres"))
	check(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	check(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

// orphan starts the folder's PostgreSQL with nobody to look after it, as a killed Drover leaves it.
func orphan(t *testing.T, dir string) *process {
	t.Helper()
	folder, err := openFolder(dir)
	check(t, err)
	t.Cleanup(folder.close)
	running, err := (&Server{opts: options(dir), folder: folder}).start(t.Context())
	check(t, err)
	t.Cleanup(running.end)
	return running
}

func TestTakeOver(t *testing.T) {
	t.Parallel()
	// The folder is deeper than a socket's path may be, in one that only its owner can enter.
	dir := filepath.Join(t.TempDir(), strings.Repeat("deep ", 30))
	s, err := Start(t.Context(), options(dir))
	check(t, err)
	ask(t, s, "CREATE TABLE kept AS SELECT 'mine' AS word; SELECT 1")
	if got := ask(t, s, "SELECT concat(current_setting('listen_addresses'), lower('ÉCOLE'), 'Z' < 'a')"); got != "écolet" {
		t.Errorf("want no address, letters of any script folded and text in byte order; got %q", got)
	}
	s.Stop()

	locks := []string{filepath.Join(dir, dataFolder, "postmaster.pid"), filepath.Join(dir, ".s.PGSQL.5432.lock")}
	crash := func(t *testing.T) {
		running := orphan(t, dir)
		check(t, running.os.Kill())
		<-running.done
	}
	restart := func(t *testing.T) {
		s, err := Start(t.Context(), options(dir))
		check(t, err)
		defer s.Stop()
		if got := ask(t, s, "SELECT word FROM kept"); got != "mine" {
			t.Errorf("got %q", got)
		}
	}
	t.Run("still running", func(t *testing.T) {
		running := orphan(t, dir)
		restart(t)
		if <-running.done; running.err != nil {
			t.Errorf("the old server did not stop cleanly: %v", running.err)
		}
	})
	t.Run("killed", func(t *testing.T) {
		crash(t)
		restart(t)
	})
	t.Run("its id is now another program's", func(t *testing.T) {
		crash(t)
		// PostgreSQL by itself refuses only for a process of its own account.
		stranger := exec.Command("sleep", "600")
		stranger.SysProcAttr = &syscall.SysProcAttr{Credential: s.folder.account}
		check(t, stranger.Start())
		for _, lock := range locks {
			text, err := os.ReadFile(lock)
			check(t, err)
			_, rest, _ := strings.Cut(string(text), "\n")
			check(t, rewrite(lock, fmt.Sprintf("%d\n%s", stranger.Process.Pid, rest)))
		}
		defer func() {
			check(t, stranger.Process.Kill())
			if err := stranger.Wait(); !strings.Contains(err.Error(), "killed") {
				t.Errorf("the other program was disturbed: %v", err)
			}
		}()
		restart(t)
	})
	for _, lock := range locks {
		t.Run("a power cut emptied "+filepath.Base(lock), func(t *testing.T) {
			crash(t)
			check(t, rewrite(lock, ""))
			restart(t)
		})
	}
}

func TestDataThatCannotBeOpenedIsLeftAlone(t *testing.T) {
	t.Parallel()
	for version, want := range map[string]string{"9\n": "drover restore --move", "": "no readable PG_VERSION"} {
		dir := t.TempDir()
		file := filepath.Join(dir, dataFolder, "PG_VERSION")
		check(t, os.Mkdir(filepath.Dir(file), 0o700))
		check(t, os.WriteFile(file, []byte(version), 0o600))
		if _, err := Start(t.Context(), options(dir)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("version %q gave %v", version, err)
		}
		if entries, err := os.ReadDir(filepath.Dir(file)); err != nil || len(entries) != 1 {
			t.Errorf("the data folder holds %v, %v", entries, err)
		}
	}
}

func TestMissingProgramsAreExplained(t *testing.T) {
	t.Setenv(programsVariable, t.TempDir())
	if _, err := Start(t.Context(), options(t.TempDir())); err == nil || !strings.Contains(err.Error(), "apt install postgresql") {
		t.Errorf("got %v", err)
	}
}
