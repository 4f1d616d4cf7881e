package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// writeBehind sends what was just written on its way, so that the disk works all along and the final flush is short.
// It is only a hint: that flush reports any error.
func writeBehind(device Device, offset, n int64) {
	if f, ok := device.(*os.File); ok && n > 0 {
		_ = unix.SyncFileRange(int(f.Fd()), offset, n, unix.SYNC_FILE_RANGE_WRITE)
	}
}

// zeroRange reports whether the kernel has made a range read as zeros.
func zeroRange(device Device, offset, n int64) bool {
	f, ok := device.(*os.File)
	return ok && unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_ZERO_RANGE|unix.FALLOC_FL_KEEP_SIZE, offset, n) == nil
}

// bypassCache turns direct writes on or off. A file system that has none goes on with the cache.
func bypassCache(device Device, on bool) {
	f, ok := device.(*os.File)
	if !ok {
		return
	}
	if flags, err := unix.FcntlInt(f.Fd(), unix.F_GETFL, 0); err == nil {
		if flags &^= unix.O_DIRECT; on {
			flags |= unix.O_DIRECT
		}
		_, _ = unix.FcntlInt(f.Fd(), unix.F_SETFL, flags)
	}
}
