package boot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"drover/handlers/problem"
	"drover/models"
)

// stallLimit is how long a download may make no progress. A machine reads an image only as fast as its disk takes it.
const stallLimit = 5 * time.Minute

var errNoFile = problem.New(http.StatusNotFound, "there is no such file")

// withImage sends what is made of the image that the path names.
func (s *server) withImage(c echo.Context, content func(*io.SectionReader) *io.SectionReader) error {
	if sum := c.Param("sha256"); len(sum) != 64 || strings.Trim(sum, "0123456789abcdef") != "" {
		return errNoFile
	}
	file, err := s.OpenImage(c.Request().Context(), c.Param("sha256"))
	if errors.Is(err, fs.ErrNotExist) || models.Refused(err, models.NotFound) {
		return errNoFile
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	send(c, content(io.NewSectionReader(file, 0, info.Size())))
	return nil
}

func (s *server) image(c echo.Context) error {
	return s.withImage(c, func(image *io.SectionReader) *io.SectionReader {
		c.Response().Header().Set("ETag", `"`+c.Param("sha256")+`"`)
		return image
	})
}

func (s *server) discoveryInitrd(c echo.Context) error {
	c.Response().Header().Set("Cache-Control", "no-store")
	return s.withImage(c, func(initrd *io.SectionReader) *io.SectionReader { return withInit(initrd, s.Init) })
}

func (s *server) program(c echo.Context) error {
	program, err := s.Programs.read(c.Param("name"))
	if errors.Is(err, fs.ErrNotExist) {
		return errNoFile
	} else if err != nil {
		return err
	}
	send(c, bytes.NewReader(program))
	return nil
}

func send(c echo.Context, content io.ReadSeeker) {
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEOctetStream)
	http.ServeContent(c.Response(), c.Request(), "", time.Time{}, moving{content, http.NewResponseController(c.Response())})
}

// moving puts a response's deadline off for as long as its content is being read.
type moving struct {
	io.ReadSeeker
	response *http.ResponseController
}

func (m moving) Read(p []byte) (int, error) {
	_ = m.response.SetWriteDeadline(time.Now().Add(stallLimit)) // on a closed connection the next write fails
	return m.ReadSeeker.Read(p)
}

// withInit returns an initrd followed by a cpio archive of /init and its console. The kernel unpacks one after the other,
// and wants each archive and each entry to start at a multiple of four bytes.
func withInit(initrd, init *io.SectionReader) *io.SectionReader {
	padding := func(size int64) string { return "\x00\x00\x00"[:-size&3] }
	entry := func(inode int, name string, mode, size int64, major, minor int) string {
		header := fmt.Sprintf("070701%08x%08x%08x%08x%08x%08x%08x%08x%08x%08x%08x%08x%08x%s\x00", inode, mode, 0, 0, 1, 0, size, 0, 0, major, minor, len(name)+1, 0, name)
		return header + padding(int64(len(header)))
	}
	text := func(s string) *io.SectionReader { return io.NewSectionReader(strings.NewReader(s), 0, int64(len(s))) }
	before := padding(initrd.Size()) + entry(1, "dev", 0o40755, 0, 0, 0) + entry(2, "dev/console", 0o20600, 0, 5, 1) + entry(3, "init", 0o100755, init.Size(), 0, 0)
	after := padding(init.Size()) + entry(0, "TRAILER!!!", 0, 0, 0, 0)
	return io.NewSectionReader(joined{initrd, text(before), init, text(after)}, 0, initrd.Size()+init.Size()+int64(len(before)+len(after)))
}

// joined reads its parts as one.
type joined []*io.SectionReader

func (parts joined) ReadAt(p []byte, offset int64) (done int, err error) {
	for _, part := range parts {
		if want := min(part.Size()-offset, int64(len(p)-done)); want > 0 {
			n, err := part.ReadAt(p[done:done+int(want)], offset)
			if done += n; int64(n) < want {
				return done, err
			}
		}
		offset = max(offset-part.Size(), 0)
	}
	if done < len(p) {
		return done, io.EOF
	}
	return done, nil
}
