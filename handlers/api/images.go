package api

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/images"
)

const mediaBytes = "application/octet-stream"

// imageFile is an answer that is served by ranges.
type imageFile struct {
	*os.File
	sum string
}

func (f imageFile) serve(w http.ResponseWriter, r *http.Request) {
	defer f.Close()
	w.Header().Set("Content-Type", mediaBytes)
	w.Header().Set("ETag", `"`+f.sum+`"`)
	http.ServeContent(w, r, "", time.Time{}, f.File)
}

func (s *server) mountImages() {
	list(s, route{path: "/images", id: "list-images", summary: "List images", needs: spec.PermitRead}, images.Schema, s.Images.List)
	show(s, route{path: "/images/{ref}", id: "show-image", summary: "Show an image, or how far its fetch has got", needs: spec.PermitRead}, s.Images.Get)
	create(s, route{path: "/images", id: "fetch-image", summary: "Add an image that the server fetches from a URL in the background", needs: spec.PermitAuthor}, s.Images.Fetch)
	remove(s, route{path: "/images/{ref}", id: "delete-image", summary: "Delete an image that nothing uses", needs: spec.PermitAuthor}, s.Images.Delete)

	kind := param("kind", "agent for a build of Drover; else disk, kernel or initrd, if the content does not tell", oneText)
	sum := param("sha256", "The checksum that the body must have", oneText)
	replace := param("replace", "Take the place of an unused image of this name", huma.Schema{Type: huma.TypeBoolean})
	handle(s, route{
		method: http.MethodPut, path: "/images/{ref}/file", id: "upload-image", summary: "Add the body as the image of this name", needs: spec.PermitAuthor,
		params: []*huma.Param{kind, sum, replace}, body: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{mediaBytes: {}}},
	}, func(c *call) (image models.Image, err error) {
		in := spec.Image{Name: c.ref, Kind: spec.ImageKind(c.params.Get(kind.Name)), SHA256: c.params.Get(sum.Name)}
		if in.Replace, err = c.flag(replace); err != nil {
			return image, err
		}
		r := c.echo.Request()
		return s.Images.Upload(c.ctx, c.actor, in, Steady(c.echo.Response(), r.Body), r.ContentLength)
	})
	handle(s, route{method: http.MethodGet, path: "/images/{ref}/file", id: "download-image", summary: "Return an image's file, or the part that Range names", needs: spec.PermitRead},
		func(c *call) (imageFile, error) {
			image, file, err := s.Images.Content(c.ctx, c.actor, c.ref)
			return imageFile{file, image.SHA256}, err
		})
}

// Steady returns a request's body, which may take any time as long as it does not stall.
func Steady(w http.ResponseWriter, body io.Reader) io.Reader {
	return steady{body, http.NewResponseController(w)}
}

type steady struct {
	body       io.Reader
	connection *http.ResponseController
}

func (s steady) Read(p []byte) (int, error) {
	if err := s.connection.SetReadDeadline(time.Now().Add(images.StallLimit)); err != nil {
		return 0, err
	}
	n, err := s.body.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		// Left in place, the deadline would end the request while its file is synced.
		_ = s.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}
