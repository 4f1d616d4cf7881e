// Package auth says who is calling: users, roles, tokens, sign-in links, sessions and domains.
package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
)

// Site is what a token's holder needs to know about the server.
type Site struct {
	// URL is where people and agents reach it.
	URL string
	// OwnCertificate says that the server's certificate is from Drover's authority, which curl does not know.
	OwnCertificate bool
	// Platform and Checksum describe the agent that the server offers for download.
	Platform string
	Checksum func() (string, error)
}

// Service issues and checks tokens.
type Service struct {
	db       *database.DB
	site     Site
	requests requests
	rates    rates
	// hashing holds a place for each password that is being hashed.
	hashing chan struct{}
}

// New returns the service.
func New(db *database.DB, site Site) *Service {
	return &Service{db: db, site: site, requests: requests{open: map[*request]models.Actor{}}, hashing: make(chan struct{}, maxHashes)}
}

// URL is where people and agents reach the server.
func (s *Service) URL() string { return s.site.URL }

// Hash returns what is stored of a secret. Secrets are random, so a fast hash is enough.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func hashToken(token string) []byte {
	secret, _ := protocol.SplitToken(token)
	return Hash(secret)
}

// The prefixes tell people, and scanners for leaked secrets, what they are looking at.
var prefixes = map[spec.TokenKind]string{spec.TokenAPI: "dra_", spec.TokenJoin: "drj_", spec.TokenLink: "drl_", spec.TokenSession: "drs_"}

// issue stores a token that lasts for life, or for ever if that is zero, and returns its secret.
func issue(tx *database.Tx, token *models.Token, life time.Duration) (string, error) {
	var expiry struct{ At *time.Time }
	err := tx.Raw(`SELECT LEAST(now() + make_interval(secs => NULLIF(?::float8, 0)), (SELECT expires_at FROM tokens WHERE id = ?)) AS at`,
		life.Seconds(), token.ParentID).Scan(&expiry).Error
	if err != nil {
		return "", err
	}
	secret := prefixes[token.Kind] + rand.Text()
	token.ID, token.Hash, token.ExpiresAt = uuid.New(), Hash(secret), expiry.At
	token.Permissions = append(models.Strings{}, token.Permissions...)
	token.Tags = append(models.Strings{}, token.Tags...)
	token.AllowedTags = append(models.Strings{}, token.AllowedTags...)
	return secret, tx.Create(token).Error
}

// pinned returns a token's secret with the fingerprints by which its holder knows the server.
func pinned(tx *database.Tx, secret string) (string, error) {
	var trusted models.Strings
	err := tx.Raw("SELECT trusted FROM authority_fingerprints").Row().Scan(&trusted)
	return protocol.PinToken(secret, trusted), err
}

const unexpired = "(expires_at IS NULL OR expires_at > now())"

func permissionsOf(token models.Token) []spec.Permission {
	permissions := make([]spec.Permission, len(token.Permissions))
	for i, p := range token.Permissions {
		permissions[i] = spec.Permission(p)
	}
	return permissions
}

func permissionColumn(permissions []spec.Permission) models.Strings {
	column := make(models.Strings, len(permissions))
	for i, p := range permissions {
		column[i] = string(p)
	}
	return column
}
