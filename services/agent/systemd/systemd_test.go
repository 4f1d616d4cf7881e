package systemd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestQuote(t *testing.T) {
	for arg, want := range map[string]string{
		"/plain path":      `"/plain path"`,
		`100% $HOME "a\b"`: `"100%% $$HOME \"a\\b\""`,
		"a\nUser=b é":      `"a\x0aUser=b \xc3\xa9"`,
	} {
		if got := quote(arg); got != want {
			t.Errorf("quote(%q) = %s, want %s", arg, got, want)
		}
	}
}

func TestThePackageHasTheSameUnit(t *testing.T) {
	shipped, err := os.ReadFile("../../../packaging/" + Name)
	if want := (Service{DataDir: "/var/lib/drover-agent"}).unit(packagedBinary); err != nil || string(shipped) != want {
		t.Errorf("%v: it has\n%s\nwant\n%s", err, shipped, want)
	}
}

func TestInstallingBesideThePackageUsesItsBinary(t *testing.T) {
	s := Service{Prefix: t.TempDir(), DataDir: "/data", Args: []string{"--observe=true"}}
	for _, path := range []string{packagedUnit, UnitPath} {
		if err := s.write(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.place(os.Args[0]); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{BinaryPath, UnitPath} {
		if _, err := os.Stat(filepath.Join(s.Prefix, path)); err == nil {
			t.Errorf("%s hides the package's", path)
		}
	}
	added, err := os.ReadFile(filepath.Join(s.Prefix, dropInPath))
	if !strings.HasSuffix(string(added), "ExecStart=\nExecStart=/usr/bin/drover agent \"--data=/data\" \"--observe=true\"\n") {
		t.Errorf("%v: the drop-in has %s", err, added)
	}
}
