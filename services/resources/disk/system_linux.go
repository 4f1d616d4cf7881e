package disk

import "golang.org/x/sys/unix"

const (
	// openToSearch opens a directory that may be passed through but not read.
	openToSearch   = unix.O_PATH
	errNoAttribute = unix.ENODATA
)

func syncFileSystem(fd int) error { return unix.Syncfs(fd) }

func syncEverything() { unix.Sync() }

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
