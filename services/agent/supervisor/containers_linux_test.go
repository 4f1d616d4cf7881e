package supervisor

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/docker/dockertest"
)

func (r *rig) inspect(id string) container.InspectResponse {
	r.t.Helper()
	found, err := r.engine.Client.ContainerInspect(r.t.Context(), id, client.ContainerInspectOptions{})
	r.must(err)
	return found.Container
}

func TestAnEngineIsSharedAndMayFail(t *testing.T) {
	t.Parallel()
	r, other := newRig(t, spec.RunDocker), newRig(t, spec.RunProcess)
	other.cfg.Offer, other.cfg.Settings = spec.RunDocker, r.cfg.Settings
	shop := r.add(serve)
	shop.Follow = true
	r.start()
	endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
	word, first := get(endpoint), r.inspect(r.engine.Containers()[0])
	if got := r.ask(endpoint, "busybox grep NoNewPrivs /proc/self/status"); got != "NoNewPrivs: 1" || first.HostConfig.AutoRemove {
		t.Errorf("it has %q and %+v", got, first.HostConfig)
	}
	// Someone's container with the same labels, as from a committed image; and another node's of the same instance.
	stranger := r.engine.Run(client.ContainerCreateOptions{
		Config: &container.Config{Image: dockertest.Busybox, Cmd: []string{"sleep", "600"}, Labels: first.Config.Labels}, HostConfig: &container.HostConfig{NetworkMode: "none"},
	})
	other.wanted = r.wanted
	other.start()
	theirs := other.await(shop, spec.InstanceActive).Endpoints[0]
	other.stop()

	tell(endpoint, "busybox yes $(printf %0999d 0) | busybox head -n 9000; echo flood over")
	r.awaitLine("flood over", 1)
	var sizes []int64
	r.must(filepath.WalkDir(filepath.Dir(strings.TrimPrefix(r.engine.Endpoint, "unix://")), func(path string, entry fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && entry.Name() == "ctr.log" {
			sizes = append(sizes, info.Size())
		}
		return nil
	}))
	if len(sizes) != 3 || slices.Max(sizes) > 4<<20 {
		t.Errorf("the logs have %v bytes", sizes)
	}

	r.engine.StopAPI()
	r.awaitFault("the container engine does not answer")
	r.await(shop, spec.InstanceActive)
	r.stop()
	r.start()
	r.awaitFault("the container engine does not answer")
	r.engine.StartAPI()
	r.awaitFault("")
	if got := r.await(shop, spec.InstanceActive); got.Restarts != 0 || get(got.Endpoints[0]) != word || len(r.engine.Containers()) != 3 {
		t.Fatalf("after the outage it is %+v, among %d containers", got, len(r.engine.Containers()))
	}

	_, err := r.engine.Client.ContainerRemove(t.Context(), first.ID, client.ContainerRemoveOptions{Force: true})
	r.must(err)
	r.eventually("a new copy", func() bool { return !slices.Contains([]string{"", word}, get(endpoint)) })

	// With another runtime, the containers go.
	r.stop()
	r.cfg.Offer = spec.RunProcess
	r.start()
	r.await(shop, spec.InstanceActive)
	r.eventually("its containers to go", func() bool { return len(r.engine.Containers()) == 2 })
	if !r.inspect(stranger).State.Running || get(theirs) == "" {
		t.Error("another's container was touched")
	}
}

func TestAContainerThatWasNeverStartedIsReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, spec.RunDocker)
	shop := r.add(serve)
	r.start()
	r.await(shop, spec.InstanceActive)
	r.stop()
	// As if the agent had died between creating and starting it.
	was := r.inspect(r.engine.Containers()[0])
	r.engine.Remove(was.ID)
	_, err := r.engine.Client.ContainerCreate(t.Context(), client.ContainerCreateOptions{
		Name: strings.TrimPrefix(was.Name, "/"), Config: &container.Config{Image: dockertest.Busybox, Labels: was.Config.Labels}, HostConfig: &container.HostConfig{NetworkMode: "host"},
	})
	r.must(err)
	r.start()
	r.await(shop, spec.InstanceActive, ready(1))
	if slices.ContainsFunc(r.history(shop), func(s protocol.InstanceStatus) bool { return s.State == spec.InstanceError }) {
		t.Errorf("the plugin was blamed: %+v", r.history(shop))
	}
}

// The test runs itself again in a network namespace, where the engine may make a bridge.
func TestAPortIsPublished(t *testing.T) {
	t.Parallel()
	const inside = "DROVER_TEST_OWN_NETWORK"
	if os.Getenv(inside) == "" {
		cmd := exec.Command("sh", "-ec", `ip link set lo up; exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.SysProcAttr = append(os.Environ(), inside+"=1"), &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	r := newRig(t, spec.RunProcess)
	r.use(dockertest.StartInOwnNetwork(t))
	r.cfg.Offer = spec.RunDocker
	shop, deaf := r.add(serve), r.add("trap 'exit 0' TERM; busybox sleep 600 & wait")
	shop.Foreign, shop.Follow = true, true
	deaf.Run.Health = spec.PluginHealth{Check: spec.SpeakTCP, Start: spec.Duration(time.Second)}
	r.start()
	endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
	word := get(endpoint)
	if got := r.ask(endpoint, "echo $HOST $PORT"); got != "0.0.0.0 8080" || !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		t.Errorf("%s listens on %s", endpoint, got)
	}
	r.await(deaf, spec.InstanceError, because("did not pass its tcp check"))
	r.wanted = r.wanted[:1]

	r.stop()
	r.start()
	if got := r.await(shop, spec.InstanceActive); get(got.Endpoints[0]) != word {
		t.Errorf("the next agent has %+v", got)
	}
	tell(endpoint, "exit 1")
	if got := r.await(shop, spec.InstanceActive, restarts(1)); got.Endpoints[0] != endpoint || get(endpoint) == word {
		t.Errorf("after an exit it is %+v", got)
	}
}
