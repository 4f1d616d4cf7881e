package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const (
	dataFolder = "data"
	logFile    = "postgres.log"
	maxLog     = 10 << 20
)

// folder holds the data, the socket and the log. Its mode, 0700, is all that guards the socket.
type folder struct {
	path string
	dir  *os.File
	log  *os.File
	// logStart is where the last command's output begins.
	logStart int64
	// account is who PostgreSQL runs as when Drover is root, which it refuses to be.
	account *syscall.Credential
}

func openFolder(path string) (f *folder, err error) {
	f = &folder{}
	if f.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		if f.account, err = findAccount(); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return nil, err
	}
	if f.dir, err = os.Open(f.path); err != nil {
		return nil, err
	}
	if err := f.prepare(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) prepare() error {
	if err := f.dir.Chmod(0o700); err != nil {
		return err
	}
	if f.account != nil {
		// Data stays with the account that made it, even if a better one has appeared since.
		if info, err := os.Stat(filepath.Join(f.path, dataFolder)); err == nil {
			if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 0 {
				f.account = &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}
			}
		}
		if err := f.dir.Chown(int(f.account.Uid), int(f.account.Gid)); err != nil {
			return err
		}
	}
	path := filepath.Join(f.path, logFile)
	if info, err := os.Lstat(path); err == nil && info.Size() > maxLog {
		if err := os.Rename(path, path+".old"); err != nil {
			return err
		}
	}
	var err error
	// The folder belongs to another account, which must not be able to aim this write.
	f.log, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
	return err
}

func (f *folder) close() {
	_ = f.log.Close()
	_ = f.dir.Close()
}

func findAccount() (*syscall.Credential, error) {
	for _, name := range []string{"drover", "postgres"} {
		account, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
		return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
	}
	return nil, errors.New("PostgreSQL will not run as root, and there is no account named drover or postgres: " +
		"make one with `useradd --system drover`, or run Drover as another user")
}

// major returns the version that made the data, or nothing if there is no data yet.
func (f *folder) major() (string, error) {
	data := filepath.Join(f.path, dataFolder)
	if _, err := os.Lstat(data); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	text, err := os.ReadFile(filepath.Join(data, "PG_VERSION"))
	major := strings.TrimSpace(string(text))
	if err != nil || major == "" {
		return "", fmt.Errorf("%s has no readable PG_VERSION; Drover leaves it as it is, so repair it or move it away", data)
	}
	return major, nil
}

func (f *folder) command(program string, args ...string) *exec.Cmd {
	if info, err := f.log.Stat(); err == nil {
		f.logStart = info.Size()
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	cmd.Stdout, cmd.Stderr = f.log, f.log
	cmd.ExtraFiles = []*os.File{f.dir}
	// In a group of its own, so that Ctrl-C reaches Drover first and the database stops last.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: f.account}
	dieWithParent(cmd.SysProcAttr)
	return cmd
}

// logTail returns what the last command printed.
func (f *folder) logTail() string {
	text := make([]byte, 4096)
	n, _ := f.log.ReadAt(text, f.logStart) // a short read is the usual case
	return strings.TrimSpace(string(text[:n]))
}
