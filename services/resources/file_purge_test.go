package resources

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// lists wants exactly these names below dir.
func (m machine) lists(dir, want string) {
	m.Helper()
	var got []string
	must(m, filepath.WalkDir(m.at(dir), func(path string, _ fs.DirEntry, err error) error {
		got = append(got, strings.TrimPrefix(path, m.at(dir)+"/"))
		return err
	}))
	if strings.Join(got[1:], " ") != want {
		m.Fatalf("%s holds %q, want %q", dir, got[1:], want)
	}
}

func TestPurgeRemovesOnlyWhatNobodyDeclares(t *testing.T) {
	m := newMachine(t)
	for _, path := range []string{"/d/stray", "/d/.hidden", "/d/tree/deep/x", "/d/implied/stray", "/d/own/data", "/d/theirs", "/outside/x"} {
		m.write(path, path, 0o640)
	}
	must(t, os.Symlink("../outside", m.at("/d/out")), os.Symlink("d", m.at("/alias")), unix.Mkfifo(m.at("/d/fifo"), 0o600))
	m.Foreign = []string{m.at("/d/theirs")}
	got := m.converge("/d|State=Directory|Purge=true", "/d/later", "/alias/aliased", "/d/implied/f", "/d/own|State=Directory|Mode=700")
	m.lists("/d", "aliased implied implied/f later own own/data theirs")
	m.lists("/outside", "x")
	if want := "deleted /d/.hidden\ndeleted /d/fifo\ndeleted /d/implied/stray\ndeleted /d/out\ndeleted /d/stray\ndeleted /d/tree\n"; got.Diff != want {
		t.Errorf("got %+v", got)
	}

	back := newMachine(t)
	if out, err := exec.Command("tar", "-xpf", keptAs(t, got.Message), "-C", back.root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	back.lists("", ".hidden implied implied/stray out stray tree tree/deep tree/deep/x")
	back.holds("/tree/deep/x", "/d/tree/deep/x", 0o640)
}

func TestPurgeAndRecurseRefuseWhatIsNotTheirs(t *testing.T) {
	m := newMachine(t)
	m.write("/usr/lib/libc", "x", 0o644)
	m.write("/real/f", "x", 0o644)
	m.write("/data/state/x", "x", 0o644)
	m.StateDir = m.at("/data/state")
	must(t, os.Symlink("usr", m.at("/alias")), os.Symlink("real", m.at("/link")))
	before := m.snapshot()
	for path, want := range map[string]string{"/alias/lib": "system folder", "/link": "follow no link", "/data": "own state"} {
		contains(t, m.apply("failed", path+"|State=Directory|Purge=true")[0].Message, want)
		contains(t, m.apply("failed", path+"|State=Directory|Recurse=true|Mode=700")[0].Message, want)
	}
	if m.snapshot() != before {
		t.Error("a refusal wrote")
	}
}

func TestRecurseNeverFollowsALink(t *testing.T) {
	m := newMachine(t)
	m.write("/d/sub/text", "", 0o666)
	m.write("/d/program", "", 0o4700)
	m.write("/d/declared", "", 0o600)
	m.write("/outside/key", "", 0o600)
	must(t, os.Symlink("../outside", m.at("/d/dir")), os.Symlink(m.at("/outside/key"), m.at("/d/sub/file")))
	outside := machine{t, &Host{root: m.at("/outside")}}
	before, owner := outside.snapshot(), ""
	if os.Geteuid() == 0 {
		owner = "|Owner=1234|Group=99"
	}
	got := m.converge("/d|State=Directory|Recurse=true|Mode=2750"+owner, "/d/declared|Mode=400")
	contains(t, got.Diff, "/d/sub/text: mode 0666 → 0640")
	m.holds("/d/sub/text", "", 0o640)
	m.holds("/d/program", "", 0o750)
	m.holds("/d/declared", "", 0o400)
	if st := m.stat("/d/sub"); st.Mode&0o7777 != 0o2750 || owner != "" && (st.Uid != 1234 || m.stat("/d/sub/text").Gid != 99) {
		t.Errorf("got %+v", st)
	}
	if outside.snapshot() != before {
		t.Error("a link was followed")
	}

	m.converge("/d|State=Directory|Recurse=true|Mode=666")
	must(t, os.Link(m.at("/outside/key"), m.at("/d/hard")))
	contains(t, m.apply("failed", "/d|State=Directory|Recurse=true|Mode=777")[0].Message, "/d/hard is a hard link")
	m.holds("/outside/key", "", 0o600)
}
