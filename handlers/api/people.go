package api

import (
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
)

func (s *server) mountPeople() {
	const admin, anyone = spec.PermitAdmin, spec.PermitRead
	list(s, route{path: "/users", id: "list-users", summary: "List the domain's users", needs: admin}, auth.UserSchema, s.Auth.Users)
	show(s, route{path: "/users/{ref}", id: "show-user", summary: "Show a user", needs: admin}, s.Auth.User)
	create(s, route{path: "/users", id: "invite-user", summary: "Make a user, and the link at which they choose a password", needs: admin}, s.Auth.Invite)
	remove(s, route{path: "/users/{ref}", id: "delete-user", summary: "Delete a user from every domain", needs: admin}, s.Auth.DeleteUser)
	handle(s, route{
		method: http.MethodPost, path: "/users/{ref}/reset", id: "reset-user", summary: "Make a link at which a user chooses a new password", needs: admin, status: http.StatusCreated,
	}, func(c *call) (models.PasswordLink, error) { return s.Auth.ResetLink(c.ctx, c.actor, c.ref) })
	handle(s, route{method: http.MethodPost, path: "/users/{ref}/disable", id: "disable-user", summary: "Shut a user out, and end their sessions and tokens", needs: admin},
		func(c *call) (models.User, error) { return s.Auth.Disable(c.ctx, c.actor, c.ref) })
	handle(s, route{method: http.MethodPost, path: "/users/{ref}/enable", id: "enable-user", summary: "Let a disabled user sign in again", needs: admin},
		func(c *call) (models.User, error) { return s.Auth.Enable(c.ctx, c.actor, c.ref) })
	create(s, route{path: "/roles", id: "grant-role", summary: "Give a user, of any domain, a role in this one", needs: admin}, s.Auth.Grant)
	remove(s, route{path: "/users/{ref}/role", id: "revoke-role", summary: "Take away the role that a user was granted in this domain", needs: admin}, s.Auth.RevokeRole)

	list(s, route{path: "/groups", id: "list-groups", summary: "List the identity provider's groups that have a role here", needs: admin}, auth.GroupSchema, s.Auth.Groups)
	show(s, route{path: "/groups/{ref}", id: "show-group", summary: "Show a group", needs: admin}, s.Auth.Group)
	create(s, route{path: "/groups", id: "set-group", summary: "Give a group's members a role, or change it", needs: admin}, s.Auth.SetGroup)
	remove(s, route{path: "/groups/{ref}", id: "delete-group", summary: "Take a group's role away", needs: admin}, s.Auth.DeleteGroup)

	list(s, route{path: "/own-tokens", id: "list-own-tokens", summary: "List the calling user's tokens and sessions", needs: anyone}, auth.TokenSchema, s.Auth.OwnTokens)
	create(s, route{path: "/own-tokens", id: "create-own-token", summary: "Make an API token of the calling user", needs: anyone}, s.Auth.CreateOwnToken)
	remove(s, route{path: "/own-tokens/{ref}", id: "delete-own-token", summary: "Revoke one of the calling user's tokens or sessions", needs: anyone}, s.Auth.RevokeOwnToken)
	handle(s, route{
		method: http.MethodPut, path: "/password", id: "change-password", summary: "Change the calling user's password",
		needs: anyone, status: http.StatusNoContent, body: bodyOf[spec.PasswordChange](s),
	}, func(c *call) (noContent, error) {
		return withBody(c, func(in spec.PasswordChange) (noContent, error) {
			return noContent{}, s.Auth.ChangePassword(c.ctx, c.actor, in)
		})
	})
}
