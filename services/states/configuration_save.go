package states

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/template"
)

// MaxTargetNodes is how many nodes a configuration can name one by one.
const MaxTargetNodes = 1000

// SaveConfiguration stores a new revision if anything has changed, and gives it to all its targets.
func (s *Service) SaveConfiguration(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Configuration]) (models.Change, error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return models.Change{}, err
	}
	change, _, err := saveConfiguration(tx, actor, edit)
	return change, err
}

func saveConfiguration(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Configuration]) (change models.Change, moved moves, err error) {
	used, warnings, err := cleanConfiguration(tx, actor, &edit)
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
	if c.ID == uuid.Nil {
		c = models.Configuration{ID: uuid.New(), DomainID: actor.DomainID, Name: edit.Name}
		before, action = nil, models.Created
	}
	change = models.NewChange(models.KindConfiguration, c.Name)
	change.ID, change.Version, change.Warnings = c.ID, c.Revision, append(change.Warnings, warnings...)
	if change.Diff, err = events.Diff(c.Name, before, &edit.Spec); err != nil || change.Diff == "" && c.TemplateVersion == used.version.Version {
		return change, moved, err
	}

	c.Spec, c.TemplateID, c.TemplateVersion = edit.Spec, used.template.ID, used.version.Version
	c.Revision++
	change.Action, change.Version = action, c.Revision
	if err := storeRevision(tx, actor, c, used); err != nil {
		return change, moved, err
	}
	detail := fmt.Sprintf(", revision %d, with %s@%d", c.Revision, used.template.Name, c.TemplateVersion)
	if err := events.Record(tx, change.Event("configuration", detail).By(actor)); err != nil {
		return change, moved, err
	}
	moved, err = retargetConfiguration(tx, actor, c)
	change.Reaches, change.Leaves = models.ReachOf(moved.reached), models.ReachOf(moved.left)
	return change, moved, err
}

func storeRevision(tx *database.Tx, actor models.Actor, c models.Configuration, used usedTemplate) error {
	err := tx.Exec(`
		INSERT INTO configurations (id, domain_id, name, spec, template_id, template_version, revision, created_at)
		VALUES (?, ?, ?, ?::json, ?, ?, ?, clock_timestamp())
		ON CONFLICT (id) DO UPDATE SET spec = excluded.spec, template_id = excluded.template_id,
			template_version = excluded.template_version, revision = excluded.revision, updated_at = now()`,
		c.ID, c.DomainID, c.Name, database.JSON(c.Spec), c.TemplateID, c.TemplateVersion, c.Revision).Error
	if err != nil {
		return err
	}
	body, err := json.Marshal(protocol.Configuration{
		ID: c.ID, Name: c.Name, Revision: c.Revision, Template: used.version.Hash,
		Parameters: c.Spec.Parameters, Mode: c.Spec.Mode, Schedule: c.Spec.Schedule,
	})
	if err != nil {
		return err
	}
	revision := models.Revision{
		ConfigurationID: c.ID, Number: c.Revision, Spec: c.Spec, Author: actor.Name,
		TemplateName: used.template.Name, TemplateVersion: c.TemplateVersion, TemplateHash: used.version.Hash,
	}
	if revision.Hash, err = storeContent(tx, c.DomainID, body); err != nil {
		return err
	}
	return tx.Create(&revision).Error
}

// cleanConfiguration puts an edit into the one form that is stored, so that saving it again changes nothing.
func cleanConfiguration(tx *database.Tx, actor models.Actor, edit *models.Edit[spec.Configuration]) (used usedTemplate, warnings []string, err error) {
	var errs spec.Errors
	c := &edit.Spec
	edit.Name, err = spec.CleanName(edit.Name)
	errs.Nest("name", err)
	c.Description = models.Description(c.Description)
	// A misspelt mode is refused, and a missing one never repairs anything unasked.
	mode, err := spec.Choose(string(cmp.Or(c.Mode, spec.ApplyAndMonitor)), c.Mode.Choices())
	errs.Nest("mode", err)
	c.Mode = spec.Mode(mode)
	c.Schedule, err = schedule.Clean(c.Schedule)
	errs.Nest("schedule", err)
	warnings, err = cleanTargets(tx, actor, &c.Targets)
	if err := models.NestFaults(&errs, "targets", err); err != nil {
		return used, nil, err
	}

	if strings.TrimSpace(c.Template) == "" {
		errs.Add("template", "a template is required")
		return used, nil, errs
	}
	if used, err = resolveTemplate(tx.DB, actor, c.Template); err != nil {
		return used, nil, cmp.Or(models.NestFaults(&errs, "template", err), errs.Err())
	}
	c.Template = used.ref()
	errs.Nest("parameters", cleanParameters(used.spec, c))
	return used, warnings, errs.Err()
}

// cleanParameters checks the values and gives each its declared type, however it was typed.
func cleanParameters(t spec.Template, c *spec.Configuration) error {
	if err := template.Check(t, c.Parameters); err != nil {
		return err
	}
	bound, err := template.Bind(t, c.Parameters)
	given := spec.Values{}
	for name, value := range bound {
		if !c.Parameters[name].IsZero() {
			given[name] = value
		}
		if strings.Contains(strings.ReplaceAll(spec.ListValue(value).Text(), `\\`, ""), `\u0000`) {
			return spec.Invalid(name, "a value cannot hold a NUL character")
		}
	}
	c.Parameters = given
	return err
}

func cleanTargets(tx *database.Tx, actor models.Actor, t *spec.Targets) (warnings []string, err error) {
	var errs spec.Errors
	t.Tags, err = spec.CleanTags(t.Tags)
	errs.Nest("tags", err)
	t.Exclude, err = spec.CleanTags(t.Exclude)
	errs.Nest("exclude", err)
	if len(t.Nodes) > MaxTargetNodes {
		errs.Add("nodes", "name at most %d nodes; use a tag for more", MaxTargetNodes)
		return nil, errs
	}
	var refs []string
	for i, ref := range t.Nodes {
		path := fmt.Sprintf("nodes[%d]", i)
		if ref, err = spec.CleanNodeName(ref); err != nil {
			errs.Nest(path, err)
			continue
		}
		id, err := nodes.Find(tx.DB, actor, ref)
		if models.Refused(err, models.NotFound) {
			warnings = append(warnings, fmt.Sprintf("There is no node %q yet. One that joins under that name will be a target.", ref))
		} else if err := models.NestFaults(&errs, path, err); err != nil {
			return nil, err
		}
		// A short id could come to mean another node.
		if id != uuid.Nil && strings.HasPrefix(id.String(), strings.ToLower(ref)) && len(ref) >= shortID {
			ref = id.String()
		}
		refs = append(refs, ref)
	}
	slices.Sort(refs)
	t.Nodes = slices.Compact(refs)
	return warnings, errs.Err()
}

const shortID = 4
