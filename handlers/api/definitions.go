package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// named is the body that makes a definition.
type named[S any] struct {
	Name string `json:"name"`
	Spec S      `json:"spec"`
}

// definition is a kind whose spec is an S, and whose record is a T.
type definition[S, T any] struct {
	noun, path string
	save       database.Saver[S]
	get        func(context.Context, models.Actor, string) (T, error)
	name       func(T) string
}

// mount adds POST, which makes one under a free name, and PUT, which makes or replaces one.
func (d definition[S, T]) mount(s *server) {
	handle(s, route{
		method: http.MethodPost, path: d.path, id: "create-" + d.noun, summary: "Make a " + d.noun + " under a name that is free",
		needs: spec.PermitAuthor, status: http.StatusCreated, params: []*huma.Param{dryRunParam}, body: bodyOf[named[S]](s),
	}, func(c *call) (models.Change, error) { return d.post(s, c) })
	handle(s, route{
		method: http.MethodPut, path: d.path + "/{ref}", id: "save-" + d.noun, summary: "Make or replace the " + d.noun + " with this name or whole id",
		needs: spec.PermitAuthor, params: []*huma.Param{dryRunParam, ifVersionParam}, body: bodyOf[S](s),
	}, func(c *call) (models.Change, error) { return d.put(s, c) })
}

func (d definition[S, T]) post(s *server, c *call) (change models.Change, err error) {
	text, err := c.read(maxDefinition)
	if err != nil {
		return change, err
	}
	var body named[spec.Document]
	whole, err := spec.Decode("", text, &body)
	if err != nil {
		return change, err
	}
	if body.Spec.IsZero() {
		return change, whole.Locate(spec.Invalid("spec", "a spec is required"))
	}
	return d.store(s, c, models.Edit[S]{Name: body.Name, Base: new(0)}, body.Spec, whole)
}

func (d definition[S, T]) put(s *server, c *call) (change models.Change, err error) {
	edit := models.Edit[S]{Name: c.ref}
	if edit.Base, err = c.ifVersion(); err != nil {
		return change, err
	}
	// An id is also a valid name, but nobody means it as one.
	if uuid.Validate(c.ref) == nil {
		stored, err := d.get(c.ctx, c.actor, c.ref)
		if err != nil {
			return change, err
		}
		edit.Name = d.name(stored)
	}
	text, err := c.read(maxDefinition)
	if err != nil {
		return change, err
	}
	var body spec.Document
	if _, err := spec.Decode("", text, &body); err != nil {
		return change, err
	}
	// YAML has comments to keep; JSON is usually a program's, on one line.
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); utf8.Valid(text) && !json.Valid(text) {
		edit.Source = string(text)
	}
	return d.store(s, c, edit, body, spec.Document{})
}

// store saves the spec in body. Outer is where the name was written, if that was in the request's body.
func (d definition[S, T]) store(s *server, c *call, edit models.Edit[S], body, outer spec.Document) (change models.Change, err error) {
	dryRun, err := c.dryRun()
	if err != nil {
		return change, err
	}
	if err := body.Decode(&edit.Spec); err != nil {
		return change, err
	}
	change, err = database.Save(c.ctx, s.DB, dryRun, c.actor, edit, d.save)
	if faults, ok := errors.AsType[spec.Errors](err); ok {
		var located spec.Errors
		for _, fault := range faults.Capped() {
			where := body
			if fault.Path == "name" {
				where = outer
			}
			located.Nest("", where.Locate(spec.Errors{fault}))
		}
		return change, located
	}
	return change, err
}
