//go:build !linux

package postgres

import (
	"path/filepath"
	"syscall"
)

// letterCase is a locale for UTF-8 that every such system has.
const letterCase = "en_US.UTF-8"

func (f *folder) ownPath() string { return f.path }

func (f *folder) childPath(name string) string { return filepath.Join(f.path, name) }

// dieWithParent has no counterpart here; the next start takes an orphan over.
func dieWithParent(*syscall.SysProcAttr) {}
