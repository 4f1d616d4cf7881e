package images

import (
	"context"
	"io"

	"drover/models"
	"drover/models/spec"
)

// Vet refuses what Upload would refuse by its name, its size and head, which is its first MiB. It stores nothing.
// It serves a browser as Screen serves the command line.
func (s *Service) Vet(ctx context.Context, actor models.Actor, in spec.Image, head io.Reader, size int64) error {
	if err := actor.Need(spec.PermitAuthor); err != nil {
		return err
	}
	if errs := clean(&in); len(errs) > 0 {
		return errs
	}
	// A file of the same size may prove to be the image that is there.
	if old, _, err := room(s.db.Read(ctx), actor, in, in.SHA256); err != nil && (in.SHA256 != "" || old.State != models.ImageReady || size != old.Bytes) {
		return err
	}
	_, err := admit(&in, head, size)
	return err
}
