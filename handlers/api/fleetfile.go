package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/fleetfile"
)

const (
	mediaForm = "multipart/form-data"
	// maxParts allows each document a file of its own, and one that it refers to.
	maxParts = 2 * fleetfile.MaxDocuments
)

// Applied is what an apply did, or in a dry run would do.
type Applied struct {
	DryRun  bool            `json:"dry_run"`
	Changes []models.Change `json:"changes" doc:"One for each document"`
	Plan    string          `json:"plan,omitempty" doc:"In a dry run, a digest of the machines that it destroys"`
}

func (s *server) mountFleetFile() {
	file := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	body := &huma.RequestBody{
		Required:    true,
		Description: "One fleet file, or a form with a `file` part for each and a `body` part for each file that they refer to. A fleet file is documents of `kind`, `name` and `spec`.",
		Content: map[string]*huma.MediaType{mediaYAML: {}, mediaJSON: {}, mediaForm: {Schema: &huma.Schema{
			Type: huma.TypeObject, Properties: map[string]*huma.Schema{"file": {Type: huma.TypeArray, Items: file}, "body": {Type: huma.TypeArray, Items: file}},
		}}},
	}
	handle(s, route{
		method: http.MethodPost, path: "/apply", id: "apply", summary: "Save every document of some fleet files, or none",
		needs: spec.PermitAuthor, params: append([]*huma.Param{dryRunParam, destructionParam}, sourceParams...), body: body,
	}, s.apply)
	handle(s, route{
		method: http.MethodPost, path: "/apply/preview", id: "preview-apply", summary: "Have the online targets check what applying some fleet files would do, and save nothing",
		needs: spec.PermitAuthor, params: sourceParams, body: body,
	}, s.previewApply)
	handle(s, route{method: http.MethodGet, path: "/export", id: "export", summary: "Return every definition as one fleet file", needs: spec.PermitRead},
		func(c *call) (yamlFile, error) { return s.Fleet.Export(c.ctx, c.actor) })
}

func (s *server) apply(c *call) (applied Applied, err error) {
	if applied.DryRun, err = c.dryRun(); err != nil {
		return applied, err
	}
	save, err := s.prepareApply(c)
	if err != nil {
		return applied, err
	}
	applied.Changes, err = database.Try(c.ctx, s.DB, applied.DryRun, func(tx *database.Tx) ([]models.Change, error) {
		changes, err := save(tx)
		destroys := models.Destroyed(changes)
		if applied.DryRun {
			applied.Plan = clusters.PlanOf(destroys)
		}
		return changes, cmp.Or(err, clusters.KeepTo(c.plan(), destroys))
	})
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
	bundle, err := c.bundle()
	if err != nil {
		return nil, err
	}
	return s.Fleet.Prepare(c.actor, bundle)
}

var sourceParams = []*huma.Param{
	param("source", "Names where the files are kept, and makes that the owner of what they define", oneText),
	param("prune", "Delete what the source owns and no longer defines", huma.Schema{Type: huma.TypeBoolean}),
	param("take_over", "Take definitions that another source owns", huma.Schema{Type: huma.TypeBoolean}),
}

// bundle reads fleet files from the body, and their source from the query.
func (c *call) bundle() (b fleetfile.Bundle, err error) {
	var errs spec.Errors
	b.Source = c.params.Get("source")
	b.Prune, err = spec.ParseBool(cmp.Or(c.params.Get("prune"), "false"))
	errs.Nest("prune", err)
	b.TakeOver, err = spec.ParseBool(cmp.Or(c.params.Get("take_over"), "false"))
	if errs.Nest("take_over", err); len(errs) > 0 {
		return b, errs
	}
	text, err := c.read(maxDefinition)
	if err != nil {
		return b, err
	}
	media, options, _ := mime.ParseMediaType(c.echo.Request().Header.Get("Content-Type"))
	if media != mediaForm {
		b.Files = []fleetfile.File{{Content: text}}
	} else if err := readParts(multipart.NewReader(bytes.NewReader(text), options["boundary"]), &b); err != nil {
		return b, problem.New(http.StatusBadRequest, "the form cannot be read: "+err.Error())
	}
	return b, nil
}

func readParts(form *multipart.Reader, b *fleetfile.Bundle) error {
	for {
		part, err := form.NextPart()
		// Only a bare EOF is the closing boundary. A form that is cut short gives a wrapped one.
		if err == io.EOF { //nolint:errorlint // see above
			return nil
		} else if err != nil {
			return err
		}
		if len(b.Files)+len(b.Bodies) == maxParts {
			return fmt.Errorf("it has more than %d files", maxParts)
		}
		// A setting sent as a field, such as dry_run, must not pass for a file.
		files := map[string]*[]fleetfile.File{"file": &b.Files, "body": &b.Bodies}[part.FormName()]
		if files == nil {
			return errors.New(`every part must be named "file" or "body", not ` + spec.Quote(part.FormName()))
		}
		// Part.FileName drops the folder, which a message about the file needs.
		_, options, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		*files = append(*files, fleetfile.File{Name: cmp.Or(options["filename"], "file"), Content: content})
	}
}
