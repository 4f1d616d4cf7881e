package process

import (
	"bufio"
	"context"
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

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/runner"
	"drover/services/resources"
)

// maxOutput is the size at which outputFile becomes olderFile. Each line of them is a number, a time and the text.
const maxOutput = 1 << 20

// store keeps what a plugin prints, without its secrets. It reads on when the disk is full, so that the plugin never waits.
func store(printed io.Reader, secrets []string) {
	var mask resources.Mask
	for _, value := range secrets {
		mask.Add(value)
	}
	var file *os.File
	var pending []byte
	var size, number, last int64
	_ = eachLine(printed, func(text string, more bool) {
		// Two apart, to leave room for a line that says that others were dropped.
		number, last = number+1, max(last+2, time.Now().UnixNano())
		pending = fmt.Appendf(pending, "%d %d %s\n", number, last, runner.Cut(runner.Clean(&mask, text), protocol.MaxPluginLine))
		if more && len(pending) < maxOutput/16 {
			return
		}
		if file == nil || size >= maxOutput {
			_ = file.Close()
			_ = os.Rename(outputFile, olderFile)
			file, _ = os.OpenFile(outputFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
			size = 0
		}
		n, _ := file.Write(pending)
		size, pending = size+int64(n), pending[:0]
	})
}

// eachLine passes on each line of r without its end, and drops what a line has beyond copies.LongestLine.
// more says that the next line has been read already.
func eachLine(r io.Reader, line func(text string, more bool)) error {
	reader := bufio.NewReaderSize(r, copies.LongestLine)
	for overlong := false; ; {
		text, err := reader.ReadSlice('\n')
		if len(text) > 0 && !overlong {
			ahead, _ := reader.Peek(reader.Buffered()) // it cannot fail, and leaves text in place
			line(strings.TrimRight(string(text), "\r\n"), slices.Contains(ahead, '\n'))
		}
		switch overlong = errors.Is(err, bufio.ErrBufferFull); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !overlong:
			return err
		}
	}
}

// numbered is a line as it is stored.
type numbered struct {
	number int64
	protocol.PluginLine
}

// tail reads a copy's output on from where it last stopped.
type tail struct {
	dir, name string
	// head is how the outputFile starts that has been read up to offset. An inode would not do, as they are used again.
	head   [32]byte
	offset int64
	// number is that of the last line read.
	number int64
}

func (b *backend) Output(ctx context.Context, id uuid.UUID, name copies.Name, last int, follow bool, line func(protocol.PluginLine)) error {
	t := &tail{dir: b.copyFolder(id, name), name: name.String()}
	for first := true; ; first = false {
		alive, err := ring(t.dir, nil)
		if err != nil {
			return err
		}
		told := t.number
		lines, err := t.read(last)
		if err != nil {
			return err
		}
		for i, l := range lines {
			if missed := l.number - told - 1; missed > 0 && (!first || i > 0) {
				line(runner.Dropped(missed, protocol.PluginLine{Copy: l.Copy, UnixNano: l.UnixNano - 1}))
			}
			told = l.number
			line(l.PluginLine)
		}
		if !follow || !alive {
			return nil
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

// read returns the last of the lines that are new.
func (t *tail) read(last int) (lines []numbered, err error) {
	current, err := os.Open(filepath.Join(t.dir, outputFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer current.Close()
	info, err := current.Stat()
	if err != nil {
		return nil, err
	}
	take := func(l numbered) {
		if l.number > t.number {
			t.number, lines = l.number, append(lines[max(0, len(lines)+1-last):], l)
		}
	}
	var head [len(t.head)]byte
	_, _ = current.ReadAt(head[:], 0) // it may be shorter
	if t.offset == 0 || head != t.head {
		t.head, t.offset = head, 0
		if older, err := os.Open(filepath.Join(t.dir, olderFile)); err == nil {
			defer older.Close()
			t.scan(older, take)
		}
	}
	t.offset += t.scan(io.NewSectionReader(current, t.offset, info.Size()-t.offset), take)
	return lines, nil
}

// scan passes on the whole lines of r, and returns their size.
func (t *tail) scan(r io.Reader, take func(numbered)) (size int64) {
	for reader := bufio.NewReader(r); ; {
		text, err := reader.ReadString('\n')
		if err != nil {
			return size
		}
		size += int64(len(text))
		if fields := strings.SplitN(text[:len(text)-1], " ", 3); len(fields) == 3 {
			number, err1 := strconv.ParseInt(fields[0], 10, 64)
			at, err2 := strconv.ParseInt(fields[1], 10, 64)
			if err1 == nil && err2 == nil {
				take(numbered{number, protocol.PluginLine{Copy: t.name, UnixNano: at, Text: fields[2]}})
			}
		}
	}
}
