package states

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

// SaveConfiguration stores a new revision if anything has changed, and starts to roll it out.
func (s *Service) SaveConfiguration(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Configuration]) (models.Change, error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return models.Change{}, err
	}
	change, _, err := s.saveConfiguration(tx, actor, edit)
	return change, err
}

func (s *Service) saveConfiguration(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Configuration]) (change models.Change, moved moves, err error) {
	clean, err := cleanConfiguration(tx, actor, &edit)
	if err != nil {
		return change, moved, err
	}
	c, err := byName[models.Configuration](tx, actor, edit.Name)
	if err != nil {
		return change, moved, err
	}
	if err := edit.Follows("configuration", c.Revision); err != nil {
		return change, moved, err
	}
	before, action := new(c.Spec), models.Updated
	last := &edition{}
	if c.ID == uuid.Nil {
		c = models.Configuration{ID: uuid.New(), DomainID: actor.DomainID, Name: edit.Name}
		before, action = nil, models.Created
	} else if last, err = readEdition(tx.DB, c.ID, c.Revision); err != nil {
		return change, moved, err
	}
	change = models.NewChange(models.KindConfiguration, c.Name)
	change.ID, change.Version, change.Warnings = c.ID, c.Revision, append(change.Warnings, clean.warnings...)
	change.Diff, err = events.Diff(c.Name, before, &edit.Spec)
	if err != nil || change.Diff == "" && c.TemplateVersion == clean.used.version.Version && maps.Equal(last.Secrets, clean.secrets) {
		return change, moved, err
	}

	// A name keeps meaning the node that a person chose, whoever has taken it since.
	for name := range clean.targets {
		if id, chosen := last.Vouched[name]; chosen {
			clean.targets[name] = id
		}
	}
	c.Spec, c.TemplateID, c.TemplateVersion = edit.Spec, clean.used.template.ID, clean.used.version.Version
	if err := storeRevision(tx, actor, &c, clean); err != nil {
		return change, moved, err
	}
	change.Action, change.Version = action, c.Revision
	detail := fmt.Sprintf(", revision %d, with %s@%d", c.Revision, clean.used.template.Name, c.TemplateVersion)
	if err := events.Record(tx, change.Event("configuration", detail).By(actor)); err != nil {
		return change, moved, err
	}
	moved, err = s.startRollout(tx, actor, c)
	if err != nil {
		return change, moved, err
	}
	clashes, err := s.warnOfClashes(tx, c, moved.targets)
	change.Warnings = append(change.Warnings, clashes...)
	change.Reaches, change.Leaves = models.ReachOf(moved.targets), models.ReachOf(moved.left)
	if withheld := models.ReachOf(moved.withheld); withheld.Total > 0 {
		change.Warnings = append(change.Warnings, fmt.Sprintf("It has secrets, and is withheld from %s, such as %s, whose only reason to get it is their own word. Tag them by hand, or set trust_claims.",
			models.Count(withheld.Total, "node"), withheld.Nodes[0].Name))
	}
	return change, moved, err
}

// storeRevision makes c's spec its latest revision. A number that was rolled back is not used again.
func storeRevision(tx *database.Tx, actor models.Actor, c *models.Configuration, clean *cleaner) error {
	if err := tx.Raw("SELECT COALESCE(max(number), 0) + 1 FROM revisions WHERE configuration_id = ?", c.ID).Scan(&c.Revision).Error; err != nil {
		return err
	}
	if err := storeConfiguration(tx, *c); err != nil {
		return err
	}
	return tx.Create(&models.Revision{
		ConfigurationID: c.ID, Number: c.Revision, Spec: c.Spec, Author: actor.Name, Secrets: clean.secrets, Vouched: clean.targets,
		TemplateID: c.TemplateID, TemplateName: clean.used.template.Name, TemplateVersion: c.TemplateVersion, TemplateHash: clean.used.version.Hash,
	}).Error
}

func storeConfiguration(tx *database.Tx, c models.Configuration) error {
	return tx.Exec(`
		INSERT INTO configurations (id, domain_id, name, spec, template_id, template_version, revision, stable, created_at)
		VALUES (?, ?, ?, ?::json, ?, ?, ?, ?, clock_timestamp())
		ON CONFLICT (id) DO UPDATE SET (spec, template_id, template_version, revision, stable, updated_at) =
			(excluded.spec, excluded.template_id, excluded.template_version, excluded.revision, excluded.stable, now())`,
		c.ID, c.DomainID, c.Name, database.JSON(c.Spec), c.TemplateID, c.TemplateVersion, c.Revision, c.Stable).Error
}

// revise saves configurations again, because something that they use has changed, and
// adds their nodes to that change. Explain words a fault that this causes in one of them.
func (s *Service) revise(tx *database.Tx, actor models.Actor, change *models.Change, users []models.Configuration, explain func(models.Configuration, spec.FieldError) error) error {
	var errs spec.Errors
	var reached []models.NodeRef
	slices.SortFunc(users, func(a, b models.Configuration) int { return strings.Compare(a.Name, b.Name) })
	for _, c := range users {
		saved, moves, err := s.saveConfiguration(tx, actor, models.Edit[spec.Configuration]{Name: c.Name, Spec: c.Spec})
		if faults, ok := errors.AsType[spec.Errors](err); ok {
			for _, fault := range faults {
				errs.Nest("", explain(c, fault))
			}
		} else if err != nil {
			return err
		}
		for _, warning := range saved.Warnings {
			change.Warnings = append(change.Warnings, "Configuration "+c.Name+": "+warning)
		}
		reached = append(reached, moves.targets...)
	}
	change.Reaches = models.ReachOf(reached)
	return errs.Err()
}
