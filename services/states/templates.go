package states

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// TemplateSchema says how templates are filtered and sorted.
var TemplateSchema = query.Schema{
	Columns: `*, ARRAY(
		SELECT DISTINCT c.name FROM configurations c JOIN revisions r ON r.configuration_id = c.id AND r.number IN (c.revision, c.stable)
		WHERE r.template_id = templates.id ORDER BY 1) AS used_by`,
	Fields: []query.Field{
		query.Search("name", "description"),
		query.Text("name", "name"),
		query.Sorted("version", "version", "int"),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// VersionSchema says how a template's versions are sorted.
var VersionSchema = query.Schema{
	Columns: "version, hash, author, created_at",
	Fields:  []query.Field{query.Sorted("version", "version", "int")},
	Sort:    []query.Order{{Field: "version", Descending: true}},
}

// Templates returns a page of templates.
func (s *Service) Templates(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Template], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Template]{}, err
	}
	return query.Run[models.Template](query.InDomain(s.db.Read(ctx), "templates", actor), TemplateSchema, list)
}

// Template returns a template with its newest version, or with the one that ref pins, as in "motd@3".
func (s *Service) Template(ctx context.Context, actor models.Actor, ref string) (detail models.TemplateDetail, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return detail, err
	}
	db := s.db.Read(ctx)
	used, err := resolveTemplate(db, actor, ref)
	if err != nil {
		return detail, err
	}
	detail = models.TemplateDetail{Template: used.template, SpecVersion: used.version.Version, Spec: used.spec, Source: used.version.Source}
	if detail.Source == "" {
		text, err := spec.YAML(used.spec)
		if err != nil {
			return detail, err
		}
		detail.Source = string(text)
	}
	err = db.Omit("source").Order("version DESC").Find(&detail.Versions, "template_id = ?", detail.ID).Error
	return detail, err
}

// Versions returns a page of a template's history.
func (s *Service) Versions(ctx context.Context, actor models.Actor, ref string, list query.List) (models.Page[models.TemplateVersion], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.TemplateVersion]{}, err
	}
	template, err := findTemplate(s.db.Read(ctx), actor, ref)
	if err != nil {
		return models.Page[models.TemplateVersion]{}, err
	}
	return query.Run[models.TemplateVersion](s.db.Read(ctx).Table("template_versions").Where("template_id = ?", template.ID), VersionSchema, list)
}

// usedTemplate is what a reference to a template means at present.
type usedTemplate struct {
	template models.Template
	version  models.TemplateVersion
	spec     spec.Template
	pinned   bool
}

// ref returns the reference as it is stored.
func (u usedTemplate) ref() string {
	if u.pinned {
		return u.template.Name + "@" + strconv.Itoa(u.version.Version)
	}
	return u.template.Name
}

func resolveTemplate(db *gorm.DB, actor models.Actor, ref string) (used usedTemplate, err error) {
	name, pin, pinned := strings.Cut(ref, "@")
	if used.template, err = findTemplate(db, actor, name); err != nil {
		return used, err
	}
	number := used.template.Version
	if used.pinned = pinned; pinned {
		number, err = strconv.Atoi(strings.TrimLeft(strings.TrimSpace(pin), "vV"))
		if err != nil || number < 1 || number > used.template.Version {
			return used, models.Refuse(models.NotFound, "template %s has no version %q; its newest is %d", used.template.Name, pin, used.template.Version)
		}
	}
	if err := db.Take(&used.version, "template_id = ? AND version = ?", used.template.ID, number).Error; err != nil {
		return used, err
	}
	used.spec, err = readTemplate(db, actor.DomainID, used.version.Hash)
	return used, err
}

func findTemplate(db *gorm.DB, actor models.Actor, ref string) (models.Template, error) {
	id, err := query.Find(query.InDomain(db, "templates", actor), "template", ref)
	if err != nil {
		return models.Template{}, err
	}
	return query.Take[models.Template](db.Table("templates").Select(TemplateSchema.Columns).Where("id = ?", id), "template", ref)
}

// DeleteTemplate removes a template that no configuration uses, with all its versions.
func (s *Service) DeleteTemplate(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemoveTemplate)
}

// RemoveTemplate is DeleteTemplate within a transaction. It returns the nodes that this leaves.
func (s *Service) RemoveTemplate(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	left := models.ReachOf(nil)
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	template, err := findTemplate(tx.DB, actor, ref)
	if err != nil {
		return left, err
	}
	if len(template.UsedBy) > 0 {
		return left, models.Refuse(models.Conflict, "template %s is in use by %s: %s",
			template.Name, models.Count(len(template.UsedBy), "configuration"), strings.Join(template.UsedBy, ", "))
	}
	event := models.Event{Kind: "template.deleted", Message: "Deleted template " + template.Name}.About(template.ID, template.Name).By(actor)
	var hash string
	if err := tx.Raw("SELECT hash FROM template_versions WHERE template_id = ? AND version = ?", template.ID, template.Version).Scan(&hash).Error; err != nil {
		return left, err
	}
	last, err := readTemplate(tx.DB, actor.DomainID, hash)
	if err == nil {
		event.Diff, err = events.Diff(template.Name, &last, nil)
	}
	if err != nil {
		return left, err
	}
	if err := tx.Delete(&template).Error; err != nil {
		return left, err
	}
	if err := dropUnusedContents(tx, actor.DomainID); err != nil {
		return left, err
	}
	return left, events.Record(tx, event)
}

// ExportTemplates returns every template's newest version, by name.
func (s *Service) ExportTemplates(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Template], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	var rows []struct{ Name, Hash string }
	err := tx.Raw(`SELECT t.name, v.hash FROM templates t JOIN template_versions v ON (v.template_id, v.version) = (t.id, t.version)
		WHERE t.domain_id = ?`, actor.DomainID).Scan(&rows).Error
	if err != nil {
		return nil, err
	}
	all := make([]models.Edit[spec.Template], len(rows))
	for i, row := range rows {
		all[i].Name = row.Name
		if all[i].Spec, err = readTemplate(tx.DB, actor.DomainID, row.Hash); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b models.Edit[spec.Template]) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}
