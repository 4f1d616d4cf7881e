package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

var hitTable = table[models.Hit]{"KIND,ID,NAME,DETAIL", func(h models.Hit) []string {
	return []string{h.Kind, h.ID[:min(len(h.ID), 8)], h.Name, h.Detail}
}}

func newFindCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: "find WORD...", Short: "Find objects of any kind by name, id, address, tag or serial", Args: arguments(1, many),
		Long:    "It shows the best few of each kind. A first word may name the kind.",
		Example: "  drover find 10.0.4.17\n  drover find cluster web",
	}, spec.PermitRead, func(s *session, words []string) error {
		return present(s, get("/search").with("q", strings.Join(words, " ")), func(out *screen, found models.Page[models.Hit]) { hitTable.draw(out, found.Items) })
	})
}
