package nodes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/expr"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

const (
	// MaxRuleTags is how many tags one rule gives one node.
	MaxRuleTags = 32
	// ruleChunk is how many nodes' facts are in memory at once.
	ruleChunk    = 500
	maxRuleFault = 500
)

// rule is a tag rule, ready to run. One with neither expression gives nothing, which is how a rule is withdrawn.
type rule struct {
	ID      uuid.UUID
	Name    string
	Spec    spec.Tag `gorm:"serializer:json"`
	Version int

	condition *expr.Condition
	value     *expr.Words
}

func (r *rule) compile() error {
	var errs spec.Errors
	var err error
	if r.Spec.Rule != "" {
		r.condition, err = expr.NewCondition(r.Spec.Rule)
		errs.Nest("rule", err)
	}
	if r.Spec.Value != "" {
		r.value, err = expr.NewWords(r.Spec.Value)
		errs.Nest("value", err)
	}
	return errs.Err()
}

var notInTags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\p{L}\p{M}\p{N}_.:=/+-]+`) })

// tags returns what the rule gives a node, in order.
func (r *rule) tags(node *expr.Subject) ([]string, error) {
	if r.condition != nil {
		if holds, err := r.condition.Holds(node); !holds {
			return nil, err
		} else if r.value == nil {
			return []string{r.Name}, nil
		}
	}
	if r.value == nil {
		return nil, nil
	}
	words, err := r.value.Of(node)
	if err != nil {
		return nil, err
	}
	var tags []string
	for _, word := range words {
		if word = strings.Trim(notInTags().ReplaceAllString(word, "-"), "-"); word == "" {
			continue
		}
		tag, err := spec.CleanTag(r.Name + ":" + word)
		if err != nil {
			return nil, err
		}
		tags = append(tags, tag)
	}
	slices.Sort(tags)
	if tags = slices.Compact(tags); len(tags) > MaxRuleTags {
		return nil, fmt.Errorf("it gives %d tags, and the limit is %d", len(tags), MaxRuleTags)
	}
	return tags, nil
}

// verdict is what one rule makes of one node.
type verdict struct {
	tags  []string
	fault string
}

func (r *rule) judge(node *expr.Subject) verdict {
	tags, err := r.tags(node)
	// A node that is declared or being made has no facts yet, which is no fault of the rule's.
	if err != nil && node.Described() {
		return verdict{fault: models.Text(err.Error(), maxRuleFault)}
	}
	return verdict{tags: tags}
}

// eachSubject visits nodes as rules see them.
func eachSubject(db *gorm.DB, ids []uuid.UUID, visit func(models.NodeRef, *expr.Subject)) error {
	for chunk := range slices.Chunk(ids, ruleChunk) {
		var rows []struct {
			models.NodeRef
			Facts spec.Values `gorm:"serializer:json"`
		}
		err := db.Raw("SELECT n.id, n.name, COALESCE(f.facts, '{}') AS facts FROM nodes n LEFT JOIN node_facts f ON f.node_id = n.id WHERE n.id = ANY (?::uuid[])",
			database.Array(chunk)).Scan(&rows).Error
		if err != nil {
			return err
		}
		for _, row := range rows {
			visit(row.NodeRef, expr.NewSubject(spec.Values{"name": spec.StringValue(row.Name)}, row.Facts))
		}
	}
	return nil
}

// ApplyRules brings the tags of locked nodes into line with their facts. The
// nodes are due, and the caller follows or edits the definitions.
func ApplyRules(tx *database.Tx, domainID uuid.UUID, ids []uuid.UUID) error {
	if len(ids) == 0 {
		return nil
	}
	var rules []*rule
	if err := tx.Raw("SELECT * FROM tag_rules WHERE domain_id = ? ORDER BY name", domainID).Scan(&rules).Error; err != nil || len(rules) == 0 {
		return err
	}
	for _, r := range rules {
		if err := r.compile(); err != nil {
			return fmt.Errorf("the stored tag rule %s: %w", r.Name, err)
		}
	}
	ruling, err := weigh(tx.DB, rules, ids)
	if err != nil {
		return err
	}
	return ruling.store(tx, models.System(domainID))
}

type ruledKey struct{ NodeID, RuleID uuid.UUID }

// revision is a verdict that differs from the stored one.
type revision struct {
	node          models.NodeRef
	rule          *rule
	before, after verdict
}

// ruling is every revision that some rules call for, with those of one node together.
type ruling []revision

func weigh(db *gorm.DB, rules []*rule, ids []uuid.UUID) (ruling, error) {
	ruleIDs := make([]uuid.UUID, len(rules))
	for i, r := range rules {
		ruleIDs[i] = r.ID
	}
	var rows []struct {
		NodeID, RuleID uuid.UUID
		Tags           models.Strings
		Fault          string
	}
	err := db.Raw(`
		SELECT t.node_id, r.id AS rule_id, array_agg(t.tag ORDER BY t.tag COLLATE "C") AS tags, '' AS fault
		FROM node_tags t JOIN tag_rules r ON r.name = t.given_by
		WHERE t.source = 'rule' AND t.node_id = ANY (?::uuid[]) AND r.id = ANY (?::uuid[]) GROUP BY 1, 2
		UNION ALL
		SELECT node_id, rule_id, '{}', message FROM rule_faults WHERE node_id = ANY (?::uuid[]) AND rule_id = ANY (?::uuid[])`,
		database.Array(ids), database.Array(ruleIDs), database.Array(ids), database.Array(ruleIDs)).Scan(&rows).Error
	if err != nil {
		return nil, err
	}
	stored := make(map[ruledKey]verdict, len(rows))
	for _, row := range rows {
		stored[ruledKey{row.NodeID, row.RuleID}] = verdict{row.Tags, row.Fault}
	}
	var revisions ruling
	err = eachSubject(db, ids, func(node models.NodeRef, subject *expr.Subject) {
		for _, r := range rules {
			before, after := stored[ruledKey{node.ID, r.ID}], r.judge(subject)
			if before.fault != after.fault || !slices.Equal(before.tags, after.tags) {
				revisions = append(revisions, revision{node, r, before, after})
			}
		}
	})
	return revisions, err
}

func (v revision) gained() []string { return without(v.after.tags, v.before.tags) }
func (v revision) lost() []string   { return without(v.before.tags, v.after.tags) }

func without(tags, others []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return slices.Contains(others, tag) })
}

// reach returns the nodes that gain, or those that lose, a tag.
func (r ruling) reach(tags func(revision) []string) models.Reach {
	var found []models.NodeRef
	for _, v := range r {
		if len(tags(v)) > 0 {
			found = append(found, v.node)
		}
	}
	return models.ReachOf(found)
}

// retagged returns the nodes whose tags change.
func (r ruling) retagged() (ids []uuid.UUID) {
	for _, v := range r {
		if !slices.Equal(v.before.tags, v.after.tags) {
			ids = append(ids, v.node.ID)
		}
	}
	return slices.Compact(ids)
}

// store writes the ruling on locked nodes.
func (r ruling) store(tx *database.Tx, actor models.Actor) error {
	if len(r) == 0 {
		return nil
	}
	type row struct {
		NodeID uuid.UUID `json:"node_id"`
		RuleID uuid.UUID `json:"rule_id"`
		Rule   string    `json:"rule"`
		Gained []string  `json:"gained"`
		Lost   []string  `json:"lost"`
		Fault  string    `json:"fault"`
	}
	rows := make([]row, len(r))
	for i, v := range r {
		rows[i] = row{v.node.ID, v.rule.ID, v.rule.Name, v.gained(), v.lost(), v.after.fault}
	}
	err := tx.Exec(`
		WITH given AS (
			SELECT * FROM json_to_recordset(?::json) AS g (node_id uuid, rule_id uuid, rule text, gained text[], lost text[], fault text)
		), gained AS (
			INSERT INTO node_tags (node_id, tag, source, given_by) SELECT node_id, unnest(gained), 'rule', rule FROM given
		), lost AS (
			DELETE FROM node_tags t USING given g, unnest(g.lost) gone WHERE (t.node_id, t.tag, t.source) = (g.node_id, gone, 'rule')
		), mended AS (
			DELETE FROM rule_faults f USING given g WHERE (f.node_id, f.rule_id) = (g.node_id, g.rule_id) AND g.fault = ''
		)
		INSERT INTO rule_faults SELECT node_id, rule_id, fault FROM given WHERE fault <> ''
		ON CONFLICT (node_id, rule_id) DO UPDATE SET message = excluded.message`, database.JSON(rows)).Error
	if err != nil {
		return err
	}
	ids := r.retagged()
	if err := copyTags(tx, ids); err != nil {
		return err
	}
	if err := Notify(tx, ids); err != nil {
		return err
	}
	return events.Record(tx, r.events(actor)...)
}

func (r ruling) events(actor models.Actor) (lines []models.Event) {
	var gained, lost []string
	for i, v := range r {
		if v.after.fault != "" {
			lines = append(lines, models.Event{Level: models.Warning, Kind: "tag.failed", Message: "Not tagged " + v.rule.Name + ", because its rule fails: " + v.after.fault}.
				About(v.rule.ID, v.rule.Name).On(v.node).By(actor))
		}
		gained, lost = append(gained, v.gained()...), append(lost, v.lost()...)
		if last := i == len(r)-1 || r[i+1].node != v.node; last && len(gained)+len(lost) > 0 {
			lines = append(lines, models.Event{Kind: "node.tagged", Message: tagMessage(gained, lost) + ", by rule"}.On(v.node).By(actor))
			gained, lost = nil, nil
		}
	}
	return lines
}
