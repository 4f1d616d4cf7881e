package facts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"drover/models/spec"
)

// rig is a collector with one built-in fact and one folder.
type rig struct {
	*Collector
	t   *testing.T
	dir string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, dir: filepath.Join(t.TempDir(), "facts.d")}
	r.must(os.Mkdir(r.dir, 0o755))
	r.start(Options{Folders: []string{r.dir}}, Memory{})
	return r
}

func (r *rig) start(opts Options, memory Memory) {
	r.Collector = New(opts, memory)
	r.probes = []probe{constant("os", spec.StringValue("debian"))}
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, text string) {
	r.t.Helper()
	r.must(os.WriteFile(r.path(name), []byte(text), 0o644))
}

func (r *rig) script(name, text string) {
	r.t.Helper()
	r.write(name, "#!/bin/sh\n"+text+"\n")
	r.must(os.Chmod(r.path(name), 0o755))
}

// show returns the custom facts as JSON, and then a line for each fault.
func (r *rig) show(facts spec.Values) string {
	lines := ErrorsIn(facts)
	if facts = maps.Clone(facts); facts["os"].Text() == "debian" {
		delete(facts, "os")
	}
	if len(lines) > 0 {
		delete(facts, Errors)
	}
	return strings.ReplaceAll(strings.Join(append([]string{spec.ObjectValue(facts).Text()}, lines...), "\n"), r.dir+"/", "")
}

func (r *rig) want(lines ...string) {
	r.t.Helper()
	if got, want := r.show(r.Collect(r.t.Context())), strings.Join(lines, "\n"); got != want {
		r.t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSourcesApplyInOrder(t *testing.T) {
	r := newRig(t)
	r.must(os.Mkdir(r.path("own"), 0o755))
	r.start(Options{Folders: []string{r.dir, r.path("missing"), r.path("own")}}, Memory{})
	r.write("10.JSON", `{"site": "ams", "rack": 1, "role": "none", "power": {"feeds": ["a", "b"]}}`)
	r.must(os.Chmod(r.path("10.JSON"), 0o777))
	r.write("20.yml", "rack: 2\n---\nversion: 1.10\n")
	r.write("30.txt", "row=07\r\n")
	r.write("40.yaml", "# nothing yet\n")
	t.Setenv("DROVER_JOIN_TOKEN", "secret")
	r.script("50", `echo "role=web$DROVER_JOIN_TOKEN"; echo chatter >&2`)
	r.write("own/00.txt", "site=fra")
	for _, name := range []string{".10.json", "10.json~", "#10.json#", "10.json.swp", "50.dpkg-old", "50.rpmnew", "README", "readme.txt"} {
		r.script(name, "echo leftover=true")
	}
	r.want(`{"power":{"feeds":["a","b"]},"rack":2,"role":"web","row":"07","site":"fra","version":1.10}`)
}

func TestBuiltInFactsAreNotReplaced(t *testing.T) {
	r := newRig(t)
	r.write("a.yaml", "site: ams\nos: plan9\nfact_errors: []\n")
	const fault = ": a built-in fact cannot be replaced: choose another name"
	r.want(`{"site":"ams"}`, "a.yaml:3: fact_errors"+fault, "a.yaml:2: os"+fault)
}

func TestAFailingSourceKeepsItsValues(t *testing.T) {
	for name, c := range map[string]struct{ text, fault string }{
		"twice.yaml": {"a: 2\na: 3\n", ":2: a: the key is given twice; the first is on line 1"},
		"list.json":  {"\n[1]", ":2: write facts as key=value lines, or as a mapping in JSON or YAML"},
		"large.txt":  {"a=" + strings.Repeat("x", maxSource), ": it gives more than 64 KiB"},
		"alias.yaml": {"a: &a " + strings.Repeat("x", 50_000) + "\nb: [*a, *a]", ": with it, the custom facts would take more than 128 KiB"},
		"exits":      {"echo a=2; echo first >&2; echo no such rack >&2; exit 3", ": exit status 3: no such rack"},
		"rambles":    {"echo a=2; echo oops", " (its output):2: write this line as key=value, or start it with #"},
		"floods":     {"yes a=2", ": it gives more than 64 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			write, good := r.write, "a=1"
			if !strings.Contains(name, ".") {
				write, good = r.script, "echo a=1"
			}
			write(name, good)
			r.want(`{"a":1}`)

			// The values outlive a restart, too.
			var memory Memory
			stored, err := json.Marshal(r.Memory())
			r.must(errors.Join(err, json.Unmarshal(stored, &memory)))
			r.start(r.opts, memory)
			write(name, c.text)
			r.write("z.txt", "z=1")
			r.want(`{"a":1,"z":1}`, name+c.fault)

			r.must(os.Remove(r.path(name)))
			r.want(`{"z":1}`)
		})
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	r := newRig(t)
	r.write("a.conf", "a=1")
	r.must(syscall.Mkfifo(r.path("b.txt"), 0o644))
	r.must(os.Symlink("gone", r.path("c.txt")))
	r.must(os.WriteFile(r.path("d"), []byte("#!/bin/sh\r\necho d=1\r\n"), 0o755))
	r.must(os.WriteFile(r.path("e"), []byte("echo e=1\n"), 0o755))
	r.write("f.json", `{"f":`+strings.Repeat("[", 30)+strings.Repeat("]", 30)+"}")
	r.want("{}",
		"a.conf: make it executable, or end its name in one of .json .yaml .yml .txt",
		"b.txt: this is not a regular file",
		"c.txt: no such file or directory",
		"d: it cannot be run: its #! line names a program that is missing, or has a Windows line ending",
		"e: it cannot be run: start a script with a line such as #!/bin/sh",
		"f.json:1: f: lists and mappings nest more than 20 deep")
}

func TestAFolderThatCannotBeListedKeepsItsValues(t *testing.T) {
	r := newRig(t)
	r.write("a.txt", "a=1")
	r.want(`{"a":1}`)
	for i := range maxSources {
		r.write(fmt.Sprint(i, ".txt"), "")
	}
	r.want(`{"a":1}`, r.dir+": it holds 101 files, and the limit is 100", "a.txt: its folder cannot be read")
}

func TestAProgramEndsWithItsChildren(t *testing.T) {
	r := newRig(t)
	// Reading the FIFO ends only when every process that holds it has.
	held := r.path(".held")
	r.must(syscall.Mkfifo(held, 0o600))
	fifo, err := os.OpenFile(held, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	r.must(err)
	defer fifo.Close()

	r.script("a", "exec 3>"+held+"; sleep 600 & echo a=1")
	r.want(`{"a":1}`)
	r.timeout = 300 * time.Millisecond
	r.script("a", "exec 3>"+held+"; sleep 600 & sleep 600")
	r.want(`{"a":1}`, "a: it took more than 300ms")

	r.must(fifo.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := fifo.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("a child is still running")
	}
}

func TestAProgramThatOthersCouldChangeIsNotRun(t *testing.T) {
	r := newRig(t)
	r.must(os.Mkdir(r.path("bin"), 0o755))
	r.script("bin/real", "echo a=1")
	r.must(os.Symlink("bin/real", r.path("a")))
	refused := func(why string) {
		t.Helper()
		r.start(r.opts, Memory{})
		r.want("{}", "a: not run: "+why)
	}
	r.want(`{"a":1}`)

	r.must(os.Chmod(r.path("bin/real"), 0o757))
	refused("another user can write to bin/real")
	r.must(os.Chmod(r.path("bin/real"), 0o755))

	r.must(os.Chmod(r.path("bin"), 0o777|os.ModeSticky))
	refused("another user can write to the folder bin")
	r.must(os.Chmod(r.path("bin"), 0o755))

	r.must(os.Chmod(r.dir, 0o777))
	refused("a is a link that another user could have planted, so Drover does not follow it")
	r.must(os.Chmod(r.dir, 0o755))

	if os.Geteuid() == 0 { // nobody else can give a file away
		r.must(os.Chown(r.path("bin/real"), 12345, 0))
		refused("bin/real belongs to another user")
	}
}

func TestFollowIsNotHeldUpByASlowProgram(t *testing.T) {
	r := newRig(t)
	r.timeout = time.Hour
	r.must(os.Remove(r.dir))
	r.want("{}")
	ctx, cancel := context.WithCancel(t.Context())
	told := make(chan string, 100)
	var following sync.WaitGroup
	following.Go(func() { r.Follow(ctx, func(facts spec.Values) { told <- r.show(facts) }) })
	defer following.Wait()
	defer cancel()
	await := func(want string) {
		t.Helper()
		for got := ""; got != want; {
			select {
			case got = <-told:
			case <-time.After(time.Minute):
				t.Fatalf("the facts are %s, want %s", got, want)
			}
		}
	}

	r.must(os.Mkdir(r.dir, 0o755))
	r.script("slow", "while [ ! -e "+r.path(".go")+" ]; do sleep 0.05; done; echo slow=done")
	r.write(".target", "a=1")
	r.must(os.Symlink(".target", r.path("a.txt")))
	await(`{"a":1}`)
	r.write(".target", "a=2")
	await(`{"a":2}`)
	r.write(".go", "")
	await(`{"a":2,"slow":"done"}`)
	r.must(os.Remove(r.path("a.txt")))
	await(`{"slow":"done"}`)
}
