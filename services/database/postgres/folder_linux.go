package postgres

import (
	"fmt"
	"path"
	"syscall"
)

// letterCase is a locale for UTF-8 that every such system has.
const letterCase = "C.UTF-8"

// Both sides name the folder by an open descriptor. PostgreSQL's account then needs
// no way through the folders above it, and the socket's path is short at any depth.

func (f *folder) ownPath() string { return fmt.Sprintf("/proc/self/fd/%d", f.dir.Fd()) }

func (*folder) childPath(name string) string { return path.Join("/proc/self/fd/3", name) }

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
