package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/netboot"
	"drover/services/nodes"
	"drover/services/states"
)

// Metal is the profile type whose machines are discovered nodes. Nothing makes or destroys one: it is claimed, and released.
func Metal(boot *netboot.Service) driver.Type {
	return driver.Type{
		ProfileType: models.ProfileType{
			Name: models.MetalType, Help: "A blank machine that has booted from the network. A policy's model installs it.", Makes: true,
			Properties: []models.Property{
				{Name: "tags", Kind: models.PropertyList, Item: models.PropertyLine, Required: true, Change: models.ChangeInPlace, Help: "A machine must have them all to be claimed."},
				{Name: "erase", Kind: models.PropertyBoolean, Change: models.ChangeInPlace, Help: "Whether deleting its node first erases the disks that Drover installed."},
			},
			Recoveries: []spec.Recovery{spec.Reboot, spec.Rebuild},
		},
		Check: func(properties spec.Values) error {
			var errs spec.Errors
			_, err := wantedTags(properties)
			errs.Nest("tags", err)
			return errs.Err()
		},
		Open: func(spec.Connection) (driver.Driver, error) { return metal{boot}, nil },
	}
}

func wantedTags(properties spec.Values) ([]string, error) {
	var tags []string
	for _, tag := range properties["tags"].Items() {
		tags = append(tags, tag.Text())
	}
	return spec.CleanTags(tags)
}

// claim gives a profile to free machines, one for each blank as far as they go, and makes members of them unless c is nil.
func (t *txn) claim(p profile, blanks []nodes.Blank, tags []string, c *cluster, parent *action) (made []*action, err error) {
	wanted, err := wantedTags(p.Spec.Properties)
	if err != nil {
		return nil, err
	}
	ids, err := netboot.Free(t.DB, t.actor, wanted, len(blanks))
	if err != nil {
		return nil, err
	}
	if len(ids) < len(blanks) && parent != nil {
		parent.Plan.Note = fmt.Sprintf("it waits for %s tagged %v", models.Count(len(blanks)-len(ids), "more free machine"), wanted)
	}
	// Whoever may make a node or a cluster gives its tags.
	giver := t.actor
	giver.Permissions = []spec.Permission{spec.PermitOperate}
	for i, id := range ids {
		edit := spec.NodeUpdate{AddTags: tags}
		if b := blanks[i]; b.Name != "" {
			edit.Name, edit.Role, edit.Metadata = &b.Name, &b.Role, &b.Metadata
		}
		if _, err := t.s.nodes.Edit(t.Tx, giver, id.String(), edit, nil); err != nil {
			return nil, err
		}
		n, err := t.node(id.String())
		if err != nil {
			return nil, err
		}
		if n.ProfileID, n.StatusReason, n.BuiltAt = p.ID, "Claimed for the profile "+p.Name, &t.clock.Now; c != nil {
			// Its tags may be its own word, so it is vouched for as a model's join step would be.
			vouched, err := states.Trusted(t.DB, states.Hold{NodeID: id, Tags: wanted})
			if err == nil {
				err = t.join(n, c, parent, vouched)
			}
			if err != nil {
				return nil, err
			}
		}
		a := t.nodeAction(models.NodeCreate, n, c).partOf(parent)
		if err := t.launch(a, n); err != nil {
			return nil, err
		}
		made = append(made, a)
	}
	return made, nil
}

// releaseMetal gives a deleted metal node back. An erased one is free again; any other goes on running what it has.
func (t *txn) releaseMetal(a *action, n *node) error {
	c, err := t.clusterOf(n)
	if err != nil {
		return err
	}
	n.ProfileID, n.PhysicalID, n.Status, n.StatusReason = n.DomainID, n.ID.String(), models.NodeActive, "Released"
	if err := t.storeNode(n); err != nil {
		return err
	}
	if c != nil {
		if err := t.leave(n, c, nil); err != nil {
			return err
		}
		// Otherwise the policy that they fit would install it again at once.
		err := t.Exec("DELETE FROM node_tags WHERE node_id = ? AND source = 'person' AND tag = ANY (?::text[])", n.ID, models.Strings(c.Spec.Tags)).Error
		if err = cmp.Or(err, t.s.nodes.TagsChanged(t.Tx, n.DomainID, []uuid.UUID{n.ID})); err != nil {
			return err
		}
	}
	if !a.Plan.Wiped && n.Enrolled {
		return nil
	}
	return t.s.Unbind(t.Tx, t.actor, []uuid.UUID{n.ID})
}

// metal is the driver of machines that are nodes already.
type metal struct{ boot *netboot.Service }

var errNotMade = driver.Refuse("a machine of type %s is claimed from the discovered nodes, and neither made nor adopted", models.MetalType)

// final keeps a refusal from being tried again.
func final(err error) error {
	if models.Refused(err, models.Conflict) {
		return driver.Refuse("%s", err)
	}
	return err
}

func (metal) Verify(context.Context, driver.Machine) error                      { return nil }
func (metal) Create(context.Context, driver.Machine) (string, error)            { return "", errNotMade }
func (metal) Find(context.Context, driver.Machine) ([]string, error)            { return nil, nil }
func (metal) Read(context.Context, string) (driver.Found, error)                { return driver.Found{}, errNotMade }
func (metal) Operate(context.Context, driver.Machine, spec.Operation) error     { return errNotMade }
func (metal) Update(context.Context, driver.Machine, spec.Values) (bool, error) { return true, nil }
func (metal) Snapshot(context.Context, driver.Machine, string) (spec.Values, error) {
	return nil, errNotMade
}

// Status goes by the power. Without a BMC only the cluster's other checks can find fault.
func (d metal) Status(ctx context.Context, m driver.Machine) (driver.Status, error) {
	switch on, err := d.boot.Switch(ctx, m.NodeID, spec.PowerStatus); {
	case on || errors.Is(err, netboot.ErrNoBMC):
		return driver.Status{State: driver.Healthy}, nil
	case err != nil:
		return driver.Status{}, err
	}
	return driver.Status{State: driver.Sick, Reason: "the machine is powered off"}, nil
}

func (d metal) Details(ctx context.Context, m driver.Machine) (spec.Values, error) {
	on, err := d.boot.Switch(ctx, m.NodeID, spec.PowerStatus)
	if err != nil {
		return nil, err
	}
	return spec.Values{"powered_on": spec.BoolValue(on)}, nil
}

func (d metal) Reboot(ctx context.Context, m driver.Machine, _ bool) error {
	_, err := d.boot.Switch(ctx, m.NodeID, spec.PowerCycle)
	return final(err)
}

// Rebuild only gives leave. The model, which the recovery starts again, does the install.
func (d metal) Rebuild(ctx context.Context, m driver.Machine) error {
	if _, err := d.boot.Switch(ctx, m.NodeID, spec.PowerOn); err != nil {
		return final(err)
	}
	return final(d.boot.AllowAgain(ctx, m.NodeID, "a recovery by rebuild"))
}

func (d metal) Delete(ctx context.Context, m driver.Machine) (bool, error) {
	done, err := d.boot.Erase(ctx, m.NodeID, "the deletion of its node")
	return done, final(err)
}
