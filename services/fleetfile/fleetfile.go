// Package fleetfile applies and exports definitions as documents of kind, name and spec.
package fleetfile

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/netboot"
	"drover/services/nodes"
	"drover/services/policies"
	"drover/services/states"
	"drover/services/supervisors"
)

// Service reads and writes fleet files.
type Service struct {
	db       *database.DB
	nodes    *nodes.Service
	states   *states.Service
	netboot  *netboot.Service
	plugins  *supervisors.Service
	clusters *clusters.Service
	policies *policies.Service
}

// New returns the service.
func New(db *database.DB, nodes *nodes.Service, states *states.Service, netboot *netboot.Service, plugins *supervisors.Service, clusters *clusters.Service, policies *policies.Service) *Service {
	return &Service{db, nodes, states, netboot, plugins, clusters, policies}
}

// Apply is ApplyBundle for files that stand alone.
func (s *Service) Apply(ctx context.Context, actor models.Actor, files []File, dryRun bool) ([]models.Change, error) {
	return s.ApplyBundle(ctx, actor, Bundle{Files: files}, dryRun)
}

// ApplyBundle saves every document of a bundle, or none. It deletes nothing unless asked to prune.
// Faults come back together as spec.Errors, each with its file and line.
func (s *Service) ApplyBundle(ctx context.Context, actor models.Actor, b Bundle, dryRun bool) ([]models.Change, error) {
	save, err := s.Prepare(actor, b)
	if err != nil {
		return nil, err
	}
	return database.Try(ctx, s.db, dryRun, save)
}

// Prepare reads a bundle, and returns the save that ApplyBundle runs, for a preview to run instead.
func (s *Service) Prepare(actor models.Actor, b Bundle) (func(*database.Tx) ([]models.Change, error), error) {
	if err := actor.Need(spec.PermitAuthor); err != nil {
		return nil, err
	}
	documents, err := b.read()
	return func(tx *database.Tx) ([]models.Change, error) { return s.save(tx, actor, b, documents) }, err
}

func (s *Service) save(tx *database.Tx, actor models.Actor, b Bundle, documents []document) (changes []models.Change, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return nil, err
	}
	gone, err := b.doomed(tx, actor, documents)
	if err != nil {
		return nil, err
	}
	names := map[string][]string{}
	for _, d := range documents {
		names[d.Kind] = append(names[d.Kind], d.Name)
	}
	for _, o := range gone {
		names[o.Kind] = append(names[o.Kind], o.Name)
	}
	kinds := s.kinds(names)
	for _, kind := range kinds {
		var errs spec.Errors
		for _, d := range documents {
			if d.Kind != kind.name || errs.Full() {
				continue
			}
			change, err := kind.save(tx, actor, d)
			if err == nil {
				err = b.own(tx, actor, d, &change)
			}
			var faults spec.Errors
			if err != nil && !errors.As(err, &faults) {
				return nil, err
			}
			errs, changes = append(errs, faults...), append(changes, change)
		}
		// Later kinds would only add that what they refer to is missing.
		if len(errs) > 0 {
			return nil, errs.Capped()
		}
	}
	// A profile or a cluster that was renamed is owned under its old name.
	gone = slices.DeleteFunc(gone, func(o owner) bool {
		return slices.ContainsFunc(changes, func(c models.Change) bool { return c.ID == o.ID })
	})
	pruned, err := prune(tx, actor, kinds, gone)
	if err != nil {
		return nil, err
	}
	err = policies.Foresee(tx, actor, changes)
	return append(changes, pruned...), err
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
