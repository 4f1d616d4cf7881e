package netboot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/netboot/answers"
	"drover/services/netboot/power"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/secrets"
)

// CheckNode puts a declaration into its stored form, and returns the faults that can be known without a server.
func CheckNode(edit *models.Edit[spec.Node]) (err error) {
	var errs spec.Errors
	in := &edit.Spec
	edit.Name, err = spec.CleanName(edit.Name)
	errs.Nest("name", err)
	if serial := cleanSerial(spec.Unquote(in.Serial)); serial == "" && strings.TrimSpace(in.Serial) != "" {
		errs.Add("serial", "%s is a placeholder that many machines have; give a MAC instead", spec.Quote(in.Serial))
	} else {
		in.Serial = serial
	}
	var macs []string
	for i, entry := range in.MACs {
		for _, mac := range spec.SplitList(entry) {
			if macs = append(macs, mac); spec.CleanMAC(mac) == "" || len(macs) > MaxMACs {
				errs.Add(fmt.Sprintf("macs[%d]", i), "%s is not a card's MAC, such as 52:54:00:12:34:56, or there are more than %d", spec.Quote(mac), MaxMACs)
			}
		}
	}
	if in.MACs = cleanMACs(macs); len(errs) == 0 && in.Serial == "" && len(in.MACs) == 0 {
		errs.Add("serial", "give the machine's serial, or a MAC in macs")
	}
	in.Tags, err = spec.CleanTags(in.Tags)
	errs.Nest("tags", err)
	in.Metadata, err = nodes.CleanMetadata(in.Metadata)
	errs.Nest("metadata", err)
	if in.Network != nil {
		in.Network = new(*in.Network)
		errs.Nest("network", answers.CleanNetwork(in.Network))
	}
	if in.BMC != nil {
		in.BMC = new(*in.BMC)
		errs.Nest("bmc", power.Clean(in.BMC))
	}
	return errs.Capped().Err()
}

// SaveNode declares a machine. It is the node that was declared under that name, else the one that has its serial or a MAC, else a new one.
func (s *Service) SaveNode(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Node]) (change models.Change, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return change, err
	}
	if err := CheckNode(&edit); err != nil {
		return change, err
	}
	if bmc := edit.Spec.BMC; bmc != nil {
		if _, err := secrets.Hashes(tx.DB, actor, []string{strings.ToLower(bmc.Secret)}); models.Refused(err, models.NotFound) {
			return change, spec.Invalid("bmc.secret", "there is no secret %q; set it first", bmc.Secret)
		} else if err != nil {
			return change, err
		}
	}
	if err := lockIdentities(tx); err != nil {
		return change, err
	}
	id, err := s.declaredAs(tx, actor, edit)
	if err != nil {
		return change, err
	}
	change = models.NewChange(models.KindNode, edit.Name)
	change.ID = id
	err = s.with(tx, &actor, id, func(sub *subject) error { return s.declare(tx, actor, sub, edit, &change) })
	return change, err
}

func (s *Service) declaredAs(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Node]) (uuid.UUID, error) {
	named, err := query.Only(query.InDomain(tx.DB, "machine_readings", actor).Where("declared IS NOT NULL AND lower(name) = lower(?)", edit.Name), "node", edit.Name)
	if err != nil && !models.Refused(err, models.NotFound) {
		return named, err
	}
	var holders []struct {
		models.NodeRef
		DomainID          uuid.UUID
		Declared, Machine bool
	}
	err = tx.Raw(`
		SELECT id, name, domain_id, declared IS NOT NULL AS declared, true AS machine FROM machine_readings
		WHERE macs && ?::text[] OR lower(serial) = NULLIF(lower(?), '') AND (? OR macs = '{}')
		UNION ALL
		SELECT n.id, n.name, n.domain_id, false, false FROM nodes n JOIN node_facts f ON f.node_id = n.id
		WHERE n.domain_id = ? AND lower(n.name) = lower(?) AND NOT EXISTS (SELECT FROM machines WHERE node_id = n.id)
			AND (lower(facts->>'serial') = NULLIF(lower(?), '') OR jsonb_exists_any(jsonb_path_query_array(facts, '$.nics[*].mac'), ?::text[]))`,
		models.Strings(edit.Spec.MACs), edit.Spec.Serial, len(edit.Spec.MACs) == 0, actor.DomainID, edit.Name, edit.Spec.Serial, models.Strings(edit.Spec.MACs)).Scan(&holders).Error
	if err != nil {
		return named, err
	}
	for _, h := range holders {
		switch {
		case h.ID == named:
		case h.DomainID != actor.DomainID:
			return named, spec.Invalid("serial", "a node of another domain has this serial or MAC")
		case h.Declared || named != uuid.Nil:
			return named, spec.Invalid("serial", "the node %s has this serial or MAC; rename or delete that first", h.Name)
		default:
			named = h.ID
		}
	}
	if named != uuid.Nil {
		return named, nil
	}
	return s.addNode(tx, actor, edit.Name, "Declared", nil)
}

func (s *Service) declare(tx *database.Tx, actor models.Actor, sub *subject, edit models.Edit[spec.Node], change *models.Change) (err error) {
	if err := sub.beMachine(tx); err != nil {
		return err
	}
	m, in := sub.m, edit.Spec
	if m.Declared == nil {
		m.Version, change.Action = 0, models.Created
	}
	if err := edit.Follows("node", m.Version); err != nil {
		return err
	}
	change.Version = m.Version
	if change.Diff, err = events.Diff(edit.Name, m.Declared, &in); err != nil || change.Diff == "" {
		return err
	}
	update := spec.NodeUpdate{Name: &edit.Name, AddTags: in.Tags}
	if before := m.Declared; before != nil {
		change.Action = models.Updated
		update.RemoveTags = slices.DeleteFunc(slices.Clone(before.Tags), func(tag string) bool { return slices.Contains(in.Tags, tag) })
		if !before.Metadata.Equal(in.Metadata) {
			update.Metadata = &in.Metadata
		}
		if how, _ := compare(m.Identity, identity{Serial: in.Serial, MACs: in.MACs}); how != same && (before.Serial != in.Serial || !slices.Equal(before.MACs, in.MACs)) {
			// It is other hardware now, and nothing known of or allowed on the old holds for that.
			m.Identity, m.Disks, m.SeenAt, m.Stage, m.Granted, m.GrantedUntil, sub.i = identity{}, nil, nil, models.StageUnseen, nil, nil, nil
		}
	} else if len(in.Metadata) > 0 {
		update.Metadata = &in.Metadata
	}
	m.Identity, m.Declared, m.Version = m.Identity.absorb(identity{Serial: in.Serial, MACs: in.MACs}), &in, m.Version+1
	change.Version, change.Reaches, sub.Name = m.Version, models.ReachOf([]models.NodeRef{{ID: sub.ID, Name: edit.Name}}), edit.Name
	sub.lines = append(sub.lines, models.Event{Kind: "machine.declared", Message: "Declared, with " + m.Identity.String(), Diff: change.Diff})
	// An author may tag what they declare.
	actor.Permissions = append(slices.Clone(actor.Permissions), spec.PermitOperate)
	_, err = s.nodes.Edit(tx, actor, sub.ID.String(), update, nil)
	return err
}

// ExportNodes returns every declaration, by name.
func (s *Service) ExportNodes(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Node], error) {
	return query.Definitions[spec.Node](tx.DB, "(SELECT domain_id, name, declared AS spec FROM machine_readings WHERE declared IS NOT NULL) AS declared", actor)
}

// Undeclare is RemoveNode in a transaction of its own.
func (s *Service) Undeclare(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemoveNode)
}

// RemoveNode takes a declaration back. The node stays, with its name and tags, unless its machine has never been seen.
func (s *Service) RemoveNode(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	left, unseen := models.ReachOf(nil), false
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	id, err := s.change(tx, actor, ref, func(sub *subject) (err error) {
		if sub.m.Declared == nil {
			return query.NotFound("declared node", ref)
		}
		line := models.Event{Kind: "machine.undeclared", Message: "No longer declared"}
		line.Diff, err = events.Diff(sub.Name, sub.m.Declared, nil)
		sub.lines, sub.m.Declared, sub.m.PowerWanted, unseen = append(sub.lines, line), nil, nil, sub.m.SeenAt == nil && !sub.enrolled()
		return err
	})
	if err != nil || !unseen {
		return left, err
	}
	var alone bool
	if err := tx.Raw("SELECT cluster_id IS NULL FROM nodes WHERE id = ?", id).Scan(&alone).Error; err != nil || !alone {
		return left, err
	}
	return left, nodes.Forget(tx, id)
}
