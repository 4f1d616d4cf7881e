package disk

import "golang.org/x/sys/unix"

const (
	// openToSearch opens a directory that may be passed through but not read.
	openToSearch   = unix.O_PATH
	errNoAttribute = unix.ENODATA
)

func syncFileSystem(fd int) error { return unix.Syncfs(fd) }

func syncEverything() { unix.Sync() }

// isMountRoot also knows a bind mount, from Linux 5.8 on.
func isMountRoot(at int, name string) bool {
	var st unix.Statx_t
	err := unix.Statx(at, name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT|unix.AT_STATX_DONT_SYNC, 0, &st)
	return err == nil && st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

// InKernel reports whether e is one of the running kernel's own files, in /proc.
func (e Entry) InKernel() bool {
	var st unix.Statfs_t
	return e.dir != nil && unix.Fstatfs(e.dir.fd, &st) == nil && st.Type == unix.PROC_SUPER_MAGIC
}

// chownLink holds the link while it makes sure that nobody has swapped it for a hard link.
func chownLink(at int, name string, want Meta) error {
	fd, err := openat(at, name, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return err
	}
	if st.Mode&unix.S_IFMT != unix.S_IFLNK || st.Nlink != 1 {
		return ErrChanged
	}
	return unix.Fchownat(fd, "", want.UID, want.GID, unix.AT_EMPTY_PATH|unix.AT_SYMLINK_NOFOLLOW)
}
