package supervisor

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/cache"
)

func TestACopysLife(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r *rig) {
		shop := r.add(serve)
		r.start()
		endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
		first := get(endpoint)
		if first == "" || !strings.HasPrefix(endpoint, "http://127.0.0.1:") || r.history(shop)[0].State != spec.InstanceProvisioning {
			t.Fatalf("%s answers %q after %+v", endpoint, first, r.history(shop))
		}

		tell(endpoint, "echo last words; exit 7")
		back := r.await(shop, spec.InstanceActive, restarts(1))
		second := get(endpoint)
		if second == "" || second == first || back.Endpoints[0] != endpoint || *back.ExitCode != 7 || back.Output != "listening\nlast words" {
			t.Fatalf("after an exit it answers %q and is %+v", second, back)
		}
		if !slices.ContainsFunc(r.history(shop), func(s protocol.InstanceStatus) bool {
			return s.State == spec.InstanceError && s.Reason == "it exited with status 7" && len(s.Endpoints) == 0
		}) {
			t.Errorf("the exit was not reported: %+v", r.history(shop))
		}

		r.stop()
		r.start()
		r.await(shop, spec.InstanceActive)
		if got := r.history(shop)[0]; got.State != spec.InstanceActive || got.Restarts != 1 || got.Output != back.Output || get(endpoint) != second {
			t.Fatalf("the next agent first says %+v", got)
		}

		// An exit while there is no agent is not lost.
		r.stop()
		tell(endpoint, "echo unseen; exit 9")
		r.awaitGone(endpoint)
		r.start()
		if got := r.await(shop, spec.InstanceActive, restarts(2)); *got.ExitCode != 9 || !strings.HasSuffix(got.Output, "unseen") || got.Endpoints[0] != endpoint {
			t.Fatalf("it is %+v", got)
		}

		// What was dropped while there was no agent goes too.
		r.stop()
		r.wanted = nil
		r.start()
		r.awaitGone(endpoint)
		r.eventually("all of it to go", func() bool { return r.leftovers() == 0 })
	})
}

func TestNewCopiesReplaceOldOnesOnlyWhenHealthy(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r *rig) {
		// A copy starts only while the gate is open.
		gate, err := net.Listen("tcp", "127.0.0.1:0")
		r.must(err)
		defer gate.Close()
		pass := func(n int) {
			for range n {
				conn, err := gate.Accept()
				r.must(err)
				r.must(conn.Close())
			}
		}
		shop := r.add("busybox nc " + strings.Replace(gate.Addr().String(), ":", " ", 1) + serve)
		shop.Copies = 2
		r.start()
		pass(2)
		old := r.await(shop, spec.InstanceActive, ready(2)).Endpoints

		shop.Generation++
		r.give()
		if got := r.await(shop, spec.InstanceReprovisioning, because("waiting")); !slices.Equal(got.Endpoints, old) || got.Ready != 0 {
			t.Fatalf("meanwhile it is %+v", got)
		}
		pass(1)
		half := r.await(shop, spec.InstanceActive, ready(1))
		if slices.Contains(old, half.Endpoints[0]) || get(old[0]) == "" || get(old[1]) == "" {
			t.Fatalf("with one new copy it is %+v, and the old ones must still answer", half)
		}
		pass(1)
		fresh := r.await(shop, spec.InstanceActive, ready(2)).Endpoints
		r.awaitGone(old[0])
		r.awaitGone(old[1])

		shop.Copies = 1
		r.give()
		kept := r.await(shop, spec.InstanceActive, ready(1)).Endpoints[0]
		r.awaitGone(slices.DeleteFunc(fresh, func(e string) bool { return e == kept })[0])
		if get(kept) == "" {
			t.Error("the copy that was kept does not answer")
		}
	})
}

func TestFailuresAreToldAndDelayNoOther(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r *rig) {
		crashing := r.add(`echo "no licence for $KEY" >&2; printf 'a\0b\377'; exit 3`)
		r.secret(crashing, "KEY", "hunter2-hunter2")
		deaf := r.add("trap 'exit 0' TERM; busybox sleep 600 & wait")
		deaf.Run.Health.Start = spec.Duration(time.Second)
		foreign, bare, missing, slow := r.add(serve), r.add(serve), r.add(serve), r.add(serve)
		foreign.Foreign = true
		bare.Run.Image, bare.Run.Binary = "", nil
		missing.Run.Image, missing.Run.Binary.URL = "127.0.0.1:1/shop:1", "http://127.0.0.1:1/shop"
		mute, err := net.Listen("tcp", "127.0.0.1:0")
		r.must(err)
		defer mute.Close()
		slow.Run.Image, slow.Run.Binary.URL = mute.Addr().String()+"/shop:1", fmt.Sprintf("http://%s/shop", mute.Addr())
		sound := r.add(serve)
		r.start()

		r.await(sound, spec.InstanceActive)
		if !slices.ContainsFunc(r.history(slow), func(s protocol.InstanceStatus) bool {
			return s.State == spec.InstanceProvisioning && s.Reason == "fetching it"
		}) {
			t.Errorf("the slow one was %+v", r.history(slow))
		}
		got := r.await(crashing, spec.InstanceError, restarts(2), because("status 3"))
		if *got.ExitCode != 3 || !strings.Contains(got.Output, "no licence for [secret]") || !strings.Contains(got.Output, "a\uFFFDb\uFFFD") {
			t.Errorf("the crashing one is %+v", got)
		}
		r.await(deaf, spec.InstanceError, restarts(1), because("did not pass its http check within 1s (connect: connection refused)"))
		r.await(foreign, spec.InstanceError, because("another domain's"))
		r.await(bare, spec.InstanceError, because("version 1.0 has no"))
		if got := r.await(missing, spec.InstanceError, because("connection refused")); !got.Unfetched {
			t.Errorf("the missing one is %+v", got)
		}

		r.wanted = nil
		r.give()
		r.eventually("all of them to go", func() bool { return r.leftovers() == 0 })
	})
}

func TestProbesAndFreezing(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r *rig) {
		probed, asked, dropped := r.add(serve), r.add(serve), r.add(serve)
		probed.Run.Health = spec.PluginHealth{Interval: spec.Duration(time.Second), Failures: 2, Timeout: spec.Duration(time.Minute)}
		asked.Run.Health = spec.PluginHealth{Interval: spec.Duration(time.Hour), Failures: 100}
		r.start()
		var endpoints []string
		for _, instance := range r.wanted {
			endpoints = append(endpoints, r.await(instance, spec.InstanceActive).Endpoints[0])
		}

		r.frozen, r.wanted = true, []*protocol.Instance{probed, asked}
		late := r.add(serve)
		r.give()
		for _, endpoint := range endpoints[:2] {
			tell(endpoint, "busybox mv index.html away")
			r.eventually("it to ail", func() bool { return strings.Contains(get(endpoint), "404") })
		}
		r.await(probed, spec.InstanceError, because("failed its http check (GET / gave status 404)"))
		r.await(asked, spec.InstanceActive)
		asked.Probe++
		r.give()
		r.await(asked, spec.InstanceError, because("404"))
		// Nothing was restarted, so one that mends itself is healthy again.
		tell(endpoints[0], "busybox mv away index.html")
		if got := r.await(probed, spec.InstanceActive); got.Restarts != 0 {
			t.Errorf("it is %+v", got)
		}
		r.await(late, spec.InstanceProvisioning, because("starts nothing"))
		if get(endpoints[2]) == "" {
			t.Errorf("%s was removed while frozen", dropped.ID)
		}

		r.frozen = false
		r.give()
		r.await(late, spec.InstanceActive)
		r.await(asked, spec.InstanceActive, restarts(1))
		r.awaitGone(endpoints[2])
	})
}

func TestFollowingOutput(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r *rig) {
		shop := r.add("for i in $(busybox seq 600); do echo early $i; done" + serve)
		r.secret(shop, "KEY", "hunter2-hunter2")
		r.start()
		endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
		shop.Follow = true
		r.give()
		r.awaitLine("listening", 1)
		if backlog := r.printed(""); len(backlog) != protocol.PluginBacklog || backlog[0].Text != "early 102" {
			t.Fatalf("the backlog has %d lines, from %+v", len(backlog), backlog[0])
		}

		tell(endpoint, `echo key $KEY >&2; printf 'long %08185d%s\n' 0 $KEY`)
		said := r.awaitLine("key [secret]", 1)[0]
		if long := r.awaitLine("long", 1)[0].Text; len(long) > protocol.MaxPluginLine || len(r.printed("hu")) > 0 {
			t.Errorf("the long line has %d bytes, and ends %q", len(long), long[len(long)-20:])
		}
		seen := map[int64]bool{}
		for _, line := range r.printed("") {
			if seen[line.UnixNano] {
				t.Fatalf("%+v shares its time", line)
			}
			seen[line.UnixNano] = true
		}
		r.connect()
		if again := r.awaitLine("key [secret]", 2)[1]; again != said {
			t.Errorf("a new session got %+v for %+v", again, said)
		}

		tell(endpoint, "busybox seq 200000; echo flood over")
		r.awaitLine("flood over", 1)
		if sent := len(r.printed("")); sent > 100_000 || len(r.printed("lines dropped")) == 0 {
			t.Errorf("%d lines were sent of a flood, and %d say that some were dropped", sent, len(r.printed("lines dropped")))
		}

		before := len(r.printed("listening"))
		tell(endpoint, "exit 1")
		if next := r.awaitLine("listening", before+1)[before]; next.Copy == said.Copy {
			t.Errorf("the next copy is called %s too", next.Copy)
		}
	})
}

func TestDoubtRemovesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, spec.RunProcess)
	shop := r.add(serve)
	r.start()
	endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
	word := get(endpoint)
	damaged, empty := r.snapshot(), cache.Snapshot{Manifest: protocol.NewManifest(nil)}
	damaged.Content = nil

	for name, doubt := range map[string]struct {
		observe, removed bool
		snapshot         cache.Snapshot
		fault            string
	}{
		"no manifest":    {},
		"a deleted node": {removed: true, snapshot: empty},
		"a damaged list": {snapshot: damaged, fault: "damaged"},
		"observing":      {observe: true, snapshot: empty, fault: "--observe"},
	} {
		r.stop()
		r.cfg.Observe = doubt.observe
		r.open()
		r.Give(doubt.snapshot, doubt.removed)
		r.awaitFault(doubt.fault)
		r.Supervisor.mu.Lock()
		if c := r.crews[spec.RunProcess]; c != nil && len(c.workers) > 0 || get(endpoint) != word {
			t.Errorf("with %s, the plugin is being removed", name)
		}
		r.Supervisor.mu.Unlock()
	}

	// An agent that is no longer a supervisor clears up, and is then done with plugins.
	r.stop()
	r.cfg.Observe, r.cfg.Offer = false, ""
	r.open()
	r.Give(empty, false)
	r.awaitGone(endpoint)
	r.Wait()
	if Remains(r.cfg.DataDir) || r.Report() != nil {
		t.Errorf("it still is one: %+v", r.Report())
	}
}

func TestWhatIsNotUnderstoodIsNotStarted(t *testing.T) {
	t.Parallel()
	r := newRig(t, spec.RunProcess)
	newer, locked, sound := r.add(serve), r.add(serve), r.add(serve)
	newer.Run.Version, locked.Run.Secrets = "next", map[string]string{"KEY": "lost"}
	snapshot := r.snapshot()
	snapshot.Content["list"] = []byte(strings.Replace(string(snapshot.Content["list"]), `"version":"next"`, `"version":"next","read_only":true`, 1))
	r.open()
	r.Give(snapshot, false)
	r.await(newer, spec.InstanceError, because("read_only"))
	r.await(locked, spec.InstanceError, because("the secret for KEY"))
	if r.await(sound, spec.InstanceActive); r.leftovers() != 1 {
		t.Errorf("%d instances were fetched", r.leftovers())
	}
}
