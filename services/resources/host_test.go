package resources

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"drover/models/protocol"
)

// machine is a Host under a temporary root.
type machine struct {
	testing.TB
	*Host
}

func newMachine(t testing.TB) machine {
	host, err := NewHost(t.TempDir())
	must(t, err)
	host.StateDir = t.TempDir()
	return machine{t, host}
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Fatal("only root gives files away: run the tests as root")
	}
}

// build takes each state as "/path|Name=value|Name=value".
func build(t testing.TB, states ...string) []Resource {
	t.Helper()
	list := make([]Resource, len(states))
	for i, s := range states {
		var err error
		list[i], err = Build(state(strings.Split("DestinationPath="+s, "|")...))
		must(t, err)
	}
	return list
}

func (m machine) at(path string) string { return filepath.Join(m.root, path) }

func (m machine) write(path, contents string, mode uint32) {
	m.Helper()
	must(m, os.MkdirAll(filepath.Dir(m.at(path)), 0o755), os.WriteFile(m.at(path), []byte(contents), 0o600), unix.Chmod(m.at(path), mode))
}

func (m machine) stat(path string) (st unix.Stat_t) {
	m.Helper()
	must(m, unix.Lstat(m.at(path), &st))
	return st
}

func (m machine) holds(path, contents string, mode int) {
	m.Helper()
	got, err := os.ReadFile(m.at(path))
	if st := m.stat(path); err != nil || string(got) != contents || int(st.Mode) != unix.S_IFREG|mode {
		m.Fatalf("%s holds %q with mode %o (%v), want %q with %o", path, got, st.Mode, err, contents, mode)
	}
}

// snapshot differs after any write under the root.
func (m machine) snapshot() string {
	var out strings.Builder
	must(m, filepath.WalkDir(m.root, func(path string, _ fs.DirEntry, err error) error {
		st := m.stat(strings.TrimPrefix(path, m.root))
		fmt.Fprintln(&out, path, st.Ino, st.Mode, st.Size, st.Ctim)
		return err
	}))
	return out.String()
}

func (m machine) run(mode protocol.RunMode, want string, states ...string) []protocol.ResourceResult {
	m.Helper()
	results := m.Run(m.Context(), build(m, states...), mode)
	var got []string
	for _, r := range results {
		got = append(got, string(r.Result))
	}
	if strings.Join(got, " ") != want {
		m.Fatalf("%s: want %s, got %+v", mode, want, results)
	}
	return results
}

// apply also holds every run to leaving no temporary file.
func (m machine) apply(want string, states ...string) []protocol.ResourceResult {
	m.Helper()
	results := m.run(protocol.Apply, want, states...)
	if all := m.snapshot(); strings.Contains(all, ".drover-") {
		m.Fatalf("a temporary file was left:\n%s", all)
	}
	return results
}

// check also holds every run to writing nothing.
func (m machine) check(want string, states ...string) []protocol.ResourceResult {
	m.Helper()
	before := m.snapshot()
	results := m.run(protocol.Monitor, want, states...)
	if after := m.snapshot(); after != before {
		m.Fatalf("a check wrote:\n%s\n%s", before, after)
	}
	return results
}

// converge expects every state to drift, be repaired, and then stay.
func (m machine) converge(states ...string) protocol.ResourceResult {
	m.Helper()
	each := func(result string) string { return strings.TrimSpace(strings.Repeat(result+" ", len(states))) }
	m.check(each("drifted"), states...)
	results := m.apply(each("repaired"), states...)
	before := m.snapshot()
	m.apply(each("unchanged"), states...)
	if m.snapshot() != before {
		m.Fatal("a run with nothing to change wrote")
	}
	return results[0]
}

func TestCreatesWhateverTheUmask(t *testing.T) {
	defer unix.Umask(unix.Umask(0o077))
	m := newMachine(t)
	got := m.converge("/a/b/c|Contents=hi\n", "/a/empty", "/a/tool|Mode=4755", "/a/tmp|State=Directory|Mode=1777")
	if want := "new file\n--- /dev/null\n+++ /a/b/c\n@@ -0,0 +1 @@\n+hi\n"; got.Message != "created" || got.Diff != want {
		t.Errorf("got %+v", got)
	}
	m.holds("/a/b/c", "hi\n", 0o644)
	m.holds("/a/empty", "", 0o644)
	m.holds("/a/tool", "", 0o4755)
	if parent, tmp := m.stat("/a/b").Mode&0o7777, m.stat("/a/tmp").Mode&0o7777; parent != 0o755 || tmp != 0o1777 {
		t.Errorf("directory modes %o and %o", parent, tmp)
	}
}

func TestRepairsAndSaysWhat(t *testing.T) {
	m := newMachine(t)
	m.write("/f", "a\nb\n", 0o600)
	reader, err := os.Open(m.at("/f"))
	must(t, err)
	defer reader.Close()
	got := m.converge("/f|Contents=a\nc\n|Mode=644|Backup=false")
	if got.Message != "contents, mode 0600 → 0644" || got.Diff != "old mode 0600\nnew mode 0644\n--- /f\n+++ /f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n" {
		t.Errorf("got %+v", got)
	}
	old := make([]byte, 4)
	if _, err := reader.Read(old); err != nil || string(old) != "a\nb\n" {
		t.Errorf("the old file was written in place: %q", old)
	}

	inode := m.stat("/f").Ino
	m.converge("/f|Mode=640")
	m.holds("/f", "a\nc\n", 0o640)
	if m.stat("/f").Ino != inode {
		t.Error("a change of mode replaced the file")
	}
	m.converge("/f|Contents=")
	m.holds("/f", "", 0o640)

	m.write("/f", "locked", 0)
	m.converge("/f|Contents=open|Mode=644")
	m.holds("/f", "open", 0o644)
}

func TestComparesToTheLastByte(t *testing.T) {
	m := newMachine(t)
	for _, size := range []int{1, 32<<10 - 1, 32 << 10, 32<<10 + 1, 64 << 10} {
		body := strings.Repeat("x", size-1)
		m.write("/f", body+"a", 0o644)
		m.converge("/f|Contents=" + body + "b")
	}
}

func TestEveryKindBecomesEveryOther(t *testing.T) {
	kinds := []string{"/x|Contents=a", "/x|State=Directory", "/x|State=Link|Target=y", "/x|State=Link|Target=z", "/x|Ensure=Absent"}
	for _, from := range kinds {
		for _, to := range kinds {
			if from != to {
				m := newMachine(t)
				m.Run(t.Context(), build(t, from), protocol.Apply)
				m.converge(to)
			}
		}
	}
}

func TestLaterStatesSeeEarlierOnes(t *testing.T) {
	m := newMachine(t)
	m.converge("/v1|State=Directory|Mode=750", "/v1/a|Contents=1", "/now|State=Link|Target=/v1", "/now/b|Contents=2")
	m.apply("unchanged repaired repaired", "/now/b|Contents=2", "/now|State=Link|Target=v2", "/now/b|Contents=3")
	m.holds("/v1/b", "2", 0o644)
	m.holds("/v2/b", "3", 0o644)
	m.converge("/v1/a|Ensure=Absent", "/v1/b|Ensure=Absent", "/v1|Ensure=Absent")

	m.write("/p", "in the way", 0o644)
	m.check("unchanged failed", "/p/q|Ensure=Absent", "/p/q")
	m.check("drifted drifted", "/p|Ensure=Absent", "/p/q")
	m.apply("repaired repaired", "/p|Ensure=Absent", "/p/q")
	m.apply("repaired repaired repaired", "/r|Contents=1", "/r|Ensure=Absent", "/r|Contents=2")
	m.apply("repaired unchanged", "/now/c|Contents=1", "/v2/c|Contents=1")
	m.apply("repaired failed skipped", "/s|Contents=1", "/s/t", "/u")
	m.holds("/s", "1", 0o644)
}

// Syncs are shared, but a list must end as if each state had been run alone.
func TestAListActsAsItsStatesOneByOne(t *testing.T) {
	paths := []string{"/a", "/b", "/a/a", "/a/b", "/b/a", "/a/a/b"}
	wants := []string{"|Contents=1", "|Contents=2|Mode=600", "", "|State=Directory", "|Ensure=Absent", "|State=Link|Target=/b", "|State=Link|Target=../../a"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		together, alone := newMachine(t), newMachine(t)
		var states, results []string
		for len(states) < 8 && !strings.Contains(strings.Join(results, " "), "failed") {
			next := paths[random.IntN(len(paths))] + wants[random.IntN(len(wants))]
			states = append(states, next)
			results = append(results, string(alone.Run(t.Context(), build(t, next), protocol.Apply)[0].Result))
		}
		together.apply(strings.Join(results, " "), states...)
		for _, state := range states {
			list := build(t, state)
			if a, b := together.Run(t.Context(), list, protocol.Monitor), alone.Run(t.Context(), list, protocol.Monitor); a[0] != b[0] {
				t.Fatalf("%q: %+v, but alone %+v", states, a, b)
			}
		}
	}
}

func TestDiffsAreBounded(t *testing.T) {
	m := newMachine(t)
	m.write("/binary", "\xff\x00", 0o644)
	m.write("/long", strings.Repeat("é line\n", 50_000), 0o644)
	m.write("/huge", "", 0o644)
	must(t, os.Truncate(m.at("/huge"), 64<<30), os.Symlink("a\n\xff", m.at("/link")))
	got := m.check("drifted drifted drifted drifted", "/binary|Contents=x", "/long|Contents=x", "/huge|Contents=x", "/link|State=Link|Target=b")
	for i, want := range []string{"Binary contents differ: 2 bytes → 1 bytes\n", "-é line\n" + cutMark, "68719476736 bytes → 1 bytes\n", `old target "a\n\xff"` + "\nnew target b\n"} {
		if diff := got[i].Diff; !strings.HasSuffix(diff, want) || len(diff) > protocol.MaxDiff {
			t.Errorf("%s: %d bytes: %.200q", got[i].Name, len(diff), diff)
		}
	}
}

func TestOwnersComeFromTheRoot(t *testing.T) {
	m := newMachine(t)
	states := []string{
		fmt.Sprintf("/etc/passwd|Contents=# users\r\nshop:x:%d:1::/:/bin/sh\r\n", os.Geteuid()),
		fmt.Sprintf("/etc/group|Contents=staff:x:%d:\n", os.Getegid()),
		"/f|Owner=shop|Group=staff",
	}
	m.converge(states...)
	if got := m.apply("failed", "/g|Owner=root")[0]; !strings.Contains(got.Message, `"root" does not exist`) {
		t.Errorf("got %+v", got)
	}
	if got := m.check("drifted", "/f|Owner=4321")[0]; got.Message != "owner shop → 4321" {
		t.Errorf("got %+v", got)
	}
}

func TestOwnersAreKeptOrSet(t *testing.T) {
	needRoot(t)
	m := newMachine(t)
	m.converge("/f|Contents=1|Owner=1234|Group=99|Mode=6755", "/d|State=Directory|Owner=1234|Group=99", "/l|State=Link|Target=f|Owner=1234|Group=99")
	m.converge("/f|Contents=2", "/l|State=Link|Target=d")
	m.holds("/f", "2", 0o6755)
	m.converge("/l|State=Link|Target=d|Owner=7")
	for path, uid := range map[string]uint32{"/f": 1234, "/d": 1234, "/l": 7} {
		if st := m.stat(path); st.Uid != uid || st.Gid != 99 {
			t.Errorf("%s belongs to %d:%d", path, st.Uid, st.Gid)
		}
	}
	// Setuid must not pass to a new owner unasked, in place or by replacement.
	m.converge("/f|Owner=root")
	m.holds("/f", "2", 0o755)
	m.converge("/f|Mode=4755|Owner=1234")
	m.converge("/f|Contents=3|Owner=root")
	m.holds("/f", "3", 0o755)
}

func TestMissingRootIsMadeOnlyByAWrite(t *testing.T) {
	outer := newMachine(t)
	host, err := NewHost(outer.at("/a/root"))
	must(t, err)
	m, before := machine{t, host}, outer.snapshot()
	m.run(protocol.Monitor, "drifted", "/etc/f|Owner=root")
	m.run(protocol.Apply, "unchanged", "/etc/f|Ensure=Absent")
	if m.Locate("/etc/f") != outer.at("/a/root/etc/f") || outer.snapshot() != before {
		t.Fatal("the root was made, or a path in it mislaid")
	}
	m.apply("repaired", "/etc/f")
}

func TestWithoutARoot(t *testing.T) {
	m := newMachine(t)
	host, err := NewHost("")
	must(t, err)
	machine{t, host}.run(protocol.Apply, "repaired repaired", m.at("/l")+"|State=Link|Target="+m.at("/d"), m.at("/l/f")+"|Contents=x")
	m.holds("/d/f", "x", 0o644)
}

func TestCancelledRunFails(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := newMachine(t).Run(ctx, build(t, "/a", "/b"), protocol.Apply)
	if got[0].Result != protocol.ResultFailed || got[1].Result != protocol.ResultSkipped {
		t.Errorf("got %+v", got)
	}
}

func TestManyFoldersNeedFewDescriptors(t *testing.T) {
	var limit unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit), unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 256, Max: limit.Max}))
	defer func() { must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)) }()
	newMachine(t).converge(manyFiles(600, 300)...)
}

func TestRunsSideBySideKeepEachOthersFiles(t *testing.T) {
	m := newMachine(t)
	var runs sync.WaitGroup
	for i := range 4 {
		lists := [][]Resource{build(t, fmt.Sprintf("/a/b/%d|Contents=0", i)), build(t, fmt.Sprintf("/a/b/%d|Contents=1", i))}
		runs.Go(func() {
			for round := range 10 {
				if got := m.Run(t.Context(), lists[round%2], protocol.Apply)[0]; got.Result != protocol.ResultRepaired {
					t.Errorf("got %+v", got)
				}
			}
		})
	}
	runs.Wait()
}

func manyFiles(files, folders int) []string {
	states := make([]string, files)
	for i := range states {
		states[i] = fmt.Sprintf("/etc/d%d/f%d.conf|Mode=644|Contents=setting = %d\n", i*folders/files, i, i)
	}
	return states
}
