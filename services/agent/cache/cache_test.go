package cache

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"drover/models/protocol"
)

func TestOnlyContentThatMatchesItsHashIsKept(t *testing.T) {
	dir := t.TempDir()
	c, err := Open(filepath.Join(dir, "cache"))
	if err != nil {
		t.Fatal(err)
	}
	body := []byte("{}")
	hash := protocol.Hash(body)
	for _, bad := range []protocol.Content{{Hash: hash, Body: []byte("other")}, {Hash: "../outside", Body: body}} {
		if c.Put(bad) == nil {
			t.Errorf("stored %+v", bad)
		}
	}
	m := protocol.NewManifest([]protocol.Section{
		{Kind: protocol.SectionTemplate, Name: "a", Hash: hash},
		{Kind: protocol.SectionTemplate, Name: "b", Hash: hash},
		{Kind: "unknown", Hash: protocol.Hash(nil)},
	})
	if got := c.Missing(m); !slices.Equal(got, []string{hash}) {
		t.Errorf("missing: %v", got)
	}
	if err := c.Put(protocol.Content{Hash: hash, Body: body}); err != nil {
		t.Fatal(err)
	}
	if err := c.Commit(m); err != nil {
		t.Fatal(err)
	}
	if s, err := c.Load(); err != nil || s.Checkpoint != m.Checkpoint || string(s.Content[hash]) != "{}" {
		t.Errorf("loaded %+v, %v", s, err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("beside the cache lie %v", entries)
	}
}
