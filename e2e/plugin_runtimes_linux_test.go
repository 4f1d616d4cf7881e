package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor"
	"drover/services/agent/supervisor/demoplugin"
)

const demoImage = "localhost/demo-plugin:1"

// demoPluginFile returns a fleet file for the binary's own plugin, with more keys of its spec.
func demoPluginFile(t *testing.T, name, more string) string {
	return fmt.Sprintf(`{kind: Plugin, name: %s, spec: {%s protocol: http, health: {path: /healthz, timeout: 20s},
  args: [demo-plugin, --message, 'the key is $KEY'], versions: [{version: 1, image: '%s', binary: {url: 'file://%s', sha256: %s}}]}}`,
		name, more, demoImage, binary, protocol.Hash([]byte(readFile(t, binary))))
}

// startPluginHost starts an agent whose plugins end with the test.
func (s *server) startPluginHost(name string, flags ...string) *agent {
	s.t.Helper()
	var a *agent
	s.t.TempDir() // so that the folders go after the plugins
	s.t.Cleanup(func() {
		if err := supervisor.StopProcesses(context.Background(), a.data); err != nil {
			s.t.Error(err)
		}
	})
	a = s.startAgent(name, flags...)
	return a
}

func (s *server) registerOffer(name string) {
	s.t.Helper()
	s.awaitSupervisorThat(name, func(sup models.Supervisor) bool { return sup.State == models.SupervisorPending })
	s.cli("supervisor", "register", name)
}

func (s *server) awaitSupervisorThat(name string, wanted func(models.Supervisor) bool) {
	s.t.Helper()
	eventually(s.t, "the supervisor "+name+" is as wanted", func() error {
		all := items[models.Supervisor](s, "/supervisors")
		if !slices.ContainsFunc(all, func(sup models.Supervisor) bool { return sup.Name == name && wanted(sup) }) {
			return fmt.Errorf("the list has %+v", all)
		}
		return nil
	})
}

// awaitOnlyInstance waits until a plugin has one instance, in a state and as wanted.
func (s *server) awaitOnlyInstance(plugin string, state spec.InstanceState, wanted func(models.Instance) bool) (i models.Instance) {
	s.t.Helper()
	eventually(s.t, plugin+" is "+string(state), func() error {
		all := items[models.Instance](s, "/plugin-instances?plugin="+plugin)
		if len(all) != 1 || all[0].State != state || wanted != nil && !wanted(all[0]) {
			return fmt.Errorf("the list has %+v", all)
		}
		i = all[0]
		return nil
	})
	return i
}

// askDemoPlugin returns the zero answer if there is none.
func askDemoPlugin(url string) (answer demoplugin.Answer) {
	resp, err := (&http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	if err == nil {
		defer resp.Body.Close()
		_ = json.NewDecoder(resp.Body).Decode(&answer)
	}
	return answer
}

func awaitSilence(t *testing.T, endpoint string) {
	t.Helper()
	eventually(t, endpoint+" no longer answers", func() error { return holds(askDemoPlugin(endpoint).PID == 0) })
}

// keepers counts the processes that keep a copy for this agent.
func (a *agent) keepers() (n int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, a.data+"/") {
			n++
		}
	}
	return n
}

func (a *agent) awaitLocalStatus(words ...string) {
	a.t.Helper()
	eventually(a.t, fmt.Sprint("the agent's status has ", words), func() error {
		got := finish(a.t, command(nil, "agent", "status", "--data", a.data)).stdout
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(got, word) }) {
			return fmt.Errorf("it is:\n%s", got)
		}
		return nil
	})
}

func TestAPluginIsKeptAsAProcess(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startPluginHost("host-1", "--supervisor", "process", "--supervisor-label", "Zone=eu")
	keepPlugin(t, s, a, a.keepers, func(plugin demoplugin.Answer) error { return syscall.Kill(plugin.PID, syscall.SIGKILL) })
}

func keepPlugin(t *testing.T, s *server, a *agent, running func() int, kill func(demoplugin.Answer) error) {
	const key = "correct-horse-battery"
	if got := s.piping(key, "secret", "set", "key"); got.status != 0 {
		t.Fatalf("got %+v", got)
	}
	s.apply(demoPluginFile(t, "hello", "labels: {zone: eu}, secrets: {KEY: key},"))
	s.registerOffer(a.name)
	endpoint := s.awaitOnlyInstance("hello", spec.InstanceActive, nil).Endpoint
	first := askDemoPlugin(endpoint)
	if first.PID == 0 || strings.TrimSpace(s.cli("plugin", "endpoint", "hello")) != endpoint || !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		t.Fatalf("%s answers %+v", endpoint, first)
	}
	logs := launch(t, command(s.adminEnv(), "plugin", "logs", "hello", "-f"))
	logs.await(t, "the key is [secret]")
	askDemoPlugin(endpoint + "/live")
	logs.await(t, "GET /live")

	if err := kill(first); err != nil {
		t.Fatal(err)
	}
	back := s.awaitOnlyInstance("hello", spec.InstanceActive, func(i models.Instance) bool { return i.Restarts == 1 })
	second := askDemoPlugin(endpoint)
	if second.PID == 0 || second == first || *back.ExitCode != 137 || !strings.Contains(back.Output, "the key is [secret]") {
		t.Fatalf("after a kill it answers %+v, and is %+v", second, back)
	}

	if got := call[models.Instance](s, http.MethodPost, "/plugin-instances/hello/recover", ""); got.State != spec.InstanceReprovisioning || got.Endpoint != endpoint {
		t.Fatalf("a recovery gives %+v", got)
	}
	fresh := s.awaitOnlyInstance("hello", spec.InstanceActive, func(i models.Instance) bool { return i.Generation == back.Generation+1 })
	awaitSilence(t, endpoint)
	third := askDemoPlugin(fresh.Endpoint)
	eventually(t, "one copy is left", func() error { return holds(running() == 1) })

	// The next agent has no flags.
	a.kill()
	askDemoPlugin(fresh.Endpoint + "/meanwhile")
	a.args = []string{"agent", "--data", a.data}
	a.restart()
	logs.await(t, "GET /meanwhile")
	a.awaitLocalStatus("Supervisor:", "hello", "ACTIVE", fresh.Endpoint)
	if got := s.awaitOnlyInstance("hello", spec.InstanceActive, nil); third.PID == 0 || askDemoPlugin(got.Endpoint) != third || got.Restarts != 0 || running() != 1 {
		t.Fatalf("after the agent's restart it is %+v, with %d copies", got, running())
	}
	if printed := logs.output(); strings.Count(printed, "GET /live") != 1 || strings.Contains(printed+a.output()+s.output(), key) {
		t.Errorf("a line is repeated, or the secret shown:\n%s", printed)
	}
	logs.stop()

	s.stop()
	a.stop()
	if err := kill(third); err != nil {
		t.Fatal(err)
	}
	a.restart()
	eventually(t, "it comes back without the server", func() error {
		got := askDemoPlugin(fresh.Endpoint)
		return holds(got.PID != 0 && got != third)
	})
	s.restart()
	s.awaitOnlyInstance("hello", spec.InstanceActive, func(i models.Instance) bool { return i.Restarts == 1 })
	s.cli("plugin", "delete", "hello", "--yes")
	awaitSilence(t, fresh.Endpoint)
}

func TestAnAgentKilledWhileStartingCopiesDoublesNone(t *testing.T) {
	t.Parallel()
	const replicas = 6
	s := startServer(t)
	a := s.startPluginHost("host-1", "--supervisor", "process")
	s.registerOffer(a.name)
	s.apply(demoPluginFile(t, "hello", fmt.Sprintf("replicas: %d,", replicas)))
	// Each agent dies as soon as it has begun on one more copy.
	for slot := range replicas {
		for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Microsecond) {
			if begun, _ := filepath.Glob(fmt.Sprintf("%s/plugins/process/*/g*-c%d-*", a.data, slot)); len(begun) > 0 {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("copy %d is never begun", slot)
			}
		}
		a.kill()
		a.restart()
	}
	got := s.awaitOnlyInstance("hello", spec.InstanceActive, func(i models.Instance) bool { return i.Ready == replicas })
	pids := map[int]bool{}
	for _, endpoint := range got.Endpoints {
		pids[askDemoPlugin(endpoint).PID] = true
	}
	if len(pids) != replicas || pids[0] || a.keepers() != replicas {
		t.Errorf("%d copies run, and %v answer: %+v", a.keepers(), pids, got)
	}
}

func TestADisabledSupervisorStartsAndRemovesNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startPluginHost("host-1", "--supervisor", "process")
	s.registerOffer(a.name)
	s.apply(demoPluginFile(t, "dying", "") + "\n---\n" + demoPluginFile(t, "leaving", ""))
	dying, leaving := s.awaitOnlyInstance("dying", spec.InstanceActive, nil), s.awaitOnlyInstance("leaving", spec.InstanceActive, nil)
	victim, stays := askDemoPlugin(dying.Endpoint), askDemoPlugin(leaving.Endpoint)

	s.cli("supervisor", "disable", a.name)
	a.awaitLocalStatus("starting and removing nothing")
	s.apply(demoPluginFile(t, "leaving", "replicas: 0,") + "\n---\n" + demoPluginFile(t, "late", ""))
	if victim.PID == 0 || syscall.Kill(victim.PID, syscall.SIGKILL) != nil {
		t.Fatalf("cannot kill %+v", victim)
	}
	s.awaitOnlyInstance("dying", spec.InstanceError, func(i models.Instance) bool { return strings.Contains(i.Reason, "signal 9") })
	// Each look is a chance to restart it, and the next agent reports only after its first.
	a.stop()
	a.restart()
	a.await(t, "name=dying version=1 state=ERROR")
	if a.keepers() != 1 || askDemoPlugin(leaving.Endpoint) != stays || len(items[models.Instance](s, "/plugin-instances?plugin=late")) > 0 {
		t.Fatalf("%d copies run while it is disabled", a.keepers())
	}

	s.cli("supervisor", "enable", a.name)
	s.awaitOnlyInstance("dying", spec.InstanceActive, nil)
	s.awaitOnlyInstance("late", spec.InstanceActive, nil)
	awaitSilence(t, leaving.Endpoint)
}

func TestALostSupervisorsPluginsMove(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--supervisor-timeout", "5s")
	agents := map[string]*agent{}
	for _, name := range []string{"host-1", "host-2"} {
		agents[name] = s.startPluginHost(name, "--supervisor", "process")
		s.awaitSupervisorThat(name, func(models.Supervisor) bool { return true })
		s.cli("supervisor", "register", name)
	}
	s.apply(demoPluginFile(t, "hello", ""))
	before := s.awaitOnlyInstance("hello", spec.InstanceActive, nil)
	lost := agents[before.SupervisorName]
	lost.stop()
	eventually(t, "it runs on the other", func() error {
		all := items[models.Instance](s, "/plugin-instances?state=ACTIVE")
		if len(all) != 1 || all[0].SupervisorName == lost.name || askDemoPlugin(all[0].Endpoint).PID == 0 {
			return fmt.Errorf("the list has %+v", all)
		}
		return nil
	})
	if askDemoPlugin(before.Endpoint).PID == 0 {
		t.Error("the plugin did not outlive its agent")
	}
	lost.restart()
	awaitSilence(t, before.Endpoint)
	s.awaitOnlyInstance("hello", spec.InstanceActive, func(i models.Instance) bool { return i.SupervisorName != lost.name })
}

func TestAModelMakesASupervisorOfAnyAgent(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(demoPluginFile(t, "hello", "") + `
---
{kind: Model, name: host, spec: {steps: [{supervise: process}]}}
---
{kind: Policy, name: hosts, spec: {tags: [host], model: host}}`)
	plain, watching := s.startPluginHost("plain"), s.startPluginHost("watching", "--supervisor", "process", "--observe")
	s.awaitSupervisorThat(watching.name, func(sup models.Supervisor) bool { return strings.Contains(sup.Fault, "--observe") })
	a := s.startPluginHost("host-1", "--tag", "host")
	endpoint := s.awaitOnlyInstance("hello", spec.InstanceActive, func(i models.Instance) bool { return i.SupervisorName == a.name }).Endpoint
	if s.awaitOnline(plain.name, true); supervisor.Remains(plain.data) || supervisor.Remains(watching.data) {
		t.Error("an agent that runs no plugin has set about it")
	}

	serving := askDemoPlugin(endpoint)
	s.cli("node", "delete", a.name, "--yes")
	a.awaitLocalStatus("was deleted", "starting and removing nothing")
	if serving.PID == 0 || askDemoPlugin(endpoint) != serving {
		t.Error("a deleted node's plugin was not left alone")
	}
}

func TestTheServiceKeepsItsSupervisor(t *testing.T) {
	t.Parallel()
	s, m := startServer(t), newImage(t)
	install := []string{"agent", "install", "--server", s.url, "--join-token", s.joinToken, "--prefix", m.prefix, "--root", m.root, "--supervisor"}
	if got := finish(t, command(nil, append(install, "podman")...)); got.status != 1 || !strings.Contains(got.stderr, "process, docker, kubernetes or none") {
		t.Errorf("a slip gives %+v", got)
	}
	engine := "unix://" + filepath.Join(m.temporary, "engine.sock")
	if got := finish(t, command([]string{"DOCKER_HOST=" + engine}, append(install, "docker", "--supervisor-label", "zone=eu, gpu")...)); got.status != 0 {
		t.Fatalf("got %+v", got)
	}
	unit := readFile(t, filepath.Join(m.prefix, "etc/systemd/system/drover-agent.service"))
	for _, want := range []string{`"--supervisor=docker" "--supervisor-engine=` + engine + `" "--supervisor-label=gpu=" "--supervisor-label=zone=eu"`, "\nKillMode=process\n"} {
		if !strings.Contains(unit, want) {
			t.Errorf("the unit lacks %s:\n%s", want, unit)
		}
	}
}
