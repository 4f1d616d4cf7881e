// Package fleetfile applies and exports definitions as documents of kind, name and spec.
package fleetfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/policies"
	"drover/services/states"
)

// MaxDocuments is how many documents one apply takes.
const MaxDocuments = 10_000

// Service reads and writes fleet files.
type Service struct {
	db       *database.DB
	nodes    *nodes.Service
	states   *states.Service
	policies *policies.Service
}

// New returns the service.
func New(db *database.DB, nodes *nodes.Service, states *states.Service, policies *policies.Service) *Service {
	return &Service{db, nodes, states, policies}
}

// File is a fleet file, and its name for messages.
type File struct {
	Name    string
	Content []byte
}

// Apply saves every document of the files, or none. It deletes nothing.
// Faults come back together as spec.Errors, each with its file and line.
func (s *Service) Apply(ctx context.Context, actor models.Actor, files []File, dryRun bool) ([]models.Change, error) {
	save, err := s.Prepare(actor, files)
	if err != nil {
		return nil, err
	}
	return database.Try(ctx, s.db, dryRun, save)
}

// Prepare reads files, and returns the save that Apply runs, for a preview to run instead.
func (s *Service) Prepare(actor models.Actor, files []File) (func(*database.Tx) ([]models.Change, error), error) {
	if err := actor.Need(spec.PermitAuthor); err != nil {
		return nil, err
	}
	documents, unread := s.read(files)
	if len(documents) > MaxDocuments {
		return nil, spec.Invalid("", "there are %d documents, and the limit is %d", len(documents), MaxDocuments)
	}
	if len(unread) > 0 {
		return nil, unread.Capped()
	}
	if len(documents) == 0 {
		return nil, spec.Invalid("", "there are no documents to apply")
	}
	names := map[string][]string{}
	for _, d := range documents {
		names[d.Kind] = append(names[d.Kind], d.Name)
	}
	return func(tx *database.Tx) ([]models.Change, error) {
		var changes []models.Change
		for _, kind := range s.kinds(names) {
			var errs spec.Errors
			for _, d := range documents {
				if d.Kind != kind.name {
					continue
				}
				change, err := kind.save(tx, actor, d)
				var faults spec.Errors
				if err != nil && !errors.As(err, &faults) {
					return nil, err
				}
				if errs, changes = append(errs, faults...), append(changes, change); errs.Full() {
					break
				}
			}
			// Later kinds would only add that what they refer to is missing.
			if len(errs) > 0 {
				return nil, errs.Capped()
			}
		}
		return changes, policies.Foresee(tx, actor, changes)
	}, nil
}

// Export returns every definition of the domain as one fleet file. The same definitions give the same bytes.
func (s *Service) Export(ctx context.Context, actor models.Actor) ([]byte, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) ([]byte, error) {
		if err := tx.FollowDefinitions(actor); err != nil {
			return nil, err
		}
		var documents [][]byte
		for _, kind := range s.kinds(nil) {
			texts, err := kind.export(tx, actor)
			if err != nil {
				return nil, err
			}
			documents = append(documents, texts...)
		}
		return bytes.Join(documents, []byte("---\n")), nil
	})
}

type document struct {
	Kind string        `json:"kind"`
	Name string        `json:"name"`
	Spec spec.Document `json:"spec"`
}

// read splits files into documents, and checks everything but their specs.
func (s *Service) read(files []File) (documents []document, errs spec.Errors) {
	var kinds []string
	for _, kind := range s.kinds(nil) {
		kinds = append(kinds, kind.name)
	}
	seen := map[[2]string]spec.Document{}
	for _, file := range files {
		parsed, err := spec.Parse(file.Name, file.Content)
		errs.Nest("", err)
		for _, whole := range unlisted(parsed) {
			d, err := readDocument(whole, kinds)
			key := [2]string{d.Kind, strings.ToLower(d.Name)}
			if first, doubled := seen[key]; doubled && err == nil {
				err = spec.Invalid("name", "%s %s is also defined at %s", d.Kind, d.Name, place(first))
			}
			seen[key] = whole
			errs.Nest("", whole.Locate(err))
			documents = append(documents, d)
		}
	}
	slices.SortStableFunc(documents, func(a, b document) int { return cmp.Compare(a.Name, b.Name) })
	return documents, errs
}

// unlisted puts the items of a list in its place, since that is how JSON holds several documents.
func unlisted(parsed []spec.Document) (documents []spec.Document) {
	for _, whole := range parsed {
		var items []spec.Document
		if whole.Decode(&items) != nil {
			items = []spec.Document{whole}
		}
		documents = append(documents, items...)
	}
	return documents
}

func readDocument(whole spec.Document, kinds []string) (d document, err error) {
	if err := whole.Decode(&d); err != nil {
		return d, err
	}
	var errs spec.Errors
	d.Kind, err = spec.Choose(d.Kind, kinds)
	errs.Nest("kind", err)
	d.Name, err = spec.CleanName(d.Name)
	errs.Nest("name", err)
	if d.Spec.IsZero() {
		errs.Add("spec", "a spec is required")
	}
	return d, errs.Err()
}

// place says where a document's name is, as "file:line".
func place(d spec.Document) string {
	var at spec.Errors
	at.Nest("", d.Locate(spec.Invalid("name", "")))
	return fmt.Sprintf("%s:%d", at[0].File, at[0].Line)
}
