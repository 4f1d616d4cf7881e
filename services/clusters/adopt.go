package clusters

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/query"
)

// How long a person waits for a driver: to read a machine, and to make an image of it.
const (
	readLimit     = 20 * time.Second
	snapshotLimit = 10 * time.Minute
)

// Details asks a node's driver about its machine. A driver that cannot tell is no error.
func (s *Service) Details(ctx context.Context, actor models.Actor, ref string) (out models.MachineDetails, err error) {
	out.Details = spec.Values{}
	n, err := get[node](ctx, s, actor, "node_readings", "node", ref)
	if err != nil {
		return out, err
	}
	su, err := s.supply(s.db.Read(ctx), n.ProfileID)
	switch {
	case models.Refused(err, models.Conflict):
		out.Error = err.Error()
	case err != nil:
		return out, err
	case !su.typ.Makes:
		facts, err := nodes.FactsOf(s.db.Read(ctx), []uuid.UUID{n.ID})
		maps.Copy(out.Details, facts[n.ID])
		return out, err
	case n.PhysicalID == "":
		out.Error = noMachine
	default:
		ctx, cancel := context.WithTimeout(ctx, readLimit)
		defer cancel()
		details, err := su.Details(ctx, su.machine(&n))
		if maps.Copy(out.Details, details); err != nil {
			out.Error = err.Error()
		}
	}
	return out, nil
}

// candidate is a machine that has been read, and may be adopted.
type candidate struct {
	opened
	driver.Found
	typ     driver.Type
	profile spec.Profile
}

// PreviewAdoption says what adopting a machine would make. It stores nothing, and makes no snapshot.
func (s *Service) PreviewAdoption(ctx context.Context, actor models.Actor, in spec.Adoption) (models.AdoptionPreview, error) {
	c, err := s.read(ctx, actor, in)
	if err != nil {
		return models.AdoptionPreview{}, err
	}
	preview := models.AdoptionPreview{PhysicalID: c.ID, Profile: c.profile, Warnings: append([]string{}, c.Warnings...)}
	preview.Profile.Properties, _ = hide(c.typ.Properties, c.profile.Properties)
	if in.Snapshot {
		preview.Warnings = append(preview.Warnings, "The profile will use a snapshot, which is made on adoption.")
	}
	if err := refuseTaken(s.db.Read(ctx), actor, c.Found); errors.Is(err, errForeign) {
		return models.AdoptionPreview{}, err
	} else if models.Refused(err, models.Conflict) {
		preview.Warnings = append(preview.Warnings, upperFirst(err.Error())+", so it cannot be adopted.")
	} else if err != nil {
		return preview, err
	}
	return preview, nil
}

func (s *Service) read(ctx context.Context, actor models.Actor, in spec.Adoption) (c candidate, err error) {
	// Adopting makes a profile.
	if err := actor.Need(spec.PermitAuthor); err != nil {
		return c, err
	}
	switch c.typ, err = findType(s.opts.Types, in.Type); {
	case err != nil:
		return c, spec.Invalid("type", "%s", err)
	case !c.typ.Makes:
		return c, spec.Invalid("type", "a machine of type %s is not adopted: start an agent on it with a join token", c.typ.Name)
	case in.Snapshot && !c.typ.Snapshots:
		return c, spec.Invalid("snapshot", "%s cannot make snapshots", c.typ.Name)
	}
	identity, err := spec.CleanNodeName(in.Identity)
	if err != nil {
		return c, spec.Invalid("identity", "give the machine's id or name")
	}
	connection, err := chooseConnection(s.db.Read(ctx), actor, c.typ, in.Connection)
	if err != nil {
		return c, err
	}
	var connectionID *uuid.UUID
	if connection.ID != uuid.Nil {
		connectionID = &connection.ID
	}
	if c.opened, err = s.open(s.db.Read(ctx), c.typ, connectionID); err != nil {
		return c, err
	}
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	if c.Found, err = c.Read(ctx, identity); err != nil {
		return c, driverFault("identity", err)
	}
	c.profile = spec.Profile{Type: c.typ.Name, Connection: connection.Name, Properties: c.Properties}
	return c, s.override(&c.profile, in.Overrides)
}

// driverFault words a driver's error for the person who waits for it.
func driverFault(path string, err error) error {
	if driver.Refused(err) {
		return spec.Invalid(path, "%s", err)
	}
	return models.Refuse(models.Unavailable, "the driver could not answer: %s", err)
}

// override lays values over a profile's properties, and cleans the whole.
func (s *Service) override(p *spec.Profile, overrides spec.Values) error {
	// Senlin's clients read overrides from a file, where people also write them as in a profile.
	if inner := overrides["properties"]; len(overrides) == 1 && inner.Kind() == spec.Object {
		overrides = inner.Fields()
	}
	properties := spec.Values{}
	maps.Copy(properties, p.Properties)
	for key, value := range overrides {
		properties[strings.ToLower(strings.TrimSpace(key))] = value
	}
	p.Properties = properties
	_, err := cleanProfile(s.opts.Types, p, spec.Values{})
	faults, _ := errors.AsType[spec.Errors](err)
	for i := range faults {
		faults[i].Path = strings.Replace(faults[i].Path, "properties", "overrides", 1)
	}
	return err
}

var errForeign = models.Refuse(models.Conflict, "this machine is already a node of another domain")

// refuseTaken refuses a machine that is a node's already, or is being made for one.
func refuseTaken(db *gorm.DB, actor models.Actor, found driver.Found) error {
	var owner models.Node
	err := db.Raw("SELECT id, domain_id, name FROM nodes WHERE physical_id = ? AND physical_id <> '' OR building AND build_key = ? LIMIT 1", found.ID, found.Key).Scan(&owner).Error
	switch {
	case err != nil || owner.ID == uuid.Nil:
		return err
	case owner.DomainID != actor.DomainID:
		return errForeign
	}
	return models.Refuse(models.Conflict, "this machine is already the node %s", owner.Name)
}

// Adopt makes a profile and an ACTIVE orphan of a machine that exists. Only a snapshot touches the machine.
func (s *Service) Adopt(ctx context.Context, actor models.Actor, in spec.Adoption) (adopted models.NodeDetail, err error) {
	c, err := s.read(ctx, actor, in)
	if err != nil {
		return adopted, err
	}
	blank, err := cleanBlank(cmp.Or(strings.TrimSpace(in.Name), memberName(defaultNameFormat, 0)), in.Role, in.Metadata)
	if err != nil {
		return adopted, err
	}
	if err := refuseTaken(s.db.Read(ctx), actor, c.Found); err != nil {
		return adopted, err
	}
	m := driver.Machine{NodeID: blank.ID, Name: blank.Name, Index: models.Orphan, ID: c.ID, Properties: driver.WithDefaults(c.typ.Properties, c.profile.Properties)}
	if in.Snapshot {
		if err := s.snapshot(ctx, &c, m, in.Overrides); err != nil {
			return adopted, err
		}
	}
	err = s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.LockDefinitions(actor); err != nil {
			return err
		}
		return s.within(tx, actor, func(t *txn) (err error) {
			if m.Join, err = t.adopt(c, blank); err == nil {
				adopted, err = nodes.Detail(t.DB, actor, blank.ID.String())
			}
			return err
		})
	})
	if database.IsDuplicate(err) {
		return adopted, models.Refuse(models.Conflict, "this machine has just become another node")
	} else if err != nil || m.Join == nil {
		return adopted, err
	}
	if err = c.Driver.(driver.Enroller).Enrol(ctx, m); err != nil {
		line := models.Event{Level: models.Warning, Kind: "node.agentless", Message: "No agent could be started on it: " + err.Error()}
		err = s.transact(ctx, actor, func(t *txn) error { return t.record(line.On(adopted.Ref())) })
	}
	return adopted, err
}

func (s *Service) snapshot(ctx context.Context, c *candidate, m driver.Machine, overrides spec.Values) error {
	ctx, cancel := context.WithTimeout(ctx, snapshotLimit)
	defer cancel()
	changed, err := c.Snapshot(ctx, m, "drover-snapshot-"+m.NodeID.String()[:8])
	if err != nil {
		return driverFault("snapshot", err)
	}
	maps.Copy(c.profile.Properties, changed)
	return s.override(&c.profile, overrides)
}

// adopt stores the profile and the node. It returns a token if the driver can start the agent.
func (t *txn) adopt(c candidate, blank nodes.Blank) (*driver.Join, error) {
	if err := refuseTaken(t.DB, t.actor, c.Found); err != nil {
		return nil, err
	}
	name, err := spec.CleanWideName("prof-" + blank.Name)
	if err != nil {
		name = "prof-" + blank.ID.String()[:8]
	}
	var taken int64
	if err := query.InDomain(t.DB, "profiles", t.actor).Where("lower(name) = lower(?)", name).Count(&taken).Error; err != nil {
		return nil, err
	} else if taken > 0 {
		name += "-" + blank.ID.String()[:8]
	}
	change, err := t.s.SaveProfile(t.Tx, t.actor, models.Edit[spec.Profile]{Name: name, Spec: c.profile, Base: new(0)})
	if err != nil {
		return nil, err
	}
	blank.ProfileID, blank.PhysicalID, blank.Status, blank.StatusReason, blank.BuiltAt = change.ID, c.ID, models.NodeActive, "Adopted", &t.clock.Now
	blank.BuildKey = c.Key
	if err := t.s.nodes.Add(t.Tx, t.actor, []nodes.Blank{blank}, nil); err != nil {
		return nil, err
	}
	if err := t.Exec("UPDATE nodes SET adopted_id = physical_id WHERE id = ?", blank.ID).Error; err != nil {
		return nil, err
	}
	ref := models.NodeRef{ID: blank.ID, Name: blank.Name}
	if err := t.record(models.Event{Kind: "node.adopted", Message: "Adopted the machine " + c.ID + ", with the profile " + name}.On(ref)); err != nil {
		return nil, err
	}
	if _, ok := c.Driver.(driver.Enroller); !ok {
		return nil, nil
	}
	su, err := t.s.supply(t.DB, change.ID)
	if err != nil {
		return nil, err
	}
	return t.joinFor(su, ref, 0)
}
