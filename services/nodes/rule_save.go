package nodes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/expr"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// MaxRules is how many tag rules a domain holds.
const MaxRules = 1000

// SaveRule stores a tag rule, and retags the nodes at once. The change reaches
// those that gain a tag, and leaves those that lose one.
func (s *Service) SaveRule(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Tag]) (change models.Change, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return change, err
	}
	r, err := cleanRule(edit.Name, edit.Spec)
	if err != nil {
		return change, err
	}
	edit.Name, edit.Spec = r.Name, r.Spec
	if change, err = events.Define(tx, actor, ruleKind, edit); err != nil || change.Action == models.Unchanged {
		return change, err
	}
	r.ID = change.ID
	ruled, err := s.enforce(tx, actor, r)
	faults := map[string][]models.NodeRef{}
	for _, v := range ruled {
		faults[v.after.fault] = append(faults[v.after.fault], v.node)
	}
	change.Reaches, change.Leaves = ruled.reach(revision.gained), ruled.reach(revision.lost)
	for _, group := range groupFaults(faults) {
		change.Warnings = append(change.Warnings, fmt.Sprintf("The rule fails on %s, such as %s, and leaves the tag off there: %s.",
			models.Count(group.Nodes.Total, "node"), group.Nodes.Nodes[0].Name, group.Message))
	}
	return change, err
}

var ruleKind = events.Kind{Name: models.KindTag, Noun: "tag", Table: "tag_rules", Limit: MaxRules}

// CheckRule returns the faults that saving a rule would.
func CheckRule(edit models.Edit[spec.Tag]) error {
	_, err := cleanRule(edit.Name, edit.Spec)
	return err
}

func cleanRule(name string, in spec.Tag) (*rule, error) {
	var errs spec.Errors
	name, err := spec.CleanName(name)
	if err == nil {
		name, err = spec.CleanTag(name)
	}
	errs.Nest("name", err)
	r := &rule{Name: name, Spec: spec.Tag{Description: models.Description(in.Description), Rule: strings.TrimSpace(in.Rule), Value: strings.TrimSpace(in.Value)}}
	if r.Spec.Rule+r.Spec.Value == "" {
		errs.Add("rule", "a rule or a value is required, such as facts.cpus >= 8")
	}
	errs.Nest("", r.compile())
	return r, errs.Err()
}

// enforce applies one stored rule to the whole domain. Only the nodes that it
// changes are locked: one whose facts are changing meanwhile is due, and is judged again.
func (s *Service) enforce(tx *database.Tx, actor models.Actor, r *rule) (ruling, error) {
	ids, err := allIDs(tx.DB, actor)
	if err != nil {
		return nil, err
	}
	ruled, err := weigh(tx.DB, []*rule{r}, ids)
	if err != nil {
		return nil, err
	}
	ids = ids[:0]
	for _, v := range ruled {
		ids = append(ids, v.node.ID)
	}
	states, err := Lock(tx, ids)
	if err != nil {
		return nil, err
	}
	ruled = slices.DeleteFunc(ruled, func(v revision) bool { return states[v.node.ID] == nil })
	if err := ruled.store(tx, actor); err != nil {
		return nil, err
	}
	return ruled, s.markDue(tx, actor.DomainID, ruled.retagged())
}

func allIDs(db *gorm.DB, actor models.Actor) (ids []uuid.UUID, err error) {
	err = db.Raw("SELECT id FROM nodes WHERE domain_id = ?", actor.DomainID).Scan(&ids).Error
	return ids, err
}

// TryRule evaluates a rule on every node, and changes and locks nothing.
func (s *Service) TryRule(ctx context.Context, actor models.Actor, name string, in spec.Tag) (trial models.RuleTrial, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return trial, err
	}
	r, err := cleanRule(cmp.Or(strings.TrimSpace(name), "tag"), in)
	if err != nil {
		return trial, err
	}
	ids, err := allIDs(s.db.Read(ctx), actor)
	if err != nil {
		return trial, err
	}
	sum := newVerdicts()
	err = eachSubject(s.db.Read(ctx), ids, func(node models.NodeRef, subject *expr.Subject) {
		if ctx.Err() == nil {
			sum.add(node, r.judge(subject))
		}
	})
	return sum.trial(len(ids)), cmp.Or(err, ctx.Err())
}

// RuleOutcome is what a saved rule has made of the nodes. Unlike TryRule, it reads no facts and evaluates nothing.
func (s *Service) RuleOutcome(ctx context.Context, actor models.Actor, ruleID uuid.UUID) (outcome models.RuleTrial, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return outcome, err
	}
	db := s.db.Read(ctx)
	var rows []struct {
		models.NodeRef
		Tags  models.Strings
		Fault string
	}
	err = db.Raw(`
		SELECT n.id, n.name, COALESCE(f.message, '') AS fault,
			ARRAY(SELECT tag FROM node_tags WHERE node_id = n.id AND source = 'rule' AND given_by = r.name) AS tags
		FROM tag_rules r JOIN nodes n USING (domain_id) LEFT JOIN rule_faults f ON (f.node_id, f.rule_id) = (n.id, r.id)
		WHERE r.id = ? AND r.domain_id = ?`, ruleID, actor.DomainID).Scan(&rows).Error
	sum := newVerdicts()
	for _, row := range rows {
		sum.add(row.NodeRef, verdict{row.Tags, row.Fault})
	}
	return sum.trial(len(rows)), err
}

// verdicts sums up what one rule makes of many nodes.
type verdicts struct {
	matches []models.NodeRef
	counts  map[string]int
	faults  map[string][]models.NodeRef
}

func newVerdicts() *verdicts {
	return &verdicts{counts: map[string]int{}, faults: map[string][]models.NodeRef{}}
}

func (s *verdicts) add(node models.NodeRef, v verdict) {
	if s.faults[v.fault] = append(s.faults[v.fault], node); len(v.tags) > 0 {
		s.matches = append(s.matches, node)
	}
	for _, tag := range v.tags {
		s.counts[tag]++
	}
}

func (s *verdicts) trial(nodes int) models.RuleTrial {
	trial := models.RuleTrial{Nodes: nodes, Matches: models.ReachOf(s.matches), Tags: []models.TagCount{}, Faults: groupFaults(s.faults)}
	for _, tag := range commonest(s.counts, models.MaxReach, func(n int) int { return n }) {
		trial.Tags = append(trial.Tags, models.TagCount{Name: tag, Nodes: s.counts[tag]})
	}
	return trial
}

// groupFaults returns the few most common faults. The empty one is no fault.
func groupFaults(faults map[string][]models.NodeRef) []models.FaultGroup {
	const few = 5
	delete(faults, "")
	groups := []models.FaultGroup{}
	for _, message := range commonest(faults, few, func(nodes []models.NodeRef) int { return len(nodes) }) {
		groups = append(groups, models.FaultGroup{Message: message, Nodes: models.ReachOf(faults[message])})
	}
	return groups
}

func commonest[V any](groups map[string]V, limit int, size func(V) int) []string {
	keys := slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(size(groups[b])-size(groups[a]), cmp.Compare(a, b)) })
	return keys[:min(limit, len(keys))]
}

// DeleteRule removes a tag rule that no policy or configuration relies on, and takes its tags off the nodes.
func (s *Service) DeleteRule(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemoveRule)
}

// RemoveRule is DeleteRule within a transaction. It returns the nodes that this leaves.
func (s *Service) RemoveRule(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	left := models.ReachOf(nil)
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	r, err := query.Get[rule](query.InDomain(tx.DB, "tag_rules", actor), "tag rule", ref)
	if err != nil {
		return left, err
	}
	err = query.Unused(query.InDomain(tx.DB, "tag_uses", actor).Where("split_part(tag, ':', 1) = ? AND (tag <> ?) = ?", r.Name, r.Name, r.Spec.Value != ""), "tag "+r.Name)
	if err != nil {
		return left, err
	}
	ruled, err := s.enforce(tx, actor, &rule{ID: r.ID, Name: r.Name})
	if err != nil {
		return left, err
	}
	left = ruled.reach(revision.lost)
	return left, events.Undefine(tx, actor, ruleKind, r.ID, r.Name, r.Spec)
}

// ExportRules returns every tag rule, by name.
func (s *Service) ExportRules(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Tag], error) {
	return query.Definitions[spec.Tag](tx.DB, "tag_rules", actor)
}
