package console

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/nodes"
)

func (s *Console) mountMachine(r router) {
	r.get("/nodes/:id/details", spec.PermitRead, s.machineDetails)
	r.post("/nodes/:id/check", spec.PermitOperate, s.checkNode)
	r.post("/nodes/:id/token", spec.PermitAdmin, s.nodeToken)
	r.question("/nodes/:id/recover", spec.PermitOperate, s.askToRecoverNode, s.recoverNode)
	r.question("/nodes/:id/operate", spec.PermitOperate, s.askToOperate, s.operateNode)
	r.question("/nodes/:id/profile", spec.PermitOperate, s.askToMove, s.moveNode)
	r.question("/nodes/:id/delete", spec.PermitOperate, s.askToDeleteNode, s.deleteNode)
	r.delete("/nodes/:id", spec.PermitOperate, s.forgetNode)
}

func (s *Console) machine(v *visit, node models.Node) (m nodes.Machine, err error) {
	if m.Hardware, err = s.hardwareOf(v, node.ID); err != nil {
		return m, err
	}
	if m.Type, err = s.storedType(v, node.ProfileType); err == nil {
		m.Actions, err = s.latestActions(v, recentActions, only("target", node.ID.String()))
	}
	return m, err
}

func (s *Console) machineDetails(v *visit) error {
	details, err := s.Clusters.Details(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, nodes.Details(details))
}

func (s *Console) checkNode(v *visit) error {
	return v.started(s.Clusters.CheckNode(v.ctx, v.actor, v.ref))
}

func (s *Console) nodeToken(v *visit) error {
	token, err := s.Clusters.JoinToken(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.review(nodes.Token(token))
}

// recoveries returns the ways that one or more of the types have, from the mildest. It chooses that one, if the form has no choice yet.
func (s *Console) recoveries(v *visit, f ui.Form, typeNames ...string) ([]string, error) {
	types, err := s.Clusters.ProfileTypes(v.ctx, v.actor)
	if err != nil {
		return nil, err
	}
	ways := slices.DeleteFunc(spec.Reboot.Choices(), func(way string) bool {
		return !slices.ContainsFunc(types, func(t models.ProfileType) bool {
			return slices.Contains(typeNames, t.Name) && t.Recovers(spec.Recovery(way))
		})
	})
	if len(ways) == 0 {
		return nil, models.Refuse(models.Conflict, "Drover can recover only machines that it has made or adopted")
	}
	if !f.Values.Has("operation") {
		f.Values.Set("operation", ways[0])
	}
	return ways, nil
}

// readRecovery never leaves the way to the service, whose default destroys data.
func readRecovery(f ui.Form) (in spec.Recover, err error) {
	if _, err = chosen(f, "operation"); err == nil {
		err = spec.DecodeForm(f.Values, &in)
	}
	return in, err
}

func (s *Console) askToRecoverNode(v *visit, f ui.Form) (templ.Component, error) {
	node, err := s.Nodes.Get(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	if node.PhysicalID == "" {
		// It has no machine to restart or to wipe.
		f.Values.Set("operation", string(spec.Recreate))
	}
	ways, err := s.recoveries(v, f, node.ProfileType)
	return nodes.Recover(f, ui.NodeURL(node.ID)+"/recover", []models.Node{node.Node}, ways), err
}

func (s *Console) recoverNode(v *visit, f ui.Form) error {
	in, err := readRecovery(f)
	if err != nil {
		return err
	}
	return v.started(s.Clusters.RecoverNode(v.ctx, v.actor, v.ref, in))
}

// operation returns the page's node, the operations of its type, and the one that the form names, or else the first.
func (s *Console) operation(v *visit, f ui.Form) (node models.NodeDetail, all []models.Operation, op models.Operation, err error) {
	if node, err = s.Nodes.Get(v.ctx, v.actor, v.ref); err != nil {
		return node, nil, op, err
	}
	typ, err := s.Clusters.ProfileType(v.ctx, v.actor, node.ProfileType)
	if err != nil {
		return node, nil, op, err
	} else if len(typ.Operations) == 0 {
		return node, nil, op, models.Refuse(models.Conflict, "%s has no operations", typ.Name)
	}
	at := slices.IndexFunc(typ.Operations, func(op models.Operation) bool { return op.Name == f.Values.Get("operation") })
	return node, typ.Operations, typ.Operations[max(at, 0)], nil
}

func (s *Console) askToOperate(v *visit, f ui.Form) (templ.Component, error) {
	node, all, op, err := s.operation(v, f)
	return nodes.Operate(f, node.Node, all, op), err
}

func (s *Console) operateNode(v *visit, f ui.Form) error {
	_, _, op, err := s.operation(v, f)
	if err != nil {
		return err
	}
	parameters, err := readProperties(f.Values, nodes.ParameterPrefix, op.Parameters, nil)
	if err != nil {
		return err
	}
	return v.started(s.Clusters.OperateNode(v.ctx, v.actor, v.ref, spec.Operation{Name: f.Values.Get("operation"), Parameters: parameters}))
}

func (s *Console) askToMove(v *visit, f ui.Form) (templ.Component, error) {
	node, err := s.Nodes.Get(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	others, err := choicesOf(v, s.Clusters.Profiles, only("type", node.ProfileType))
	others = slices.DeleteFunc(others, func(p models.Profile) bool { return p.ID == node.ProfileID })
	if err != nil || f.Values.Get("profile") == "" {
		return nodes.Move(f, node.Node, others, nil), err
	}
	change, err := s.Clusters.PreviewMove(v.ctx, v.actor, v.ref, f.Values.Get("profile"))
	if err != nil {
		err = tried(&f, err)
		return nodes.Move(f, node.Node, others, nil), err
	}
	return nodes.Move(f, node.Node, others, &change), nil
}

func (s *Console) moveNode(v *visit, f ui.Form) error {
	profile, err := chosen(f, "profile")
	if err != nil {
		return err
	}
	return v.started(s.Clusters.UpdateNode(v.ctx, v.actor, v.ref, spec.NodeRevision{Profile: profile}))
}

// readDeletion destroys only if the person has said so.
func readDeletion(f ui.Form) (spec.Deletion, error) {
	fate := f.Values.Get(nodes.FateField)
	if fate != nodes.Release && fate != nodes.Destroy {
		return spec.Deletion{}, spec.Invalid(nodes.FateField, "choose what becomes of the machines")
	}
	return spec.Deletion{Release: fate == nodes.Release, Force: f.Values.Get("force") == "true"}, nil
}

func (s *Console) askToDeleteNode(v *visit, f ui.Form) (templ.Component, error) {
	node, err := s.Nodes.Get(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	return s.deletion(v, f, ui.NodeURL(node.ID)+"/delete", []models.Node{node.Node})
}

// deletion is the question before nodes are deleted. A metal one is erased only if its profile says so.
func (s *Console) deletion(v *visit, f ui.Form, url string, all []models.Node) (templ.Component, error) {
	metal, err := choicesOf(v, s.Clusters.Profiles, only("type", models.MetalType))
	erasable := slices.DeleteFunc(slices.Clone(all), func(n models.Node) bool {
		return !slices.ContainsFunc(metal, func(p models.Profile) bool { return p.ID == n.ProfileID && p.Spec.Properties["erase"].Text() == "true" })
	})
	return nodes.Delete(f, url, all, erasable), err
}

func (s *Console) deleteNode(v *visit, f ui.Form) error {
	in, err := readDeletion(f)
	if err != nil {
		return err
	}
	a, err := s.Clusters.DeleteNode(v.ctx, v.actor, v.ref, in)
	if err != nil {
		return err
	}
	// A metal node outlives its deletion.
	if node, err := s.Nodes.Get(v.ctx, v.actor, v.ref); err == nil && a.Status == models.ActionSucceeded {
		return v.goTo(ui.NodeURL(node.ID), "Gave "+node.Name+" back.")
	}
	return v.deleting(a, "/nodes")
}

// forgetNode answers the plain question that a host gets, which promises to harm no machine.
func (s *Console) forgetNode(v *visit) error {
	if _, err := s.Clusters.DeleteNode(v.ctx, v.actor, v.ref, spec.Deletion{Release: true}); err != nil {
		return err
	}
	return v.goTo("/nodes", "Deleted the node.")
}
