package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
)

func newDomainCommand() *cobra.Command {
	n := noun{"domain", "domains", spec.PermitRead, spec.PermitSystem}
	rows := table[models.Domain]{"ID,NAME,CREATED", func(d models.Domain) []string { return []string{shortID(d.ID), d.Name, clock(d.CreatedAt)} }}
	draw := func(out *screen, d models.Domain) { rows.draw(out, []models.Domain{d}) }
	create := &cobra.Command{
		Use: "create NAME", Short: "Make an empty domain", Args: arguments(1, 1),
		Example: "  drover domain create acme\n  drover token create acme-admin --permission admin --domain acme",
	}
	return n.command("Make and list domains, which keep tenants apart",
		listVerb(n, auth.DomainSchema, rows),
		showVerb(n, "Show a domain", draw),
		clientCommand(create, spec.PermitSystem, func(s *session, args []string) error {
			return present(s, withJSON(http.MethodPost, "/domains", spec.Domain{Name: args[0]}), draw)
		}),
		deleteVerb(n, "A deleted domain loses its tokens and its timeline; one that has nodes or definitions is refused."),
	)
}
