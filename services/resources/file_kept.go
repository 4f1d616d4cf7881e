package resources

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/services/resources/disk"
)

// Limits on the copies of what was replaced or removed. The oldest go first.
const (
	// MaxKeptSize bounds one copy, in bytes.
	MaxKeptSize = 64 << 20
	// MaxKeptOfPath is how many copies of one path are kept.
	MaxKeptOfPath = 5
	// MaxKept and MaxKeptTotal bound all copies together, in number and in bytes.
	MaxKept      = 2000
	MaxKeptTotal = 512 << 20
)

const (
	keptDir = "kept"
	// keptTime starts the name of a copy, so that names sort by age.
	keptTime = "20060102T150405.000000Z"
)

var backupProperty = Property{Name: "Backup", Kind: KindBool, Default: "true",
	Help: "Keep a [copy](#kept-copies) of what is replaced or removed."}

// keptCopy is one that a run made for a resource, or its reason for making none.
type keptCopy struct {
	resource     int
	path, excuse string
	size         int64
}

var errTooLarge = errors.New("it is too large")

// keepFile copies a file that is about to be replaced or removed.
func (r *run) keepFile(e disk.Entry) error {
	if e.Kind != disk.File || e.Size == 0 {
		return nil
	}
	return r.keep(e.Path(), func(w io.Writer) error { return r.copyKept(w, e) })
}

func (r *run) copyKept(w io.Writer, e disk.Entry) error {
	if e.Size > MaxKeptSize {
		return errTooLarge
	}
	f, err := e.Open()
	if err != nil {
		return err
	}
	defer f.Close()
	// The size is the one that was looked at: a log may have grown since.
	if _, err = io.CopyN(w, untilDone{r.ctx, f}, e.Size); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s %w", e.Path(), disk.ErrChanged)
	}
	return err
}

// keepAll copies paths under dir, with all that they hold, into one tar file.
func (r *run) keepAll(dir string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return r.keep(dir+".tar", func(w io.Writer) error {
		archive := tar.NewWriter(w)
		var add func(name string, e disk.Entry) error
		add = func(name string, e disk.Entry) error {
			kind, kept := map[disk.Kind]byte{disk.File: tar.TypeReg, disk.Directory: tar.TypeDir, disk.Link: tar.TypeSymlink}[e.Kind]
			if !kept || e.Planted() {
				return nil
			}
			header := &tar.Header{
				Typeflag: kind, Name: name, Linkname: e.Target, Mode: int64(e.Mode), Uid: e.UID, Gid: e.GID,
				ModTime: time.Unix(0, e.Stamp().Written), Format: tar.FormatGNU,
			}
			if e.Kind == disk.File {
				header.Size = e.Size
			}
			switch err := archive.WriteHeader(header); {
			case err != nil:
				return err
			case e.Kind == disk.File:
				return r.copyKept(archive, e)
			case e.Kind == disk.Directory:
				return e.Each(func(child disk.Entry) error { return add(name+"/"+child.Name(), child) })
			}
			return nil
		}
		err := r.visit(paths, func(path string, e disk.Entry) error { return add(strings.TrimPrefix(path, dir+"/"), e) })
		if err != nil {
			return err
		}
		return archive.Close()
	})
}

// visit looks at paths one by one, however many directories they lie in. It ends the use of earlier entries.
func (r *run) visit(paths []string, do func(path string, e disk.Entry) error) error {
	for _, path := range paths {
		if err := cmp.Or(context.Cause(r.ctx), r.tree.Rest()); err != nil {
			return err
		}
		e, err := r.tree.Look(path)
		if err == nil {
			err = do(path, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keep makes a copy, which reaches the disk when the tree is next flushed. A
// copy that is too large, or not ours to read, is left out and does not stop the change.
func (r *run) keep(name string, contents disk.Contents) error {
	if r.host.StateDir == "" {
		return nil
	}
	made := keptCopy{resource: r.at}
	if r.kept.count >= MaxKept || r.kept.size > MaxKeptTotal-MaxKeptSize {
		made.excuse = "this run has kept too much"
		r.kept.copies = append(r.kept.copies, made)
		return nil
	}
	dir, err := r.private(keptDir)
	if err != nil {
		return err
	}
	name = strings.ReplaceAll(name, "/", "+")
	name = strings.ToValidUTF8(name[max(0, len(name)+len(keptTime)-MaxPathName):], "")
	f, err := os.OpenFile(filepath.Join(dir, time.Now().UTC().Format(keptTime)+name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("keep a copy: %w", err)
	}
	defer f.Close()

	switch err = contents(&cappedWriter{f, &made.size}); {
	case err == nil:
		made.path, err = f.Name(), r.tree.SyncFirst(f)
		r.kept.count, r.kept.size = r.kept.count+1, r.kept.size+made.size
	case errors.Is(err, errTooLarge):
		made.excuse, err = errTooLarge.Error(), nil
	case errors.Is(err, disk.ErrPlanted), errors.Is(err, fs.ErrPermission):
		made.excuse, err = "it may not be read", nil
	}
	if err != nil || made.path == "" {
		_ = os.Remove(f.Name())
	}
	if err != nil {
		return fmt.Errorf("keep a copy: %w", err)
	}
	r.kept.copies = append(r.kept.copies, made)
	return nil
}

// cappedWriter counts what it passes on, and refuses more than MaxKeptSize.
type cappedWriter struct {
	to   io.Writer
	size *int64
}

func (c *cappedWriter) Write(p []byte) (int, error) {
	if *c.size += int64(len(p)); *c.size > MaxKeptSize {
		return 0, errTooLarge
	}
	return c.to.Write(p)
}

// shelf is what one run has kept.
type shelf struct {
	copies []keptCopy
	count  int
	size   int64
}

// dropFrom removes the latest copies, of what was not replaced after all.
func (s *shelf) dropFrom(first int) {
	for _, made := range s.copies[first:] {
		if made.path != "" {
			_ = os.Remove(made.path)
		}
	}
	s.copies = s.copies[:first]
}

// nameKept adds the run's copies to its results, and makes room for them.
func (r *run) nameKept() {
	for _, made := range r.kept.copies {
		note := "kept as " + printable(made.path)
		if made.path == "" {
			note = "not kept: " + made.excuse
		}
		r.results[made.resource].Message += "; " + r.host.Mask.Apply(note)
	}
	if r.kept.count > 0 {
		pruneKept(filepath.Join(r.host.StateDir, keptDir))
	}
}

// pruneKept leaves what it cannot remove to the next run that keeps something.
func pruneKept(dir string) {
	entries, _ := os.ReadDir(dir)
	count, size, ofPath := 0, int64(0), map[string]int{}
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil || len(entry.Name()) < len(keptTime) {
			continue
		}
		path := entry.Name()[len(keptTime):]
		if ofPath[path] == MaxKeptOfPath || count == MaxKept || size+info.Size() > MaxKeptTotal {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
			continue
		}
		ofPath[path], count, size = ofPath[path]+1, count+1, size+info.Size()
	}
}
