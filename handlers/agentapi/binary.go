package agentapi

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"drover/handlers/problem"
)

// Platform is what the server's own binary, which is also the agent, runs on.
const Platform = runtime.GOOS + "-" + runtime.GOARCH

// Binary is the running program. It is held open, so that an upgrade on disk
// cannot make the download disagree with its checksum.
type Binary struct {
	file *os.File
	info os.FileInfo
	// Checksum returns its SHA-256, which is worked out when first wanted.
	Checksum func() (string, error)
}

// OpenBinary opens the running program.
func OpenBinary() (*Binary, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	b := &Binary{}
	if b.file, err = os.Open(path); err != nil {
		return nil, err
	}
	if b.info, err = b.file.Stat(); err != nil {
		return nil, err
	}
	b.Checksum = sync.OnceValues(func() (string, error) {
		sum := sha256.New()
		_, err := io.Copy(sum, b.Reader())
		return hex.EncodeToString(sum.Sum(nil)), err
	})
	return b, nil
}

// Reader returns its bytes.
func (b *Binary) Reader() *io.SectionReader { return io.NewSectionReader(b.file, 0, b.info.Size()) }

func (h *Handler) download(c echo.Context) error {
	if c.Param("platform") != Platform {
		return problem.New(http.StatusNotFound, fmt.Sprintf("this server has an agent only for %s", Platform))
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEOctetStream)
	http.ServeContent(c.Response(), c.Request(), "drover", h.Binary.info.ModTime(), h.Binary.Reader())
	return nil
}

// upgrade serves the binary that a node has been asked to try.
func (h *Handler) upgrade(c echo.Context) error {
	actor, err := h.authenticate(c)
	if err != nil {
		return err
	}
	ctx, sum := c.Request().Context(), c.Param("sum")
	var content io.ReadSeeker = h.Binary.Reader()
	if image, err := h.Operations.Offered(ctx, actor, sum); err != nil {
		return err
	} else if image {
		file, err := h.Images.Open(ctx, sum)
		if err != nil {
			return err
		}
		defer file.Close()
		content = file
	} else if own, err := h.Binary.Checksum(); err != nil || own != sum {
		// The agent asks again, and may reach another server.
		return problem.New(http.StatusServiceUnavailable, "this server runs another binary than the one that the upgrade began with")
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEOctetStream)
	http.ServeContent(c.Response(), c.Request(), "drover", time.Time{}, content)
	return nil
}
