package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// part is someone else's work in the binary.
type part struct {
	name, dir string
	// used are the folders below dir whose code is linked. They and those above them may have licences of their own.
	used []string
}

// partsOf lists what is in the program in root, when built for a platform.
func partsOf(root, goos, goarch string) ([]part, error) {
	run := func(args ...string) ([]byte, error) {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Stderr, cmd.Env = root, os.Stderr, append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("go %s: %w", args[0], err)
		}
		return out, nil
	}
	toolchain, err := run("env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	version, goroot, _ := strings.Cut(strings.TrimSpace(string(toolchain)), "\n")
	parts := []part{{name: "Go " + strings.TrimPrefix(version, "go"), dir: goroot}}

	list, err := run("list", "-deps", "-json=Dir,Module", ".")
	if err != nil {
		return nil, err
	}
	modules := map[string]part{}
	for packages := json.NewDecoder(bytes.NewReader(list)); packages.More(); {
		var p struct {
			Dir    string
			Module *struct {
				Path, Version, Dir string
				Main               bool
			}
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module == nil || p.Module.Main {
			continue
		}
		name := p.Module.Path + "@" + p.Module.Version
		modules[name] = part{name, p.Module.Dir, append(modules[name].used, p.Dir)}
	}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		parts = append(parts, modules[name])
	}

	dir := filepath.Join(root, "static", "lib")
	libraries, err := os.ReadDir(dir)
	for _, library := range libraries {
		parts = append(parts, part{name: library.Name(), dir: filepath.Join(dir, library.Name())})
	}
	return parts, err
}

// folders returns the part's own folder, and each one on the way to its linked code.
func (p part) folders() []string {
	folders := []string{p.dir}
	for _, dir := range p.used {
		for ; len(dir) > len(p.dir); dir = filepath.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
