package console

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/views/actions"
	ui "drover/views/components"
	"drover/views/nodes"
)

func (s *Console) mountBulk(r router) {
	r.post(nodes.BulkPath+"/check", spec.PermitOperate, s.checkNodes)
	r.question(nodes.BulkPath+"/recover", spec.PermitOperate, s.askToRecoverNodes, s.recoverNodes)
	r.question(nodes.BulkPath+"/join", spec.PermitOperate, s.askToJoin, s.joinNodes)
	r.question(nodes.BulkPath+"/delete", spec.PermitOperate, s.askToDeleteNodes, s.deleteNodes)
}

// refusalOf words an error that is the request's doing, and returns any other.
func refusalOf(err error) (string, error) {
	var faults spec.Errors
	err = models.NestFaults(&faults, "", err)
	messages := make([]string, len(faults))
	for i, fault := range faults {
		messages[i] = fault.Message
	}
	return strings.Join(messages, "; "), err
}

// forSelected makes a request for each ticked node, and answers with what became of each. One refusal stops no other.
func (s *Console) forSelected(v *visit, f ui.Form, what string, request func(ref string) (models.Action, error)) error {
	all, err := s.selected(v, f)
	if err != nil {
		return err
	}
	out := actions.Outcomes{Title: what + " " + ui.Them(all)}
	for _, node := range all {
		a, err := request(node.ID.String())
		if err == nil {
			out.Started = append(out.Started, a)
			continue
		}
		reason, err := refusalOf(err)
		if err != nil {
			return err
		}
		out.Refused = append(out.Refused, actions.Outcome{Node: node.Ref(), Reason: reason})
	}
	return v.review(actions.Report(out))
}

func (s *Console) checkNodes(v *visit) error {
	f := v.form(nodes.BulkFormID)
	if asked, err := s.asksFirst(v, f, "Check"); asked {
		return err
	}
	return s.forSelected(v, f, "Checking", func(ref string) (models.Action, error) {
		return s.Clusters.CheckNode(v.ctx, v.actor, ref)
	})
}

func typesOf(all []models.Node) []string {
	names := make([]string, len(all))
	for i, node := range all {
		names[i] = node.ProfileType
	}
	return names
}

func (s *Console) askToRecoverNodes(v *visit, f ui.Form) (templ.Component, error) {
	all, err := s.selected(v, f)
	if err != nil {
		return nil, err
	}
	ways, err := s.recoveries(v, f, typesOf(all)...)
	return nodes.Recover(f, nodes.BulkPath+"/recover", all, ways), err
}

func (s *Console) recoverNodes(v *visit, f ui.Form) error {
	in, err := readRecovery(f)
	if err != nil {
		return err
	}
	return s.forSelected(v, f, "Recovering", func(ref string) (models.Action, error) { return s.Clusters.RecoverNode(v.ctx, v.actor, ref, in) })
}

func (s *Console) askToDeleteNodes(v *visit, f ui.Form) (templ.Component, error) {
	all, err := s.selected(v, f)
	if err != nil {
		return nil, err
	}
	return s.deletion(v, f, nodes.BulkPath+"/delete", all)
}

func (s *Console) deleteNodes(v *visit, f ui.Form) error {
	in, err := readDeletion(f)
	if err != nil {
		return err
	}
	return s.forSelected(v, f, "Deleting", func(ref string) (models.Action, error) { return s.Clusters.DeleteNode(v.ctx, v.actor, ref, in) })
}

func (s *Console) askToJoin(v *visit, f ui.Form) (templ.Component, error) {
	all, err := s.selected(v, f)
	if err != nil {
		return nil, err
	}
	types := typesOf(all)
	clusters, err := choicesOf(v, s.Clusters.Clusters)
	clusters = slices.DeleteFunc(clusters, func(c models.Cluster) bool { return !slices.Contains(types, c.ProfileType) })
	return nodes.JoinCluster(f, all, clusters), err
}

// joinNodes adds those that the cluster admits in one request, since it takes one action at a time.
func (s *Console) joinNodes(v *visit, f ui.Form) error {
	all, err := s.selected(v, f)
	if err != nil {
		return err
	}
	c, err := s.Clusters.Cluster(v.ctx, v.actor, f.Values.Get("cluster"))
	if err != nil {
		return err
	}
	var in spec.Members
	out := actions.Outcomes{Title: "Adding " + ui.Them(all) + " to " + c.Name}
	for _, node := range all {
		if refusal := c.Admits(node); refusal != nil {
			out.Refused = append(out.Refused, actions.Outcome{Node: node.Ref(), Reason: refusal.Error()})
		} else {
			in.Nodes = append(in.Nodes, node.ID.String())
			out.Done = append(out.Done, actions.Outcome{Node: node.Ref(), Reason: "It is a member of " + c.Name})
		}
	}
	if len(in.Nodes) > 0 {
		if _, err := s.Clusters.AddNodes(v.ctx, v.actor, c.ID.String(), in); err != nil {
			return err
		}
	}
	return v.review(actions.Report(out))
}
