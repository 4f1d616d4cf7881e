package query

import (
	"strings"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
)

// InDomain returns the rows of a table that belong to the actor's domain.
func InDomain(db *gorm.DB, table string, actor models.Actor) *gorm.DB {
	return db.Table(table).Where("domain_id = ?", actor.DomainID)
}

// Definitions returns the name and spec of each of the domain's rows in a table, in an order that no locale changes.
func Definitions[S any](db *gorm.DB, table string, actor models.Actor) ([]models.Edit[S], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	var rows []struct {
		Name string
		Spec S `gorm:"serializer:json"`
	}
	err := InDomain(db, table, actor).Select("name, spec").Order(`name COLLATE "C"`).Scan(&rows).Error
	all := make([]models.Edit[S], len(rows))
	for i, row := range rows {
		all[i] = models.Edit[S]{Name: row.Name, Spec: row.Spec}
	}
	return all, err
}

// Unused refuses if uses, which has the column used_by, has any rows. What names the definition.
func Unused(uses *gorm.DB, what string) error {
	const named = 10
	var users []string
	if err := uses.Distinct().Order("used_by").Limit(named+1).Pluck("used_by", &users).Error; err != nil || len(users) == 0 {
		return err
	}
	if len(users) > named {
		users[named] = "and more"
	}
	return models.Refuse(models.Conflict, "%s is in use by %s", what, strings.Join(users, ", "))
}
