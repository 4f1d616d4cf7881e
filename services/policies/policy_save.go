package policies

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
	"drover/services/query"
)

// Limits on the table.
const (
	MaxPolicies = 1000
	// MaxNumber bounds a policy's order, either way from zero, and its maximum.
	MaxNumber = 1_000_000_000
)

// orderGap leaves room to type a policy in between two others.
const orderGap = 10

var policyKind = events.Kind{Name: models.KindPolicy, Noun: "policy", Table: "policies", Limit: MaxPolicies}

// SavePolicy stores a policy, and has the unbound nodes tried against the table. The change reaches those that it takes.
func (s *Service) SavePolicy(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Policy]) (models.Change, error) {
	return Foreseen(s.SavePolicyAmong(nil))(tx, actor, edit)
}

// SavePolicyAmong saves one of the named policies, which a transaction saves in order
// of name. A default among those still to come is no conflict yet. The caller calls Foresee last.
func (s *Service) SavePolicyAmong(names []string) database.Saver[spec.Policy] {
	return func(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Policy]) (change models.Change, err error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return change, err
		}
		model, err := cleanPolicy(tx, actor, &edit, names)
		if err != nil {
			return change, err
		}
		change, err = events.Define(tx, actor, policyKind, edit, events.Column{Name: "model_id", Value: model.ID})
		if err != nil || change.Action == models.Unchanged {
			return change, err
		}
		if err := tx.Exec("UPDATE policies SET due_at = now() WHERE id = ?", change.ID).Error; err != nil {
			return change, err
		}
		return change, s.jobs.Enqueue(tx, jobs.Bind, actor.DomainID)
	}
}

// CheckPolicy cleans a policy, and returns the faults that it has by itself.
func CheckPolicy(edit *models.Edit[spec.Policy]) (errs spec.Errors) {
	var err error
	p := &edit.Spec
	edit.Name, err = spec.CleanName(edit.Name)
	errs.Nest("name", err)
	p.Description, p.Enabled = models.Description(p.Description), cmp.Or(p.Enabled, new(true))
	p.Tags, err = spec.CleanTags(p.Tags)
	if errs.Nest("tags", err); len(p.Tags) == 0 && !p.Default {
		errs.Add("tags", "a policy needs at least one tag, unless it is the default")
	}
	match, err := spec.Choose(string(cmp.Or(p.Match, spec.MatchAll)), p.Match.Choices())
	errs.Nest("match", err)
	p.Match = spec.Match(match)
	if p.Maximum < 0 || p.Maximum > MaxNumber {
		errs.Add("maximum", "this must be from 0, which is no limit, to %d", MaxNumber)
	}
	if p.Order != nil && (*p.Order < -MaxNumber || *p.Order > MaxNumber) {
		errs.Add("order", "this must be from %d to %d", -MaxNumber, MaxNumber)
	}
	if strings.TrimSpace(p.Model) == "" {
		errs.Add("model", "a model is required")
	}
	return errs
}

func cleanPolicy(tx *database.Tx, actor models.Actor, edit *models.Edit[spec.Policy], together []string) (model models.Model, err error) {
	errs := CheckPolicy(edit)
	if p := &edit.Spec; strings.TrimSpace(p.Model) != "" {
		model, err = query.Get[models.Model](query.InDomain(tx.DB, "models", actor), "model", p.Model)
		if err := models.NestFaults(&errs, "model", err); err != nil {
			return model, err
		}
		p.Model = model.Name
	}
	return model, cmp.Or(models.NestFaults(&errs, "", seat(tx, actor, edit, together)), errs.Err())
}

// seat settles a policy's place among the others.
func seat(tx *database.Tx, actor models.Actor, edit *models.Edit[spec.Policy], together []string) error {
	var others struct {
		Own     *int
		Last    int
		Default string
	}
	err := tx.Raw(`
		SELECT max((spec->>'order')::int) FILTER (WHERE lower(name) = lower(?)) AS own, COALESCE(max((spec->>'order')::int), 0) AS last,
			COALESCE(min(name) FILTER (WHERE spec->>'default' = 'true' AND lower(name) <> lower(?)
				AND lower(name) <> ALL (SELECT lower(later) FROM unnest(?::text[]) later)), '') AS "default"
		FROM policies WHERE domain_id = ?`, edit.Name, edit.Name, database.Array(together[slices.Index(together, edit.Name)+1:]), actor.DomainID).Scan(&others).Error
	switch p := &edit.Spec; {
	case err != nil:
		return err
	case !p.Default:
		p.Order = cmp.Or(p.Order, others.Own, new(min(others.Last+orderGap, MaxNumber)))
	case others.Default != "":
		return spec.Invalid("default", "policy %s is the default already, and there can be only one", others.Default)
	default:
		p.Order = nil
	}
	return nil
}

// MovePolicy puts a policy at a position in the table, counted from 1, by giving new orders to as few as it can.
// No node binds because of it: those that are unbound fit no policy with room, in any order.
func (s *Service) MovePolicy(ctx context.Context, actor models.Actor, ref string, position int) (models.Policy, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.Policy, error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return models.Policy{}, err
		}
		moved, err := findPolicy(tx.DB, actor, ref)
		if err != nil {
			return moved, err
		}
		if moved.Spec.Default {
			return moved, models.Refuse(models.Conflict, "policy %s is the default, which stays last", moved.Name)
		}
		t, err := readTable(tx.DB, actor)
		if err != nil {
			return moved, err
		}
		if position < 1 || position > len(t) {
			return moved, spec.Invalid("position", "this must be from 1 to %d", len(t))
		}
		for _, e := range t.reorder(moved.Position-1, position-1) {
			if _, err := events.Define(tx, actor, policyKind, models.Edit[spec.Policy]{Name: e.Name, Spec: e.Spec}, events.Column{Name: "model_id", Value: e.ModelID}); err != nil {
				return moved, err
			}
		}
		return findPolicy(tx.DB, actor, moved.ID.String())
	})
}

// reorder moves the policy at one index to another, but not below the default, and returns those whose order it set.
func (t table) reorder(from, to int) table {
	t = slices.DeleteFunc(slices.Clone(t), func(e *entry) bool { return e.Spec.Default })
	if to = min(to, len(t)-1); to == from {
		return nil
	}
	moved := t[from]
	t = slices.Insert(slices.Delete(t, from, from+1), to, moved)
	var low, high int
	switch to {
	case 0:
		high = *t[1].Spec.Order
		low = max(high-2*orderGap, min(high, 0))
	case len(t) - 1:
		low = *t[to-1].Spec.Order
		high = min(low+2*orderGap, MaxNumber)
	default:
		low, high = *t[to-1].Spec.Order, *t[to+1].Spec.Order
	}
	if high-low >= 2 {
		moved.Spec.Order = new(low + (high-low)/2)
		return table{moved}
	}
	for i, e := range t {
		e.Spec.Order = new((i + 1) * orderGap)
	}
	return t
}

// DeletePolicy takes a policy off the table. Its active models go on as they are.
func (s *Service) DeletePolicy(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemovePolicy)
}

// RemovePolicy is DeletePolicy within a transaction. It returns the nodes that this leaves.
func (s *Service) RemovePolicy(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	left := models.ReachOf(nil)
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	p, err := findPolicy(tx.DB, actor, ref)
	if err != nil {
		return left, err
	}
	return left, events.Undefine(tx, actor, policyKind, p.ID, p.Name, p.Spec)
}
