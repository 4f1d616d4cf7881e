package auth

import (
	"fmt"
	"slices"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
)

// JoinTokens are the join tokens of a batch of enrolments, locked so that their uses are counted exactly.
type JoinTokens struct {
	byHash map[string]*models.Token
}

// LockJoinTokens locks those of the tokens that exist.
func LockJoinTokens(tx *database.Tx, secrets []string) (*JoinTokens, error) {
	hashes := make([][]byte, len(secrets))
	for i, secret := range secrets {
		hashes[i] = hashToken(secret)
	}
	var tokens []*models.Token
	err := tx.Raw("SELECT "+TokenSchema.Columns+" FROM tokens WHERE hash = ANY (?::bytea[]) AND kind = 'join' ORDER BY id FOR NO KEY UPDATE",
		database.Array(hashes)).Scan(&tokens).Error
	locked := &JoinTokens{byHash: map[string]*models.Token{}}
	for _, token := range tokens {
		locked.byHash[string(token.Hash)] = token
	}
	return locked, err
}

// Use spends one use of a token on an agent that asks for these tags.
func (j *JoinTokens) Use(secret string, asked []string) (models.Token, error) {
	token := j.byHash[string(hashToken(secret))]
	switch {
	case token == nil:
		return models.Token{}, models.Refuse(models.Unauthenticated, "the join token is wrong or revoked")
	case token.Expired:
		return models.Token{}, models.Refuse(models.Unauthenticated, "the join token has expired")
	case token.MaxUses > 0 && token.Uses >= token.MaxUses:
		return models.Token{}, models.Refuse(models.Unauthenticated, "the join token is used up: it admits %s", models.Count(token.MaxUses, "node"))
	}
	for _, tag := range asked {
		if !slices.Contains(token.Tags, tag) && !slices.Contains(token.AllowedTags, tag) && !slices.Contains(token.AllowedTags, anyTag) {
			return models.Token{}, models.Refuse(models.Forbidden, "the join token does not allow the tag %q", tag)
		}
	}
	token.Uses++
	return *token, nil
}

// Save stores the uses.
func (j *JoinTokens) Save(tx *database.Tx) error {
	for _, token := range j.byHash {
		if err := tx.Exec("UPDATE tokens SET uses = ?, last_used_at = now() WHERE id = ? AND uses <> ?", token.Uses, token.ID, token.Uses).Error; err != nil {
			return err
		}
	}
	return nil
}

// joinCommand returns the shell line that downloads the agent, checks it and installs it.
// The checksum comes with the line, from a page or an API that the person already
// trusts, so the download needs no trusted certificate.
func (s Site) joinCommand(token string) (string, error) {
	checksum, err := s.Checksum()
	if err != nil {
		return "", fmt.Errorf("read the agent for its checksum: %w", err)
	}
	flags := "-fsS"
	if s.OwnCertificate {
		flags += "k"
	}
	return fmt.Sprintf(`(f=$(mktemp) && trap 'rm -f "$f"' EXIT && curl %s -o "$f" %s && echo "%s  $f" | sha256sum -c --quiet && chmod +x "$f" && "$f" agent install --server %s --join-token %s)`,
		flags, spec.ShellQuote(s.URL+protocol.PathDownload+s.Platform), checksum, spec.ShellQuote(s.URL), token), nil
}
