package nodes

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

type tagEdit struct{ add, remove []string }

func cleanTagEdit(add, remove []string) (edit tagEdit, err error) {
	var errs spec.Errors
	edit.add, err = spec.CleanTags(add)
	errs.Nest("add_tags", err)
	edit.remove, err = spec.CleanTags(remove)
	errs.Nest("remove_tags", err)
	for _, tag := range edit.remove {
		if slices.Contains(edit.add, tag) {
			errs.Add("remove_tags", "%q is also being added", tag)
		}
	}
	return edit, errs.Err()
}

// Retag adds and removes tags by hand on several nodes, all or nothing, and returns how many it changed.
// Adding a tag that a node only claimed vouches for it.
func (s *Service) Retag(ctx context.Context, actor models.Actor, refs, add, remove []string) (int, error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return 0, err
	}
	edit, err := cleanTagEdit(add, remove)
	if err != nil {
		return 0, err
	}
	if len(refs) > spec.MaxSelected {
		return 0, spec.Invalid("nodes", "at most %d nodes can be tagged at once", spec.MaxSelected)
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (int, error) {
		ids, err := findAll(tx.DB, actor, refs)
		if err != nil {
			return 0, err
		}
		return s.retag(tx, actor, ids, edit)
	})
}

// DeleteTag deletes a tag's rule or, if it has none, takes it off every node.
func (s *Service) DeleteTag(ctx context.Context, actor models.Actor, ref string) error {
	tag, err := s.Tag(ctx, actor, ref)
	if err != nil {
		return err
	}
	if tag.ID != nil {
		return s.DeleteRule(ctx, actor, tag.ID.String())
	}
	if err := actor.Need(spec.PermitOperate); err != nil {
		return err
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		var ids []uuid.UUID
		err := tx.Raw("SELECT id FROM nodes WHERE domain_id = ? AND tags @> ?::text[]", actor.DomainID, database.Array([]string{tag.Name})).Scan(&ids).Error
		if err == nil {
			_, err = s.retag(tx, actor, ids, tagEdit{remove: []string{tag.Name}})
		}
		return err
	})
}

func (s *Service) retag(tx *database.Tx, actor models.Actor, ids []uuid.UUID, edit tagEdit) (int, error) {
	states, err := Lock(tx, ids)
	if err != nil {
		return 0, err
	}
	if err := refuseRuleTags(tx, states, ids, edit.remove); err != nil {
		return 0, err
	}
	var rows []struct {
		NodeID         uuid.UUID
		Added, Removed models.Strings
	}
	err = tx.Raw(`
		WITH added AS (
			INSERT INTO node_tags (node_id, tag, source, given_by)
			SELECT id, tag, 'person', ? FROM nodes, unnest(?::text[]) tag WHERE id = ANY (?::uuid[])
			ON CONFLICT DO NOTHING RETURNING node_id, tag, true AS added
		), removed AS (
			DELETE FROM node_tags WHERE node_id = ANY (?::uuid[]) AND tag = ANY (?::text[]) AND source <> 'rule'
			RETURNING node_id, tag, false AS added
		)
		SELECT node_id, array_agg(DISTINCT tag) FILTER (WHERE added) AS added, array_agg(DISTINCT tag) FILTER (WHERE NOT added) AS removed
		FROM (TABLE added UNION ALL TABLE removed) edits GROUP BY node_id`,
		actor.Name, database.Array(edit.add), database.Array(ids), database.Array(ids), database.Array(edit.remove)).Scan(&rows).Error
	if err != nil || len(rows) == 0 {
		return 0, err
	}
	changed, lines := make([]uuid.UUID, len(rows)), make([]models.Event, len(rows))
	for i, row := range rows {
		changed[i] = row.NodeID
		lines[i] = models.Event{Kind: "node.tagged", Message: tagMessage(row.Added, row.Removed)}.On(states[row.NodeID].Ref()).By(actor)
	}
	if err := s.TagsChanged(tx, actor.DomainID, changed); err != nil {
		return 0, err
	}
	return len(rows), events.Record(tx, lines...)
}

func tagMessage(added, removed []string) string {
	switch {
	case len(removed) == 0:
		return "Tagged " + strings.Join(added, ", ")
	case len(added) == 0:
		return "No longer tagged " + strings.Join(removed, ", ")
	default:
		return "Tagged " + strings.Join(added, ", ") + "; no longer " + strings.Join(removed, ", ")
	}
}

// TagsChanged follows up a change to the tags of locked nodes.
func (s *Service) TagsChanged(tx *database.Tx, domainID uuid.UUID, ids []uuid.UUID) error {
	if err := copyTags(tx, ids); err != nil {
		return err
	}
	return s.Changed(tx, domainID, ids)
}

// copyTags copies the locked nodes' tags to where lists, targets and tallies read them.
func copyTags(tx *database.Tx, ids []uuid.UUID) error {
	return tx.Exec(`
		WITH copied AS (
			UPDATE nodes n SET tags = ARRAY(SELECT DISTINCT tag COLLATE "C" FROM node_tags WHERE node_id = n.id ORDER BY 1), updated_at = now()
			WHERE id = ANY (?::uuid[]) RETURNING id, tags
		)
		UPDATE node_states s SET tags = c.tags FROM copied c WHERE s.node_id = c.id AND s.tags <> c.tags`, database.Array(ids)).Error
}

// refuseRuleTags refuses to take off a tag that only a rule gives, and that would be back at once.
func refuseRuleTags(tx *database.Tx, states map[uuid.UUID]*State, ids []uuid.UUID, remove []string) error {
	var ruled []models.NodeTag
	err := tx.Raw(`
		SELECT node_id, tag, min(given_by) AS given_by FROM node_tags WHERE node_id = ANY (?::uuid[]) AND tag = ANY (?::text[])
		GROUP BY 1, 2 HAVING every(source = 'rule') ORDER BY 1, 2 LIMIT 1`, database.Array(ids), database.Array(remove)).Scan(&ruled).Error
	if err != nil || len(ruled) == 0 {
		return err
	}
	return spec.Invalid("remove_tags", "%s has %q from the tag rule %s; change the rule to take it off", states[ruled[0].NodeID].Name, ruled[0].Tag, ruled[0].GivenBy)
}
