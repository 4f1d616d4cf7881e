package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/outbound"
	"drover/services/query"
)

const (
	// StallLimit is how long an upload or a fetch may go without a byte.
	StallLimit = time.Minute
	// A fetch writes its progress down at each beat. One that is unheard for lostAfter has lost its server.
	beat      = time.Second
	lostAfter = 30 * time.Second
	stopped   = "its server stopped before all of it had arrived; add it again"
)

var errStalled = fmt.Errorf("nothing came for %s", spec.Duration(StallLimit))

// download is an answer that is being read.
type download struct {
	body    io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	stall   *time.Timer
	size    int64
	written atomic.Int64
}

func (d *download) Read(p []byte) (int, error) {
	d.stall.Reset(StallLimit)
	defer d.stall.Stop()
	return d.body.Read(p)
}

// Write counts what has been stored.
func (d *download) Write(p []byte) (int, error) {
	d.written.Add(int64(len(p)))
	return len(p), nil
}

func (d *download) close() {
	d.stall.Stop()
	if d.cancel(nil); d.body != nil {
		_ = d.body.Close()
	}
}

// open asks for the file. No error quotes the URL, which may hold a password or a signature.
func (d *download) open(address string) error {
	request, err := http.NewRequestWithContext(d.ctx, http.MethodGet, address, nil)
	if err != nil {
		return spec.Invalid("url", "this is not a URL")
	}
	request.Header.Set("User-Agent", "drover/"+protocol.Release)
	transport := outbound.Transport(nil)
	// The checksum is of the file as it is published, whatever Content-Encoding says.
	transport.DisableCompression, transport.DisableKeepAlives = true, true
	client := http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.Header.Del("Referer"); len(via) >= 10 {
			return errors.New("it redirects too often")
		} else if via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
			return errors.New("it redirects from https to http")
		}
		return nil
	}}
	answer, err := client.Do(request) //nolint:bodyclose // close does
	if err != nil {
		return spec.Invalid("url", "it cannot be fetched: %s", errors.Unwrap(err))
	}
	if d.body, d.size = answer.Body, answer.ContentLength; answer.StatusCode != http.StatusOK {
		return spec.Invalid("url", "%s answered %d %s", answer.Request.URL.Host, answer.StatusCode, http.StatusText(answer.StatusCode))
	}
	return nil
}

// Fetch adds an image from its URL. It returns once the start of the file has arrived and
// been judged, and the rest follows in the background. The URL's credentials are never stored.
func (s *Service) Fetch(ctx context.Context, actor models.Actor, in spec.Image) (models.Image, error) {
	var image models.Image
	if err := actor.Need(spec.PermitAuthor); err != nil {
		return image, err
	}
	errs := clean(&in)
	address, err := url.Parse(strings.TrimSpace(in.URL))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || len(in.URL) > maxURL {
		errs.Add("url", "give an http or https URL of up to %d characters", maxURL)
	}
	if len(errs) > 0 {
		return image, errs
	}
	if old, same, err := room(s.db.Read(ctx), actor, in, in.SHA256); same && !s.has(old.SHA256) {
		return old, models.Refuse(models.Conflict, "the image %s is missing: %s", old.Name, missingReason)
	} else if err != nil || same {
		return old, err
	}
	d := &download{}
	d.ctx, d.cancel = context.WithCancelCause(s.life)
	d.stall = time.AfterFunc(StallLimit, func() { d.cancel(errStalled) })
	defer context.AfterFunc(ctx, func() { d.cancel(nil) })()
	var content io.Reader
	if err = d.open(address.String()); err == nil {
		content, err = admit(&in, d, d.size)
	}
	if err == nil {
		shown := url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}
		image = models.Image{
			ID: uuid.New(), DomainID: actor.DomainID, Name: in.Name, Kind: in.Kind, State: models.ImageFetching,
			SHA256: in.SHA256, TotalBytes: max(d.size, 0), URL: shown.String(), CreatedBy: actor.Name,
		}
		err = s.begin(ctx, actor, in, image)
	}
	if err != nil {
		d.close()
		return models.Image{}, err
	}
	s.fetches.Go(func() { s.finish(actor, image, d, content) })
	return s.Get(ctx, actor, image.ID.String())
}

func (s *Service) begin(ctx context.Context, actor models.Actor, in spec.Image, image models.Image) error {
	old, err := database.Try(ctx, s.db, false, func(tx *database.Tx) (old models.Image, err error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return old, err
		}
		var fetching int64
		if err := query.InDomain(tx.DB, "images", actor).Where("state = ?", models.ImageFetching).Count(&fetching).Error; err != nil {
			return old, err
		} else if fetching >= MaxFetches {
			return old, models.Refuse(models.Conflict, "%d images are being fetched already, which is the limit", MaxFetches)
		}
		if old, _, err = room(tx.DB, actor, in, ""); err != nil {
			return old, err
		}
		if err := insert(tx, image); err != nil {
			return old, err
		}
		return old, record(tx, actor, image, models.Info, "image.fetching", "Fetching image "+image.Name+" from "+image.URL)
	})
	if err == nil {
		s.release(ctx, old.SHA256)
	}
	return err
}

// finish stores the rest of a download, and leaves its row ready or failed.
func (s *Service) finish(actor models.Actor, image models.Image, d *download, content io.Reader) {
	defer d.close()
	go s.report(image, d)
	file, err := s.receive(content, image.SHA256, d)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.life), 5*time.Second)
	defer cancel()
	if err == nil {
		defer file.discard()
		err = s.db.Transact(s.life, func(tx *database.Tx) error {
			done := tx.Exec("UPDATE images SET state = ?, sha256 = ?, bytes = ?, total_bytes = ? WHERE id = ? AND state = ?",
				models.ImageReady, file.sum, file.bytes, file.bytes, image.ID, models.ImageFetching)
			if done.Error != nil || done.RowsAffected == 0 {
				return done.Error
			}
			if err := s.keep(tx, file); err != nil {
				return err
			}
			return record(tx, actor, image, models.Info, "image.added", "Added image "+image.Name+", with the SHA-256 "+file.sum)
		})
	}
	if err == nil {
		return
	}
	reason := err.Error()
	if faults, ok := errors.AsType[spec.Errors](err); s.life.Err() != nil {
		reason = stopped
	} else if ok {
		reason = faults[0].Message
	} else if !errors.As(err, new(*models.Refusal)) {
		reason = "it could not be stored; the server's log has the cause"
		s.log.Error("could not store an image", "image", image.Name, "error", err)
	}
	_ = s.fail(ctx, reason, "id = ?", image.ID) // if this is lost, Run finds the row unheard
}

// report writes progress down until the download ends, and ends that if its row has gone.
func (s *Service) report(image models.Image, d *download) {
	for {
		select {
		case <-d.ctx.Done():
			return
		case <-time.After(beat):
		}
		// A missed beat is no reason to give a download up.
		_ = s.db.Transact(d.ctx, func(tx *database.Tx) error {
			heard := tx.Exec("UPDATE images SET bytes = ?, heard_at = now() WHERE id = ? AND state = ?", d.written.Load(), image.ID, models.ImageFetching)
			if heard.Error == nil && heard.RowsAffected == 0 {
				d.cancel(nil)
			}
			events.Wake(tx, image.DomainID)
			return heard.Error
		})
	}
}

// fail ends the fetches that fit a condition.
func (s *Service) fail(ctx context.Context, reason, condition string, value any) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		var failed []models.Image
		reason := models.Text(reason, 1000)
		err := tx.Raw("UPDATE images SET state = ?, reason = ? WHERE state = ? AND "+condition+" RETURNING id, domain_id, name",
			models.ImageFailed, reason, models.ImageFetching, value).Scan(&failed).Error
		for i := 0; i < len(failed) && err == nil; i++ {
			err = record(tx, models.System(failed[i].DomainID), failed[i], models.Error, "image.failed", "Image "+failed[i].Name+" failed: "+reason)
		}
		return err
	})
}

// Run fails the fetches of servers that have died, until ctx ends. It then stops this server's own.
func (s *Service) Run(ctx context.Context) error {
	defer s.fetches.Wait()
	defer s.end()
	for {
		if err := s.fail(ctx, stopped, "heard_at < now() - make_interval(secs => ?)", lostAfter.Seconds()); err != nil && ctx.Err() == nil {
			s.log.Warn("could not look for lost fetches of images", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lostAfter / 3):
		}
	}
}
