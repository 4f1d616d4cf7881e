package console

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/machines"
)

func (s *Console) mountDeclaring(r router) {
	r.still("/machines/new", spec.PermitAuthor, func(v *visit) (layout.Page, error) { return s.machineEditor(v, "New machine", url.Values{}) })
	r.still("/machines/:id/edit", spec.PermitAuthor, s.editMachine)
	r.delete("/machines/:id/declaration", spec.PermitAuthor, s.undeclare)
	r.editor(editor{path: "/machines", try: s.tryMachine, draw: func(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		secrets, err := choicesOf(v, s.Vault.List)
		return machines.Form(f, secrets, p), err
	}})
}

func (s *Console) machineEditor(v *visit, title string, fields url.Values) (layout.Page, error) {
	secrets, err := choicesOf(v, s.Vault.List)
	return layout.Page{Title: title, Body: machines.Edit(ui.Form{ID: ui.EditorID, Values: fields}, secrets)}, err
}

// editMachine starts a machine that nobody has declared with the identity that it was discovered with.
func (s *Console) editMachine(v *visit) (layout.Page, error) {
	m, err := s.Netboot.Machine(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	in, base := spec.Node{Serial: m.Serial, MACs: m.MACs}, 0
	if m.Declared != nil {
		in, base = *m.Declared, m.Version
	}
	metadata, err := yamlText(in.Metadata)
	if err != nil {
		return layout.Page{}, err
	}
	fields := url.Values{
		"ref": {m.ID.String()}, "base": {strconv.Itoa(base)}, "name": {m.Name},
		"serial": {in.Serial}, "macs": {strings.Join(in.MACs, "\n")}, "tags": {strings.Join(in.Tags, ", ")}, "metadata": {metadata},
	}
	if in.Network != nil {
		text, err := spec.YAML(in.Network)
		if err != nil {
			return layout.Page{}, err
		}
		fields.Set("network", string(text))
	}
	if bmc := in.BMC; bmc != nil {
		for name, text := range map[string]string{
			"protocol": string(bmc.Protocol), "address": bmc.Address, "user": bmc.User, "secret": bmc.Secret, "insecure": strconv.FormatBool(bmc.Insecure),
		} {
			fields.Set("bmc."+name, text)
		}
	}
	return s.machineEditor(v, "Edit "+m.Name, fields)
}

func (s *Console) tryMachine(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	fields := f.Values
	if fields.Get("bmc.protocol") == "" {
		fields = without(fields, "bmc.")
	}
	var edit models.Edit[spec.Node]
	if err := spec.DecodeForm(fields, &edit.Spec); err != nil {
		return nil, err
	}
	changes, err := saveDefinition(s.DB, v, f, dryRun, edit, func(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Node]) (models.Change, error) {
		change, err := s.Netboot.SaveNode(tx, actor, edit)
		// The service finds the machine by what is typed, which may not be the one whose page this is.
		if err == nil && f.Editing() && change.ID.String() != f.Values.Get("ref") {
			err = spec.Invalid("serial", "this would declare another machine; keep this one's serial, or one of its MACs")
		}
		return change, err
	})
	return changes, blamed(err)
}

func (s *Console) undeclare(v *visit) error {
	if err := s.Netboot.Undeclare(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	const notice = "Took the declaration back."
	if _, err := s.Netboot.Machine(v.ctx, v.actor, v.ref); err != nil {
		return v.goTo("/machines", notice)
	}
	return v.done(notice)
}
