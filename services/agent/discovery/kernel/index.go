// Package kernel makes discovery's kernel and initrd from a Debian package, and finds modules in that initrd.
package kernel

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	moduleDir = "/modules"
	// IndexPath is where the initrd has its Index.
	IndexPath = moduleDir + "/index.json"
)

// Index describes modules by name.
type Index map[string]Module

// Module says what hardware a module is for, as patterns, and which modules must be loaded before it.
type Module struct {
	Aliases []string `json:"aliases,omitempty"`
	Needs   []string `json:"needs,omitempty"`
}

// Match names the modules that answer to an alias, such as a device's.
func (x Index) Match(alias string) (names []string) {
	for name, m := range x {
		if slices.ContainsFunc(m.Aliases, func(pattern string) bool {
			// Nearly all differ before their first wildcard, which is far quicker to see.
			if i := strings.IndexAny(pattern, "*?["); i >= 0 && !strings.HasPrefix(alias, pattern[:i]) {
				return false
			}
			ok, _ := path.Match(pattern, alias)
			return ok
		}) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// ReadIndex reads the index of the running initrd.
func ReadIndex() (x Index, err error) {
	data, err := os.ReadFile(IndexPath)
	if err == nil {
		err = json.Unmarshal(data, &x)
	}
	return x, err
}

// Each module is compressed by itself, so that a machine unpacks only those that it loads.
func modulePath(name string) string { return moduleDir + "/" + name + ".ko.zst" }

// ReadModule reads a module of the running initrd.
func ReadModule(name string) ([]byte, error) {
	data, err := os.ReadFile(modulePath(name))
	if err != nil {
		return nil, err
	}
	return zstd.DecodeTo(nil, data)
}
