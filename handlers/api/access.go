package api

import (
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
)

func (s *server) mountAccess() {
	handle(s, route{method: http.MethodGet, path: "/whoami", id: "whoami", summary: "Show the caller's name, domain and permissions", needs: spec.PermitRead},
		func(c *call) (models.Actor, error) { return c.actor, nil })
	handle(s, route{
		method: http.MethodPost, path: "/login-links", id: "create-login-link", summary: "Make a link that signs one browser in as the caller",
		needs: spec.PermitRead, status: http.StatusCreated,
	}, func(c *call) (models.LoginLink, error) { return s.Auth.LoginLink(c.ctx, c.actor) })

	list(s, route{path: "/tokens", id: "list-tokens", summary: "List tokens, sign-in links and sessions", needs: spec.PermitAdmin}, auth.TokenSchema, s.Auth.Tokens)
	show(s, route{path: "/tokens/{ref}", id: "show-token", summary: "Show a token, without its secret", needs: spec.PermitAdmin}, s.Auth.Token)
	create(s, route{path: "/tokens", id: "create-token", summary: "Make a token; only this answer has its secret", needs: spec.PermitAdmin}, s.Auth.CreateToken)
	remove(s, route{path: "/tokens/{ref}", id: "delete-token", summary: "Revoke a token and the sessions that came from it", needs: spec.PermitAdmin}, s.Auth.RevokeToken)

	list(s, route{path: "/domains", id: "list-domains", summary: "List the domains that the caller may enter", needs: spec.PermitRead}, auth.DomainSchema, s.Auth.Domains)
	show(s, route{path: "/domains/{ref}", id: "show-domain", summary: "Show a domain", needs: spec.PermitRead}, s.Auth.Domain)
	create(s, route{path: "/domains", id: "create-domain", summary: "Make an empty domain", needs: spec.PermitSystem}, s.Auth.CreateDomain)
	remove(s, route{path: "/domains/{ref}", id: "delete-domain", summary: "Delete a domain that has no nodes or definitions", needs: spec.PermitSystem}, s.Auth.DeleteDomain)
}
