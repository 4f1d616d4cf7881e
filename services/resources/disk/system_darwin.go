package disk

import "golang.org/x/sys/unix"

const (
	// openToSearch adds nothing here, so every directory on a path must be readable.
	openToSearch   = unix.O_RDONLY
	errNoAttribute = unix.ENOATTR
)

func syncFileSystem(int) error { return unix.Sync() }

func syncEverything() { _ = unix.Sync() }

func isMountRoot(int, string) bool { return false }

// InKernel reports whether e is one of the running kernel's own files, of which there are none here.
func (Entry) InKernel() bool { return false }

func chownLink(at int, name string, want Meta) error {
	return unix.Fchownat(at, name, want.UID, want.GID, unix.AT_SYMLINK_NOFOLLOW)
}
