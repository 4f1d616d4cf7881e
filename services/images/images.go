// Package images keeps the files that machines boot or install: a row for each, and its content in a folder under its checksum.
package images

import (
	"context"
	"encoding/hex"
	"log/slog"
	"strings"
	"sync"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// The limits.
const (
	// MaxBytes is the size of one file, as it is sent.
	MaxBytes = 256 << 30
	// MaxImages is how many a domain holds, and MaxFetches how many of them are being fetched.
	MaxImages  = 1000
	MaxFetches = 16
	maxURL     = 8192
)

// Schema says how images are filtered and sorted.
var Schema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "url", "sha256"),
		query.Text("name", "name"),
		query.Choice("kind", "kind", spec.DiskImage.Choices()...),
		query.Choice("state", "state", string(models.ImageFetching), string(models.ImageReady), string(models.ImageFailed), string(models.ImageMissing)),
		query.Sorted("bytes", "bytes", "bigint"),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Service keeps images. Servers that share a database must share its folder.
type Service struct {
	db  *database.DB
	dir string
	log *slog.Logger
	// Fetches outlive their requests, and end with life.
	life    context.Context
	end     context.CancelFunc
	fetches sync.WaitGroup
}

// New returns the service. The folder is made when the first image arrives.
func New(db *database.DB, dir string, log *slog.Logger) *Service {
	s := &Service{db: db, dir: dir, log: log}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

func readings(db *gorm.DB, actor models.Actor) *gorm.DB {
	return query.InDomain(db, `(
		SELECT i.*, COALESCE(u.used_by, '{}') AS used_by FROM images i
		LEFT JOIN (SELECT domain_id, image_id AS id, array_agg(DISTINCT used_by) AS used_by FROM image_uses GROUP BY 1, 2) u USING (domain_id, id)) AS images`, actor)
}

// List returns a page of images.
func (s *Service) List(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Image], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Image]{}, err
	}
	found, err := s.asFound(s.db.Read(ctx), actor)
	if err != nil {
		return models.Page[models.Image]{}, err
	}
	return query.Run[models.Image](found, Schema, list)
}

// Get returns one image.
func (s *Service) Get(ctx context.Context, actor models.Actor, ref string) (models.Image, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Image{}, err
	}
	found, err := s.asFound(s.db.Read(ctx), actor)
	if err != nil {
		return models.Image{}, err
	}
	return query.Get[models.Image](found, "image", ref)
}

// Delete removes an image that nothing uses, which also stops its fetch.
func (s *Service) Delete(ctx context.Context, actor models.Actor, ref string) error {
	image, err := database.Try(ctx, s.db, false, func(tx *database.Tx) (image models.Image, err error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return image, err
		}
		if image, err = query.Get[models.Image](query.InDomain(tx.DB, "images", actor), "image", ref); err != nil {
			return image, err
		}
		if err := unused(tx.DB, image); err != nil {
			return image, err
		}
		if err := tx.Exec("DELETE FROM images WHERE id = ?", image.ID).Error; err != nil {
			return image, err
		}
		return image, record(tx, actor, image, models.Info, "image.deleted", "Deleted image "+image.Name)
	})
	if err == nil {
		s.release(ctx, image.SHA256)
	}
	return err
}

func unused(db *gorm.DB, image models.Image) error {
	return query.Unused(db.Table("image_uses").Where("domain_id = ? AND image_id = ?", image.DomainID, image.ID), "image "+image.Name)
}

func record(tx *database.Tx, actor models.Actor, image models.Image, level models.Level, kind, message string) error {
	return events.Record(tx, models.Event{Level: level, Kind: kind, Message: message}.About(image.ID, image.Name).By(actor))
}

// clean puts what uploads and fetches share into its stored form.
func clean(in *spec.Image) (errs spec.Errors) {
	var err error
	in.Name, err = spec.CleanName(in.Name)
	errs.Nest("name", err)
	if word := strings.TrimSpace(string(in.Kind)); word != "" {
		word, err = spec.Choose(word, in.Kind.Choices())
		errs.Nest("kind", err)
		in.Kind = spec.ImageKind(word)
	} else {
		in.Kind = ""
	}
	for name, kind := range map[string]spec.ImageKind{models.DiscoveryKernel: spec.KernelImage, models.DiscoveryInitrd: spec.InitrdImage} {
		if strings.EqualFold(in.Name, name) {
			if in.Kind != "" && in.Kind != kind {
				errs.Add("kind", "%s is of the kind %s", name, kind)
			}
			in.Name, in.Kind = name, kind
		}
	}
	// A whole line of sha256sum's will do.
	if words := strings.Fields(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(in.SHA256)), "sha256:")); len(words) == 0 {
		in.SHA256 = ""
	} else if in.SHA256 = words[0]; !isSum(in.SHA256) {
		errs.Add("sha256", "a SHA-256 is 64 hexadecimal digits, and this has %d characters", len(in.SHA256))
	}
	return errs
}

func isSum(text string) bool {
	raw, err := hex.DecodeString(text)
	return err == nil && len(raw) == 32
}

// room returns the image that has the name, if any, and refuses unless one with the checksum may take its place.
// Same says that the one which is there is that image already.
func room(db *gorm.DB, actor models.Actor, in spec.Image, sum string) (old models.Image, same bool, err error) {
	if err := readings(db, actor).Where("lower(name) = lower(?)", in.Name).Scan(&old).Error; err != nil {
		return old, false, err
	}
	switch {
	case old.ID == uuid.Nil:
		var count int64
		if err = query.InDomain(db, "images", actor).Count(&count).Error; err == nil && count >= MaxImages {
			err = spec.Invalid("name", "the domain is at its limit of %d images", MaxImages)
		}
		return old, false, err
	case old.State == models.ImageReady && old.SHA256 == sum && (in.Kind == "" || in.Kind == old.Kind):
		return old, true, nil
	case old.State != models.ImageFailed && !in.Replace && in.Name != models.DiscoveryKernel && in.Name != models.DiscoveryInitrd:
		return old, false, models.Refuse(models.Conflict, "there is already an image %s; use another name, or ask to replace it", old.Name)
	}
	return old, false, unused(db, old)
}

// insert stores a row in place of any with its name.
func insert(tx *database.Tx, image models.Image) error {
	if err := tx.Exec("DELETE FROM images WHERE domain_id = ? AND lower(name) = lower(?)", image.DomainID, image.Name).Error; err != nil {
		return err
	}
	return tx.Exec("INSERT INTO images (id, domain_id, name, kind, state, sha256, bytes, total_bytes, url, created_by) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		image.ID, image.DomainID, image.Name, image.Kind, image.State, image.SHA256, image.Bytes, image.TotalBytes, image.URL, image.CreatedBy).Error
}
