package policies

import (
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
)

// entry is a policy with its model, ready to be frozen.
type entry struct {
	models.Policy
	Model models.FrozenModel `gorm:"serializer:json"`
	// waited says that it was too full for a node which nothing else took.
	waited bool
}

// table is a domain's policies, in order. Its methods decide, and touch no database.
type table []*entry

func readTable(db *gorm.DB, actor models.Actor) (t table, err error) {
	err = db.Raw(`
		SELECT p.*, json_build_object('id', m.id, 'name', m.name, 'version', m.version, 'description', m.spec->>'description', 'steps', m.steps) AS model
		FROM policy_readings p JOIN models m ON m.id = p.model_id WHERE p.domain_id = ? ORDER BY p.position`, actor.DomainID).Scan(&t).Error
	return t, err
}

// candidate is an unbound node.
type candidate struct {
	models.NodeRef
	Tags models.Strings
}

// tagsFit reports whether a node has the tags that a policy asks for. Only a default policy asks for none.
func tagsFit(p spec.Policy, tags models.Strings) bool {
	if p.Match == spec.MatchAny && len(p.Tags) > 0 {
		return tags.HasAny(p.Tags)
	}
	return tags.HasAll(p.Tags)
}

// divide returns those of a policy's tags that a node has, and those that it lacks.
func divide(p spec.Policy, tags []string) (has, lacks []string) {
	has, lacks = []string{}, []string{}
	for _, tag := range p.Tags {
		if slices.Contains(tags, tag) {
			has = append(has, tag)
		} else {
			lacks = append(lacks, tag)
		}
	}
	return has, lacks
}

// fitReason says why a policy fits a node.
func fitReason(p spec.Policy, tags []string) string {
	if has, _ := divide(p, tags); len(has) > 0 {
		return "tagged " + strings.Join(has, " and ")
	}
	return "the default takes any node"
}

// placement gives a node to a policy, under a number.
type placement struct {
	node   candidate
	policy *entry
	number int
}

// place gives each node in turn to the first policy that fits it and has room, and counts it there.
func (t table) place(nodes []candidate) (placed []placement) {
	for _, node := range nodes {
		var full []*entry
		for _, e := range t {
			if !e.Enabled() || !tagsFit(e.Spec, node.Tags) {
				continue
			}
			if e.Full() {
				full = append(full, e)
				continue
			}
			e.Bound++
			e.Counter++
			placed, full = append(placed, placement{node, e, e.Counter}), nil
			break
		}
		for _, e := range full {
			e.waited = true
		}
	}
	return placed
}

func (t table) waitedFor() (ids []uuid.UUID) {
	for _, e := range t {
		if e.waited {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// bindings sums placements up by policy, in the table's order.
func bindings(placed []placement) []models.Binding {
	taken := map[*entry][]models.NodeRef{}
	var order []*entry
	for _, p := range placed {
		if taken[p.policy] == nil {
			order = append(order, p.policy)
		}
		taken[p.policy] = append(taken[p.policy], p.node.NodeRef)
	}
	slices.SortFunc(order, func(a, b *entry) int { return a.Position - b.Position })
	all := make([]models.Binding, len(order))
	for i, e := range order {
		all[i] = models.Binding{Policy: e.Name, Model: e.Model.Name, Steps: e.Model.Steps, Nodes: models.ReachOf(taken[e])}
	}
	return all
}
