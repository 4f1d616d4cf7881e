package policies

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/query"
)

// Why explains how a node stands with each policy.
func (s *Service) Why(ctx context.Context, actor models.Actor, nodeRef string) (why models.Why, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return why, err
	}
	db := s.db.Read(ctx)
	node, err := nodes.Detail(db, actor, nodeRef)
	if err != nil {
		return why, err
	}
	t, err := readTable(db, actor)
	if err != nil {
		return why, err
	}
	var bound []*models.ActiveModel
	if err := query.InDomain(db, "active_model_readings", actor).Where("node_id = ?", node.ID).Scan(&bound).Error; err != nil {
		return why, err
	}
	return t.explain(node, append(bound, nil)[0]), nil
}

func (t table) explain(node models.NodeDetail, bound *models.ActiveModel) models.Why {
	why := models.Why{Node: models.NodeRef{ID: node.ID, Name: node.Name}, ActiveModel: bound, Policies: []models.PolicyFit{}}
	var first, full string
	for _, e := range t {
		line := models.PolicyFit{PolicyID: e.ID, Policy: e.Name, Model: e.Model.Name, Reason: fitReason(e.Spec, node.Tags)}
		line.Has, line.Lacks = divide(e.Spec, node.Tags)
		fits, own := tagsFit(e.Spec, node.Tags), bound != nil && bound.PolicyID == e.ID
		switch {
		case own && !fits:
			line.Fit, line.Reason = models.FitBound, "it stays bound, but now "+missReason(e.Spec, line.Lacks, node.RuleFaults)
		case own:
			line.Fit = models.FitBound
		case !fits:
			line.Fit, line.Reason = models.FitMisses, missReason(e.Spec, line.Lacks, node.RuleFaults)
		case !e.Enabled():
			line.Fit, line.Reason = models.FitDisabled, line.Reason+", but the policy is disabled"
		case e.Full():
			line.Fit, line.Reason, full = models.FitFull, fmt.Sprintf("%s, but the policy is at its maximum of %d", line.Reason, e.Spec.Maximum), e.Name
		case first != "":
			line.Fit, line.Reason = models.FitLater, line.Reason+", but "+first+" comes first"
		case bound != nil:
			line.Fit, line.Reason = models.FitFirst, line.Reason+"; it would take the node if that were unbound"
		default:
			line.Fit = models.FitFirst
		}
		// Unbinding the node would free its own place.
		if first == "" && (line.Fit == models.FitFirst || own && fits && e.Enabled() && (e.Spec.Maximum == 0 || e.Bound <= e.Spec.Maximum)) {
			first = e.Name
		}
		why.Policies = append(why.Policies, line)
	}
	switch {
	case bound != nil:
		why.Summary = fmt.Sprintf("Bound as %s, to model %s.", bound.Title(), bound.ModelName)
	case first != "":
		why.Summary = "Policy " + first + " is about to bind it."
	case full != "":
		why.Summary = "Unbound: it waits for a place in policy " + full + "."
	case len(t) == 0:
		why.Summary = "Unbound: there are no policies."
	default:
		why.Summary = "Unbound: no enabled policy fits its tags."
	}
	return why
}

func missReason(p spec.Policy, lacks []string, faults []models.RuleFault) string {
	reason := "lacks " + strings.Join(lacks, " and ")
	if p.Match == spec.MatchAny && len(lacks) > 1 {
		reason = "has none of " + strings.Join(lacks, ", ")
	}
	for _, fault := range faults {
		if slices.ContainsFunc(lacks, func(tag string) bool { return tag == fault.Rule || strings.HasPrefix(tag, fault.Rule+":") }) {
			reason += fmt.Sprintf("; the rule %s fails here: %s", fault.Rule, fault.Message)
		}
	}
	return reason
}

// Foreseen returns a save whose change also says whom the table takes because of it.
func Foreseen[S any](save database.Saver[S]) database.Saver[S] {
	return func(tx *database.Tx, actor models.Actor, edit models.Edit[S]) (models.Change, error) {
		change, err := save(tx, actor, edit)
		if err != nil {
			return change, err
		}
		changes := []models.Change{change}
		err = Foresee(tx, actor, changes)
		return changes[0], err
	}
}

// Foresee adds to the changes of a transaction whom the table will take once it commits. A changed policy
// reaches those that it takes; what any other policy takes is a warning on the first changed tag rule.
func Foresee(tx *database.Tx, actor models.Actor, changes []models.Change) error {
	changed := func(kind, name string) int {
		return slices.IndexFunc(changes, func(c models.Change) bool {
			return c.Kind == kind && c.Action != models.Unchanged && (name == "" || c.Name == name)
		})
	}
	rule := changed(models.KindTag, "")
	if rule < 0 && changed(models.KindPolicy, "") < 0 {
		return nil
	}
	t, placed, err := rehearse(tx.DB, actor, gorm.Expr("true"), nil)
	for _, b := range bindings(placed) {
		if at := changed(models.KindPolicy, b.Policy); at >= 0 {
			changes[at].Reaches = b.Nodes
		} else if rule >= 0 {
			changes[rule].Warnings = append(changes[rule].Warnings, fmt.Sprintf("Policy %s then binds %s, such as %s, to model %s.",
				b.Policy, models.Count(b.Nodes.Total, "node"), b.Nodes.Nodes[0].Name, b.Model))
		}
	}
	for _, e := range t {
		if at := changed(models.KindPolicy, e.Name); at >= 0 && e.waited {
			changes[at].Warnings = append(changes[at].Warnings, fmt.Sprintf("More nodes fit than its maximum of %d. The rest stay unbound until a place is free.", e.Spec.Maximum))
		}
	}
	return err
}
