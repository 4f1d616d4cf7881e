package web

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestCgroupCapIsTheLowestAbove(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		math.MaxInt64: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"},
		100:           {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "100\n"},
		200:           {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/memory.max": "200\n", "sys/fs/cgroup/a/b/memory.max": "900\n"},
		300:           {"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/1\n0::/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "300\n"},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupCap(root); got != want {
			t.Errorf("%v: got %d, want %d", files, got, want)
		}
	}
}
