package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// disk is a small file system in memory, mounted on a temporary folder.
type disk struct {
	path    string
	filling sync.Mutex
}

func mountDisk(t *testing.T, path string, megabytes int) (*disk, error) {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, err
	}
	if err := unix.Mount("tmpfs", path, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=755", megabytes)); err != nil {
		return nil, fmt.Errorf("mount a small disk: %w", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(path, unix.MNT_DETACH)) })
	return &disk{path: path}, nil
}

// fill keeps the disk full while during runs, as a runaway log would: what others free is soon taken too.
func (d *disk) fill(during func()) error {
	d.filling.Lock()
	defer d.filling.Unlock()
	file, err := os.Create(filepath.Join(d.path, "runaway.log"))
	if err != nil {
		return err
	}
	chunk := make([]byte, 64<<10)
	grow := func() (err error) {
		for err == nil {
			_, err = file.Write(chunk)
		}
		return err
	}
	if err := grow(); !errors.Is(err, unix.ENOSPC) {
		return errors.Join(err, file.Close())
	}
	over := make(chan struct{})
	var growing sync.WaitGroup
	growing.Go(func() {
		for {
			select {
			case <-over:
				return
			case <-time.After(20 * time.Millisecond):
				_ = grow() // it ends as the first did
			}
		}
	})
	during()
	close(over)
	growing.Wait()
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func (d *disk) fillFor(length time.Duration) error { return d.fill(func() { time.Sleep(length) }) }
