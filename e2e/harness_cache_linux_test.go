package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

var makingKept sync.Map

// kept returns a folder of the user's cache, which fill makes once for each recipe. Only a whole one is kept.
func kept(name, recipe string, fill func(dir string) error) (string, error) {
	lock, _ := makingKept.LoadOrStore(name, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "drover-tests", fmt.Sprintf("%s-%.6x", name, sha256.Sum256([]byte(recipe))))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	draft := fmt.Sprintf("%s.%d", dir, os.Getpid())
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), os.Mkdir(draft, 0o755)); err != nil {
		return "", err
	}
	if err := fill(draft); err != nil {
		return "", errors.Join(err, os.RemoveAll(draft))
	}
	return dir, os.Rename(draft, dir)
}
