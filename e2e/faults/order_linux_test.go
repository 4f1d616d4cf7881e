package faults

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"drover/services/database/postgres"
)

// call is a system call that succeeded. Its path is the file that it wrote, synced or made, or the new name in a rename.
type call struct{ name, path, from, data string }

var (
	callLine = regexp.MustCompile(`^(\w+)\((.*)\) += \d+$`)
	// strace -y shows each descriptor with its path. A text may follow: a name in that folder, or what was written.
	argument = regexp.MustCompile(`\w+<([^>]*)>(?:, "((?:[^"\\]|\\.)*)")?`)
)

// parseTrace returns the calls in the order in which they ended.
func parseTrace(trace string) (calls []call) {
	// A call that another thread's interrupts is printed in two parts.
	begun := map[string]string{}
	for text := range strings.Lines(trace) {
		thread, text, _ := strings.Cut(text, " ")
		text = strings.TrimSpace(text)
		if start, split := strings.CutSuffix(text, "<unfinished ...>"); split {
			begun[thread] = start
		} else if _, rest, resumed := strings.Cut(text, " resumed>"); resumed {
			text = begun[thread] + rest
		}
		line := callLine.FindStringSubmatch(text)
		if line == nil {
			continue
		}
		// A link gives a file a name just as a rename does.
		c := call{name: strings.NewReplacer("renameat2", "renameat", "linkat", "renameat").Replace(line[1])}
		for _, arg := range argument.FindAllStringSubmatch(line[2], 2) {
			switch c.from = c.path; {
			case !strings.HasSuffix(c.name, "at"):
				c.path, c.data = arg[1], arg[2]
			case filepath.IsAbs(arg[2]):
				c.path = arg[2]
			default:
				c.path = filepath.Join(arg[1], arg[2])
			}
		}
		calls = append(calls, c)
	}
	return calls
}

// promise says that some files are safe from a power cut whenever the program takes a step that relies on them.
type promise struct {
	files, step string
	takes       func(call) bool
	// first says that the step is never taken before one of them exists.
	first bool
}

func sends(text string) func(call) bool {
	return func(c call) bool { return strings.HasPrefix(c.path, "socket:") && strings.Contains(c.data, text) }
}

func renamesTo(pattern string) func(call) bool {
	return func(c call) bool { return c.name == "renameat" && matches(pattern, c.path) }
}

func matches(pattern, path string) bool {
	ok, _ := filepath.Match(pattern, path) // the patterns are well formed
	return ok
}

func ends(c call) bool { return c.name == "exit" }

// breaches follows a trace with the weakest disk that POSIX allows: contents last once their file is synced, and a name once its folder is.
func (p promise) breaches(calls []call) error {
	unsynced, unlisted, placed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	kept := false
	for _, c := range append(calls, call{name: "exit"}) {
		if p.takes(c) {
			if kept = len(placed) > 0; !kept && p.first {
				return fmt.Errorf("%s came before %s", p.step, p.files)
			}
			for file := range placed {
				for path := file; path != "/"; path = filepath.Dir(path) {
					if unlisted[path] {
						return fmt.Errorf("%s came while a power cut could lose %s: the folder of %s was not synced", p.step, file, path)
					}
				}
			}
		}
		switch c.name {
		case "write", "pwrite64":
			if unsynced[c.path] = true; matches(p.files, c.path) {
				return fmt.Errorf("%s was written in place", c.path)
			}
		case "fsync", "fdatasync":
			delete(unsynced, c.path)
			for path := range unlisted {
				if filepath.Dir(path) == c.path {
					delete(unlisted, path)
				}
			}
		case "mkdirat":
			unlisted[c.path] = true
		case "renameat":
			if unlisted[c.path] = true; !matches(p.files, c.path) {
				continue
			}
			if placed[c.path] = true; unsynced[c.from] {
				return fmt.Errorf("%s got its name before its contents were synced", c.path)
			}
		}
	}
	if !kept {
		return fmt.Errorf("the trace never has %s after %s", p.step, p.files)
	}
	return nil
}

// trace runs the binary under strace. What it returns stops that, and gives the calls.
func trace(t *testing.T, args ...string) func() []call {
	path := filepath.Join(t.TempDir(), "trace")
	cmd := exec.Command("strace", append([]string{
		"-f", "--seccomp-bpf", "-y", "-s", "40", "-o", path, "-e", "trace=/^(write|pwrite64|fsync|fdatasync|mkdirat|linkat|renameat2?)$", binary,
	}, args...)...)
	var output strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"PATH=/nonexistent", "HOME=/nonexistent"}, &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	stop := sync.OnceValue(func() error { return errors.Join(syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM), cmd.Wait()) })
	t.Cleanup(func() {
		if _ = stop(); t.Failed() {
			t.Logf("%s printed:\n%s", args[0], &output)
		}
	})
	return func() []call {
		must(t, stop())
		text, err := os.ReadFile(path)
		must(t, err)
		return parseTrace(string(text))
	}
}

// A killed process loses nothing that it has written, synced or not. Only the order of its calls shows what a power cut would leave.
func TestFilesAreOnDiskBeforeAnythingReliesOnThem(t *testing.T) {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	r := &rig{t: t, dir: dir}
	r.openHistory()
	database, err := postgres.Start(t.Context(), postgres.Options{Dir: filepath.Join(dir, "database"), Disposable: true, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(database.Stop)
	// Each folder is new, and so are its parents.
	s := &server{address: freeAddress(t), data: filepath.Join(dir, "srv/drover")}
	stopServer := trace(t, "serve", "--data", s.data, "--listen", s.address,
		"--database-url", "postgres:///postgres?"+url.Values{"host": {filepath.Join(dir, "database")}, "user": {"drover"}}.Encode())
	must(t, await(s.ready))
	r.servers[0] = s
	r.token = r.firstServers("admin.token")
	u := (&workload{rig: r}).user("author", 1)
	send[struct{}](u, http.MethodPut, "/templates/site", u.template("site.conf", "", "whole"))
	send[struct{}](u, http.MethodPut, "/configurations/site", `{"template": "site", "mode": "ApplyAndAutoCorrect", "targets": {"all": true}, "rollout": "none"}`)

	data, managed := filepath.Join(dir, "var/lib/agent"), r.managed("web", "site.conf")
	stopAgent := trace(t, "agent", "--server", "http://"+s.address, "--join-token", r.firstServers("join.token"), "--name", "web", "--data", data)
	// The file is made, and then replaced.
	for reports := range 2 {
		must(t, await(func() error {
			if page, _ := send[struct{ Total int }](u, http.MethodGet, "/reports", ""); page.Total <= reports {
				return errors.New("the agent has not reported")
			}
			return nil
		}))
		if reports == 0 {
			must(t, errors.Join(os.WriteFile(managed+".edit", []byte("edited\n"), 0o640), os.Rename(managed+".edit", managed)))
		}
	}

	agent, server := stopAgent(), stopServer()
	for _, p := range []promise{
		{data + "/identity.json", "the enrolment", sends("POST /agent/v1/enrol"), true},
		{data + "/identity.json", "the connection", sends("GET /agent/v1/connect"), true},
		{data + "/cache/[0-9a-f]*", "the manifest", renamesTo(data + "/cache/manifest.json"), true},
		{data + "/cache/manifest.json", "the end", ends, true},
		{managed, "the report", renamesTo(data + "/queue/*.json"), true},
		// The head records what is sent, just before it is.
		{data + "/queue/[0-9]*.json", "sending it", renamesTo(data + "/queue/head"), false},
		{data + "/queue/head", "the connection", sends("GET /agent/v1/connect"), true},
		{data + "/ledger.json", "the end", ends, true},
	} {
		if err := p.breaches(agent); err != nil {
			t.Error(err)
		}
	}
	for _, file := range []string{"master.key", "admin.token", "join.token"} {
		if err := (promise{filepath.Join(s.data, file), "a commit", sends("commit"), false}).breaches(server); err != nil {
			t.Error(err)
		}
	}
}

func TestEachWrongOrderIsABreach(t *testing.T) {
	t.Parallel()
	lines := map[rune]string{
		'm': `mkdirat(AT_FDCWD</>, "/top/dir", 0700)`, 'p': `fsync(3</top>)`, 'w': `write(4</top/dir/.new>, "a", 1)`, 's': `fsync(4</top/dir/.new>)`,
		'r': `renameat(5</top/dir>, ".new", 5</top/dir>, "file")`, 'd': `fsync(5</top/dir>)`, 'i': `write(6</top/dir/file>, "a", 1)`, '!': `write(7<socket:[1]>, "done", 4)`,
	}
	for order, want := range map[string]string{
		"mpwsrd!": "", "mwsrdp!": "", "mpwrsd!": "before its contents", "mpswrd!": "before its contents", "mpwsdr!": "folder of /top/dir/file",
		"mpwsr!d": "folder of /top/dir/file", "mwsrd!": "folder of /top/dir was", "mpwsrdi!": "in place", "mp!wsrd": "came before", "mpwsrd": "never has",
	} {
		var text strings.Builder
		for _, step := range order {
			fmt.Fprintf(&text, "12  %s <unfinished ...>\n13  fsync(8</other>) = 0\n12  <... call resumed>) = 0\n", strings.TrimSuffix(lines[step], ")"))
		}
		err := promise{"/top/dir/file", "the answer", sends("done"), true}.breaches(parseTrace(text.String()))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", order, err, want)
		}
	}
}
