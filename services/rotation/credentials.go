package rotation

import (
	"context"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/nodes"
)

// rejoinTime is how long the token lasts that a revocation makes.
const rejoinTime = 24 * time.Hour

// RotateCredentials asks agents to replace their credentials. Each does so when it is connected and Drover is not frozen.
func (s *Service) RotateCredentials(ctx context.Context, actor models.Actor, in spec.CredentialRotation) (models.CredentialRotation, error) {
	// Settling decides which machine gets a node's secrets, as a join token does.
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.CredentialRotation{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (out models.CredentialRotation, err error) {
		out.Cloned, out.Agentless = []models.NodeRef{}, []models.NodeRef{}
		all, err := nodes.Select(tx.DB, actor, in.Targets)
		if err != nil {
			return out, err
		}
		if _, err := nodes.Lock(tx, models.IDsOf(all)); err != nil {
			return out, err
		}
		var cloned []uuid.UUID
		if err := tx.Raw("SELECT DISTINCT node_id FROM node_copies WHERE NOT ?", in.Settle).Scan(&cloned).Error; err != nil {
			return out, err
		}
		isCloned := setOf(cloned)
		var wanted []uuid.UUID
		for _, node := range all {
			if !isCloned[node.ID] {
				wanted = append(wanted, node.ID)
			}
		}
		asked, err := nodes.AskRenewal(tx, wanted)
		if err != nil {
			return out, err
		}
		isAsked := setOf(asked)
		var lines []models.Event
		for _, node := range all {
			switch {
			case isCloned[node.ID]:
				out.Cloned = append(out.Cloned, node.Ref())
			case !isAsked[node.ID]:
				out.Agentless = append(out.Agentless, node.Ref())
			default:
				if out.Asked++; !node.Online {
					out.Offline++
				}
				lines = append(lines, models.Event{Kind: "node.credential_asked", Message: "Asked for a new credential"}.On(node.Ref()).By(actor))
			}
		}
		freeze, err := gateway.ReadFreeze(tx.DB)
		if out.Frozen = freeze.Frozen; err != nil {
			return out, err
		}
		return out, events.Record(tx, lines...)
	})
}

func setOf(ids []uuid.UUID) map[uuid.UUID]bool {
	set := make(map[uuid.UUID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// Revoke shuts out whoever has a node's credential, at once and frozen or not.
// It returns a one-time token, with which the right machine rejoins as that node.
func (s *Service) Revoke(ctx context.Context, actor models.Actor, ref string) (models.IssuedToken, error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.IssuedToken{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (token models.IssuedToken, err error) {
		id, err := nodes.Find(tx.DB, actor, ref)
		if err != nil {
			return token, err
		}
		if err := auth.RevokeNodeTokens(tx, id); err != nil {
			return token, err
		}
		states, err := nodes.Lock(tx, []uuid.UUID{id})
		if err != nil {
			return token, err
		}
		node := states[id]
		if node == nil {
			return token, models.Refuse(models.NotFound, "the node has just been deleted")
		}
		if err := nodes.Revoke(tx, node); err != nil {
			return token, err
		}
		if token, err = s.tokens.NodeToken(tx, actor, node.Ref(), rejoinTime, ""); err != nil {
			return token, err
		}
		token.Command = "systemctl stop drover-agent && drover agent rejoin --join-token " + token.Secret + " && systemctl start drover-agent"
		line := models.Event{Level: models.Warning, Kind: "node.credential_revoked", Message: "Revoked its credential, and made a one-time token to rejoin with"}
		return token, events.Record(tx, line.On(node.Ref()).By(actor))
	})
}
