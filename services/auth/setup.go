package auth

import (
	"context"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// FirstTokens are what a server leaves in its data folder. An empty one was not made.
type FirstTokens struct{ Admin, Join string }

// SetUp makes an admin token and a join token if the database is new, and reports
// whether it was. Later it makes only an admin token, and only if lostAdmin is set.
// It hands them to keep before committing, so that no crash can leave them unknown.
func (s *Service) SetUp(ctx context.Context, lostAdmin bool, keep func(FirstTokens) error) (first bool, err error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (bool, error) {
		marked := tx.Exec("UPDATE installation SET set_up_at = now() WHERE set_up_at IS NULL")
		first := marked.RowsAffected > 0
		if marked.Error != nil || !first && !lostAdmin {
			return false, marked.Error
		}
		var domain models.Domain
		if err := tx.Take(&domain, "name = ?", models.DefaultDomain).Error; err != nil {
			return false, err
		}
		actor := models.System(domain.ID)
		admin, err := s.createToken(tx, actor, spec.Token{Name: "admin", Permissions: []spec.Permission{spec.PermitSystem}})
		if err != nil {
			return false, err
		}
		var join models.IssuedToken
		if first {
			if join, err = s.createToken(tx, actor, spec.Token{Name: "join", Kind: spec.TokenJoin, AllowedTags: []string{anyTag}}); err != nil {
				return false, err
			}
		}
		return first, keep(FirstTokens{Admin: admin.Secret, Join: join.Secret})
	})
}
