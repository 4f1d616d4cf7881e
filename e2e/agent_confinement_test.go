package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

func TestANodesNameStaysText(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const name = "<img src=x onerror=alert(1)> '; -- {{ facts.os }}"
	a := s.startAgent(name)
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "{{ node.name }}"))
	a.awaitFile("base/file", name)
	s.awaitCompliance(name, protocol.Compliant)
	if got := items[models.Event](s, "/events?kind=node.joined&node="+url.QueryEscape(name)); len(got) != 1 || got[0].NodeName != name {
		t.Errorf("the timeline has %+v", got)
	}
}

func TestAManagedPathStaysUnderTheRoot(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a, outside := s.startAgent("web"), t.TempDir()
	theirs := writeFile(t, filepath.Join(outside, "file"), "theirs\n")
	err := os.Mkdir(a.path("last"), 0o755)
	for link, target := range map[string]string{"absolute": outside, "relative": "../" + filepath.Base(outside), "last/file": theirs} {
		if err == nil {
			err = os.Symlink(target, a.path(link))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	// A node chooses its own name, so that is a way into a path too.
	named := s.startAgent("../../" + filepath.Base(outside))
	s.apply(managedFile("absolute", "ApplyOnly", "ours\n") + managedFile("relative", "ApplyOnly", "ours\n") + managedFile("last", "ApplyOnly", "ours\n") +
		strings.Replace(managedFile("named", "ApplyOnly", "ours\n"), "/named/file", `"/named/{{ node.name }}/file"`, 1))
	s.awaitOnline(a.name, true)
	s.awaitOnline(named.name, true)
	eventually(t, "both nodes have run all four", func() error {
		return holds(len(items[models.Assignment](s, "/assignments?status=Compliant,Failed")) == 8)
	})
	if got := readFile(t, theirs); got != "theirs\n" {
		t.Errorf("the file outside holds %q", got)
	}
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startAgent("web")
	if err := os.Chmod(writeFile(t, a.path("base/file"), "old\n"), 0o640); err != nil {
		t.Fatal(err)
	}
	s.apply(managedFile("base", "ApplyOnly", "new\n"))
	a.awaitFile("base/file", "new\n")
	if info, err := os.Stat(a.path("base/file")); err != nil || info.Mode() != 0o640 {
		t.Errorf("got %v, %v", info, err)
	}
}
