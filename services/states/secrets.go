package states

import (
	"fmt"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// SaveSecret stores a secret and, if its value is new, gives each configuration that uses it a new revision.
func (s *Service) SaveSecret(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Secret]) (models.Change, error) {
	change, newValue, err := s.vault.Store(tx, actor, edit)
	if err != nil || !newValue {
		return change, err
	}
	var users []models.Configuration
	err = tx.Raw(`
		SELECT c.* FROM configurations c JOIN revisions r ON (r.configuration_id, r.number) = (c.id, c.revision)
		WHERE c.domain_id = ? AND jsonb_exists(r.secrets, ?)`, actor.DomainID, strings.ToLower(change.Name)).Scan(&users).Error
	if err != nil {
		return change, err
	}
	if err := refuseBehind(tx, users); err != nil {
		return change, err
	}
	err = s.revise(tx, actor, &change, users, func(c models.Configuration, fault spec.FieldError) error {
		return spec.Invalid("value", "configuration %s uses this secret and cannot be saved again (%s); mend it first", c.Name, fault)
	})
	return change, err
}

// refuseBehind keeps a new secret from taking with it a template version that a person has rolled back.
func refuseBehind(tx *database.Tx, users []models.Configuration) error {
	for _, c := range users {
		var newest int
		if err := tx.Raw("SELECT version FROM templates WHERE id = ?", c.TemplateID).Scan(&newest).Error; err != nil {
			return err
		}
		if newest != c.TemplateVersion && !strings.Contains(c.Spec.Template, "@") {
			return models.Refuse(models.Conflict, "configuration %s uses this secret, and was rolled back from version %d of its template; pin it to %s, or mend the template, first",
				c.Name, newest, fmt.Sprintf("%s@%d", c.Spec.Template, c.TemplateVersion))
		}
	}
	return nil
}
