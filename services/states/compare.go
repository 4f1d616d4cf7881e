package states

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
)

// CompareRevisions returns what changes from one revision of a configuration to another.
func (s *Service) CompareRevisions(ctx context.Context, actor models.Actor, ref string, from, to int) (string, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return "", err
	}
	db := s.db.Read(ctx)
	c, err := FindConfiguration(db, actor, ref)
	if err != nil {
		return "", err
	}
	var sides [2]*edition
	for i, number := range []int{from, to} {
		if sides[i], err = readEdition(db, c.ID, number); err != nil {
			return "", err
		}
		if sides[i] == nil {
			return "", models.Refuse(models.NotFound, "configuration %s has no revision %d", c.Name, number)
		}
	}
	return diffEditions(db, c.DomainID, sides[0], sides[1])
}

// diffEditions compares the specs of two revisions, then their templates, and then names the secrets whose values differ.
func diffEditions(db *gorm.DB, domainID uuid.UUID, from, to *edition) (string, error) {
	diff, err := events.Diff(from.Name, &from.Spec, &to.Spec)
	if err != nil {
		return "", err
	}
	if diff != "" {
		diff = "diff configuration " + from.Name + "\n" + diff
	}
	if from.TemplateHash != to.TemplateHash {
		var templates [2]spec.Template
		for i, e := range []*edition{from, to} {
			if templates[i], err = readTemplate(db, domainID, e.TemplateHash); err != nil {
				return "", err
			}
		}
		states, err := events.Diff("template "+to.TemplateName, &templates[0], &templates[1])
		if err != nil {
			return "", err
		}
		diff += "diff template " + to.TemplateName + "\n" + states
	}
	for _, name := range slices.Sorted(maps.Keys(to.Secrets)) {
		if before, used := from.Secrets[name]; used && before != to.Secrets[name] {
			diff += "diff secret " + name + "\n Its value differs.\n"
		}
	}
	return diff, nil
}
