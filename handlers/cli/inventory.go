package cli

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/inventory"
)

var (
	itemTable = table[models.InventoryItem]{"NODE,KIND,NAME,VERSION,DETAILS", func(i models.InventoryItem) []string {
		return []string{i.NodeName, string(i.Kind), i.Name, i.Version, i.Summary()}
	}}
	inventoryTable = table[models.Inventory]{"INVENTORY,ITEMS,CHANGED,NOTE", func(v models.Inventory) []string {
		return []string{string(v.Kind), strconv.Itoa(v.Items), clock(v.ChangedAt), v.Note}
	}}
)

func newInventoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "inventory [SEARCH]...", Short: "Search the packages, interfaces, hardware, files and services of nodes", Args: arguments(0, many),
		Long: "A search is words to find, or a package with comparisons. Versions are compared by dpkg's or rpm's rules;\n" +
			"an epoch or a revision counts only if you write one.",
		Example: "  drover inventory openssl below 3.0.15\n  drover inventory --node web-1 --kind services\n  drover inventory --name nginx --tag web --csv > nginx.csv",
	}
	chosen := declareSelection(cmd, inventory.Schema)
	csv := cmd.Flags().Bool("csv", false, "print all that is found as CSV, by name and node")
	search := func(params url.Values, args []string) url.Values {
		params.Add("q", strings.Join(args, " "))
		return params
	}
	clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		if !*csv {
			return printList(s, "/inventory", search(chosen.query(), args), chosen.limit, itemTable)
		}
		_, err := s.send(request{method: http.MethodGet, path: "/inventory/export", query: search(chosen.filters.query(), args), into: cmd.OutOrStdout()})
		return err
	})
	for _, other := range []string{"limit", "sort", "marker"} {
		cmd.MarkFlagsMutuallyExclusive("csv", other)
	}
	return cmd
}
