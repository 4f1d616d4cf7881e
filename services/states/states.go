// Package states keeps templates and configurations, works out which nodes have
// which, and stores what the nodes report.
package states

import (
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
	"gorm.io/gorm"

	"drover/models"
	"drover/services/database"
	"drover/services/jobs"
	"drover/services/secrets"
)

// cachedContents is enough for every revision that is going out at one time.
const cachedContents = 64

// Service is the state manager.
type Service struct {
	db       *database.DB
	jobs     *jobs.Queue
	vault    *secrets.Vault
	answers  *database.Batch[reply, struct{}]
	reports  *database.Batch[delivery, int64]
	contents *lru.Cache[contentKey, []byte]
	loading  singleflight.Group
	// claims holds, by its content's hash, what a configuration claims if that is alike on every node.
	claims *lru.Cache[string, []claim]
}

// New returns the service.
func New(db *database.DB, queue *jobs.Queue, vault *secrets.Vault) *Service {
	contents, _ := lru.New[contentKey, []byte](cachedContents) // it fails only for a size below 1
	s := &Service{db: db, jobs: queue, vault: vault, contents: contents}
	s.claims, _ = lru.New[string, []claim](cachedClaims)
	s.reports = database.NewBatch(db, 500, s.storeReports)
	s.answers = database.NewBatch(db, 500, s.storeAnswers)
	return s
}

// Workers returns the service's background work.
func (s *Service) Workers() []jobs.Worker {
	return []jobs.Worker{
		{
			Task: jobs.SampleCompliance, Every: sampleInterval, Run: s.sample,
			Due: "SELECT domain_id FROM (" + unsampled + ") due",
		},
		{
			Task: jobs.RollOut, Every: jobs.SweepInterval, Run: jobs.Drain(s.db, s.rollOut),
			Due: "SELECT DISTINCT domain_id FROM rollouts WHERE " + rolloutDue,
		},
		s.overdueWorker(),
	}
}

// byName reads the definition with a name, in any letter case. Its id stays nil if there is none.
func byName[T any](tx *database.Tx, actor models.Actor, name string) (row T, err error) {
	err = tx.Take(&row, "domain_id = ? AND lower(name) = lower(?)", actor.DomainID, name).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		err = nil
	}
	return row, err
}
