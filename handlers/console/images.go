package console

import (
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/images"
	"drover/views/layout"
)

// maxImageHead is how much of a file the browser sends to have it checked.
const maxImageHead = 1 << 20

func (s *Console) mountImages(r router) {
	r.page("/images", spec.PermitRead, s.imageList)
	r.page("/images/:id", spec.PermitRead, s.image)
	r.get("/images/:id/file", spec.PermitRead, s.downloadImage)
	r.delete("/images/:id", spec.PermitAuthor, s.deleteImage)
	r.still("/images/new", spec.PermitAuthor, newImage)
	r.post("/images", spec.PermitAuthor, s.fetchImage)
	r.stream(images.UploadPath, spec.PermitAuthor, s.uploadImage)
	r.stream(images.UploadPath+"/check", spec.PermitAuthor, s.checkUpload)
}

func (s *Console) imageList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Images.List)
	return layout.Page{Title: "Images", Body: images.List(v.url, page)}, err
}

func (s *Console) image(v *visit) (layout.Page, error) {
	image, err := s.Images.Get(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	v.ref = image.ID.String()
	return layout.Page{Title: image.Name, Body: images.Show(image)}, nil
}

func (s *Console) downloadImage(v *visit) error {
	image, file, err := s.Images.Content(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	defer file.Close()
	header := v.echo.Response().Header()
	header.Set(echo.HeaderContentType, echo.MIMEOctetStream)
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": image.Name}))
	header.Set(echo.HeaderCacheControl, "private, no-cache")
	header.Set("ETag", `"`+image.SHA256+`"`)
	http.ServeContent(v.echo.Response(), v.echo.Request(), "", time.Time{}, file)
	return nil
}

func (s *Console) deleteImage(v *visit) error {
	if err := s.Images.Delete(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/images", "Deleted the image.")
}

func newImage(*visit) (layout.Page, error) {
	return layout.Page{Title: "Add an image", Body: images.Add(ui.Form{ID: images.FormID, Values: url.Values{"source": {"file"}}})}, nil
}

// addImage hands add what the form asks for, and draws the form again if that is refused. A fault of the content goes beside the field source.
func addImage(v *visit, fields url.Values, source string, add func(spec.Image) error) error {
	var in spec.Image
	err := spec.DecodeForm(fields, &in)
	if err == nil {
		err = add(in)
	}
	if models.Refused(err, models.Conflict) {
		err = spec.Invalid("name", "%s", err)
	}
	faults := faultsOf(err)
	if faults == nil {
		return err
	}
	for i := range faults {
		if faults[i].Path == "" {
			faults[i].Path = source
		}
	}
	return v.refuse(ui.Form{ID: images.FormID, Values: fields}, faults, images.Form)
}

func (s *Console) fetchImage(v *visit) error {
	return addImage(v, v.form(images.FormID).Values, "url", func(in spec.Image) error {
		image, err := s.Images.Fetch(v.ctx, v.actor, in)
		if err != nil {
			return err
		}
		return v.goTo(ui.ImageURL(image.ID), "")
	})
}

// checkUpload comes first, because a browser cannot read a refusal that comes while it is still sending.
func (s *Console) checkUpload(v *visit) error {
	return addImage(v, v.url.Query(), "file", func(in spec.Image) error {
		size, err := strconv.ParseInt(v.url.Query().Get("size"), 10, 64)
		if err != nil {
			return spec.Invalid("", "choose a file")
		}
		head := http.MaxBytesReader(v.echo.Response(), v.echo.Request().Body, maxImageHead)
		if err := s.Images.Vet(v.ctx, v.actor, in, api.Steady(v.echo.Response(), head), size); err != nil {
			return err
		}
		return v.done("")
	})
}

func (s *Console) uploadImage(v *visit) error {
	return addImage(v, v.url.Query(), "file", func(in spec.Image) error {
		r := v.echo.Request()
		image, err := s.Images.Upload(v.ctx, v.actor, in, api.Steady(v.echo.Response(), r.Body), r.ContentLength)
		if err != nil {
			return err
		}
		return v.goTo(ui.ImageURL(image.ID), "Added "+image.Name+".")
	})
}
