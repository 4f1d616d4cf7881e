package upgrade

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// ownProgram is the running binary, whatever has become of its path.
const ownProgram = "/proc/self/exe"

// tied makes a child that cannot outlive its judge. systemd would leave it running, with the data folder's lock.
func tied() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// ReapInherited waits for the children that this process had before an upgrade, such as the keepers
// of plugins, so that they leave no zombies. Call it before any other child is started.
func ReapInherited() {
	lists, _ := filepath.Glob("/proc/self/task/*/children") // it fails only for a bad pattern
	for _, list := range lists {
		text, _ := os.ReadFile(list) // the thread may have ended
		for word := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(word); err == nil {
				child, _ := os.FindProcess(pid) // it fails only on Windows
				go func() { _, _ = child.Wait() }()
			}
		}
	}
}
