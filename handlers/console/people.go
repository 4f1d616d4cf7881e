package console

import (
	"context"
	"net/http"
	"net/url"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

func (s *Console) mountPeople(r router) {
	const users, groups = settings.UsersPath, settings.GroupsPath
	r.page(users, spec.PermitAdmin, s.userList)
	r.post(users, spec.PermitAdmin, s.addUser)
	r.page(users+"/:id", spec.PermitAdmin, s.user)
	r.post(users+"/:id/role", spec.PermitAdmin, s.changeRole)
	r.post(users+"/:id/reset", spec.PermitAdmin, s.resetUser)
	r.delete(users+"/:id/access", spec.PermitAdmin, s.disableUser)
	r.post(users+"/:id/access", spec.PermitAdmin, s.enableUser)
	r.delete(users+"/:id", spec.PermitAdmin, s.deleteUser)

	r.page(groups, spec.PermitAdmin, s.groupList)
	r.post(groups, spec.PermitAdmin, s.setGroup)
	r.delete(groups+"/:id", spec.PermitAdmin, s.deleteGroup)
}

func (s *Console) userList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Auth.Users)
	f := ui.Form{ID: settings.UserFormID, Values: url.Values{"role": {string(spec.RoleViewer)}}}
	return layout.Page{Title: "Users", Body: settings.Users(v.url, page, f)}, err
}

func (s *Console) addUser(v *visit) error {
	f := v.form(settings.UserFormID)
	name, role := f.Values.Get("name"), spec.Role(f.Values.Get("role"))
	if f.Values.Has("existing") {
		user, err := s.Auth.Grant(v.ctx, v.actor, spec.Grant{User: name, Role: role})
		if err != nil {
			faults := faultsOf(blamed(err))
			for i := range faults {
				if faults[i].Path != "role" {
					faults[i].Path = "name"
				}
				err = faults
			}
			return v.refuse(f, err, settings.UserForm)
		}
		return v.goTo(settings.UserURL(user.ID), "Gave "+user.Name+" the role "+string(user.Granted)+".")
	}
	link, err := s.Auth.Invite(v.ctx, v.actor, spec.User{Name: name, Role: role})
	if err != nil {
		return v.refuse(f, err, settings.UserForm)
	}
	return v.render(http.StatusOK, settings.Invited(link))
}

func (s *Console) user(v *visit) (layout.Page, error) {
	user, err := s.Auth.User(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	list, err := v.list()
	if err != nil {
		return layout.Page{}, err
	}
	tokens, err := s.Auth.Tokens(v.ctx, v.actor, list.Where("user", user.Name))
	f := ui.Form{ID: settings.RoleFormID, Values: url.Values{"role": {string(user.Granted)}}}
	return layout.Page{Title: user.Name, Body: settings.User(v.url, user, tokens, f)}, err
}

func (s *Console) changeRole(v *visit) error {
	user, err := s.Auth.User(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	role := spec.Role(v.form(settings.RoleFormID).Values.Get("role"))
	if role == "" {
		if err := s.Auth.RevokeRole(v.ctx, v.actor, user.ID.String()); err != nil {
			return err
		}
		return v.goTo(settings.UsersPath, "Revoked the role that "+user.Name+" was granted.")
	}
	if user, err = s.Auth.Grant(v.ctx, v.actor, spec.Grant{User: user.ID.String(), Role: role}); err != nil {
		return err
	}
	return v.done("Gave " + user.Name + " the role " + string(user.Granted) + ".")
}

func (s *Console) resetUser(v *visit) error {
	link, err := s.Auth.ResetLink(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.review(settings.ResetLink(link))
}

func (s *Console) disableUser(v *visit) error { return s.switchUser(v, s.Auth.Disable, "Disabled ") }

func (s *Console) enableUser(v *visit) error { return s.switchUser(v, s.Auth.Enable, "Enabled ") }

func (*Console) switchUser(v *visit, set func(context.Context, models.Actor, string) (models.User, error), verb string) error {
	user, err := set(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done(verb + user.Name + ".")
}

func (s *Console) deleteUser(v *visit) error {
	if err := s.Auth.DeleteUser(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo(settings.UsersPath, "Deleted the user.")
}

func (s *Console) groupList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Auth.Groups)
	f := ui.Form{ID: settings.GroupFormID, Values: url.Values{"role": {string(spec.RoleViewer)}}}
	return layout.Page{Title: "Groups", Body: settings.Groups(v.url, page, s.SSO.Name(), f)}, err
}

func (s *Console) setGroup(v *visit) error {
	f := v.form(settings.GroupFormID)
	group, err := s.Auth.SetGroup(v.ctx, v.actor, spec.Group{Name: f.Values.Get("name"), Role: spec.Role(f.Values.Get("role"))})
	if err != nil {
		return v.refuse(f, err, settings.GroupForm)
	}
	return v.done("Gave " + group.Name + " the role " + string(group.Role) + ".")
}

func (s *Console) deleteGroup(v *visit) error {
	if err := s.Auth.DeleteGroup(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Removed the group's role.")
}
