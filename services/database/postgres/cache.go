package postgres

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The shared buffers are an eighth of the data, within these megabytes. The system caches the rest, and can take that back.
const leastCache, mostCache = 48, 512

// cacheFlags sizes the shared buffers, unless someone has done so with ALTER SYSTEM.
func (f *folder) cacheFlags() []string {
	data := filepath.Join(f.path, dataFolder)
	if chosen, _ := os.ReadFile(filepath.Join(data, "postgresql.auto.conf")); strings.Contains(string(chosen), "shared_buffers") {
		return nil
	}
	var bytes int64
	// What cannot be read only makes the cache smaller.
	_ = filepath.WalkDir(filepath.Join(data, "base"), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += info.Size()
		}
		return err
	})
	return []string{"-c", fmt.Sprintf("shared_buffers=%dMB", min(max(bytes>>20/8, leastCache), mostCache))}
}
