package secrets

import (
	"drover/models"
	"drover/services/database"
)

// Begin makes the next authority, which signs nothing yet. The caller has checked its own permission.
func (a *Authority) Begin(tx *database.Tx, actor models.Actor) error {
	certificate, plain, err := newAuthority()
	if err != nil {
		return err
	}
	sealed, err := a.MasterKey.Seal(tx, successorsKey.Of(), plain)
	if err != nil {
		return err
	}
	return move(tx, "the authority is being rotated already: finish that, or abort it", `
		UPDATE installation SET (next_ca_certificate, next_ca_sealed_key, next_ca_at, next_ca_by) = ( ?, ?, now(), ?) WHERE next_ca_at IS NULL`,
		certificate, sealed, actor.Name)
}

const (
	notRotating = "the authority is not being rotated"
	endRotation = "(next_ca_certificate, next_ca_sealed_key, next_ca_at, next_ca_by) = (NULL, NULL, NULL, '') WHERE next_ca_at IS NOT NULL"
)

// Finish has the next authority take over, and destroys the key of the present one.
func (*Authority) Finish(tx *database.Tx) error {
	return move(tx, notRotating, `UPDATE installation SET ca_certificate = next_ca_certificate, ca_sealed_key = next_ca_sealed_key,
		former_cas = former_cas || encode(sha256(ca_certificate), 'hex'), `+endRotation)
}

// Abort destroys the next authority.
func (*Authority) Abort(tx *database.Tx) error {
	return move(tx, notRotating, "UPDATE installation SET former_cas = former_cas || encode(sha256(next_ca_certificate), 'hex'), "+endRotation)
}

func move(tx *database.Tx, refusal, statement string, args ...any) error {
	result := tx.Exec(statement, args...)
	if result.Error == nil && result.RowsAffected == 0 {
		return models.Refuse(models.Conflict, "%s", refusal)
	}
	tx.Hint(authorityTopic)
	return result.Error
}
