package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/nodes"
	"drover/views/supervisors"
)

const (
	joinForm    = "join"
	newestNodes = 8
)

func (s *Console) mountNodes(r router) {
	s.mountNodeList(r)
	r.post("/nodes/tags", spec.PermitOperate, s.tagNodes)
	r.page(nodes.JoinPath, spec.PermitAdmin, s.joinPage)
	r.post(nodes.JoinPath, spec.PermitAdmin, s.makeJoinToken)
	r.page("/nodes/:id", spec.PermitRead, s.node)
	r.still("/nodes/:id/edit", spec.PermitOperate, s.editNode)
	r.post("/nodes/:id", spec.PermitOperate, s.saveNode)
	r.post("/nodes/:id/pauses", spec.PermitOperate, s.pauseNode)
	r.delete("/nodes/:id/pauses", spec.PermitOperate, s.resumeNode)
	r.post("/nodes/:id/tags", spec.PermitOperate, s.tagNode)
	r.delete("/nodes/:id/tags", spec.PermitOperate, s.untagNode)
	s.mountAdding(r)
	s.mountMachine(r)
	s.mountBulk(r)
}

func (s *Console) node(v *visit) (layout.Page, error) {
	node, err := s.Nodes.Get(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	// A page that was opened by name must outlive a renaming.
	v.ref = node.ID.String()
	var why models.Why
	var sent models.Page[models.Inventory]
	var assignments models.Page[models.Assignment]
	var machine nodes.Machine
	var hosting *supervisors.Hosting
	err = together(
		func() (err error) { why, err = s.Policies.Why(v.ctx, v.actor, v.ref); return },
		func() (err error) { machine, err = s.machine(v, node.Node); return },
		func() (err error) { hosting, err = s.nodeHosting(v); return },
		func() (err error) {
			sent, err = s.Inventory.Summaries(v.ctx, v.actor, query.List{}.Where("node", v.ref))
			return
		},
		func() (err error) {
			assignments, err = s.States.Assignments(v.ctx, v.actor, query.List{Limit: query.MaxLimit}.Where("node", v.ref))
			return err
		})
	if err != nil {
		return layout.Page{}, err
	}
	return layout.Page{Title: node.Name, Body: nodes.Show(node, machine, hosting, why, assignments.Items, sent.Items)}, nil
}

func (s *Console) editNode(v *visit) (layout.Page, error) {
	node, err := s.Nodes.Get(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	metadata, err := yamlText(node.Metadata)
	f := ui.Form{ID: ui.EditorID, Values: url.Values{
		"base": {strconv.Itoa(node.Version)}, "name": {node.Name}, "role": {node.Role}, "tainted": {strconv.FormatBool(node.Tainted)}, "metadata": {metadata},
	}}
	return layout.Page{Title: "Edit " + node.Name, Body: nodes.Edit(node.Node, f)}, err
}

func (s *Console) saveNode(v *visit) error {
	f := v.form(ui.EditorID)
	// A blank field means none, not "as it was".
	update := spec.NodeUpdate{Name: new(""), Role: new(""), Tainted: new(false), Metadata: &spec.Values{}}
	err := spec.DecodeForm(f.Values, &update)
	var node models.NodeDetail
	if err == nil {
		node, err = s.Nodes.Update(v.ctx, v.actor, v.ref, update, baseOf(f))
	}
	if err != nil {
		return v.refuse(f, err, func(f ui.Form) templ.Component { return nodes.EditForm(v.url.Path, f) })
	}
	return v.goTo(ui.NodeURL(node.ID), "Saved "+node.Name+".")
}

func (s *Console) tagNode(v *visit) error {
	f := v.form(nodes.TagFormID)
	if err := s.retag(v, []string{v.ref}, f.Values.Get("tag"), false); err != nil {
		return v.refuse(f, err, func(f ui.Form) templ.Component { return nodes.TagForm(v.url.Path, f) })
	}
	return nil
}

func (s *Console) untagNode(v *visit) error {
	return s.retag(v, []string{v.ref}, v.url.Query().Get("tag"), true)
}

func (s *Console) tagNodes(v *visit) error {
	f := v.form(nodes.BulkFormID)
	typed, removing := f.Values.Get("tag"), f.Values.Get("verb") == "remove"
	// What is wrong with the tag is said beside its field, before any question.
	tags, err := typedTags(typed)
	if err != nil {
		return v.refuse(f, err, nodes.BulkForm)
	}
	verb := "Add " + strings.Join(tags, ", ") + " to"
	if removing {
		verb = "Remove " + strings.Join(tags, ", ") + " from"
	}
	if asked, err := s.asksFirst(v, f, verb, "tag", "verb"); asked {
		return err
	}
	all, err := s.selected(v, f)
	if err == nil {
		err = s.retag(v, models.IDsOf(all).Strings(), typed, removing)
	}
	// A dialog has no field to put a fault beside.
	if err != nil && !f.Values.Has(ui.DigestField) {
		return v.refuse(f, err, nodes.BulkForm)
	}
	return err
}

func typedTags(typed string) ([]string, error) {
	tags, err := spec.CleanTags([]string{typed})
	if err != nil {
		return nil, spec.Invalid("tag", "%s", err)
	} else if len(tags) == 0 {
		return nil, spec.Invalid("tag", "type a tag first")
	}
	return tags, nil
}

// retag adds or removes the tags typed in a field named "tag", and says on how many nodes.
func (s *Console) retag(v *visit, refs []string, typed string, removing bool) error {
	add, err := typedTags(typed)
	if err != nil {
		return err
	}
	var remove []string
	verb := "Tagged "
	if removing {
		add, remove, verb = nil, add, "Untagged "
	}
	changed, err := s.Nodes.Retag(v.ctx, v.actor, refs, add, remove)
	if err != nil {
		return err
	}
	return v.done(verb + ui.Count(changed, "node") + ".")
}

func (s *Console) joinPage(v *visit) (layout.Page, error) {
	page, err := s.Nodes.List(v.ctx, v.actor, newest("created_at", newestNodes))
	f := ui.Form{ID: joinForm, Values: url.Values{"expires": {"24h"}}}
	return layout.Page{Title: "Add a node", Body: nodes.Join(f, page.Items)}, err
}

func (s *Console) makeJoinToken(v *visit) error {
	f := v.form(joinForm)
	f.Values.Set("name", cmp.Or(strings.TrimSpace(f.Values.Get("name")), "console-"+time.Now().UTC().Format("20060102-150405")))
	token, err := s.makeToken(v, f, spec.TokenJoin)
	if err != nil {
		return v.refuse(f, err, nodes.JoinForm)
	}
	server, err := url.Parse(s.Auth.URL())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, nodes.Joining(token, protocol.OnLoopback(server)))
}
