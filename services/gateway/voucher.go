package gateway

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
)

// voucher says that a credential was a node's at some time. It lets nobody in: it only has its holder listed for an admin.
type voucher struct {
	NodeID     uuid.UUID `json:"node"`
	DomainID   uuid.UUID `json:"domain"`
	Name       string    `json:"name"`
	Credential []byte    `json:"credential"`
	Epoch      int64     `json:"epoch"`
	At         time.Time `json:"at"`
}

// Voucher returns what an agent that has just shown its credential is to keep.
func (g *Gateway) Voucher(actor models.Actor, credential string) string {
	body, _ := json.Marshal(voucher{actor.ID, actor.DomainID, actor.Name, auth.Hash(credential), g.history.epoch, time.Now()}) // it always encodes
	text := base64.RawURLEncoding.EncodeToString(body)
	return text + "." + g.sign(text)
}

func (g *Gateway) sign(text string) string {
	mac := hmac.New(sha256.New, g.history.voucherKey)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (g *Gateway) readVoucher(shown string) (v voucher, ok bool) {
	text, signature, _ := strings.Cut(shown, ".")
	if !hmac.Equal([]byte(signature), []byte(g.sign(text))) {
		return v, false
	}
	body, err := base64.RawURLEncoding.DecodeString(text)
	return v, err == nil && json.Unmarshal(body, &v) == nil
}

// ErrStranger means that an unknown credential may be one that a restore has forgotten. Its agent is to go on enforcing.
var ErrStranger = errors.New("this Drover was restored from a backup that does not know this agent; an admin can let it in with `drover stranger admit`")

// Doubt is for an agent whose credential no node has. It returns ErrStranger unless that means a deletion.
func (g *Gateway) Doubt(ctx context.Context, credential, shown, address string) error {
	if !g.history.restored {
		return nil
	}
	if v, ok := g.readVoucher(shown); ok {
		if listed, waiting, err := g.noteStranger(ctx, v, auth.Hash(credential), address); err != nil {
			return err
		} else if waiting {
			return ErrStranger
		} else if listed {
			return nil
		}
	}
	open, err := g.restoreOpen(ctx)
	if open {
		return ErrStranger
	}
	return err
}

// noteStranger lists the holder of a voucher, if that is from a time which a restore has lost, or is an
// older one for the credential that its node still has. Of several for one node, the latest voucher counts.
func (g *Gateway) noteStranger(ctx context.Context, v voucher, credential []byte, address string) (listed, waiting bool, err error) {
	err = g.db.Transact(ctx, func(tx *database.Tx) error {
		// A voucher has a server's time and a backup the database's, so there is some slack.
		noted := tx.Exec(`
			INSERT INTO strangers AS s (id, domain_id, name, credential_hash, vouched_at, address)
			SELECT @node , @domain , @name , @credential , @at , @address
			WHERE EXISTS (SELECT FROM restores WHERE backup_at - interval '1 minute' < @at AND (epoch > @epoch OR restored_at > @at ))
				OR EXISTS (SELECT FROM nodes WHERE id = @node AND credential_hash = @vouched ) AND @epoch < (SELECT epoch FROM installation)
			ON CONFLICT (id) DO UPDATE SET (name, credential_hash, vouched_at, address, seen_at, decided) =
				(excluded.name, excluded.credential_hash, excluded.vouched_at, excluded.address, now(), false)
			WHERE s.vouched_at < excluded.vouched_at OR s.vouched_at = excluded.vouched_at AND NOT s.decided AND s.seen_at < now() - interval '1 minute'`,
			map[string]any{"node": v.NodeID, "domain": v.DomainID, "name": v.Name, "credential": credential, "vouched": v.Credential, "at": v.At, "epoch": v.Epoch, "address": address})
		if noted.Error != nil {
			return noted.Error
		}
		if noted.RowsAffected > 0 {
			events.Wake(tx, v.DomainID)
		}
		return tx.Raw("SELECT count(*) > 0, count(*) FILTER (WHERE NOT decided) > 0 FROM strangers WHERE id = ? AND credential_hash = ?", v.NodeID, credential).Row().Scan(&listed, &waiting)
	})
	return listed, waiting, err
}
