package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestNeedSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	const root, user, quiet = "echo 0", "echo 1000", ":"
	for name, c := range map[string]struct {
		programs map[string]string
		want     string
		fails    bool
	}{
		"nothing missing": {map[string]string{"curl": quiet, "ip": quiet}, "", false},
		"not Debian":      {map[string]string{"curl": quiet}, "Install these first (the names are Debian's): iproute2\n", true},
		"root":            {map[string]string{"id": root, "apt-get": quiet, "env": quiet}, "Installing Debian packages: curl iproute2\n", false},
		"sudo":            {map[string]string{"id": user, "apt-get": quiet, "sudo": quiet}, "Installing Debian packages with sudo: curl iproute2\n", false},
		"no sudo":         {map[string]string{"id": user, "apt-get": quiet}, "There is no sudo here. As root, run: apt-get update && apt-get install curl iproute2\n", true},
	} {
		if got, err := need(t, c.programs, "curl", "iproute2"); got != c.want || (err != nil) != c.fails {
			t.Errorf("%s: it printed %q and ended with %v; want %q", name, got, err, c.want)
		}
	}
}

func TestNeedTakesSomeFromCondaForge(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		programs map[string]string
		want     string
		fails    bool
	}{
		"nothing missing": {map[string]string{"curl": ":", "etcd": ":"}, "", false},
		"no micromamba":   {map[string]string{"curl": ":"}, "Install micromamba, or put the programs of these conda-forge packages on the PATH: etcd\n", true},
		"micromamba": {
			map[string]string{"curl": ":", "micromamba": `echo "$@" >&2`},
			"Installing conda-forge packages into tools: etcd\ncreate -q -y -p tools --override-channels -c conda-forge etcd\n", false,
		},
	} {
		if got, err := need(t, c.programs, "curl", "conda:etcd"); got != c.want || (err != nil) != c.fails {
			t.Errorf("%s: it printed %q and ended with %v; want %q", name, got, err, c.want)
		}
	}
}

// need runs the script with a PATH of stand-ins alone, so it can install nothing.
func need(t *testing.T, programs map[string]string, packages ...string) (string, error) {
	dir := t.TempDir()
	for program, body := range programs {
		if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"../.ci/need"}, packages...)...)
	cmd.Env = []string{"PATH=" + dir, "DROVER_TEST_TOOLS=tools"}
	out, err := cmd.CombinedOutput()
	return string(out), err
}
