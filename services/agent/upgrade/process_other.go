//go:build !linux

package upgrade

import "syscall"

// Only Linux can tie a child to its parent, so no other agent offers to be upgraded.
const ownProgram = ""

func tied() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// ReapInherited has nothing to do.
func ReapInherited() {}
