package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/fleetfile"
)

const mediaForm = "multipart/form-data"

// Applied is what an apply did, or in a dry run would do.
type Applied struct {
	DryRun  bool            `json:"dry_run"`
	Changes []models.Change `json:"changes" doc:"One for each document"`
}

func (s *server) mountFleetFile() {
	file := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	body := &huma.RequestBody{
		Required:    true,
		Description: "One fleet file, or a form with a part for each. A fleet file is documents of `kind`, `name` and `spec`.",
		Content: map[string]*huma.MediaType{mediaYAML: {}, mediaJSON: {}, mediaForm: {Schema: &huma.Schema{
			Type: huma.TypeObject, Properties: map[string]*huma.Schema{"file": {Type: huma.TypeArray, Items: file}},
		}}},
	}
	handle(s, route{
		method: http.MethodPost, path: "/apply", id: "apply", summary: "Save every document of some fleet files, or none",
		needs: spec.PermitAuthor, params: []*huma.Param{dryRunParam}, body: body,
	}, s.apply)
	handle(s, route{
		method: http.MethodPost, path: "/apply/preview", id: "preview-apply", summary: "Have the online targets check what applying some fleet files would do, and save nothing",
		needs: spec.PermitAuthor, body: body,
	}, s.previewApply)
	handle(s, route{method: http.MethodGet, path: "/export", id: "export", summary: "Return every definition as one fleet file", needs: spec.PermitRead},
		func(c *call) (yamlFile, error) { return s.Fleet.Export(c.ctx, c.actor) })
}

func (s *server) apply(c *call) (applied Applied, err error) {
	if applied.DryRun, err = c.dryRun(); err != nil {
		return applied, err
	}
	save, err := s.prepareApply(c)
	if err == nil {
		applied.Changes, err = database.Try(c.ctx, s.DB, applied.DryRun, save)
	}
	return applied, err
}

func (s *server) previewApply(c *call) (Preview, error) {
	save, err := s.prepareApply(c)
	if err != nil {
		return Preview{}, err
	}
	return s.preview(c, save)
}

func (s *server) prepareApply(c *call) (func(*database.Tx) ([]models.Change, error), error) {
	text, err := c.read(maxDefinition)
	if err != nil {
		return nil, err
	}
	files := []fleetfile.File{{Content: text}}
	if media, options, _ := mime.ParseMediaType(c.echo.Request().Header.Get("Content-Type")); media == mediaForm {
		if files, err = readParts(multipart.NewReader(bytes.NewReader(text), options["boundary"])); err != nil {
			return nil, problem.New(http.StatusBadRequest, "the form cannot be read: "+err.Error())
		}
	}
	return s.Fleet.Prepare(c.actor, files)
}

func readParts(form *multipart.Reader) (files []fleetfile.File, err error) {
	for {
		part, err := form.NextPart()
		// Only a bare EOF is the closing boundary. A form that is cut short gives a wrapped one.
		if err == io.EOF { //nolint:errorlint // see above
			return files, nil
		} else if err != nil {
			return nil, err
		}
		// A setting sent as a field, such as dry_run, must not pass for a file.
		if part.FormName() != "file" {
			return nil, errors.New(`every part must be named "file", not ` + spec.Quote(part.FormName()))
		}
		// Part.FileName drops the folder, which a message about the file needs.
		_, options, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		files = append(files, fleetfile.File{Name: cmp.Or(options["filename"], "file"), Content: content})
	}
}
