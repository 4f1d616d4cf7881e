package states

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/template"
)

// RollBack takes a configuration's latest change back, finished or not. The stable revision before it
// becomes the latest again, and goes at once to the nodes that have another. The others run nothing.
// If base is set, it refuses unless that is still the latest revision.
func (s *Service) RollBack(ctx context.Context, actor models.Actor, ref string, base *int, dryRun bool) (models.Rollback, error) {
	return database.Try(ctx, s.db, dryRun, func(tx *database.Tx) (back models.Rollback, err error) {
		r, err := takeRollout(tx, actor, ref)
		if err != nil {
			return back, err
		}
		if err := (models.Edit[spec.Configuration]{Name: r.c.Name, Base: base}).Follows("configuration", r.c.Revision); err != nil {
			return back, err
		}
		switch {
		case r.RolledBack:
			return back, models.Refuse(models.Conflict, "revision %d of %s has been rolled back already", r.Revision, r.c.Name)
		case r.FromRevision == 0 && r.State == models.RolloutComplete:
			return back, models.Refuse(models.Conflict, "configuration %s has no earlier revision that was stable", r.c.Name)
		}
		return r.rollBack()
	})
}

func (r *rollout) rollBack() (back models.Rollback, err error) {
	back = models.Rollback{From: r.Revision, To: r.FromRevision}
	stable, err := readEdition(r.tx.DB, r.c.ID, r.FromRevision)
	if err != nil {
		return back, err
	}
	before, err := r.holders()
	if err != nil {
		return back, err
	}
	var ids []uuid.UUID
	var ahead []holder
	held := map[uuid.UUID]bool{}
	for _, node := range before {
		if held[node.ID] = true; node.Revision != r.FromRevision {
			ids, ahead = append(ids, node.ID), append(ahead, node)
		}
	}
	if back.NotUndone, err = r.leftovers(stable, ahead[:min(len(ahead), models.MaxReach)]); err != nil {
		return back, err
	}

	r.RolledBack, r.DueAt, r.Batch = true, nil, 0
	if stable == nil {
		err = r.withdraw(ids)
	} else {
		back.Diff, err = r.restore(stable)
	}
	if err != nil {
		return back, err
	}
	// Those that the change dropped from the targets are given the configuration again.
	after, err := r.holders()
	if err != nil {
		return back, err
	}
	var reached, offline []models.NodeRef
	for _, node := range append(ahead, slices.DeleteFunc(after, func(node holder) bool { return held[node.ID] })...) {
		if reached = append(reached, node.NodeRef); !node.Online {
			offline = append(offline, node.NodeRef)
		}
	}
	back.Reaches, back.Offline = models.ReachOf(reached), models.ReachOf(offline)
	if err := r.forgetNodes(); err != nil {
		return back, err
	}
	event := models.Event{Level: models.Warning, Kind: "rollout.rolled_back", Message: r.c.Name + ": " + r.Reason + ", on " + models.Count(len(reached), "node"), Diff: back.Diff}
	if err := events.Record(r.tx, event.About(r.c.ID, r.c.Name).By(r.actor)); err != nil {
		return back, err
	}
	return back, r.store()
}

// holder is a node with the revision that it is given.
type holder struct {
	models.NodeRef
	Online   bool
	Revision int
}

func (r *rollout) holders() (holders []holder, err error) {
	err = r.tx.Raw(`
		SELECT n.id, n.name, n.online, a.revision FROM assignments a JOIN node_readings n ON n.id = a.node_id
		WHERE a.configuration_id = ? AND a.revision IS NOT NULL ORDER BY n.name, n.id`, r.c.ID).Scan(&holders).Error
	return holders, err
}

// withdraw takes a first revision off its nodes. With nothing to go back to, the roll-out stays halted.
func (r *rollout) withdraw(ids []uuid.UUID) error {
	r.State, r.Reason = models.RolloutHalted, fmt.Sprintf("%s rolled back revision %d, and there is no earlier one", r.actor.Name, r.Revision)
	if _, err := nodes.Lock(r.tx, ids); err != nil {
		return err
	}
	current, err := placements(r.tx, []models.Configuration{r.c}, ids)
	if err != nil {
		return err
	}
	var put []placement
	for _, p := range current {
		put = append(put, placement{pair: p.pair, Reason: p.Reason, Message: awaitingRollout})
	}
	return place(r.tx, put, []pair{})
}

// restore makes an earlier revision the latest and the stable one, and returns what that changes.
func (r *rollout) restore(stable *edition) (diff string, err error) {
	var whole bool
	err = r.tx.Raw("SELECT EXISTS (SELECT FROM templates WHERE id = ?) AND (SELECT count(*) FROM secret_values WHERE hash = ANY (?::text[])) = ?",
		stable.TemplateID, database.Array(slices.Collect(maps.Values(stable.Secrets))), len(stable.Secrets)).Scan(&whole).Error
	if err != nil {
		return "", err
	}
	if !whole {
		return "", models.Refuse(models.Conflict, "the template or a secret of revision %d has been deleted since", stable.Number)
	}
	latest, err := readEdition(r.tx.DB, r.c.ID, r.c.Revision)
	if err != nil {
		return "", err
	}
	if diff, err = diffEditions(r.tx.DB, r.c.DomainID, latest, stable); err != nil {
		return "", err
	}
	r.State, r.Reason = models.RolloutComplete, fmt.Sprintf("%s rolled back revision %d to %d", r.actor.Name, r.Revision, stable.Number)
	r.c.Spec, r.c.TemplateID, r.c.TemplateVersion, r.c.Revision, r.c.Stable = stable.Spec, stable.TemplateID, stable.TemplateVersion, stable.Number, stable.Number
	if err := storeConfiguration(r.tx, r.c); err != nil {
		return "", err
	}
	_, err = retargetConfiguration(r.tx, r.actor, r.c)
	return diff, err
}

// leftovers compares what each node was told with what it will be. It goes by the definitions
// and not by reports, because a node that was cut off has sent none.
func (r *rollout) leftovers(stable *edition, ahead []holder) ([]models.Leftover, error) {
	ids := make([]uuid.UUID, len(ahead))
	for i, node := range ahead {
		ids[i] = node.ID
	}
	x, err := newExpander(r.tx.DB, r.c.DomainID, ids)
	if err != nil {
		return nil, err
	}
	editions := map[int]*edition{}
	found := map[[3]string][]models.NodeRef{}
	for _, node := range ahead {
		if editions[node.Revision] == nil {
			if editions[node.Revision], err = readEdition(r.tx.DB, r.c.ID, node.Revision); err != nil {
				return nil, err
			}
		}
		var sides [2][]template.Resolved
		for i, e := range []*edition{editions[node.Revision], stable} {
			if e == nil || e == stable && x.reason(e, node.ID) == "" {
				continue
			}
			// What cannot be resolved for a node has done nothing there.
			if sides[i], err = x.expand(e, node.ID); err != nil && !errors.As(err, new(spec.Errors)) {
				return nil, err
			}
		}
		for _, key := range notUndone(sides[0], sides[1]) {
			found[key] = append(found[key], node.NodeRef)
		}
	}
	left := []models.Leftover{}
	for key, on := range found {
		left = append(left, models.Leftover{Type: key[0], Resource: key[1], Reason: key[2], Nodes: models.ReachOf(on)})
	}
	slices.SortFunc(left, func(a, b models.Leftover) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Reason, b.Reason))
	})
	return left, nil
}

// notUndone returns the type, the name and the reason of each later resource that the earlier ones leave as it is.
func notUndone(later, earlier []template.Resolved) (left [][3]string) {
	identify := func(r template.Resolved) [2]string {
		return [2]string{strings.TrimPrefix(r.State.ResourceType, "ACS:"), r.Resource.Name()}
	}
	leftOut := func(r template.Resolved) bool { return r.LeftOut != "" }
	later, earlier = slices.DeleteFunc(later, leftOut), slices.DeleteFunc(earlier, leftOut)
	before := make(map[[2]string]spec.Values, len(earlier))
	for _, r := range earlier {
		before[identify(r)] = r.State.Properties
	}
	for _, r := range later {
		key := identify(r)
		old, managed := before[key]
		dropped := slices.DeleteFunc(r.State.Properties.Names(), func(name string) bool { return !old[name].IsZero() })
		reason := ""
		switch {
		case key[0] == "Verify", key[0] == "Inventory", managed && old.Equal(r.State.Properties):
		case key[0] == "Command":
			reason = "what a command did cannot be taken back"
		case !managed:
			reason = "the earlier revision does not manage it, so it stays as it is now"
		case len(dropped) > 0:
			reason = "the earlier revision does not set " + strings.Join(dropped, ", ")
		}
		if reason != "" {
			left = append(left, [3]string{key[0], r.Resource.Label, reason})
		}
	}
	return left
}
