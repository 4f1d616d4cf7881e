package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"drover/models/migrations"
	"drover/services/agent/durable"
)

// A backup is a line that names its format, a line with its Header in JSON,
// an archive of pg_dump's, and a last line with the SHA-256 of all before it.
const (
	magic       = "drover backup "
	format      = 1
	trailerForm = "\nsha256 %x\n"
	trailerSize = int64(len("\nsha256 \n") + 2*sha256.Size)
	maxHeader   = 1 << 20
)

// Header says what a backup holds.
type Header struct {
	// MadeAt is the moment that it holds, by the database's clock.
	MadeAt  time.Time `json:"made_at"`
	Release string    `json:"release"`
	Schema  int64     `json:"schema"`
	// Postgres and Dumper are the major versions of the database and of pg_dump.
	Postgres int `json:"postgres"`
	Dumper   int `json:"pg_dump"`
	// Stopped says that no server was running.
	Stopped bool `json:"stopped"`
	Nodes   int  `json:"nodes"`
	Images  int  `json:"images"`
	// Files are those of the data folder, the master key among them.
	Files map[string]string `json:"files"`
}

// write makes the file at path appear once it is whole and on disk, and returns its size.
func write(path string, h Header, dump func(io.Writer) error) (int64, error) {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return 0, fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer file.Cleanup() //nolint:errcheck // it leaves at worst a temporary file
	sum := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 1<<20)
	fmt.Fprintf(out, "%s%d\n", magic, format)
	if err = json.NewEncoder(out).Encode(h); err == nil {
		err = dump(out)
	}
	// A full disk is the cause, and pg_dump's broken pipe only follows from it.
	if err := cmp.Or(out.Flush(), err); err != nil {
		return 0, err
	}
	if _, err := fmt.Fprintf(file, trailerForm, sum.Sum(nil)); err != nil {
		return 0, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return 0, err
	}
	return size, durable.SyncDir(filepath.Dir(path))
}

// replaceable refuses a path that holds anything but an earlier backup or an empty file.
func replaceable(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name a file, such as %s", path, filepath.Join(path, "drover.backup"))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if start, _ := bufio.NewReader(file).Peek(len(magic)); len(start) > 0 && string(start) != magic {
		return fmt.Errorf("%s exists and is not a backup, so it is not replaced", path)
	}
	return nil
}

// File is an open backup that has been found whole.
type File struct {
	Header
	file *os.File
	dump *io.SectionReader
}

// Open reads all of a backup, and refuses one that this build could not serve.
func Open(path string) (*File, error) {
	// Opening a named pipe would wait for a writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	f := &File{}
	if f.file, err = os.Open(path); err != nil {
		return nil, err
	}
	if f.Header, f.dump, err = read(f.file, info.Size()); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return f, nil
}

// Close lets go of the file.
func (f *File) Close() { _ = f.file.Close() }

// read returns errors that follow the file's name.
func read(file io.ReaderAt, size int64) (h Header, dump *io.SectionReader, err error) {
	lines := bufio.NewReader(io.NewSectionReader(file, 0, min(size, maxHeader)))
	first, _ := lines.ReadString('\n') // what is missing is refused below
	digits, ours := strings.CutPrefix(first, magic)
	switch number, err := strconv.Atoi(strings.TrimSpace(digits)); {
	case !ours || err != nil:
		return h, nil, errors.New("is not a backup of Drover; if it is compressed or encrypted, undo that first")
	case number > format:
		return h, nil, fmt.Errorf("is in the format of a newer Drover (%d; this one knows %d)", number, format)
	}
	end, trailer := size-trailerSize, make([]byte, trailerSize)
	if _, err := file.ReadAt(trailer, max(end, 0)); err != nil || !bytes.HasPrefix(trailer, []byte("\nsha256 ")) {
		return h, nil, errors.New("is cut short or damaged: it does not end with its checksum")
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, end)); err != nil {
		return h, nil, fmt.Errorf("cannot be read: %w", err)
	}
	if string(trailer) != fmt.Sprintf(trailerForm, sum.Sum(nil)) {
		return h, nil, errors.New("is damaged: its checksum does not match")
	}
	second, _ := lines.ReadBytes('\n')
	start := int64(len(first) + len(second))
	if start > end || json.Unmarshal(second, &h) != nil || h.Files[KeyFile] == "" {
		return h, nil, errors.New("is damaged: its header cannot be read")
	}
	for name := range h.Files {
		if !slices.Contains(FolderFiles, name) {
			return h, nil, fmt.Errorf("holds %q, which this Drover does not know", name)
		}
	}
	if know := migrations.Latest(); h.Schema > know {
		return h, nil, fmt.Errorf("is from a newer Drover, %s (schema %d; this one knows %d)", h.Release, h.Schema, know)
	}
	return h, io.NewSectionReader(file, start, end-start), nil
}
