package nodes

import (
	"context"
	"encoding/binary"
	"math"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

const (
	// EveryNode is the tag under which the tallies count all nodes.
	EveryNode = "*"
	// In a domain of more than largeDomain nodes, the total of a list is estimated from sampleSize of them.
	largeDomain = spec.MaxSelected
	sampleSize  = 1000
)

// TallyColumns sums a tally's rows by a column of compliance readings, into a models.Tally.
func TallyColumns(column string) string {
	return database.Sum(column+" = 'Compliant'") + " AS compliant, " + database.Sum(column+" = 'NotCompliant'") + " AS not_compliant, " +
		database.Sum(column+" = 'Failed'") + " AS failed, " + database.Sum(column+" = 'Unknown'") + " AS unknown"
}

var fleetColumns = TallyColumns("compliance") + ", " + database.Sum("online") + " AS online, " + database.Sum("enrolled AND NOT online") + " AS offline, " +
	database.Sum("overdue") + " AS overdue, " + database.Sum("restless") + " AS restless"

func counts(db *gorm.DB, actor models.Actor) *gorm.DB {
	return query.InDomain(db, "node_counts", actor)
}

// Size returns how many nodes the domain has, for services that have checked their own permission.
func Size(db *gorm.DB, actor models.Actor) (size int, err error) {
	err = counts(db, actor).Where("tag = ?", EveryNode).Select(database.Sum("true")).Scan(&size).Error
	return size, err
}

// Fleet counts the domain's nodes.
func (s *Service) Fleet(ctx context.Context, actor models.Actor) (fleet models.Fleet, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return fleet, err
	}
	db := s.db.Read(ctx)
	paused := pausesInForce(db, actor.DomainID).Select("count(DISTINCT node_id)")
	err = counts(db, actor).Where("tag = ?", EveryNode).Select(fleetColumns+", (?) AS paused", paused).Scan(&fleet).Error
	return fleet, err
}

// Groups counts the nodes of the limit most used tags, for a map too large for one cell a node.
func (s *Service) Groups(ctx context.Context, actor models.Actor, limit int) (groups []models.Group, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	tags, err := s.CommonTags(ctx, actor)
	if err != nil {
		return nil, err
	}
	// The nodes without tags are a group like any other.
	tags = append([]string{""}, tags[:min(len(tags), limit)]...)
	err = counts(s.db.Read(ctx), actor).Where("tag = ANY (?::text[])", database.Array(tags)).Select("tag, " + fleetColumns).
		Group("tag").Having("sum(nodes) > 0").Order("sum(nodes) DESC, tag").Limit(limit).Scan(&groups).Error
	return groups, err
}

// tallied has the filters that the tallies answer, beside one tag.
var tallied = query.Schema{Fields: []query.Field{
	query.Choice("compliance", "compliance", Statuses...),
	query.Flag("online", "online"), query.Flag("enrolled", "enrolled"), query.Flag("overdue", "overdue"), query.Flag("restless", "restless"),
}}

// gauged returns the schema with a way to total a list that does not read every node of a large domain.
func gauged(schema query.Schema, db *gorm.DB, actor models.Actor) query.Schema {
	schema.Gauge = func(matching *gorm.DB, filter query.Filter) (g query.Gauge, err error) {
		size, err := Size(db, actor)
		if err != nil || size <= largeDomain {
			return g, err
		}
		g.Of = int64(size)
		if rows := inTallies(db, actor, filter); rows != nil {
			g.Exact, err = true, rows.Select(database.Sum("true")).Scan(&g.Matching).Error
		} else {
			g.Matching, err = estimate(matching, float64(sampleSize)/float64(size))
		}
		return g, err
	}
	return schema
}

// inTallies returns the rows of the tallies that count what a filter matches, or nil if they cannot tell.
func inTallies(db *gorm.DB, actor models.Actor, filter query.Filter) *gorm.DB {
	rest, tags := filter.Take("tag")
	tag, err := EveryNode, error(nil)
	if len(tags) > 0 {
		// Several do not make one tag.
		tag, err = spec.CleanTag(strings.Join(tags, ","))
	}
	if err != nil || rest.Typed() {
		return nil
	}
	condition, err := tallied.Condition(rest)
	if err != nil {
		return nil
	}
	return counts(db, actor).Where("tag = ?", tag).Where(condition)
}

// estimate counts a share of the rows, and rounds to two digits. Ids are random, so the lowest are a fair sample.
func estimate(matching *gorm.DB, share float64) (int64, error) {
	var bound uuid.UUID
	binary.BigEndian.PutUint32(bound[:], uint32(share*math.MaxUint32))
	var hits int64
	if err := matching.Where("id < ?", bound).Count(&hits).Error; err != nil || hits == 0 {
		return 0, err
	}
	total := float64(hits) / share
	unit := math.Pow(10, math.Floor(math.Log10(total))-1)
	return int64(math.Round(total/unit) * unit), nil
}
