package events

import (
	"fmt"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Kind is a kind of definition that keeps only its present spec, and whose history is
// its events. Its table has id, domain_id, name, spec, version and updated_at.
type Kind struct {
	// Name is as a fleet file spells it, and Noun as a sentence does.
	Name, Noun, Table string
	// Limit is how many one domain holds.
	Limit int
}

// Column is a value that a definition's table keeps beside the spec, and that follows from it.
type Column struct {
	Name  string
	Value any
}

// Define stores a clean spec with its event, unless that is what is stored already.
// The caller has called EditDefinitions.
func Define[S any](tx *database.Tx, actor models.Actor, kind Kind, edit models.Edit[S], columns ...Column) (change models.Change, err error) {
	var stored struct {
		ID      uuid.UUID
		Name    string
		Spec    *S `gorm:"serializer:json"`
		Version int
	}
	if err := query.InDomain(tx.DB, kind.Table, actor).Where("lower(name) = lower(?)", edit.Name).Scan(&stored).Error; err != nil {
		return change, err
	}
	if err := edit.Follows(kind.Noun, stored.Version); err != nil {
		return change, err
	}
	action := models.Updated
	if stored.ID == uuid.Nil {
		var count int64
		if err := query.InDomain(tx.DB, kind.Table, actor).Count(&count).Error; err != nil {
			return change, err
		} else if count >= int64(kind.Limit) {
			return change, spec.Invalid("name", "the domain is at its limit of %d of this kind", kind.Limit)
		}
		stored.ID, stored.Name, action = uuid.New(), edit.Name, models.Created
	}
	change = models.NewChange(kind.Name, stored.Name)
	change.ID, change.Version = stored.ID, stored.Version
	if change.Diff, err = Diff(stored.Name, stored.Spec, &edit.Spec); err != nil || change.Diff == "" {
		return change, err
	}
	change.Action, change.Version = action, stored.Version+1

	names := []string{"spec", "version", "updated_at"}
	values := []any{stored.ID, actor.DomainID, stored.Name, database.JSON(edit.Spec), change.Version, gorm.Expr("now()")}
	for _, column := range columns {
		names, values = append(names, column.Name), append(values, column.Value)
	}
	err = tx.Exec(fmt.Sprintf("INSERT INTO %s (id, domain_id, name, %s) VALUES ( ?%s) ON CONFLICT (id) DO UPDATE SET (%[2]s) = (excluded.%[4]s)",
		kind.Table, strings.Join(names, ", "), strings.Repeat(", ?", len(values)-1), strings.Join(names, ", excluded.")), values...).Error
	if err != nil {
		return change, err
	}
	return change, Record(tx, change.Event(kind.Noun, "").By(actor))
}

// DefineSealed runs a Define with the column sealed. A secret that differs is a change, although the spec reads the same.
func DefineSealed(tx *database.Tx, actor models.Actor, kind Kind, sealed []byte, differs bool, define func(Column) (models.Change, error)) (models.Change, error) {
	change, err := define(Column{Name: "sealed", Value: sealed})
	if err != nil || !differs || change.Action != models.Unchanged {
		return change, err
	}
	change.Action, change.Version = models.Updated, change.Version+1
	if err := tx.Exec("UPDATE "+kind.Table+" SET sealed = ?, version = ?, updated_at = now() WHERE id = ?", sealed, change.Version, change.ID).Error; err != nil {
		return change, err
	}
	return change, Record(tx, change.Event(kind.Noun, ": a new secret").By(actor))
}

// Undefine deletes a definition, and leaves its last spec in the event.
func Undefine[S any](tx *database.Tx, actor models.Actor, kind Kind, id uuid.UUID, name string, last S) (err error) {
	event := models.Event{Kind: kind.Noun + ".deleted", Message: "Deleted " + kind.Noun + " " + name}.About(id, name).By(actor)
	if event.Diff, err = Diff(name, &last, nil); err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM "+kind.Table+" WHERE id = ?", id).Error; err != nil {
		return err
	}
	return Record(tx, event)
}
