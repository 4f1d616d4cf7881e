package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"

	"drover/models"
)

// freeAgent is a running `drover agent` without --root. Its PATH is one folder, which holds only what the test puts
// there, so it cannot find this machine's reboot.
type freeAgent struct {
	*process
	s               *server
	name, data, bin string
	program         string
	flags           []string
	// prepare, if set, changes how it is started.
	prepare func(*exec.Cmd)
}

func (s *server) newFreeAgent(name string, flags ...string) *freeAgent {
	return &freeAgent{s: s, name: name, data: s.t.TempDir(), bin: s.t.TempDir(), program: binary, flags: flags}
}

// start starts it, or does so again after stop or kill. It does not wait for it.
func (a *freeAgent) start() *freeAgent {
	a.s.t.Helper()
	cmd := exec.Command(a.program, append([]string{"agent", "--server", a.s.url, "--join-token", a.s.joinToken, "--name", a.name, "--data", a.data}, a.flags...)...)
	if cmd.Env = []string{"PATH=" + a.bin, "HOME=/nonexistent"}; a.prepare != nil {
		a.prepare(cmd)
	}
	a.process = launch(a.s.t, cmd)
	return a
}

// operate starts an operation from the command line, and returns its id.
func (s *server) operate(verb string, args ...string) string {
	s.t.Helper()
	return fromJSON[models.FleetOperation](s.t, s.cli(append([]string{"operation", verb, "--yes", "-o", "json"}, args...)...)).ID.String()
}

// awaitOperation waits until an operation's state and progress read as wanted, as in "halted: 1 failed, 2 waiting".
func (s *server) awaitOperation(id, want string) {
	s.t.Helper()
	eventually(s.t, "the operation is "+want, func() error {
		if o := call[models.FleetOperation](s, http.MethodGet, "/operations/"+id, ""); string(o.State)+": "+o.Progress() != want {
			return fmt.Errorf("it is %s: %s, with %+v", o.State, o.Progress(), s.results(id))
		}
		return nil
	})
}

func (s *server) results(id string) []models.OperationResult {
	s.t.Helper()
	return call[models.OperationResults](s, http.MethodGet, "/operations/"+id+"/results", "").Items
}

// awaitResult waits until the first result's message or output has a text.
func (s *server) awaitResult(id, text string) {
	s.t.Helper()
	eventually(s.t, "a result has "+text, func() error {
		if all := s.results(id); len(all) == 0 || !strings.Contains(all[0].Message+all[0].Output, text) {
			return fmt.Errorf("they are %+v", all)
		}
		return nil
	})
}

// ends insists on a command's exit status, and on some texts in what it printed.
func (s *server) ends(got outcome, status int, texts ...string) {
	s.t.Helper()
	if got.status != status {
		s.t.Fatalf("status %d, want %d:\n%s%s", got.status, status, got.stdout, got.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(got.stdout+got.stderr, text) {
			s.t.Errorf("%q is missing from:\n%s%s", text, got.stdout, got.stderr)
		}
	}
}
