package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/machines"
)

func (s *Console) mountReinstall(r router) {
	r.post(machines.WipeListPath, spec.PermitOperate, func(v *visit) error { return v.review(machines.WipeList(ui.Form{ID: ui.ReviewID})) })
	r.question(machines.ReinstallPath, spec.PermitOperate, s.askToReinstall, s.reinstall)
	r.delete("/machines/:id/reinstall", spec.PermitOperate, s.cancelReinstall)
}

// selectedMachines returns the ticked machines, each with all its disks on offer.
func (s *Console) selectedMachines(v *visit, f ui.Form) ([]machines.Wiping, error) {
	nodes, err := s.selected(v, f)
	if err != nil {
		return nil, err
	}
	all := make([]machines.Wiping, len(nodes))
	for i, node := range nodes {
		if all[i].Machine, err = s.Netboot.Prospect(v.ctx, v.actor, node.Ref()); err != nil {
			return nil, err
		}
		all[i].Offered = all[i].Disks
	}
	return all, nil
}

func wipesOf(all []machines.Wiping) (in spec.Reinstall) {
	for _, w := range all {
		wipe := spec.Wipe{Node: w.ID.String()}
		for _, d := range w.Offered {
			wipe.Disks = append(wipe.Disks, d.ID)
		}
		in.Machines = append(in.Machines, wipe)
	}
	return in
}

func (s *Console) askToReinstall(v *visit, f ui.Form) (templ.Component, error) {
	if f.Values.Has(machines.ListField) {
		return s.askToReinstallList(v, f)
	}
	all, err := s.selectedMachines(v, f)
	if err != nil {
		return nil, err
	}
	// A trial with every disk finds a machine that cannot be reinstalled before anybody ticks or types.
	trial, err := s.Netboot.Reinstall(v.ctx, v.actor, wipesOf(all), true)
	if err != nil {
		err = tried(&f, err)
		return machines.CannotReinstall(f, all), err
	}
	for i := range all {
		all[i].Next = trial[i].Next
	}
	return machines.Reinstall(f, all), nil
}

func (s *Console) askToReinstallList(v *visit, f ui.Form) (templ.Component, error) {
	var trial []models.Granted
	wipes, lines, err := spec.ParseWipes("", []byte(f.Values.Get(machines.ListField)))
	if err == nil {
		trial, err = s.Netboot.Reinstall(v.ctx, v.actor, spec.Reinstall{Machines: wipes}, true)
	}
	if faults := faultsOf(blamed(err)); faults != nil {
		f.Errors = onLines(faults, lines)
		return machines.WipeList(f), nil
	} else if err != nil {
		return nil, err
	}
	all := make([]machines.Wiping, len(trial))
	for i, granted := range trial {
		m, err := s.Netboot.Prospect(v.ctx, v.actor, granted.Node)
		if err != nil {
			return nil, err
		}
		all[i] = machines.Wiping{Machine: m, Offered: granted.Disks, Next: granted.Next}
	}
	return machines.Reinstall(f, all), nil
}

// onLines makes faults of the list's field that each name their line. Lines has the first line of each machine.
func onLines(faults spec.Errors, lines []int) (errs spec.Errors) {
	for _, fault := range faults {
		var n int
		if _, err := fmt.Sscanf(fault.Path, "machines[%d]", &n); err == nil && n < len(lines) {
			fault.Line = lines[n]
		}
		if fault.Line > 0 {
			fault.Message = fmt.Sprintf("Line %d: %s", fault.Line, fault.Message)
		}
		errs.Add(machines.ListField, "%s", fault.Message)
	}
	return errs
}

var errDisksChanged = spec.Invalid("", "nothing was granted, because a machine or a disk has changed since it was shown; look at them again")

// confirmed returns the machines of the answer, each with only the disks that it agrees to, if those are still as they were shown.
func (s *Console) confirmed(v *visit, f ui.Form) ([]machines.Wiping, error) {
	all, err := s.selectedMachines(v, f)
	if err != nil {
		return nil, err
	}
	var errs spec.Errors
	keys, found := f.Values[machines.DiskField], 0
	for i := range all {
		w := &all[i]
		w.Offered = slices.DeleteFunc(slices.Clone(w.Disks), func(d protocol.Disk) bool { return !slices.Contains(keys, machines.DiskKey(w.Machine, d)) })
		if found += len(w.Offered); len(w.Offered) == 0 {
			errs.Add(machines.DiskField, "tick a disk of %s", w.Name)
		}
	}
	if found != len(keys) || len(all) != len(f.Values["selected"]) {
		// What was typed agreed to something else.
		f.Values.Del(machines.TargetField)
		return nil, errDisksChanged
	}
	if target := machines.Target(all); !slices.EqualFunc(strings.Fields(f.Values.Get(machines.TargetField)), strings.Fields(target), strings.EqualFold) {
		errs.Add(machines.TargetField, "type %s to go ahead", target)
	}
	return all, errs.Capped().Err()
}

func (s *Console) reinstall(v *visit, f ui.Form) error {
	all, err := s.confirmed(v, f)
	if err != nil {
		return err
	}
	granted, err := s.Netboot.Reinstall(v.ctx, v.actor, wipesOf(all), false)
	if err != nil {
		return err
	}
	notice := "Allowed one install on " + machines.Target(all) + "."
	if len(granted) == 1 {
		notice += " " + granted[0].Next
	}
	return v.done(notice)
}

func (s *Console) cancelReinstall(v *visit) error {
	if err := s.Netboot.Revoke(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Its disks may no longer be overwritten.")
}
