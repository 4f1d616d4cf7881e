package auth

import (
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// NodeToken makes a join token that lets one agent come up as a node that exists. The caller has checked its
// own permission. Its command uses serverURL if that is given. It is in no list, and ends with its first use.
func (s *Service) NodeToken(tx *database.Tx, actor models.Actor, node models.NodeRef, life time.Duration, serverURL string) (out models.IssuedToken, err error) {
	out.Token = models.Token{DomainID: actor.DomainID, NodeID: &node.ID, Kind: spec.TokenJoin, Name: node.Name, MaxUses: 1, CreatedBy: actor.Name}
	if out.Secret, err = issue(tx, &out.Token, life); err != nil {
		return out, err
	}
	if out.Secret, err = pinned(tx, out.Secret); err != nil {
		return out, err
	}
	site := s.site
	if serverURL != "" {
		site.URL = serverURL
	}
	out.Command, err = site.joinCommand(out.Secret)
	return out, err
}

// RevokeNodeTokens ends the tokens that NodeToken has made for a node.
func RevokeNodeTokens(tx *database.Tx, nodeID uuid.UUID) error {
	return tx.Exec("DELETE FROM tokens WHERE node_id = ?", nodeID).Error
}
