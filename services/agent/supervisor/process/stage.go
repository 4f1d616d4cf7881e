package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// nobody is the id of that user and its group where the machine does not list them.
const nobody = 65534

// lookUp returns the account with a name or an id, or nil if that is the agent's own.
func lookUp(name string) (*syscall.Credential, error) {
	root := os.Geteuid() == 0
	if name == "" && !root {
		return nil, nil
	}
	find := user.Lookup
	if _, err := strconv.Atoi(name); err == nil {
		find = user.LookupId
	}
	found, err := find(cmp.Or(name, "nobody"))
	if err != nil && name == "" {
		return &syscall.Credential{Uid: nobody, Gid: nobody}, nil
	} else if err != nil {
		return nil, fmt.Errorf("this machine has no user %s", name)
	}
	uid, err1 := strconv.Atoi(found.Uid)
	gid, err2 := strconv.Atoi(found.Gid)
	switch err := errors.Join(err1, err2); {
	case err != nil:
		return nil, err
	case uid == 0 || root && gid == 0:
		return nil, fmt.Errorf("plugins run unprivileged, and %s is root or in root's group", found.Username)
	case uid == os.Geteuid():
		return nil, nil
	case !root:
		return nil, fmt.Errorf("only an agent that is root can run plugins as %s", name)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

// A stage is the folder from which one copy runs, and lasts as long as it does.
func workFolder(stage string) string { return filepath.Join(stage, "work") }

// stageParent returns a folder that the plugins' user can reach, for the copy whose record is in dir.
func (b *backend) stageParent(dir string) string {
	if b.account == nil {
		return dir
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(b.Stages)); err == nil && openToAll(parent) {
		stages := filepath.Join(parent, filepath.Base(b.Stages))
		_ = os.Mkdir(stages, 0o700) // it may exist, and is judged next
		if ours(stages) && os.Chmod(stages, 0o711) == nil {
			return stages
		}
	}
	if temp, err := filepath.EvalSymlinks(os.TempDir()); err == nil && openToAll(temp) {
		return temp
	}
	return "/tmp"
}

// openToAll reports whether anyone can pass through dir and its parents.
func openToAll(dir string) bool {
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o001 == 0 {
		return false
	}
	return dir == filepath.Dir(dir) || openToAll(filepath.Dir(dir))
}

// ours reports whether path is a folder, and no link, that only this user can change.
func ours(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && info.Mode().Perm()&0o022 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// setStage makes the stage, and returns the program's path in it. The plugin can change only its working folder.
func (p plan) setStage() (string, error) {
	bin := filepath.Join(p.Stage, "bin")
	for _, dir := range []string{p.Stage, bin, workFolder(p.Stage)} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return "", err
		}
	}
	program := filepath.Join(bin, p.Name)
	if os.Link(p.Program, program) != nil {
		if err := copyProgram(p.Program, program); err != nil {
			return "", err
		}
	}
	if p.Account == nil {
		return program, nil
	}
	uid, gid := int(p.Account.Uid), int(p.Account.Gid)
	return program, errors.Join(os.Chown(workFolder(p.Stage), uid, gid), os.Chmod(bin, 0o755), os.Chown(p.Stage, -1, gid), os.Chmod(p.Stage, 0o750))
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(0o755), target.Close())
}

// clearStage leaves alone what someone else has put under that name, as could happen after a reboot emptied /tmp.
func clearStage(stage string) error {
	removeCgroup(filepath.Base(stage))
	if !ours(stage) {
		return nil
	}
	if err := os.RemoveAll(stage); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
