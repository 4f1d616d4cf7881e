package images

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"drover/models/spec"
)

const (
	// headBytes holds the first block of any of the compressions.
	headBytes = 1 << 20
	// plainBytes reaches past the furthest signature.
	plainBytes = 64 << 10
	elf        = "\x7fELF"
	unpack     = "unpack it, and add what is inside: as it is, or compressed by gzip, xz or zstd"
	convert    = "convert it with qemu-img convert -O raw IN OUT"
)

// format is known by its signature. It is of a kind, or else has a way out.
type format struct {
	at          int
	magic, name string
	kind        spec.ImageKind
	wayOut      string
}

// The first that fits counts: a kernel and most ISOs also have a boot sector.
var formats = []format{
	{0x202, "HdrS", "a kernel", spec.KernelImage, ""},
	{0x38, "ARM\x64", "a kernel", spec.KernelImage, ""},
	{0, "MZ\x00\x00zimg", "a kernel", spec.KernelImage, ""},
	{0, elf, "a kernel or a program", spec.KernelImage, ""},
	{0, "07070", "an initrd", spec.InitrdImage, ""},
	{0, "QFI\xfb", "a qcow2 image", "", convert},
	{0, "KDMV", "a VMDK image", "", convert},
	{0, "vhdxfile", "a VHDX image", "", convert},
	{0, "conectix", "a VHD image", "", convert},
	{0x40, "\x7f\x10\xda\xbe", "a VDI image", "", convert},
	{0x8001, "CD001", "an ISO", "", "add the distribution's raw cloud image, or its network installer's kernel and initrd"},
	{257, "ustar", "a tar archive", "", unpack},
	{0, "PK\x03\x04", "a zip archive", "", unpack},
	{0, "7z\xbc\xaf", "a 7z archive", "", unpack},
	{0, "BZh", "compressed by bzip2", "", unpack},
	{510, "\x55\xaa", "a disk image", spec.DiskImage, ""},
}

var errTooLarge = spec.Invalid("", "an image has at most %d GiB", MaxBytes>>30)

// admit judges content by its size and its start, fills in its kind, and returns all of it.
func admit(in *spec.Image, content io.Reader, size int64) (io.Reader, error) {
	if size > MaxBytes {
		return nil, errTooLarge
	}
	whole := bufio.NewReaderSize(source{content}, headBytes)
	head, err := whole.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch found := identify(plain(head)); {
	case len(head) == 0:
		return nil, spec.Invalid("", "the file is empty")
	case in.Kind == spec.AgentImage && !bytes.Equal(head, plain(head)):
		return nil, spec.Invalid("", "this is compressed: unpack it, and add the agent's binary as it runs")
	case in.Kind == spec.AgentImage && found.name != "" && found.magic != elf:
		return nil, spec.Invalid("", "this is %s, and not an agent's binary", found.name)
	case in.Kind == spec.AgentImage:
		return whole, nil
	case found.wayOut != "":
		return nil, spec.Invalid("", "this is %s, which a machine can neither boot nor have written to its disk: %s", found.name, found.wayOut)
	case in.Kind == "" && found.kind == "":
		return nil, spec.Invalid("kind", "the content does not tell what this is: %s", spec.Offer(in.Kind.Choices()))
	case in.Kind != "" && found.kind != "" && in.Kind != found.kind:
		return nil, spec.Invalid("kind", "this is %s, and not of the kind %s", found.name, in.Kind)
	default:
		in.Kind = cmp.Or(in.Kind, found.kind)
		return whole, nil
	}
}

func identify(head []byte) format {
	for _, f := range formats {
		if len(head) > f.at && bytes.HasPrefix(head[f.at:], []byte(f.magic)) {
			return f
		}
	}
	if media := http.DetectContentType(head); strings.HasPrefix(media, "text/html") || strings.HasPrefix(media, "text/xml") {
		return format{name: "a web page", wayOut: "use the link to the file itself, and not to a page about it or one that asks to sign in"}
	}
	return format{}
}

// plain returns as much of the start of a file, without its compression, as head gives.
func plain(head []byte) []byte {
	var inner io.Reader
	var err error
	switch packed := bytes.NewReader(head); {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		inner, err = gzip.NewReader(packed)
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		inner, err = xz.NewReader(packed)
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1)); err == nil {
			defer decoder.Close()
		}
		inner = decoder
	default:
		return head
	}
	if err != nil {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(inner, plainBytes)) // head is cut short, so it may well end in an error
	return text
}

// source tells the sender's faults from the folder's.
type source struct{ io.Reader }

func (s source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = spec.Invalid("", "the file did not arrive whole: %s", err)
	}
	return n, err
}
