package resources

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (m machine) kept() []string {
	paths, err := filepath.Glob(filepath.Join(m.StateDir, keptDir, "*"))
	must(m, err)
	return paths
}

func keptAs(t *testing.T, message string) string {
	t.Helper()
	_, path, found := strings.Cut(message, "; kept as ")
	if !found {
		t.Fatalf("no copy is named in %q", message)
	}
	return path
}

func TestWhatIsReplacedOrRemovedIsKept(t *testing.T) {
	m := newMachine(t)
	long := "/" + strings.Repeat("é", MaxPathName/2)
	for _, change := range []string{"/f|Contents=new", "/f|Ensure=Absent", "/f|State=Link|Target=x", long + "|Contents=new", "/etc/shadow|Contents=new"} {
		path, _, _ := strings.Cut(change, "|")
		must(t, os.RemoveAll(m.at(path)))
		m.write(path, "was "+change, 0o4755)
		machine{t, &Host{root: "/"}}.holds(keptAs(t, m.converge(change).Message), "was "+change, 0o600)
	}
	if info, err := os.Stat(filepath.Join(m.StateDir, keptDir)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is not private: %v %v", info, err)
	}
	m.write("/big", "", 0o644)
	must(t, os.Truncate(m.at("/big"), MaxKeptSize+1))
	contains(t, m.converge("/big|Ensure=Absent").Message, "not kept: it is too large")
	m.converge(long + "|Ensure=Absent|Backup=false")
	if len(m.kept()) != 5 {
		t.Errorf("kept %v", m.kept())
	}
}

func TestKeptCopiesAreBounded(t *testing.T) {
	m := newMachine(t)
	m.write("/precious", "first", 0o644)
	precious := keptAs(t, m.converge("/precious|Contents=x").Message)
	for i := range MaxKeptOfPath + 3 {
		m.apply("repaired", fmt.Sprint("/restless|Contents=", i))
	}
	if kept := m.kept(); len(kept) != MaxKeptOfPath+1 || kept[0] != precious {
		t.Errorf("kept %v", kept)
	}

	state := machine{t, &Host{root: filepath.Join(m.StateDir, keptDir)}}
	for i := range MaxKept {
		state.write(fmt.Sprintf("/20000101T000000.%06dZ+f%d", i, i), "", 0o600)
	}
	const huge = "/20010101T000000.000000Z+huge"
	state.write(huge, "", 0o600)
	must(t, os.Truncate(state.at(huge), MaxKeptTotal))
	m.apply("repaired", "/restless|Contents=x")
	if all := strings.Join(m.kept(), " "); len(m.kept()) != MaxKept || strings.Contains(all, huge) || !strings.Contains(all, precious) {
		t.Errorf("%d are kept", len(m.kept()))
	}
}

func TestTheStateFolderStaysInsideTheRoot(t *testing.T) {
	m, outside := newMachine(t), t.TempDir()
	must(t, os.Symlink(outside, m.at("/var")))
	if got, err := m.Folder("/var/state"); err != nil || got != m.at(outside+"/state") {
		t.Errorf("got %s, %v", got, err)
	}
	must(t, os.Chmod(m.root, 0o777))
	if got, err := m.Folder("/var/state"); err == nil {
		t.Errorf("a planted link gave %s", got)
	}
}
