package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The script gets a PATH of stand-ins alone, so it can install nothing.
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
		dir := t.TempDir()
		for program, body := range c.programs {
			if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		cmd := exec.CommandContext(t.Context(), "sh", "../.ci/need", "curl", "iproute2")
		cmd.Env = []string{"PATH=" + dir}
		if got, err := cmd.CombinedOutput(); string(got) != c.want || (err != nil) != c.fails {
			t.Errorf("%s: it printed %q and ended with %v; want %q", name, got, err, c.want)
		}
	}
}
