package resources

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// packed is one member of an archive, as its maker wrote it.
type packed struct {
	name string
	mode fs.FileMode
	size int64
	time time.Time
	// target is where a symbolic link points, and twin the earlier member that a hard link names.
	target, twin string
	body         io.Reader
}

// readArchive calls visit with each member. It goes by the contents, since a URL need not end in a file's name.
func readArchive(f *os.File, visit func(packed) error) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	buffered := bufio.NewReaderSize(io.NewSectionReader(f, 0, info.Size()), 64<<10)
	head, _ := buffered.Peek(10)
	var plain io.Reader = buffered
	switch magic := string(head); {
	case strings.HasPrefix(magic, "PK\x03\x04"):
		return readZip(f, info.Size(), visit)
	case strings.HasPrefix(magic, "\x1f\x8b"):
		plain, err = gzip.NewReader(buffered)
	case strings.HasPrefix(magic, "\xfd7zXZ\x00"):
		plain, err = xz.NewReader(buffered)
	case strings.HasPrefix(magic, "BZh") && strings.HasSuffix(magic, "1AY&SY"):
		plain = bzip2.NewReader(buffered)
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"):
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer decoder.Close()
		plain = decoder
	}
	if err != nil {
		return err
	}
	return readTar(plain, visit)
}

func readTar(from io.Reader, visit func(packed) error) error {
	archive := tar.NewReader(from)
	for first := true; ; first = false {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			// The compression's own checksum comes after the padding.
			_, err := io.Copy(io.Discard, io.LimitReader(from, 16<<20))
			return err
		case err != nil && first:
			return errors.New("it is not a zip file, nor a tar file that is plain or compressed by gzip, xz, zstd or bzip2")
		case err != nil:
			return err
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		member := packed{name: header.Name, mode: header.FileInfo().Mode(), size: header.Size, time: header.ModTime, body: archive}
		if header.Typeflag == tar.TypeLink {
			member.twin = header.Linkname
		} else {
			member.target = header.Linkname
		}
		if err := visit(member); err != nil {
			return err
		}
	}
}

func readZip(f io.ReaderAt, size int64, visit func(packed) error) error {
	archive, err := zip.NewReader(f, size)
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		if err := readZipped(file, visit); err != nil {
			return err
		}
	}
	return nil
}

func readZipped(file *zip.File, visit func(packed) error) error {
	if file.Flags&1 != 0 {
		return errors.New("it is encrypted")
	}
	body, err := file.Open()
	if err != nil {
		return err
	}
	defer body.Close()
	// Some Windows programs write backslashes.
	member := packed{name: strings.ReplaceAll(file.Name, `\`, "/"), mode: file.Mode(), size: int64(min(file.UncompressedSize64, MaxUnpacked+1)), time: file.Modified, body: body}
	if strings.HasSuffix(member.name, "/") && !file.Mode().IsDir() || member.mode.IsDir() && member.mode&0o100 == 0 {
		member.mode = fs.ModeDir | 0o755
	}
	if member.mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(body, MaxPath+1))
		if member.target = string(target); err != nil {
			return err
		}
	}
	return visit(member)
}
