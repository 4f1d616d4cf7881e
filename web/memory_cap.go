package web

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
)

// ampleMemory is what a server with no cap, or a higher one, shares out among large requests.
const ampleMemory = 2 << 30

// fitMemory has Go collect garbage before the process meets its cap, and returns the bytes that it can count on.
func fitMemory() int64 {
	most := cgroupCap(os.DirFS("/"))
	var data syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) == nil {
		most = int64(min(uint64(most), data.Cur))
	}
	if os.Getenv("GOMEMLIMIT") != "" {
		most = min(most, debug.SetMemoryLimit(-1))
	} else if most < math.MaxInt64 {
		// The rest is for the private PostgreSQL, and for gaps in the heap.
		debug.SetMemoryLimit(most / 2)
	}
	return min(most, ampleMemory)
}

// cgroupCap returns the lowest limit on the memory of this process's cgroup and those above it.
func cgroupCap(root fs.FS) int64 {
	most := int64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // without it, there is no cap
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file, limits := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		for group = path.Join("/", group); limits; group, limits = path.Dir(group), group != "/" {
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", controller, group, file))
			if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				most = min(most, limit)
			}
		}
	}
	return most
}
