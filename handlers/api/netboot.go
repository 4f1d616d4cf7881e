package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/netboot"
)

// PowerRequest is the body that asks something of a machine's BMC.
type PowerRequest struct {
	Command spec.PowerCommand `json:"command"`
}

// Settlement is the body that says who the machine of a conflict is. It has one of its two.
type Settlement struct {
	Node string `json:"node,omitempty" doc:"The node that it is"`
	New  bool   `json:"new,omitempty" doc:"It is none of them"`
}

// Grants is what a reinstall allows.
type Grants struct {
	Machines []models.Granted `json:"machines"`
}

func (s *server) mountNetboot() {
	list(s, route{path: "/machines", id: "list-machines", summary: "List the nodes that are declared, or have booted from the network", needs: spec.PermitRead}, netboot.Schema, s.Netboot.Machines)
	show(s, route{path: "/machines/{ref}", id: "show-machine", summary: "Show a machine, by its node or its serial, with its disks and its install", needs: spec.PermitRead}, s.Netboot.Machine)
	definition[spec.Node, models.Machine]{
		noun: "machine", path: "/machines", save: s.Netboot.SaveNode, get: s.Netboot.Machine,
		name: func(m models.Machine) string { return m.Name },
	}.mountSave(s)
	remove(s, route{path: "/machines/{ref}/declaration", id: "undeclare-machine", summary: "Take a declaration back", needs: spec.PermitAuthor}, s.Netboot.Undeclare)

	handle(s, route{method: http.MethodPut, path: "/machines/{ref}/lock", id: "lock-machine", summary: "Forbid installing, erasing and cutting a machine's power", needs: spec.PermitOperate},
		func(c *call) (models.Machine, error) { return s.Netboot.SetLock(c.ctx, c.actor, c.ref, true) })
	handle(s, route{method: http.MethodDelete, path: "/machines/{ref}/lock", id: "unlock-machine", summary: "Unlock a machine", needs: spec.PermitOperate},
		func(c *call) (models.Machine, error) { return s.Netboot.SetLock(c.ctx, c.actor, c.ref, false) })
	handle(s, route{
		method: http.MethodPost, path: "/machines/{ref}/power", id: "power-machine", summary: "Have a machine's BMC carry a command out",
		needs: spec.PermitOperate, body: bodyOf[PowerRequest](s),
	}, func(c *call) (models.PowerState, error) {
		return withBody(c, func(in PowerRequest) (models.PowerState, error) {
			return s.Netboot.Power(c.ctx, c.actor, c.ref, in.Command)
		})
	})

	handle(s, route{
		method: http.MethodPost, path: "/machines/reinstall", id: "reinstall-machines", summary: "Allow one install on each machine, over the disks that are named; all or nothing",
		needs: spec.PermitOperate, params: []*huma.Param{dryRunParam}, body: bodyOf[spec.Reinstall](s),
	}, s.reinstall)
	remove(s, route{path: "/machines/{ref}/reinstall", id: "cancel-reinstall", summary: "Take back a reinstall that has not begun", needs: spec.PermitOperate}, s.Netboot.Revoke)

	list(s, route{path: "/identity-conflicts", id: "list-identity-conflicts", summary: "List the machines whose identity a person has to settle", needs: spec.PermitRead},
		netboot.ConflictSchema, s.Netboot.Conflicts)
	handle(s, route{
		method: http.MethodPost, path: "/identity-conflicts/{ref}/settle", id: "settle-identity-conflict", summary: "Say which node the machine is, or that it is a new one",
		needs: spec.PermitOperate, body: bodyOf[Settlement](s),
	}, s.settleConflict)
	remove(s, route{path: "/identity-conflicts/{ref}", id: "dismiss-identity-conflict", summary: "Forget a conflict until its machine boots again", needs: spec.PermitOperate}, s.Netboot.Dismiss)
}

func (s *server) reinstall(c *call) (Grants, error) {
	dryRun, err := c.dryRun()
	if err != nil {
		return Grants{}, err
	}
	return withBody(c, func(in spec.Reinstall) (Grants, error) {
		granted, err := s.Netboot.Reinstall(c.ctx, c.actor, in, dryRun)
		return Grants{granted}, err
	})
}

func (s *server) settleConflict(c *call) (models.Machine, error) {
	return withBody(c, func(in Settlement) (models.Machine, error) {
		node := strings.TrimSpace(in.Node)
		if in.New == (node != "") {
			return models.Machine{}, spec.Invalid("node", "give either a node, or new: true")
		}
		return s.Netboot.Settle(c.ctx, c.actor, c.ref, node)
	})
}
