package resources

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"drover/models/protocol"
)

func TestDestroysNothingByAccident(t *testing.T) {
	m := newMachine(t)
	m.write("/full/data", "precious", 0o644)
	must(t, unix.Mkfifo(m.at("/fifo"), 0o644), os.Symlink("full/data", m.at("/link")), os.Symlink("loop", m.at("/loop")))
	before := m.snapshot()
	for _, state := range []string{
		"/full|Ensure=Absent", "/full|Contents=x", "/full|State=Link|Target=x",
		"/fifo|Contents=x", "/fifo|Mode=600", "/fifo/x", "/link|Mode=600", "/loop/x",
	} {
		m.check("failed skipped", state, "/next")
		m.apply("failed skipped", state, "/next")
	}
	if m.snapshot() != before {
		t.Error("a refusal wrote")
	}
}

func TestLinksStayInsideTheRoot(t *testing.T) {
	outer := newMachine(t)
	outer.write("/outside/f", "outside", 0o600)
	host, err := NewHost(outer.at("/root"))
	must(t, err, os.Mkdir(outer.at("/root"), 0o755))
	m := machine{t, host}
	must(t, os.Symlink(outer.at("/outside"), m.at("/absolute")), os.Symlink("../outside", m.at("/up")), os.Symlink("../outside/f", m.at("/last")))

	m.converge("/absolute/f|Contents=1", "/up/f|Contents=2", "/last|Contents=3")
	outer.holds("/outside/f", "outside", 0o600)
	for path, place := range map[string]string{"/absolute/f": outer.at("/outside/f"), "/up/f": "/outside/f", "/up/no/f": "/outside/no/f", "/up": "/up", "/../x": "/x"} {
		if got := m.Locate(path); got != m.at(place) {
			t.Errorf("Locate(%s) = %s", path, got)
		}
	}
	m.holds(outer.at("/outside/f"), "1", 0o644)
	m.holds("/outside/f", "2", 0o644)
	m.holds("/last", "3", 0o644)
}

func TestOurLinkToADirectoryCountsAsOne(t *testing.T) {
	m := newMachine(t)
	m.write("/usr/lib/libc", "", 0o644)
	must(t, os.Symlink("usr/lib", m.at("/lib")))
	m.apply("unchanged", "/lib|State=Directory")
	m.converge("/lib|State=Directory|Mode=750", "/lib/x")
	if m.stat("/lib").Mode&unix.S_IFMT != unix.S_IFLNK || m.stat("/usr/lib").Mode&0o777 != 0o750 {
		t.Error("the link was replaced, or its directory left alone")
	}
}

func TestPlantedLinksAreNotUsed(t *testing.T) {
	for name, expose := range map[string]func(*testing.T, machine) error{
		"writable by all": func(_ *testing.T, m machine) error { return unix.Chmod(m.at("/home/u"), 0o777) },
		"sticky":          func(_ *testing.T, m machine) error { return unix.Chmod(m.at("/home/u"), 0o1777) },
		"movable":         func(_ *testing.T, m machine) error { return unix.Chmod(m.at("/home"), 0o777) },
		"another's":       func(t *testing.T, m machine) error { needRoot(t); return os.Chown(m.at("/home/u"), 1234, 1234) },
		"a group's": func(t *testing.T, m machine) error {
			needRoot(t)
			return errors.Join(os.Chown(m.at("/home/u"), 0, 1234), unix.Chmod(m.at("/home/u"), 0o775))
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.write("/vault/key", "secret", 0o600)
			must(t, os.MkdirAll(m.at("/home/u"), 0o755), expose(t, m),
				os.Symlink("/vault", m.at("/home/u/dir")), os.Symlink("/vault/key", m.at("/home/u/soft")), os.Link(m.at("/vault/key"), m.at("/home/u/hard")))

			for _, state := range []string{"dir/key|Contents=x", "dir/key|Ensure=Absent", "dir/new", "dir|State=Directory|Mode=777", "soft|Mode=666", "hard|Mode=666"} {
				m.apply("failed", "/home/u/"+state)
			}
			for _, state := range []string{"soft|Contents=x|Mode=666", "hard|Contents=x|Mode=666"} {
				if got := m.converge("/home/u/" + state); strings.Contains(got.Diff, "secret") {
					t.Errorf("the diff leaks: %s", got.Diff)
				}
			}
			m.holds("/vault/key", "secret", 0o600)
		})
	}
}

func TestAnotherUsersLinkIsNeverFollowed(t *testing.T) {
	needRoot(t)
	m := newMachine(t)
	m.write("/vault/key", "secret", 0o600)
	must(t, os.Symlink("vault", m.at("/dir")), os.Lchown(m.at("/dir"), 1234, 1234))
	m.apply("failed", "/dir/key|Contents=x")
	m.converge("/dir|State=Directory", "/dir/key|Contents=x")
	m.holds("/vault/key", "secret", 0o600)
}

func TestLinksSwappedInDuringARunAreNotUsed(t *testing.T) {
	m := newMachine(t)
	m.write("/vault/key", "secret", 0o600)
	m.write("/open/real/key", "plain", 0o600)
	must(t, unix.Chmod(m.at("/open"), 0o777), os.Symlink("../vault", m.at("/open/link")))
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			for _, name := range []string{"/open/real", "/open/link"} {
				_ = os.Rename(m.at(name), m.at("/open/dir"))
				_ = os.Rename(m.at("/open/dir"), m.at(name))
			}
			select {
			case <-stop:
				return
			default:
			}
		}
	}()
	list := build(t, "/open/dir/key|Contents=x")
	for range 3000 {
		if got := m.Run(t.Context(), list, protocol.Monitor)[0]; strings.Contains(got.Diff, "secret") {
			t.Errorf("the diff leaks: %s", got.Diff)
		}
	}
	close(stop)
	<-done
}

func TestLeftoversGoUnlessTheirWriterLives(t *testing.T) {
	m := newMachine(t)
	leftover := "/.drover-" + strings.Repeat("A", 26) + ".tmp"
	m.write("/d/f", "x", 0o644)
	m.write("/d"+leftover, "half", 0o600)
	m.check("unchanged", "/d/f")

	writer, err := os.Open(m.at("/d"))
	must(t, err, unix.Flock(int(writer.Fd()), unix.LOCK_SH))
	m.run(protocol.Apply, "unchanged", "/d/f")
	m.holds("/d"+leftover, "half", 0o600)
	must(t, writer.Close())
	m.apply("unchanged", "/d/f")

	m.write("/e"+leftover, "half", 0o600)
	m.converge("/e|Ensure=Absent")
}
