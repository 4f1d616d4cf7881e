//go:build !linux

package process

import (
	"os"
	"syscall"

	"drover/models/spec"
)

func ownProgram() (string, error) { return os.Executable() }

// limiter enforces nothing outside Linux.
type limiter struct{ limited bool }

func confine(_ *syscall.SysProcAttr, _ string, limits spec.PluginLimits) (*limiter, error) {
	return &limiter{limits != spec.PluginLimits{}}, nil
}

func (l *limiter) caveat() string {
	if l.limited {
		return "its limits are not enforced, as this is not Linux"
	}
	return ""
}

func (*limiter) relax(*syscall.SysProcAttr) bool { return false }
func (*limiter) exceeded(int) bool               { return false }
func (*limiter) ranOut() bool                    { return false }

func removeCgroup(string) {}
func killStrays(string)   {}
