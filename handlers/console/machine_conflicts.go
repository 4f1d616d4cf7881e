package console

import (
	"github.com/a-h/templ"

	ui "drover/views/components"
	"drover/views/machines"
)

func (s *Console) askToSettle(v *visit, f ui.Form) (templ.Component, error) {
	conflict, rivals, err := s.Netboot.Conflict(v.ctx, v.actor, v.ref)
	return machines.Settle(f, conflict, rivals), err
}

func (s *Console) settle(v *visit, f ui.Form) error {
	node, err := chosen(f, machines.VerdictField)
	if err != nil {
		return err
	}
	switch node {
	case machines.Dismiss:
		if err := s.Netboot.Dismiss(v.ctx, v.actor, v.ref); err != nil {
			return err
		}
		return v.done("Dismissed the conflict.")
	case machines.AsNew:
		node = ""
	}
	m, err := s.Netboot.Settle(v.ctx, v.actor, v.ref, node)
	if err != nil {
		return err
	}
	return v.done("The machine is " + m.Name + ".")
}
