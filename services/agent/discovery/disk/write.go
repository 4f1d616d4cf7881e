package disk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"drover/models/protocol"
)

// Install writes a raw image and its seed. The image's reader must end with io.EOF only if all of it was right:
// until then the disk has no partition table, and so does not boot. An image that its first MiB shows to be unfit changes nothing.
func (d Disk) Install(ctx context.Context, image io.Reader, seed protocol.Seed, mark string) error {
	head := make([]byte, mib)
	n, err := fill(image, head)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	t, err := d.table(head)
	if err != nil {
		return err
	}
	backup, err := t.addSeed(mark)
	if err != nil {
		return err
	}
	volume, err := seedVolume(seed, mark, d.Sector)
	if err != nil {
		return err
	}
	if err := d.clearSignatures(ctx); err != nil {
		return err
	}
	if n == mib {
		if err := d.stream(ctx, image, t); err != nil {
			return err
		}
	}
	if err := d.write(ctx, volume, t.seedOffset()); err != nil {
		return err
	}
	// The first sectors go last of all, so that a cut in power leaves either no table or a whole disk.
	for _, part := range []struct {
		data   []byte
		offset int64
	}{{head[2*d.Sector:], 2 * d.Sector}, {backup, d.Bytes/d.Sector*d.Sector - int64(len(backup))}, {head[:2*d.Sector], 0}} {
		if err := d.write(ctx, part.data, part.offset); err != nil {
			return err
		}
		if err := d.Sync(); err != nil {
			return err
		}
	}
	return nil
}

// stream copies all that follows the first MiB, and reads ahead while it writes.
func (d Disk) stream(ctx context.Context, image io.Reader, t table) error {
	// Copying into the page cache would cost as much as decompressing. Go aligns buffers this large to pages, as a direct write needs.
	const buffers, chunk = 4, 4 * mib
	bypassCache(d.Device, true)
	defer bypassCache(d.Device, false)
	free, full := make(chan []byte, buffers), make(chan []byte, buffers)
	for range buffers {
		free <- make([]byte, chunk)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(full)
		for {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case buffer := <-free:
				n, err := fill(image, buffer)
				if err != nil && !errors.Is(err, io.EOF) {
					return err
				}
				if full <- buffer[:n]; err != nil {
					return nil
				}
			}
		}
	})
	group.Go(func() error {
		// The bytes from written up to offset are zeros that have yet to be written.
		offset, written, zeros := int64(mib), int64(mib), make([]byte, chunk)
		for data := range full {
			end := offset + int64(len(data))
			if end > t.seedOffset() {
				return t.tooLarge()
			}
			if len(data) < chunk {
				// The end of an image need not be aligned.
				bypassCache(d.Device, false)
			}
			if !bytes.Equal(data, zeros) || offset-written >= maxZeroRun {
				if err := d.zero(ctx, zeros, written, offset); err != nil {
					return err
				}
				if err := d.write(ctx, data, offset); err != nil {
					return err
				}
				written = end
			}
			offset = end
			free <- data
		}
		return d.zero(ctx, zeros, written, offset)
	})
	return group.Wait()
}

// maxZeroRun keeps one request for zeros short enough for progress to move, and for a refusal to stop the write.
const maxZeroRun = 256 * mib

// zero fills whole mebibytes with zeros. Much of an image is empty, and many disks can do that without being sent the bytes.
func (d Disk) zero(ctx context.Context, zeros []byte, from, to int64) error {
	if from == to || zeroRange(d.Device, from, to-from) {
		return nil
	}
	for ; from < to; from += mib {
		if err := d.write(ctx, zeros[:mib], from); err != nil {
			return err
		}
	}
	return nil
}

// fill is io.ReadFull, but keeps the end of the data apart from a decompressor's io.ErrUnexpectedEOF.
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}

// clearSignatures zeros both ends of the disk, and each signature that lies between them.
func (d Disk) clearSignatures(ctx context.Context) error {
	edge := min(mib, d.Bytes)
	zeros := make([]byte, edge)
	for _, offset := range []int64{0, d.Bytes - edge} {
		if err := d.write(ctx, zeros, offset); err != nil {
			return err
		}
	}
	for _, s := range signatures(d.Bytes) {
		for _, offset := range s.offsets {
			if offset >= edge && offset < d.Bytes-edge {
				if err := d.write(ctx, zeros[:len(s.magic)], offset); err != nil {
					return err
				}
			}
		}
	}
	return d.Sync()
}

// Erase overwrites all of the disk with zeros, and tells of each stretch that is done.
func (d Disk) Erase(ctx context.Context, done func(bytes int64)) error {
	// The first MiB goes first, so that nothing boots from what is left, but is not left blank
	// until the end: a disk that is half erased must not pass for an empty one.
	zeros, notice := make([]byte, mib), make([]byte, min(mib, d.Bytes))
	copy(notice, "Drover began to erase this disk.\n")
	if err := d.write(ctx, notice, 0); err != nil {
		return err
	}
	for offset := int64(mib); offset < d.Bytes; offset += mib {
		n := min(mib, d.Bytes-offset)
		if err := d.write(ctx, zeros[:n], offset); err != nil {
			return err
		}
		done(n)
	}
	if err := d.Sync(); err != nil {
		return err
	}
	if err := d.write(ctx, zeros[:len(notice)], 0); err != nil {
		return err
	}
	done(int64(len(notice)))
	return d.Sync()
}

func (d Disk) write(ctx context.Context, data []byte, offset int64) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if _, err := d.WriteAt(data, offset); err != nil {
		return fmt.Errorf("writing at byte %d: %w", offset, err)
	}
	writeBehind(d.Device, offset, int64(len(data)))
	return nil
}
