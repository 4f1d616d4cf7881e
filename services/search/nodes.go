package search

import (
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/services/query"
)

const (
	// mostCandidates is how many of the nodes that have the words are ranked, beside the first whose names begin with them.
	mostCandidates = 50
	// shortestHardware keeps a word such as "db" from finding addresses that happen to have those digits.
	shortestHardware = 4
)

// candidates returns, by the indexes, the few nodes that are worth ranking for some words.
func candidates(db *gorm.DB, actor models.Actor, words string) (ids []uuid.UUID, err error) {
	nodes := func() *gorm.DB { return query.InDomain(db, "nodes", actor).Select("id") }
	named, built, serials := nodes(), nodes().Joins("JOIN node_facts ON node_id = id"), db.Where("false")
	for word := range strings.FieldsSeq(words) {
		named, built = named.Where(query.Holds("words", word)), built.Where(query.Holds("words || hardware", word))
		if len(word) >= shortestHardware {
			serials = serials.Or(query.Holds("hardware", word))
		}
	}
	err = db.Raw("(?) UNION (?) UNION (?) UNION (?) UNION (?)",
		nodes().Where("lower(name) >= ?", words).Order("lower(name), id").Limit(PerKind),
		nodes().Where("physical_id <> '' AND physical_id >= ?", words).Order("physical_id").Limit(1),
		nodes().Where(query.ShortID("id", words)),
		named.Limit(mostCandidates), built.Where(serials).Limit(mostCandidates)).Scan(&ids).Error
	return ids, err
}
