package facts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"drover/services/resources/disk"
)

// SystemFolder is where a machine keeps its custom facts.
const SystemFolder = "/etc/drover/facts.d"

// maxSources is how many files one folder may hold.
const maxSources = 100

var (
	dataEndings = []string{".json", ".yaml", ".yml", ".txt"}
	// leftover matches notes, and what editors and package managers leave beside a file.
	leftover = regexp.MustCompile(`(?i)^(\.|#|readme($|\.))|(~|\.(md|sw[a-p]|bak|old|orig|rej|save|tmp|disabled|dpkg-\w+|ucf-\w+|rpm(new|save|orig)))$`)
)

// source is a file of a folder, as it was found. Two that differ in any way are read again.
type source struct {
	path    string
	program bool
	// barred is why it must be neither read nor run.
	barred string
	// version changes with the file.
	version string
}

// scan lists the sources of every folder, in the order in which they apply.
func (c *Collector) scan() (sources []source) {
	for _, folder := range c.opts.Folders {
		names, err := list(folder)
		if err == nil {
			for _, name := range names {
				sources = append(sources, c.inspect(filepath.Join(folder, name))...)
			}
			continue
		}
		// A folder that cannot be listed says nothing about what has left it.
		sources = append(sources, source{path: folder, barred: reason(err)})
		for _, path := range c.remembered(folder) {
			sources = append(sources, source{path: path, barred: "its folder cannot be read"})
		}
	}
	return sources
}

func list(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() && !leftover.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if len(names) > maxSources {
		return nil, fmt.Errorf("it holds %d files, and the limit is %d", len(names), maxSources)
	}
	return names, err
}

// inspect returns the source at path, unless that is a link to a folder.
func (c *Collector) inspect(path string) []source {
	s := source{path: path}
	info, err := os.Stat(path)
	if err != nil {
		s.barred = reason(err)
		return []source{s}
	}
	// Images and packages give every file one time, so a replacement may differ only in its inode.
	st := info.Sys().(*syscall.Stat_t)
	s.version = fmt.Sprint(st.Ino, st.Uid, st.Gid, info.Mode(), info.Size(), info.ModTime().UnixNano())
	// The ending comes first, because some file systems mark every file as executable.
	s.program = !slices.Contains(dataEndings, strings.ToLower(filepath.Ext(path)))
	switch {
	case info.IsDir():
		return nil
	case !info.Mode().IsRegular():
		s.barred = "this is not a regular file"
	case !s.program:
	case info.Mode()&0o111 == 0:
		s.barred = "make it executable, or end its name in one of " + strings.Join(dataEndings, " ")
	case c.opts.NoPrograms != "":
		s.barred = "not run, because " + c.opts.NoPrograms
	case confined(c.opts.Root, path):
		s.barred = "not run, because a program cannot be confined to --root, and a template could have written this one; keep it in a facts folder outside the root"
	default:
		tree := disk.NewTree("/", false)
		defer tree.Close()
		if err := tree.Vouch(path); err != nil {
			s.barred = "not run: " + err.Error()
		}
	}
	return []source{s}
}

// confined reports whether a path, its folder or what it links to lies under a root other than /.
func confined(root, path string) bool {
	resolve := func(path string) string {
		resolved, _ := filepath.EvalSymlinks(path) // a path that does not exist leads nowhere else
		return cmp.Or(resolved, path)
	}
	if root == "" || resolve(root) == "/" {
		return false
	}
	return strings.HasPrefix(path, root+"/") || strings.HasPrefix(resolve(filepath.Dir(path))+"/", resolve(root)+"/") || strings.HasPrefix(resolve(path), resolve(root)+"/")
}

// reason is err without the path, which the message has already.
func reason(err error) string {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return err.Error()
}
