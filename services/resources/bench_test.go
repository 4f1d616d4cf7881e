package resources

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"drover/models/protocol"
)

func (m machine) mustComply(list []Resource) {
	if status := protocol.StatusOf(m.Run(m.Context(), list, protocol.Apply)); status != protocol.Compliant {
		m.Fatal(status)
	}
}

// The baseline only reads the same files.
func BenchmarkNoChange(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		m, list := newMachine(b), build(b, manyFiles(files, 10)...)
		m.mustComply(list)
		b.Run(fmt.Sprint(files, "/drover"), func(b *testing.B) {
			for b.Loop() {
				machine{b, m.Host}.mustComply(list)
			}
		})
		b.Run(fmt.Sprint(files, "/read"), func(b *testing.B) {
			for b.Loop() {
				for _, r := range list {
					if _, err := os.ReadFile(m.root + r.Name()); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

// The baselines write the same 1,000 files in place, with no sync and with one each.
func BenchmarkFirstApply(b *testing.B) {
	list := build(b, manyFiles(1000, 10)...)
	b.Run("drover", func(b *testing.B) {
		for b.Loop() {
			newMachine(b).mustComply(list)
		}
	})
	for _, baseline := range []struct {
		name  string
		flags int
	}{{"write", 0}, {"write-and-sync", os.O_SYNC}} {
		b.Run(baseline.name, func(b *testing.B) {
			for b.Loop() {
				root := b.TempDir()
				for _, r := range list {
					must(b, os.MkdirAll(filepath.Dir(root+r.Name()), 0o755))
					f, err := os.OpenFile(root+r.Name(), os.O_WRONLY|os.O_CREATE|baseline.flags, 0o644)
					must(b, err)
					_, err = f.WriteString(r.planner.(*file).contents)
					must(b, err, f.Close())
				}
			}
		})
	}
}
