package postgres

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// programsVariable names the folder of PostgreSQL's programs, for installations in unusual places.
const programsVariable = "DROVER_POSTGRES_BIN"

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findPrograms returns the folder of initdb and postgres for a major version, or for any if it is empty.
func findPrograms(major string) (string, error) {
	var found []string
	for _, dir := range candidates() {
		line, err := exec.Command(filepath.Join(dir, "postgres"), "--version").Output()
		match := versionLine.FindSubmatch(line)
		if err != nil || match == nil {
			continue
		}
		if major == "" || major == string(match[1]) {
			return dir, nil
		}
		found = append(found, string(match[1]))
	}
	if len(found) > 0 {
		return "", fmt.Errorf("the data is from PostgreSQL %s, but version %s is installed: install %[1]s, with which `drover backup` and `drover restore --move` can then upgrade the data", major, found[0])
	}
	return "", errors.New("PostgreSQL's programs were not found: install them (`apt install postgresql`, `dnf install postgresql-server postgresql-contrib` " +
		"or `brew install postgresql`), name their folder in " + programsVariable + ", or use another server with --database-url")
}

// Program returns a command that runs another of PostgreSQL's programs.
func Program(name string, args ...string) (*exec.Cmd, error) {
	dir, err := findPrograms("")
	return exec.Command(filepath.Join(dir, name), args...), err
}

func candidates() []string {
	if dir := os.Getenv(programsVariable); dir != "" {
		return []string{dir}
	}
	var dirs []string
	if path, err := exec.LookPath("postgres"); err == nil {
		// A link on PATH may have no initdb beside it.
		if path, err = filepath.EvalSymlinks(path); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	for _, pattern := range []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin"} {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}
