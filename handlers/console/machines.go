package console

import (
	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/machines"
)

func (s *Console) mountMachines(r router) {
	r.page("/machines", spec.PermitRead, s.machineList)
	r.page("/machines/:id", spec.PermitRead, s.machinePage)
	r.post("/machines/tags", spec.PermitOperate, s.tagMachines)
	r.post("/machines/lock", spec.PermitOperate, func(v *visit) error { return s.lockMachines(v, true, "Locked ") })
	r.post("/machines/unlock", spec.PermitOperate, func(v *visit) error { return s.lockMachines(v, false, "Unlocked ") })
	r.post("/machines/:id/power", spec.PermitOperate, s.switchPower)
	r.question("/identity-conflicts/:id", spec.PermitOperate, s.askToSettle, s.settle)
	s.mountDeclaring(r)
	s.mountReinstall(r)
}

func (s *Console) machineList(v *visit) (page layout.Page, err error) {
	l := machines.Listing{Setup: machines.Setup{Listens: s.Boots}}
	if l.Machines, err = listed(v, s.Netboot.Machines); err != nil {
		return page, err
	}
	ids := make([]uuid.UUID, len(l.Machines.Items))
	for i, m := range l.Machines.Items {
		ids[i] = m.ID
	}
	if l.Hardware, err = s.Netboot.Hardware(v.ctx, v.actor, ids); err != nil {
		return page, err
	}
	if l.Conflicts, err = s.Netboot.Conflicts(v.ctx, v.actor, query.List{Limit: pageSize}); err != nil {
		return page, err
	}
	l.Setup.Domain, l.Setup.Kernel, err = s.Netboot.Discovers(v.ctx, v.actor)
	return layout.Page{Title: "Machines", Body: machines.List(v.url, l)}, err
}

func (s *Console) machinePage(v *visit) (page layout.Page, err error) {
	var d machines.Detail
	if d.Machine, err = s.Netboot.Machine(v.ctx, v.actor, v.ref); err != nil {
		return page, err
	}
	// A page that was opened by name must outlive a renaming.
	v.ref = d.ID.String()
	hardware, err := s.Netboot.Hardware(v.ctx, v.actor, []uuid.UUID{d.ID})
	if d.Hardware = hardware[d.ID]; err != nil {
		return page, err
	}
	if d.Why, err = s.Policies.Why(v.ctx, v.actor, v.ref); err != nil {
		return page, err
	}
	return layout.Page{Title: d.Name, Body: machines.Show(d)}, nil
}

// hardwareOf returns a node's machine, or nil if it has none that boots from the network.
func (s *Console) hardwareOf(v *visit, nodeID uuid.UUID) (*models.Machine, error) {
	m, err := s.Netboot.Machine(v.ctx, v.actor, nodeID.String())
	if models.Refused(err, models.NotFound) {
		return nil, nil
	}
	return &m, err
}

func (s *Console) tagMachines(v *visit) error {
	f := v.form(machines.BulkFormID)
	if err := s.retag(v, f.Values["selected"], f.Values.Get("tag"), f.Values.Get("verb") == "remove"); err != nil {
		return v.refuse(f, err, machines.BulkForm)
	}
	return nil
}

func (s *Console) lockMachines(v *visit, locked bool, verb string) error {
	all, err := s.selected(v, v.form(machines.BulkFormID))
	if err != nil {
		return err
	}
	for _, node := range all {
		if _, err := s.Netboot.SetLock(v.ctx, v.actor, node.ID.String(), locked); err != nil {
			return err
		}
	}
	return v.done(verb + ui.Them(all) + ".")
}

func (s *Console) switchPower(v *visit) error {
	command := spec.PowerCommand(v.url.Query().Get("command"))
	state, err := s.Netboot.Power(v.ctx, v.actor, v.ref, command)
	switch {
	case err != nil:
		// A BMC that is silent is no failure of the server's.
		return blamed(err)
	case command == spec.PowerNetboot:
		return v.done("Its next boot goes to the network.")
	case command == spec.PowerSoft:
		return v.done("Asked its system to shut down.")
	}
	return v.done("Its power is " + state.Power + ".")
}
