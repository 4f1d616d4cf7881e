// Package backup puts the database and its master key in one file, loads such a file,
// and keeps a restored database from turning the fleet back.
package backup

import (
	"context"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
)

// Interrupter is an earlier service's part in a restore: it stops the work of one domain that may have been done since the backup.
type Interrupter func(*database.Tx, models.Actor) ([]models.Interruption, error)

// Service tells of backups, and sees a restore through to its resume.
type Service struct {
	db           *database.DB
	nodes        *nodes.Service
	interrupters []Interrupter
}

// New returns the service.
func New(db *database.DB, nodes *nodes.Service, interrupters ...Interrupter) *Service {
	return &Service{db, nodes, interrupters}
}

// Safety says when the database was last backed up and restored.
func (s *Service) Safety(ctx context.Context, actor models.Actor) (models.Safety, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Safety{}, err
	}
	safety, err := readSafety(s.db.Read(ctx))
	if safety.Backup != nil && !actor.Can(spec.PermitSystem) {
		safety.Backup.Host, safety.Backup.File = "", ""
	}
	return safety, err
}

func readSafety(db *gorm.DB) (models.Safety, error) {
	var row struct {
		Epoch   int64
		Backup  *models.Backup  `gorm:"serializer:json"`
		Restore *models.Restore `gorm:"serializer:json"`
	}
	err := db.Raw(`
		SELECT epoch, (SELECT to_json(b) FROM last_backup b) AS backup, (SELECT to_json(r) FROM restores r ORDER BY epoch DESC LIMIT 1) AS restore
		FROM installation`).Scan(&row).Error
	return models.Safety(row), err
}
