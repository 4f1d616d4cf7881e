package netboot

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
)

// Limits on what the boot listener, which anyone on its network can call, makes in a domain.
const (
	MaxUnclaimed = 20_000
	MaxConflicts = 1000
)

// lockIdentities excludes everyone else who adds a machine or changes one's identity. It comes before any node.
func lockIdentities(tx *database.Tx) error { return tx.Lock("machines") }

// recognition is who a machine is: one node, a running host that is no known machine, in doubt, or nobody.
type recognition struct {
	nodeID uuid.UUID
	host   bool
	doubts []lookalike
}

type lookalike struct {
	models.Lookalike
	domainID uuid.UUID
	likeness likeness
}

type candidate struct {
	models.NodeRef
	DomainID uuid.UUID
	Identity identity    `gorm:"embedded"`
	Facts    spec.Values `gorm:"serializer:json"`
}

func weigh(candidates []candidate, seen identity) (alike []lookalike, sure int) {
	for _, c := range candidates {
		if c.Facts != nil {
			c.Identity = identityIn(c.Facts)
		}
		if how, why := compare(c.Identity, seen); how != other {
			alike = append(alike, lookalike{models.Lookalike{NodeRef: c.NodeRef, Why: why}, c.DomainID, how})
			sure += int(how - doubtful)
		}
	}
	return alike, sure
}

const maxCandidates = 200

// recogniseKnown looks only among the known machines.
func recogniseKnown(db *gorm.DB, seen identity) (r recognition, err error) {
	var candidates []candidate
	// A whole rack can share a UUID or a serial, so those that share a card go first.
	err = db.Raw(`
		SELECT n.id, n.name, n.domain_id, m.uuid, m.serial, m.macs FROM machines m JOIN nodes n ON n.id = m.node_id
		WHERE m.macs && ?::text[] OR m.uuid = ANY (?::text[]) AND m.uuid <> '' OR lower(m.serial) = lower(?) AND m.serial <> ''
		ORDER BY m.macs && ?::text[] DESC, lower(m.serial) = lower(?) DESC, n.id LIMIT ?`,
		seen.MACs, bothOrders(seen.UUID), seen.Serial, seen.MACs, seen.Serial, maxCandidates).Scan(&candidates).Error
	alike, sure := weigh(candidates, seen)
	if sure == 1 {
		return recognition{nodeID: alike[slices.IndexFunc(alike, func(l lookalike) bool { return l.likeness == same })].ID}, err
	}
	return recognition{doubts: alike}, err
}

// recognise also looks at the facts of the nodes that joined by themselves, so that such a machine is not taken for a new one.
func recognise(db *gorm.DB, seen identity) (recognition, error) {
	r, err := recogniseKnown(db, seen)
	if err != nil || r.nodeID != uuid.Nil || len(r.doubts) > 0 {
		return r, err
	}
	var candidates []candidate
	err = db.Raw(`
		SELECT n.id, n.name, n.domain_id, f.facts FROM node_facts f JOIN nodes n ON n.id = f.node_id
		WHERE NOT EXISTS (SELECT FROM machines WHERE node_id = n.id) AND (NULLIF(lower(facts->>'smbios_uuid'), '') = ANY (?::text[])
			OR lower(facts->>'serial') = NULLIF(lower(?), '') OR jsonb_exists_any(jsonb_path_query_array(facts, '$.nics[*].mac'), ?::text[])) LIMIT ?`,
		bothOrders(seen.UUID), seen.Serial, seen.MACs, maxCandidates).Scan(&candidates).Error
	alike, sure := weigh(candidates, seen)
	if sure > 0 {
		return recognition{host: true}, err
	}
	return recognition{doubts: alike}, err
}

// noteConflict records a doubt, once, in the domain of the first node that it is about.
func noteConflict(tx *database.Tx, seen identity, doubts []lookalike) error {
	domainID := doubts[0].domainID
	var candidates []models.Lookalike
	for _, d := range doubts[:min(len(doubts), 10)] {
		if d.domainID == domainID {
			candidates = append(candidates, d.Lookalike)
		}
	}
	// The boot program and discovery see different cards of one machine, which is one conflict.
	added := tx.Exec(`
		INSERT INTO identity_conflicts (id, domain_id, uuid, serial, macs, candidates) SELECT ?, ?, ?, ?, ?::text[], ?::json
		WHERE (SELECT count(*) FROM identity_conflicts WHERE domain_id = ?) < ?
			AND NOT EXISTS (SELECT FROM identity_conflicts WHERE uuid = ANY (?::text[]) AND serial = ? AND macs && ?::text[]) ON CONFLICT DO NOTHING`,
		uuid.NewSHA1(domainID, []byte(seen.String())), domainID, seen.UUID, seen.Serial, seen.MACs, database.JSON(candidates),
		domainID, MaxConflicts, bothOrders(seen.UUID), seen.Serial, seen.MACs)
	if added.Error != nil || added.RowsAffected == 0 {
		return added.Error
	}
	line := models.Event{Level: models.Warning, Kind: "machine.conflict", Message: fmt.Sprintf(
		"A machine (%s) has %s. It boots from its disk until a person says whether it is this node", seen, candidates[0].Why)}
	return events.Record(tx, line.On(candidates[0].NodeRef).By(models.System(domainID)))
}

// ConflictSchema says how conflicts are filtered and sorted.
var ConflictSchema = query.Schema{
	Fields: []query.Field{query.Search("serial", "uuid", "array_to_string(macs, ' ')", "candidates::text"), query.Sorted("created_at", "created_at", "timestamptz")},
	Sort:   []query.Order{{Field: "created_at"}},
	Unique: query.ByID,
}

// Conflicts returns a page of the machines whose identity a person has to settle.
func (s *Service) Conflicts(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.IdentityConflict], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.IdentityConflict]{}, err
	}
	return query.Run[models.IdentityConflict](query.InDomain(s.db.Read(ctx), "identity_conflicts", actor), ConflictSchema, list)
}

func takeConflict(tx *database.Tx, actor models.Actor, ref string) (c models.IdentityConflict, err error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return c, err
	}
	if err := lockIdentities(tx); err != nil {
		return c, err
	}
	if c, err = query.Get[models.IdentityConflict](query.InDomain(tx.DB, "(SELECT *, serial AS name FROM identity_conflicts) AS conflicts", actor), "conflict", ref); err != nil {
		return c, err
	}
	events.Wake(tx, actor.DomainID)
	return c, tx.Exec("DELETE FROM identity_conflicts WHERE id = ?", c.ID).Error
}

// Dismiss forgets a conflict. It returns if the machine boots again.
func (s *Service) Dismiss(ctx context.Context, actor models.Actor, ref string) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		c, err := takeConflict(tx, actor, ref)
		if err != nil {
			return err
		}
		line := models.Event{Kind: "machine.dismissed", Message: fmt.Sprintf("Dismissed the conflict of a machine (%s)", identity{c.UUID, c.Serial, c.MACs})}
		return events.Record(tx, line.By(actor))
	})
}

// Settle says who the machine of a conflict is: the node that nodeRef names or, without one, a new node. No other node keeps its cards.
func (s *Service) Settle(ctx context.Context, actor models.Actor, ref, nodeRef string) (models.Machine, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (none models.Machine, err error) {
		c, err := takeConflict(tx, actor, ref)
		if err != nil {
			return none, err
		}
		seen, id := identity{c.UUID, c.Serial, c.MACs}, uuid.Nil
		if nodeRef == "" {
			id, err = s.addNode(tx, actor, seen.name(), "Discovered", nil)
		} else if id, err = nodes.Find(tx.DB, actor, nodeRef); models.Refused(err, models.NotFound) {
			err = spec.Invalid("node", "%s", err)
		}
		if err != nil {
			return none, err
		}
		for _, rival := range c.Candidates {
			if err := s.with(tx, &actor, rival.ID, func(sub *subject) error { sub.yield(seen, id); return nil }); err != nil && !models.Refused(err, models.NotFound) {
				return none, err
			}
		}
		_, err = s.change(tx, actor, id.String(), func(sub *subject) error { return sub.takeIdentity(seen) })
		if err != nil {
			return none, err
		}
		return readMachine(tx.DB, actor, id)
	})
}

// takeIdentity makes the node the machine that was seen. What was known of other hardware, or allowed on it, does not pass to this.
func (s *subject) takeIdentity(seen identity) error {
	m := s.m
	switch {
	case m.Locked:
		return models.Refuse(models.Conflict, "%s is locked", s.Name)
	case s.live && s.in(models.InstallBooted, models.InstallWriting):
		return models.Refuse(models.Conflict, "a disk of %s is being written", s.Name)
	case s.live && s.in(models.InstallWaiting, models.InstallCleared):
		s.fail(models.InstallFailed, "it has become another machine")
	}
	s.takeBack()
	// A disk's id may be only its slot, which other hardware has too.
	m.Identity, m.Registered, m.InstalledOn = seen, false, nil
	if !s.enrolled() && m.InstalledAt == nil {
		m.Disks, m.SeenAt, m.Stage = nil, nil, models.StageUnseen
	}
	s.say(models.Info, "machine.settled", "Is the machine with "+seen.String())
	return nil
}

// yield gives up what would make a machine that is another node's fit this one too.
func (s *subject) yield(seen identity, to uuid.UUID) {
	if s.ID == to || s.m == nil {
		return
	}
	own := &s.m.Identity
	own.MACs = slices.DeleteFunc(own.MACs, func(mac string) bool { return slices.Contains(seen.MACs, mac) })
	if how, _ := compare(*own, seen); how == same {
		own.UUID, own.Serial = "", ""
	}
}

// name is that of a node whose machine has none yet.
func (id identity) name() string {
	switch {
	case id.Serial != "":
		return "machine-" + label(id.Serial)
	case len(id.MACs) > 0:
		return "machine-" + label(id.MACs[0])
	}
	return "machine-" + id.UUID[:8]
}

func (s *Service) addNode(tx *database.Tx, actor models.Actor, name, reason string, tags []string) (uuid.UUID, error) {
	id := uuid.New()
	return id, s.nodes.Add(tx, actor, []nodes.Blank{{
		ID: id, Name: name, Status: models.NodeActive, StatusReason: reason, ProfileID: actor.DomainID, PhysicalID: id.String(), Index: models.Orphan,
	}}, tags)
}

// beMachine gives a node that joined by itself the row of a machine, from its facts.
func (s *subject) beMachine(tx *database.Tx) error {
	if s.m != nil {
		return nil
	}
	facts, err := nodes.FactsOf(tx.DB, []uuid.UUID{s.ID})
	s.m = &machine{NodeID: s.ID, DomainID: s.DomainID, Identity: identityIn(facts[s.ID]), Disks: disksIn(facts[s.ID]), Stage: models.StageUnseen}
	return err
}
