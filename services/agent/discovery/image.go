package discovery

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"drover/models/protocol"
	"drover/services/agent/discovery/disk"
)

const (
	// maxWindow is the most that zstd itself decodes unasked.
	maxWindow = 128 << 20
	// maxFailures is how many requests in a row may bring nothing of an image.
	maxFailures = 200
)

func (m *Machine) install(ctx context.Context, order protocol.Order, target disk.Disk, seed protocol.Seed, done *atomic.Int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	source := bufio.NewReaderSize(&download{ctx: ctx, machine: m, order: order, done: done, sum: sha256.New()}, 256<<10)
	magic, err := source.Peek(6)
	if err != nil {
		return fmt.Errorf("reading the image: %w", err)
	}
	var raw io.Reader = source
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		raw, err = gzip.NewReader(source)
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		raw, err = xz.NewReader(source)
	// pzstd begins with a frame that is to be skipped.
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(magic, []byte("\x50\x2a\x4d\x18")):
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(source, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false)); err == nil {
			defer decoder.Close()
			defer cancel()
		}
		raw = decoder
	}
	if err != nil {
		return fmt.Errorf("reading the image: %w", err)
	}
	return target.Install(ctx, io.MultiReader(raw, rest{source}), seed, order.Mark)
}

// rest reads a download to its end and yields nothing, so that the checksum counts wherever a decompressor stops.
type rest struct{ io.Reader }

func (r rest) Read([]byte) (int, error) {
	if _, err := io.Copy(io.Discard, r.Reader); err != nil {
		return 0, err
	}
	return 0, io.EOF
}

// download reads an order's image, and goes on where a broken connection left off. It ends with io.EOF only if the checksum is right.
type download struct {
	ctx     context.Context
	machine *Machine
	order   protocol.Order
	done    *atomic.Int64
	sum     hash.Hash

	body   io.ReadCloser
	hangUp context.CancelFunc
}

func (d *download) Read(p []byte) (int, error) {
	left := d.order.Bytes - d.done.Load()
	if left <= 0 {
		if got := hex.EncodeToString(d.sum.Sum(nil)); got != d.order.Image {
			return 0, fmt.Errorf("the image's checksum is %s, and should be %s", got, d.order.Image)
		}
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), left)]
	for failures := 1; ; failures++ {
		n, err := d.receive(p)
		if err != nil || int64(n) == left {
			d.close()
		}
		switch {
		case n > 0 || err == nil:
			d.sum.Write(p[:n])
			d.done.Add(int64(n))
			return n, nil
		case refused(err) || failures == maxFailures:
			// It is not wrapped, or an io.EOF within could pass for the end of the image.
			return 0, errors.New("fetching the image: " + err.Error())
		case !d.machine.pause(d.ctx):
			return 0, context.Cause(d.ctx)
		}
	}
}

func (d *download) receive(p []byte) (int, error) {
	ctx := d.ctx
	if d.body == nil {
		ctx, d.hangUp = context.WithCancel(ctx)
	}
	defer time.AfterFunc(callTimeout, d.hangUp).Stop()
	if d.body == nil {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, d.machine.Server+protocol.PathImage+d.order.Image, nil)
		if err != nil {
			return 0, err
		}
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.done.Load()))
		resp, err := send(req) //nolint:bodyclose // close does
		if err != nil {
			return 0, err
		}
		if d.body = resp.Body; resp.StatusCode != http.StatusPartialContent && d.done.Load() > 0 {
			return 0, refusal{resp.Status, "it does not serve ranges"}
		}
	}
	return d.body.Read(p)
}

func (d *download) close() {
	if d.body != nil {
		d.body.Close()
	}
	d.hangUp()
	d.body = nil
}
