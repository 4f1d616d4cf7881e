package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/fleetfile"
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
	// needs is the permission to save one, if that is not author.
	needs spec.Permission
	// previews says that nodes can check a change to one before it is saved.
	previews bool
	// destroys says that saving one can destroy machines, and so takes a plan.
	destroys bool
	// unreadable, if set, rewords the faults of a body that cannot be decoded.
	unreadable func(error) error
}

// mount adds POST, which makes one under a free name, and PUT, which makes or replaces one.
func (d definition[S, T]) mount(s *server) {
	handle(s, route{
		method: http.MethodPost, path: d.path, id: "create-" + d.noun, summary: "Make a " + d.noun + " under a name that is free",
		needs: cmp.Or(d.needs, spec.PermitAuthor), status: http.StatusCreated, params: []*huma.Param{dryRunParam}, body: bodyOf[named[S]](s),
	}, func(c *call) (models.Change, error) { return d.store(s, c, d.readNamed) })
	d.mountSave(s)
}

func (d definition[S, T]) mountSave(s *server) {
	params := []*huma.Param{dryRunParam, ifVersionParam}
	if d.destroys {
		params = append(params, destructionParam)
	}
	handle(s, route{
		method: http.MethodPut, path: d.path + "/{ref}", id: "save-" + d.noun, summary: "Make or replace the " + d.noun + " with this name or whole id",
		needs: cmp.Or(d.needs, spec.PermitAuthor), params: params, body: bodyOf[S](s),
	}, func(c *call) (models.Change, error) { return d.store(s, c, d.readItem) })
	if d.previews {
		handle(s, route{
			method: http.MethodPost, path: d.path + "/{ref}/preview", id: "preview-" + d.noun, summary: "Have the online targets check what saving this " + d.noun + " would do, and save nothing",
			needs: spec.PermitAuthor, params: []*huma.Param{ifVersionParam}, body: bodyOf[S](s),
		}, func(c *call) (Preview, error) { return d.preview(s, c) })
	}
}

func (d definition[S, T]) reword(err error) error {
	if d.unreadable == nil {
		return err
	}
	return d.unreadable(err)
}

// draft is an edit with the places where it was written. Outer is that of its name, if that was in the request's body.
type draft[S any] struct {
	models.Edit[S]
	body, outer spec.Document
}

// locate gives the faults that a save found their lines.
func (d draft[S]) locate(err error) error {
	faults, ok := errors.AsType[spec.Errors](err)
	if !ok {
		return err
	}
	var located spec.Errors
	for _, fault := range faults.Capped() {
		where := d.body
		if fault.Path == "name" {
			where = d.outer
		}
		located.Nest("", where.Locate(spec.Errors{fault}))
	}
	return located
}

func (d definition[S, T]) readNamed(c *call) (in draft[S], err error) {
	text, err := c.read(maxDefinition)
	if err != nil {
		return in, err
	}
	var body named[spec.Document]
	if in.outer, err = spec.Decode("", text, &body); err != nil {
		return in, d.reword(err)
	}
	if body.Spec.IsZero() {
		return in, in.outer.Locate(spec.Invalid("spec", "a spec is required"))
	}
	in.Name, in.Base, in.body = body.Name, new(0), body.Spec
	return in, d.reword(in.body.Decode(&in.Spec))
}

func (d definition[S, T]) readItem(c *call) (in draft[S], err error) {
	in.Name = c.ref
	if in.Base, err = c.ifVersion(); err != nil {
		return in, err
	}
	// An id is also a valid name, but nobody means it as one.
	if uuid.Validate(c.ref) == nil {
		stored, err := d.get(c.ctx, c.actor, c.ref)
		if err != nil {
			return in, err
		}
		in.Name = d.name(stored)
	}
	text, err := c.read(maxDefinition)
	if err != nil {
		return in, err
	}
	if in.body, err = spec.Decode("", text, &in.Spec); err != nil {
		return in, d.reword(err)
	}
	// YAML has comments to keep; JSON is usually a program's, on one line.
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); utf8.Valid(text) && !json.Valid(text) {
		in.Source = string(text)
	}
	return in, nil
}

func (d definition[S, T]) store(s *server, c *call, read func(*call) (draft[S], error)) (change models.Change, err error) {
	dryRun, err := c.dryRun()
	if err != nil {
		return change, err
	}
	in, err := read(c)
	if err != nil {
		return change, err
	}
	change, err = database.Save(c.ctx, s.DB, dryRun, c.actor, in.Edit, func(tx *database.Tx, actor models.Actor, edit models.Edit[S]) (models.Change, error) {
		change, err := fleetfile.Warned(d.save)(tx, actor, edit)
		if d.destroys && dryRun {
			change.Plan = clusters.PlanOf(change.Destroys)
		}
		return change, cmp.Or(err, clusters.KeepTo(c.plan(), change.Destroys))
	})
	if err == nil && change.ActionID != nil && !dryRun {
		c.pointTo(*change.ActionID)
	}
	return change, in.locate(err)
}

func (d definition[S, T]) preview(s *server, c *call) (Preview, error) {
	in, err := d.readItem(c)
	if err != nil {
		return Preview{}, err
	}
	return s.preview(c, func(tx *database.Tx) ([]models.Change, error) {
		change, err := d.save(tx, c.actor, in.Edit)
		return []models.Change{change}, in.locate(err)
	})
}
