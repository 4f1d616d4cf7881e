package disk

import (
	"errors"

	"golang.org/x/sys/unix"
)

// maxSingleSyncs is how many files are synced one by one. For more, one sync of
// their file system is quicker, though it also waits for other programs' data.
const maxSingleSyncs = 16

// syncSet gathers files and directories that are to reach the disk together.
// It holds few descriptors however many are added.
type syncSet struct {
	held map[fileID]int
	// devices has one of the held descriptors for each file system.
	devices map[uint64]int
	// many says that some files are not held, and blind that some file system is not.
	many, blind bool
}

func (s *syncSet) addDir(d *dir) error {
	if !d.listable {
		s.blind = true
		return nil
	}
	return s.add(d.fd, d.id)
}

func (s *syncSet) add(fd int, id fileID) error {
	if _, ok := s.held[id]; ok {
		return nil
	}
	if _, ok := s.devices[id.device]; ok && len(s.held) >= maxSingleSyncs {
		s.many = true
		return nil
	}
	own, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	if s.held == nil {
		s.held, s.devices = map[fileID]int{}, map[uint64]int{}
	}
	s.held[id], s.devices[id.device] = own, own
	return nil
}

// sync empties the set.
func (s *syncSet) sync() error {
	defer s.close()
	if s.blind {
		syncEverything()
	}
	if s.many {
		for _, fd := range s.devices {
			if err := syncFileSystem(fd); err != nil {
				return err
			}
		}
		return nil
	}
	for _, fd := range s.held {
		// Some file systems cannot sync a directory, and say EINVAL.
		if err := unix.Fsync(fd); err != nil && !errors.Is(err, unix.EINVAL) {
			return err
		}
	}
	return nil
}

func (s *syncSet) close() {
	for _, fd := range s.held {
		unix.Close(fd)
	}
	*s = syncSet{}
}
