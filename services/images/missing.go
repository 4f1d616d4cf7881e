package images

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"gorm.io/gorm"

	"drover/models"
	"drover/services/database"
)

const missingReason = "its file is not in the server's folder of images, as after a restore; copy it there, or upload it again under this name"

// asFound is readings in which a ready image whose file this server lacks is missing.
func (s *Service) asFound(db *gorm.DB, actor models.Actor) (*gorm.DB, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sums := []string{}
	for _, entry := range entries {
		if sum, ok := strings.CutSuffix(entry.Name(), imageSuffix); ok && isSum(sum) {
			sums = append(sums, sum)
		}
	}
	return db.Table(`(
		SELECT id, domain_id, name, kind, sha256, bytes, total_bytes, url, used_by, created_by, created_at,
			CASE WHEN lost THEN ? ELSE state END AS state, CASE WHEN lost THEN ? ELSE reason END AS reason
		FROM (?) i, LATERAL (SELECT state = ? AND sha256 <> ALL (?::text[]) AS lost) file) AS images`,
		models.ImageMissing, missingReason, readings(db, actor), models.ImageReady, database.Array(sums)), nil
}

// has reports whether the folder holds the file with a checksum.
func (s *Service) has(sum string) bool {
	_, err := os.Stat(s.path(sum))
	return err == nil
}
