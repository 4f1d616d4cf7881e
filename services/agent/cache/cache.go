// Package cache keeps a node's manifest, and the content that it names, on disk.
package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"drover/models/protocol"
	"drover/services/agent/durable"
)

const manifestFile = "manifest.json"

var hashPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Cache is a folder with one file for each piece of content, named by its hash.
// It is safe for concurrent use.
type Cache struct {
	dir string
	// mu keeps a commit from evicting what Load is about to read.
	mu sync.Mutex
}

// Open returns the cache in dir, which it makes if need be.
func Open(dir string) (*Cache, error) {
	return &Cache{dir: dir}, durable.Mkdir(dir)
}

// Snapshot is the committed manifest with as much of its content as is still intact.
type Snapshot struct {
	protocol.Manifest
	// Content is by hash.
	Content map[string][]byte
}

// Load reads the committed manifest. Before the first commit it has no checkpoint.
func (c *Cache) Load() (Snapshot, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := Snapshot{Content: map[string][]byte{}}
	if err := durable.ReadJSON(filepath.Join(c.dir, manifestFile), &s.Manifest); err != nil {
		return Snapshot{}, err
	}
	for _, hash := range hashes(s.Manifest) {
		if body, ok := c.read(hash); ok {
			s.Content[hash] = body
		}
	}
	return s, nil
}

// Manifest returns the committed manifest without its content, or an empty one if that cannot be read.
func (c *Cache) Manifest() (m protocol.Manifest) {
	_ = durable.ReadJSON(filepath.Join(c.dir, manifestFile), &m) // Load tells why
	return m
}

// Missing lists the content of m that is absent or corrupt.
func (c *Cache) Missing(m protocol.Manifest) []string {
	return slices.DeleteFunc(hashes(m), func(hash string) bool {
		_, ok := c.read(hash)
		return ok
	})
}

// Put stores content that matches its hash.
func (c *Cache) Put(content protocol.Content) error {
	if protocol.Hash(content.Body) != content.Hash {
		return fmt.Errorf("content %q does not match its hash", content.Hash)
	}
	return durable.Write(filepath.Join(c.dir, content.Hash), content.Body, 0o600)
}

// Commit makes m, of which nothing may be missing, the manifest in effect, and evicts all else.
func (c *Cache) Commit(m protocol.Manifest) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := durable.WriteJSON(filepath.Join(c.dir, manifestFile), m); err != nil {
		return err
	}
	keep := hashes(m)
	entries, err := os.ReadDir(c.dir)
	for _, entry := range entries {
		if _, named := slices.BinarySearch(keep, entry.Name()); !named && entry.Name() != manifestFile {
			err = errors.Join(err, os.Remove(filepath.Join(c.dir, entry.Name())))
		}
	}
	return err
}

func (c *Cache) read(hash string) ([]byte, bool) {
	if !hashPattern.MatchString(hash) {
		return nil, false
	}
	body, err := os.ReadFile(filepath.Join(c.dir, hash))
	return body, err == nil && protocol.Hash(body) == hash
}

// hashes returns, sorted, the content of the kinds of section that this agent knows.
func hashes(m protocol.Manifest) []string {
	var all []string
	for _, s := range m.Sections {
		switch s.Kind {
		case protocol.SectionNode, protocol.SectionConfiguration, protocol.SectionTemplate, protocol.SectionSecret, protocol.SectionSupervision:
			all = append(all, s.Hash)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
