package images

import (
	"context"
	"io"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// Screen refuses what Upload would refuse by its start, and returns all of content. A client calls it
// before it sends: the server hangs up on a body that it refuses half-way, and its reason can be lost.
func Screen(in spec.Image, content io.Reader, size int64) (io.Reader, error) {
	if errs := clean(&in); len(errs) > 0 {
		return nil, errs
	}
	return admit(&in, content, size)
}

// Vet serves a browser as Screen serves the command line, and also refuses a name that is taken. Head is the file's first MiB.
func (s *Service) Vet(ctx context.Context, actor models.Actor, in spec.Image, head io.Reader, size int64) error {
	_, err := s.vet(ctx, actor, &in, head, size)
	return err
}

func (s *Service) vet(ctx context.Context, actor models.Actor, in *spec.Image, content io.Reader, size int64) (io.Reader, error) {
	if err := actor.Need(spec.PermitAuthor); err != nil {
		return nil, err
	}
	if errs := clean(in); len(errs) > 0 {
		return nil, errs
	}
	// Refuse before gigabytes are sent, unless they may prove to be the image that is there.
	old, _, err := room(s.db.Read(ctx), actor, *in, in.SHA256)
	if err != nil && (in.SHA256 != "" || old.State != models.ImageReady || size >= 0 && size != old.Bytes) {
		return nil, err
	}
	return admit(in, content, size)
}

// Upload stores content as an image. Size is -1 if it is not known. Until all of it is stored and
// checked nothing changes, and the same content under the same name changes nothing either.
func (s *Service) Upload(ctx context.Context, actor models.Actor, in spec.Image, content io.Reader, size int64) (image models.Image, err error) {
	if content, err = s.vet(ctx, actor, &in, content, size); err != nil {
		return image, err
	}
	file, err := s.receive(content, in.SHA256, io.Discard)
	if err != nil {
		return image, err
	}
	defer file.discard()
	var old models.Image
	err = s.db.Transact(ctx, func(tx *database.Tx) (err error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return err
		}
		var same bool
		if old, same, err = room(tx.DB, actor, in, file.sum); err != nil {
			return err
		}
		// This also puts back a file that the folder has lost.
		if err := s.keep(tx, file); err != nil || same {
			return err
		}
		image = models.Image{
			ID: uuid.New(), DomainID: actor.DomainID, Name: in.Name, Kind: in.Kind, State: models.ImageReady,
			SHA256: file.sum, Bytes: file.bytes, TotalBytes: file.bytes, CreatedBy: actor.Name,
		}
		if err := insert(tx, image); err != nil {
			return err
		}
		return record(tx, actor, image, models.Info, "image.added", "Added image "+image.Name+", with the SHA-256 "+file.sum)
	})
	if err != nil {
		return image, err
	}
	s.release(ctx, old.SHA256)
	return s.Get(ctx, actor, in.Name)
}
