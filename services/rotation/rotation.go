// Package rotation replaces the certificate authority and nodes' credentials while the fleet runs.
package rotation

import (
	"drover/services/auth"
	"drover/services/database"
	"drover/services/secrets"
)

// Service takes people's requests. The gateway carries them to the agents.
type Service struct {
	db        *database.DB
	tokens    *auth.Service
	authority *secrets.Authority
}

// New returns the service.
func New(db *database.DB, tokens *auth.Service, authority *secrets.Authority) *Service {
	return &Service{db, tokens, authority}
}
