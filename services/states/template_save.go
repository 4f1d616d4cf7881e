package states

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/template"
)

// SaveTemplate stores a new version if the template has changed, and gives a new
// revision to each configuration that follows its newest version.
func (s *Service) SaveTemplate(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Template]) (models.Change, error) {
	return s.SaveTemplateBefore(nil)(tx, actor, edit)
}

// SaveTemplateBefore is SaveTemplate for a transaction that goes on to save the named
// configurations. They are left for then, so that a template and the values that
// it needs can change together, in one revision.
func (s *Service) SaveTemplateBefore(later []string) database.Saver[spec.Template] {
	return func(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Template]) (models.Change, error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return models.Change{}, err
		}
		change, err := saveVersion(tx, actor, edit)
		if err != nil || change.Action != models.Updated {
			return change, err
		}
		err = s.reviseFollowers(tx, actor, &change, later)
		return change, err
	}
}

// maxEncoded allows for a document that is all quotes or line breaks, which JSON doubles.
const maxEncoded = 2*spec.MaxDocument + 1<<20

// encodeTemplate returns what is stored and sent. Escaping markup would make a page of HTML several times as large.
func encodeTemplate(t spec.Template) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(t); err != nil {
		return nil, err
	}
	if body.Len() > maxEncoded {
		return nil, spec.Invalid("States", "with its control characters escaped, the template is larger than %d MiB; copy binary files by SourcePath", maxEncoded>>20)
	}
	return bytes.TrimSpace(body.Bytes()), nil
}

func saveVersion(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Template]) (change models.Change, err error) {
	var errs spec.Errors
	edit.Name, err = spec.CleanName(edit.Name)
	errs.Nest("name", err)
	errs.Nest("", template.Validate(&edit.Spec))
	if len(errs) > 0 {
		return change, errs
	}
	stored, err := byName[models.Template](tx, actor, edit.Name)
	if err != nil {
		return change, err
	}
	if err := edit.Follows("template", stored.Version); err != nil {
		return change, err
	}
	body, err := encodeTemplate(edit.Spec)
	if err != nil {
		return change, err
	}
	source := models.Text(strings.ReplaceAll(edit.Source, "\r\n", "\n"), len(edit.Source))

	var before *spec.Template
	action := models.Created
	if stored.ID == uuid.Nil {
		stored = models.Template{ID: uuid.New(), DomainID: actor.DomainID, Name: edit.Name}
	} else {
		newest, err := resolveTemplate(tx.DB, actor, stored.ID.String())
		if err != nil {
			return change, err
		}
		before, action = &newest.spec, models.Updated
		if newest.version.Hash == protocol.Hash(body) {
			change = models.NewChange(models.KindTemplate, stored.Name)
			change.ID, change.Version = stored.ID, stored.Version
			// New comments are kept, but are no reason to run anything.
			return change, tx.Exec("UPDATE template_versions SET source = ? WHERE template_id = ? AND version = ? AND ? NOT IN ('', source)",
				source, stored.ID, stored.Version, source).Error
		}
	}
	stored.Version++
	change = models.NewChange(models.KindTemplate, stored.Name)
	change.ID, change.Version, change.Action = stored.ID, stored.Version, action
	if change.Diff, err = events.Diff(stored.Name, before, &edit.Spec); err != nil {
		return change, err
	}
	err = tx.Exec(`
		INSERT INTO templates (id, domain_id, name, description, version) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET description = excluded.description, version = excluded.version, updated_at = now()`,
		stored.ID, actor.DomainID, stored.Name, models.Description(edit.Spec.Description), stored.Version).Error
	if err != nil {
		return change, err
	}
	version := models.TemplateVersion{TemplateID: stored.ID, Version: stored.Version, Hash: protocol.Hash(body), Source: source, Author: actor.Name}
	if err := storeContents(tx, actor.DomainID, protocol.Content{Hash: version.Hash, Body: body}); err != nil {
		return change, err
	}
	if err := tx.Create(&version).Error; err != nil {
		return change, err
	}
	return change, events.Record(tx, change.Event("template", fmt.Sprintf(", version %d", change.Version)).By(actor))
}

func (s *Service) reviseFollowers(tx *database.Tx, actor models.Actor, change *models.Change, later []string) error {
	var followers []models.Configuration
	if err := tx.Find(&followers, "template_id = ?", change.ID).Error; err != nil {
		return err
	}
	followers = slices.DeleteFunc(followers, func(c models.Configuration) bool {
		return strings.Contains(c.Spec.Template, "@") ||
			slices.ContainsFunc(later, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), c.Name) })
	})
	return s.revise(tx, actor, change, followers, func(c models.Configuration, fault spec.FieldError) error {
		return spec.Invalid("Parameters", "configuration %s follows this template and would break (%s); change it in the same file, or pin it to %s@%d first",
			c.Name, fault, change.Name, c.TemplateVersion)
	})
}
