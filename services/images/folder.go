package images

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Only files with these endings are Drover's to remove.
const (
	imageSuffix   = ".image"
	partialSuffix = ".image-part"
)

func (s *Service) path(sum string) string { return filepath.Join(s.dir, sum+imageSuffix) }

// lockFolder keeps a file from being removed between its arrival and the commit of its row.
func lockFolder(tx *database.Tx) error { return tx.Lock("image files") }

// received is a file that is whole, synced and checked, and not yet under its checksum.
type received struct {
	path, sum string
	bytes     int64
	kept      bool
}

func (r *received) discard() {
	if !r.kept {
		_ = os.Remove(r.path) // Tidy takes what stays
	}
}

// receive writes content into the folder, and also to progress. Want is its checksum, if that is known.
func (s *Service) receive(content io.Reader, want string, progress io.Writer) (*received, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(s.dir, "*"+partialSuffix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, hash := &received{path: file.Name()}, sha256.New()
	r.bytes, err = io.CopyBuffer(io.MultiWriter(file, hash, progress), io.LimitReader(content, MaxBytes+1), make([]byte, headBytes))
	switch r.sum = hex.EncodeToString(hash.Sum(nil)); {
	case err != nil:
	case r.bytes > MaxBytes:
		err = errTooLarge
	case want != "" && want != r.sum:
		err = spec.Invalid("sha256", "the file's SHA-256 is %s, and not %s", r.sum, want)
	default:
		err = file.Sync()
	}
	if err == nil {
		return r, nil
	}
	if r.discard(); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		err = models.Refuse(models.Conflict, "the server's folder of images is full")
	}
	return nil, err
}

// keep puts a file under its checksum.
func (s *Service) keep(tx *database.Tx, r *received) error {
	if err := lockFolder(tx); err != nil || r.kept {
		return err
	}
	if err := os.Rename(r.path, s.path(r.sum)); err != nil {
		return err
	}
	r.kept = true
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// release removes the file with a checksum, unless an image of any domain has it.
func (s *Service) release(ctx context.Context, sum string) {
	if sum == "" {
		return
	}
	err := s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := lockFolder(tx); err != nil {
			return err
		}
		if needed, err := ready(tx.DB, sum); err != nil || needed {
			return err
		}
		return os.Remove(s.path(sum))
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) && ctx.Err() == nil {
		s.log.Warn("could not remove an image's file, and will try again", "error", err)
	}
}

func ready(db *gorm.DB, sum string) (has bool, err error) {
	err = db.Raw("SELECT EXISTS (SELECT FROM images WHERE sha256 = ? AND state = ?)", sum, models.ImageReady).Scan(&has).Error
	return has, err
}

// Open returns the content of a ready image of any domain. It is for the boot listener, which has no actor.
func (s *Service) Open(ctx context.Context, sum string) (*os.File, error) {
	missing := query.NotFound("image with the SHA-256", models.Text(sum, 64))
	if !isSum(sum) {
		return nil, missing
	}
	if has, err := ready(s.db.Read(ctx), sum); err != nil {
		return nil, err
	} else if !has {
		return nil, missing
	}
	file, err := os.Open(s.path(sum))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, models.Refuse(models.Conflict, "the image's file is not in this server's folder of images; upload it again, or give all servers one folder")
	}
	return file, err
}

// Content returns the content of one of the actor's images.
func (s *Service) Content(ctx context.Context, actor models.Actor, ref string) (models.Image, *os.File, error) {
	image, err := s.Get(ctx, actor, ref)
	if err != nil {
		return image, nil, err
	} else if image.State != models.ImageReady && image.State != models.ImageMissing {
		return image, nil, models.Refuse(models.Conflict, "the image %s is %s", image.Name, image.State)
	}
	file, err := s.Open(ctx, image.SHA256)
	return image, file, err
}

// Tidy removes what a server that died has left. A frozen Drover may be a restored one, whose rows are older than its files.
func (s *Service) Tidy(ctx context.Context) error {
	var frozen bool
	if err := s.db.Read(ctx).Raw("SELECT frozen_at IS NOT NULL FROM installation").Scan(&frozen).Error; err != nil || frozen {
		return err
	}
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Hour {
			continue
		}
		if sum, ok := strings.CutSuffix(entry.Name(), imageSuffix); ok && isSum(sum) {
			s.release(ctx, sum)
		} else if strings.HasSuffix(entry.Name(), partialSuffix) {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, entry.Name())))
		}
	}
	return err
}
