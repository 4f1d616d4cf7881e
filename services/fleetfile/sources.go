package fleetfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// owner says which source a definition belongs to.
type owner struct {
	ID     uuid.UUID `json:"id"`
	Kind   string    `json:"kind"`
	Name   string    `json:"name"`
	Source string    `json:"source"`
	File   string    `json:"file"`
}

func ownerOf(tx *database.Tx, id uuid.UUID) (o owner, err error) {
	err = tx.Raw("SELECT * FROM owned WHERE id = ?", id).Scan(&o).Error
	return o, err
}

func (o owner) warning() string {
	return fmt.Sprintf("The source %s keeps this in %s. Change it there: its next apply will undo an edit made here.", o.Source, o.File)
}

// Warned returns a save that warns when it edits what a source owns.
func Warned[S any](save database.Saver[S]) database.Saver[S] {
	return func(tx *database.Tx, actor models.Actor, edit models.Edit[S]) (models.Change, error) {
		change, err := save(tx, actor, edit)
		if err != nil {
			return change, err
		}
		o, err := ownerOf(tx, change.ID)
		if o.Source != "" {
			change.Warnings = append(change.Warnings, o.warning())
		}
		return change, err
	}
}

// own records that a definition, just saved from a document, belongs to the bundle's source.
func (b Bundle) own(tx *database.Tx, actor models.Actor, d document, change *models.Change) error {
	before, err := ownerOf(tx, change.ID)
	now := owner{change.ID, change.Kind, change.Name, b.Source, models.Text(d.file, 1000)}
	switch {
	case err != nil || before == now:
		return err
	case b.Source == "":
		if before.Source != "" && change.Action != models.Unchanged {
			change.Warnings = append(change.Warnings, before.warning())
		}
		return nil
	case before.Source != "" && before.Source != b.Source && !b.TakeOver:
		// Two sources would undo each other's work, and one would prune the other's.
		return d.whole.Locate(spec.Invalid("name", "%s %s belongs to the source %s; to move it to %s, ask to take it over", d.Kind, d.Name, before.Source, b.Source))
	}
	return tx.Exec(`
		INSERT INTO owned (id, domain_id, kind, name, source, file) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, source = excluded.source, file = excluded.file`, now.ID, actor.DomainID, now.Kind, now.Name, now.Source, now.File).Error
}

// doomed returns what the bundle's source owns and no longer defines, if it is to be pruned.
func (b Bundle) doomed(tx *database.Tx, actor models.Actor, documents []document) (gone []owner, err error) {
	if !b.Prune {
		return nil, nil
	}
	defined := map[[2]string]bool{}
	for _, d := range documents {
		defined[d.key()] = true
	}
	err = tx.Raw(`SELECT * FROM owned WHERE domain_id = ? AND source = ? ORDER BY name COLLATE "C"`, actor.DomainID, b.Source).Scan(&gone).Error
	return slices.DeleteFunc(gone, func(o owner) bool { return defined[[2]string{o.Kind, strings.ToLower(o.Name)}] }), err
}

// prune deletes definitions, each kind before those that it can refer to.
func prune(tx *database.Tx, actor models.Actor, kinds []kind, gone []owner) (changes []models.Change, err error) {
	for _, kind := range slices.Backward(kinds) {
		for _, o := range gone {
			if o.Kind != kind.name {
				continue
			}
			change := models.NewChange(o.Kind, o.Name)
			change.ID, change.Action = o.ID, models.Deleted
			switch change.Leaves, err = kind.remove(tx, actor, o.ID.String()); {
			case models.Refused(err, models.NotFound):
			case models.Refused(err, models.Conflict):
				return nil, models.Refuse(models.Conflict, "nothing was changed, because %s %s cannot be pruned: %s", o.Kind, o.Name, err)
			case err != nil:
				return nil, err
			default:
				changes = append(changes, change)
			}
			if err := tx.Exec("DELETE FROM owned WHERE id = ?", o.ID).Error; err != nil {
				return nil, err
			}
		}
	}
	return changes, nil
}
