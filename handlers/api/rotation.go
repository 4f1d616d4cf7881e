package api

import (
	"net/http"

	"drover/models"
	"drover/models/spec"
)

func (s *server) mountRotation() {
	handle(s, route{
		method: http.MethodPost, path: "/credential-rotations", id: "rotate-credentials", summary: "Ask the agents of some nodes to replace their credentials",
		needs: spec.PermitAdmin, status: http.StatusAccepted, body: bodyOf[spec.CredentialRotation](s),
	}, func(c *call) (models.CredentialRotation, error) {
		return withBody(c, func(in spec.CredentialRotation) (models.CredentialRotation, error) {
			return s.Rotation.RotateCredentials(c.ctx, c.actor, in)
		})
	})
	handle(s, route{
		method: http.MethodPost, path: "/nodes/{ref}/revoke", id: "revoke-credential",
		summary: "Shut out whoever has a node's credential, and make a one-time token to rejoin with", needs: spec.PermitAdmin,
	}, func(c *call) (models.IssuedToken, error) { return s.Rotation.Revoke(c.ctx, c.actor, c.ref) })

	handle(s, route{method: http.MethodGet, path: "/authority", id: "show-authority", summary: "Show the certificate authority, and who does not know the next one yet", needs: spec.PermitSystem},
		func(c *call) (models.Authority, error) { return s.Rotation.Authority(c.ctx, c.actor) })
	handle(s, route{method: http.MethodPost, path: "/authority/begin", id: "begin-authority-rotation", summary: "Make the next authority, and tell every agent of it", needs: spec.PermitSystem},
		func(c *call) (models.Authority, error) { return s.Rotation.Begin(c.ctx, c.actor) })
	handle(s, route{
		method: http.MethodPost, path: "/authority/finish", id: "finish-authority-rotation", summary: "Switch every server to the next authority",
		needs: spec.PermitSystem, body: optionalBodyOf[spec.AuthoritySwitch](s),
	}, func(c *call) (models.Authority, error) {
		return withOptionalBody(c, func(in spec.AuthoritySwitch) (models.Authority, error) { return s.Rotation.Finish(c.ctx, c.actor, in) })
	})
	handle(s, route{method: http.MethodPost, path: "/authority/abort", id: "abort-authority-rotation", summary: "Destroy the next authority, and keep the present one", needs: spec.PermitSystem},
		func(c *call) (models.Authority, error) { return s.Rotation.Abort(c.ctx, c.actor) })
}
