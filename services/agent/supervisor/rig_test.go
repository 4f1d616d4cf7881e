package supervisor

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/cache"
	"drover/services/docker/dockertest"
	"drover/services/resources"
)

// serve is a plugin as a busybox script. Each start answers with a new word, and tell makes it run a line.
const serve = `
dir=$(busybox mktemp -d); busybox mkdir $dir/cgi-bin; cd $dir
busybox cat /proc/sys/kernel/random/uuid >index.html
busybox mkfifo orders; exec 4<>orders
printf '#!/bin/sh\necho "$QUERY_STRING" >../orders\necho\necho ok\n' >cgi-bin/do; busybox chmod +x cgi-bin/do
busybox httpd -f -p $HOST:$PORT &
trap 'echo stopping; exit 0' TERM
echo listening
while read -r order <&4; do eval "$(busybox httpd -d "$order")"; done
`

// rig is a supervisor on this machine, which the test gives manifests as the agent would.
type rig struct {
	*Supervisor
	t      *testing.T
	cfg    Config
	engine *dockertest.Engine
	stop   func()

	frozen  bool
	wanted  []*protocol.Instance
	secrets map[string][]byte
	hangUp  context.CancelFunc

	mu      sync.Mutex
	lines   []protocol.PluginLine
	reports []protocol.Supervisor
}

func newRig(t *testing.T, runtime spec.Runtime) *rig {
	r := &rig{t: t, secrets: map[string][]byte{}}
	r.cfg = Config{Node: uuid.New(), DataDir: filepath.Join(t.TempDir(), "data"), Offer: runtime, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	t.Cleanup(func() { r.must(StopProcesses(context.Background(), r.cfg.DataDir)) })
	// No test may find this machine's own engine.
	r.cfg.Settings.Engine = "unix://" + filepath.Join(t.TempDir(), "none.sock")
	if runtime == spec.RunDocker {
		r.use(dockertest.Start(t))
		r.cfg.Settings.Network = hostNetwork
	}
	return r
}

func (r *rig) use(engine *dockertest.Engine) {
	r.engine, r.cfg.Settings.Engine = engine, engine.Endpoint
}

// eachRuntime runs a test with processes and with containers.
func eachRuntime(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for _, runtime := range []spec.Runtime{spec.RunProcess, spec.RunDocker} {
		t.Run(string(runtime), func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, runtime))
		})
	}
}

// open starts a supervisor that has no manifest yet.
func (r *rig) open() {
	ctx, cancel := context.WithCancel(context.Background())
	var s *Supervisor
	cfg := r.cfg
	cfg.Mask = new(resources.Mask)
	cfg.Changed = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if report := s.Report(); report != nil {
			r.reports = append(r.reports, *report)
		}
	}
	cfg.Printed = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, output := range s.Output() {
			r.lines = append(r.lines, output.Lines...)
		}
	}
	r.reports = nil
	s = New(ctx, cfg)
	r.Supervisor, r.stop = s, func() {
		cancel()
		s.Wait()
	}
	r.t.Cleanup(r.stop)
	r.connect()
}

func (r *rig) connect() {
	if r.hangUp != nil {
		r.hangUp()
	}
	var session context.Context
	session, r.hangUp = context.WithCancel(r.t.Context())
	r.Connected(session, netip.MustParseAddr("127.0.0.1"))
}

func (r *rig) start() {
	r.open()
	r.give()
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

var busybox = sync.OnceValues(func() (*spec.Binary, error) {
	path, err := exec.LookPath("busybox")
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	return &spec.Binary{URL: "file://" + path, SHA256: protocol.Hash(program)}, err
})

// add wants one more instance, which runs a script, from the next give.
func (r *rig) add(script string) *protocol.Instance {
	binary, err := busybox()
	r.must(err)
	instance := &protocol.Instance{ID: uuid.New(), Plugin: "shop", Copies: 1, Generation: 1, Run: protocol.Run{
		Version: "1.0", Image: dockertest.Busybox, Binary: new(*binary),
		PluginSettings: spec.PluginSettings{Args: []string{"sh", "-c", script}, Port: 8080, Protocol: spec.SpeakHTTP},
	}}
	r.wanted = append(r.wanted, instance)
	return instance
}

func (r *rig) secret(instance *protocol.Instance, variable, value string) {
	body, err := json.Marshal(protocol.Secret{Value: value})
	r.must(err)
	r.secrets[protocol.Hash(body)], instance.Run.Secrets = body, map[string]string{variable: protocol.Hash(body)}
}

func (r *rig) snapshot() cache.Snapshot {
	section := protocol.Supervision{Frozen: r.frozen}
	for _, instance := range r.wanted {
		section.Instances = append(section.Instances, *instance)
	}
	body, err := json.Marshal(section)
	r.must(err)
	content := map[string][]byte{"list": body}
	for hash, secret := range r.secrets {
		content[hash] = secret
	}
	return cache.Snapshot{Manifest: protocol.NewManifest([]protocol.Section{{Kind: protocol.SectionSupervision, Hash: "list"}}), Content: content}
}

func (r *rig) give() { r.Give(r.snapshot(), false) }

func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(60 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			report, _ := json.Marshal(r.Report())
			r.t.Fatalf("gave up waiting for %s: %s", what, report)
		}
	}
}

// history returns each status that this supervisor has reported for an instance.
func (r *rig) history(instance *protocol.Instance) (all []protocol.InstanceStatus) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, report := range r.reports {
		for _, status := range report.Instances {
			if status.ID == instance.ID {
				all = append(all, status)
			}
		}
	}
	return all
}

// await waits until an instance's latest status is in a state, and holds.
func (r *rig) await(instance *protocol.Instance, state spec.InstanceState, holds ...func(protocol.InstanceStatus) bool) (s protocol.InstanceStatus) {
	r.t.Helper()
	r.eventually(string(state), func() bool {
		all := r.history(instance)
		if len(all) == 0 {
			return false
		}
		s = all[len(all)-1]
		return s.State == state && s.Generation == instance.Generation && !slices.ContainsFunc(holds, func(f func(protocol.InstanceStatus) bool) bool { return !f(s) })
	})
	return s
}

func because(text string) func(protocol.InstanceStatus) bool {
	return func(s protocol.InstanceStatus) bool { return strings.Contains(s.Reason, text) }
}

func restarts(n int) func(protocol.InstanceStatus) bool {
	return func(s protocol.InstanceStatus) bool { return s.Restarts >= n }
}

func ready(n int) func(protocol.InstanceStatus) bool {
	return func(s protocol.InstanceStatus) bool { return s.Ready == n }
}

func (r *rig) awaitFault(text string) {
	r.t.Helper()
	r.eventually("the fault "+text, func() bool {
		report := r.Report()
		return report != nil && strings.Contains(report.Fault, text) && (text != "" || report.Fault == "")
	})
}

// printed returns the lines that were sent, and hold some text.
func (r *rig) printed(text string) []protocol.PluginLine {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.lines), func(l protocol.PluginLine) bool { return !strings.Contains(l.Text, text) })
}

func (r *rig) awaitLine(text string, times int) []protocol.PluginLine {
	r.t.Helper()
	r.eventually("the line "+text, func() bool { return len(r.printed(text)) >= times })
	return r.printed(text)
}

// get returns what an endpoint answers, or nothing.
func get(url string) string {
	resp, err := (&http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

// tell makes the plugin at an endpoint run a shell line.
func tell(endpoint, line string) {
	get(endpoint + "/cgi-bin/do?" + strings.NewReplacer("%", "%25", " ", "%20", "#", "%23", "+", "%2B", `\`, "%5C").Replace(line))
}

func (r *rig) awaitGone(endpoint string) {
	r.t.Helper()
	r.eventually(endpoint+" to close", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(endpoint, "http://"))
		return err != nil || conn.Close() != nil
	})
}

// leftovers counts the instances' folders, or the engine's containers.
func (r *rig) leftovers() int {
	if r.engine != nil {
		return len(r.engine.Containers())
	}
	entries, _ := os.ReadDir(processFolder(r.cfg.DataDir))
	return len(entries)
}
