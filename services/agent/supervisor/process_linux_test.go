package supervisor

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"drover/models/protocol"
	"drover/models/spec"
)

// ask returns what a shell line prints inside a followed plugin.
func (r *rig) ask(endpoint, line string) string {
	r.t.Helper()
	mark := fmt.Sprintf("answer %d:", len(r.printed("answer ")))
	tell(endpoint, "echo "+mark+" $({ "+line+"; } 2>&1)")
	return strings.TrimSpace(strings.TrimPrefix(r.awaitLine(mark, 1)[0].Text, mark))
}

func (r *rig) askNumber(endpoint, line string) int {
	r.t.Helper()
	n, err := strconv.Atoi(r.ask(endpoint, line))
	r.must(err)
	return n
}

// alive counts a zombie as dead.
func alive(pid int) bool {
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return len(command) > 0
}

func TestAProcessIsUnprivileged(t *testing.T) {
	t.Parallel()
	for name, parentMode := range map[string]os.FileMode{"private parents": 0o700, "open parents": 0o755} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parent, err := os.MkdirTemp("/tmp", "drover-test-")
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = os.RemoveAll(parent) })
			r := newRig(t, spec.RunProcess)
			r.must(os.Chmod(parent, parentMode))
			r.cfg.DataDir = filepath.Join(parent, "agent")
			r.must(os.Mkdir(r.cfg.DataDir, 0o700))
			shop := r.add(`echo "$1 $KEY" >/dev/stdout` + serve)
			shop.Follow, shop.Run.Env, shop.Run.Args = true, map[string]string{"MODE": "a b", "PORT": "1"}, append(shop.Run.Args, "shop", "port={port}")
			r.secret(shop, "KEY", "hunter2-hunter2")
			r.start()
			endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
			port, home := endpoint[strings.LastIndex(endpoint, ":")+1:], r.ask(endpoint, "echo $HOME")
			r.awaitLine("port="+port+" [secret]", 1)
			if beside := strings.HasPrefix(home, r.cfg.DataDir+"-plugins/"); beside != (parentMode == 0o755) {
				t.Errorf("it works in %s", home)
			}
			for line, want := range map[string]string{
				"busybox grep -E '^(Uid|Groups|NoNewPrivs|CapEff)' /proc/$$/status":           "Uid: 65534 65534 65534 65534 Groups: CapEff: 0000000000000000 NoNewPrivs: 1",
				`busybox tr '\0' '\n' </proc/$$/environ | busybox cut -d= -f1 | busybox sort`: "HOME HOST KEY MODE PATH PORT TMPDIR",
				"echo $HOST $PORT $MODE ${#KEY}":                                              "127.0.0.1 " + port + " a b 15",
				"busybox ls " + r.cfg.DataDir:                                                 "Permission denied",
				"busybox rm -f $HOME/../bin/busybox":                                          "Permission denied",
				"busybox ls -l /proc/$$/fd | busybox grep -c keeper":                          "0",
			} {
				if got := r.ask(endpoint, line); got != want && (want != "Permission denied" || !strings.HasSuffix(got, want)) {
					t.Errorf("%s prints %q, want %q", line, got, want)
				}
			}

			tell(endpoint, "busybox seq 900000; echo flood over")
			r.awaitLine("flood over", 1)
			files, err := filepath.Glob(filepath.Join(processFolder(r.cfg.DataDir), "*", "g*", "*"))
			r.must(err)
			size := 0
			for _, path := range slices.DeleteFunc(files, func(path string) bool { return filepath.Base(path) == "keeper" }) {
				text, err := os.ReadFile(path)
				r.must(err)
				if size += len(text); strings.Contains(string(text), "hunter2") {
					t.Errorf("%s holds the secret", path)
				}
			}
			if size < 1<<20 || size > 3<<20 {
				t.Errorf("the copy's files take %d bytes", size)
			}

			// No agent could find it once the data folder is gone.
			r.stop()
			r.must(os.RemoveAll(r.cfg.DataDir))
			r.awaitGone(endpoint)
			r.eventually("its folder to go", func() bool {
				_, err := os.Stat(filepath.Dir(home))
				return os.IsNotExist(err)
			})
		})
	}
}

// A reboot leaves what a killed keeper leaves: a record, and nobody at the pipe.
func TestACopyWhoseKeeperDiedIsStartedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, spec.RunProcess)
	shop := r.add(serve)
	shop.Follow = true
	r.start()
	endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
	word, home, keeper, child := get(endpoint), r.ask(endpoint, "echo $HOME"), r.askNumber(endpoint, "echo $PPID"), r.askNumber(endpoint, "echo $!")
	r.stop()
	r.must(syscall.Kill(keeper, syscall.SIGKILL))
	r.eventually("the keeper to die", func() bool { return syscall.Kill(keeper, 0) != nil })
	// And the agent died just as it was making a second copy.
	shop.Copies = 2
	r.must(os.Mkdir(filepath.Join(processFolder(r.cfg.DataDir), shop.ID.String(), "g1-c1-r0"), 0o700))

	r.start()
	got := r.await(shop, spec.InstanceActive, ready(2))
	if _, err := os.Stat(home); err == nil || alive(child) || get(got.Endpoints[0]) == word || get(got.Endpoints[1]) == word {
		t.Errorf("something of the old copy is left: %+v", got)
	}
	if slices.ContainsFunc(r.history(shop), func(s protocol.InstanceStatus) bool { return s.State == spec.InstanceError }) {
		t.Errorf("the plugin was blamed: %+v", r.history(shop))
	}
}

func TestStoppingEndsAGroupThatIgnoresSIGTERM(t *testing.T) {
	t.Parallel()
	r := newRig(t, spec.RunProcess)
	shop := r.add("trap '' TERM; busybox sleep 600 & deaf=$!; busybox setsid busybox sleep 600 & astray=$!" + serve)
	shop.Follow = true
	r.start()
	endpoint := r.await(shop, spec.InstanceActive).Endpoints[0]
	deaf, astray := r.askNumber(endpoint, "echo $deaf"), r.askNumber(endpoint, "echo $astray")
	r.wanted = nil
	r.give()
	r.awaitGone(endpoint)
	r.eventually("all of it to go", func() bool { return r.leftovers() == 0 && !alive(deaf) && !alive(astray) })
}

func TestABinaryRunsOnlyWithItsChecksum(t *testing.T) {
	t.Parallel()
	r := newRig(t, spec.RunProcess)
	shop, text := r.add(serve), r.add("")
	path, ran := strings.TrimPrefix(shop.Run.Binary.URL, "file://"), make(chan struct{}, 10)
	var stage atomic.Int32
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		switch {
		case req.URL.Path == "/ran":
			ran <- struct{}{}
		case req.URL.Path == "/text":
			fmt.Fprint(w, "words")
		case stage.Load() == 0:
			http.NotFound(w, req)
		case stage.Load() == 1:
			fmt.Fprintf(w, "#!/bin/sh\nbusybox wget -O- http://%s/ran\n", req.Host)
		default:
			http.ServeFile(w, req, path)
		}
	}))
	defer source.Close()
	shop.Run.Binary = &spec.Binary{URL: strings.Replace(source.URL, "//", "//me:letmein@", 1) + "/busybox", SHA256: strings.ToUpper(shop.Run.Binary.SHA256)}
	text.Run.Binary = &spec.Binary{URL: source.URL + "/text", SHA256: protocol.Hash([]byte("words"))}
	r.start()
	for _, cause := range []string{"the answer was 404 Not Found", "the checksum of http://me:xxxxx@"} {
		if got := r.await(shop, spec.InstanceError, because(cause)); !got.Unfetched {
			t.Errorf("it is %+v", got)
		}
		stage.Add(1)
	}
	if got := r.await(shop, spec.InstanceActive); got.Unfetched || got.Restarts > 0 || len(ran) > 0 {
		t.Errorf("it is %+v, and the wrong program ran %d times", got, len(ran))
	}
	if got := r.await(text, spec.InstanceError, because("not a program for this machine")); got.Unfetched || *got.ExitCode != 126 {
		t.Errorf("the text is %+v", got)
	}
}

func TestPortsComeFromTheRange(t *testing.T) {
	t.Parallel()
	r := newRig(t, spec.RunProcess)
	// Another loopback address, on which the port is sure to stay free for this test.
	taken, err := net.Listen("tcp", "127.0.0.77:0")
	r.must(err)
	defer taken.Close()
	r.cfg.Settings.Host, r.cfg.Settings.Ports, _ = net.SplitHostPort(taken.Addr().String())
	shop := r.add(serve)
	shop.Copies = 2
	r.start()
	r.await(shop, spec.InstanceError, because("no port is free on 127.0.0.77"))
	r.must(taken.Close())
	got := r.await(shop, spec.InstanceActive, because("1 of 2 copies are healthy; of another: it could not be started: no port is free"))
	if got.Endpoints[0] != "http://"+taken.Addr().String() || get("http://127.0.0.1:"+r.cfg.Settings.Ports) == get(got.Endpoints[0]) {
		t.Errorf("it is %+v, and must listen on that address alone", got)
	}
}

func TestAMemoryLimitHolds(t *testing.T) {
	// With cgroup v2 the process runtime would make a cgroup of this machine's, which no test may.
	runtimes := []spec.Runtime{spec.RunDocker}
	if _, err := os.Stat("/sys/fs/cgroup/cgroup.controllers"); err != nil {
		runtimes = append(runtimes, spec.RunProcess)
	}
	t.Parallel()
	for _, runtime := range runtimes {
		t.Run(string(runtime), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, runtime)
			shop := r.add(serve)
			shop.Run.Limits = spec.PluginLimits{Memory: 16 << 20, CPUs: 64}
			r.start()
			got := r.await(shop, spec.InstanceActive)
			if runtime == spec.RunProcess {
				got = r.await(shop, spec.InstanceActive, because("the CPU limit is not enforced"))
			}
			tell(got.Endpoints[0], "x=x; for i in $(busybox seq 26); do x=$x$x; done")
			if got := r.await(shop, spec.InstanceActive, restarts(1)); *got.ExitCode != 137 {
				t.Errorf("it is %+v", got)
			}
			if runtime == spec.RunProcess && !slices.ContainsFunc(r.history(shop), because("ran out of memory: its limit is 16MiB")) {
				t.Errorf("it was %+v", r.history(shop))
			}
		})
	}
}
