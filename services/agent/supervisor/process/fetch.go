package process

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"drover/models/spec"
	"drover/services/agent/durable"
	"drover/services/agent/supervisor/runner"
	"drover/services/outbound"
)

const (
	maxProgram spec.Bytes = 2 << 30
	// stallLimit is how long a download may go without a byte.
	stallLimit = time.Minute
)

// Fetch gives the program its name, and the right to run, only once its checksum is right.
func (b *backend) Fetch(ctx context.Context, want runner.Instance) error {
	binary, program := want.Run.Binary, filepath.Join(b.folder(want.ID), programFile)
	sum := strings.ToLower(strings.TrimSpace(binary.SHA256))
	if held, err := os.Open(program); err == nil {
		got, err := checksum(io.Discard, held)
		if errors.Join(err, held.Close()) == nil && got == sum {
			return nil
		}
	}
	source, err := url.Parse(binary.URL)
	if err != nil {
		return errors.New("the binary's address is not a URL")
	}
	if err := durable.Mkdir(b.folder(want.ID)); err != nil {
		return err
	}
	part := program + ".part"
	defer os.Remove(part)
	got, err := download(ctx, source, part)
	switch {
	case err != nil:
		return fmt.Errorf("cannot fetch %s: %w", source.Redacted(), err)
	case got != sum:
		return fmt.Errorf("the checksum of %s is %s, not %s", source.Redacted(), got, sum)
	}
	if err := os.Chmod(part, 0o755); err != nil {
		return err
	}
	return os.Rename(part, program)
}

func download(ctx context.Context, source *url.URL, path string) (sum string, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing came for %s", stallLimit)) })
	defer stall.Stop()
	from, err := open(ctx, source)
	if err != nil {
		return "", err
	}
	defer from.Close()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	sum, err = checksum(watchedWriter{to, stall}, from)
	return sum, errors.Join(err, to.Sync(), to.Close())
}

type watchedWriter struct {
	io.Writer
	stall *time.Timer
}

func (w watchedWriter) Write(p []byte) (int, error) {
	w.stall.Reset(stallLimit)
	return w.Writer.Write(p)
}

var errTooLarge = fmt.Errorf("it is larger than %s", maxProgram)

func checksum(to io.Writer, from io.Reader) (string, error) {
	sum := sha256.New()
	n, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(from, int64(maxProgram)+1))
	if n > int64(maxProgram) {
		err = errTooLarge
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

func open(ctx context.Context, source *url.URL) (io.ReadCloser, error) {
	if source.Scheme == "file" {
		return openFile(source)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return nil, err
	}
	transport := outbound.Transport(nil)
	transport.Proxy, transport.DisableKeepAlives = http.ProxyFromEnvironment, true
	resp, err := (&http.Client{Transport: transport}).Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err
	}
	switch {
	case resp.StatusCode != http.StatusOK:
		err = fmt.Errorf("the answer was %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	case resp.ContentLength > int64(maxProgram):
		err = errTooLarge
	default:
		return resp.Body, nil
	}
	return nil, errors.Join(err, resp.Body.Close())
}

func openFile(source *url.URL) (io.ReadCloser, error) {
	if source.Host != "" && source.Host != "localhost" {
		return nil, errors.New("a path is written with three slashes, as in file:///opt/plugin")
	}
	// Opening a named pipe must not wait.
	f, err := os.OpenFile(source.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(errors.New("it is not a file"), f.Close())
	}
	return f, nil
}
