package auth

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

// ProviderSessionLife is short, since groups are read only at sign-in.
const ProviderSessionLife = 12 * time.Hour

// SignInAs returns the secret of a session for someone whom the identity provider vouches for.
// It makes their user the first time, and takes their groups afresh each time.
func (s *Service) SignInAs(ctx context.Context, who models.Identity) (string, error) {
	var refusal error
	secret, err := changePeople(ctx, s, func(tx *database.Tx) (string, error) {
		refusal = nil
		user, err := readAccount(tx.DB, "issuer = ? AND subject = ? AND issuer <> ''", who.Issuer, who.Subject)
		if err == nil && user.ID == uuid.Nil {
			user, err = addIdentity(tx, who)
		}
		if err == nil {
			err = setGroups(tx, user, who.Groups)
		}
		if err != nil {
			return "", err
		}
		// What follows is refused after the commit: the groups that were lost must stay lost.
		if user.Disabled {
			refusal = models.Refuse(models.Forbidden, "the user %s is disabled", user.Name)
			return "", recordFailure(tx, user, "the user is disabled")
		}
		secret, err := startSession(tx, user, ProviderSessionLife, "Signed in through "+who.Issuer)
		if models.Refused(err, models.Forbidden) {
			refusal = err
			return "", recordFailure(tx, user, "the user has no role")
		}
		return secret, err
	})
	return secret, cmp.Or(err, refusal)
}

// addIdentity never joins an identity to a user who exists: a name or an e-mail address proves nothing.
func addIdentity(tx *database.Tx, who models.Identity) (account, error) {
	wish, err := spec.CleanUserName(strings.Join(strings.Fields(who.Name), "."))
	if err != nil || len(wish) > spec.MaxName-9 {
		wish = "user"
	}
	user := account{ID: uuid.New(), Name: wish, Issuer: who.Issuer}
	if taken, err := readAccount(tx.DB, "name = ?", wish); err != nil {
		return user, err
	} else if taken.ID != uuid.Nil || wish == "user" {
		user.Name += "-" + user.ID.String()[:8]
	}
	return user, tx.Exec("INSERT INTO users (id, name, issuer, subject, created_by) VALUES ( ?, ?, ?, ?, ?)", user.ID, user.Name, who.Issuer, who.Subject, who.Issuer).Error
}

// setGroups stores a user's groups, and records each role that this changes.
func setGroups(tx *database.Tx, user account, groups []string) error {
	type held struct {
		DomainID uuid.UUID
		Role     spec.Role
	}
	var before, after []held
	column := make(models.Strings, len(groups))
	for i, group := range groups {
		column[i] = models.Text(group, 4*spec.MaxNodeName)
	}
	const read = "SELECT domain_id, role FROM roles WHERE user_id = ?"
	if err := tx.Raw(read, user.ID).Scan(&before).Error; err != nil {
		return err
	}
	if err := tx.Exec("UPDATE users SET groups = ? WHERE id = ?", column, user.ID).Error; err != nil {
		return err
	}
	if err := tx.Raw(read, user.ID).Scan(&after).Error; err != nil {
		return err
	}
	changes := map[uuid.UUID][2]spec.Role{}
	for side, roles := range [][]held{before, after} {
		for _, h := range roles {
			change := changes[h.DomainID]
			change[side] = h.Role
			changes[h.DomainID] = change
		}
	}
	actor := user.actor(tx.Context())
	for domainID, change := range changes {
		kind, message := "role.granted", fmt.Sprintf("Their groups gave %s the role %s", user.Name, change[1])
		if change[0] == change[1] {
			continue
		} else if change[1] == "" {
			kind, message = "role.revoked", fmt.Sprintf("Their groups no longer give %s the role %s", user.Name, change[0])
		}
		event, err := roleEvent(kind, message, user.ID, user.Name, change[0], change[1])
		if actor.DomainID = domainID; err == nil {
			err = events.Record(tx, event.By(actor))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
