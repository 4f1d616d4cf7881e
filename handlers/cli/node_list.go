package cli

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
)

// orCSV is an --output that takes csv too.
type orCSV struct {
	pflag.Value
	chosen bool
}

func (o *orCSV) Set(text string) error {
	text, err := spec.Choose(text, []string{string(asTable), string(asJSON), string(asYAML), "csv"})
	if o.chosen = text == "csv"; err != nil || o.chosen {
		return err
	}
	return o.Value.Set(text)
}

func newNodeListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list [FILTER]...", Aliases: []string{"ls"}, Short: "List nodes", Args: arguments(0, many),
		Long: "A filter is words to find and conditions, all of which must hold. Quote it, as the shell has its own use for > < * and brackets.\n" +
			"To leave nodes out, start with not, or use --filter: an argument that starts with - is a flag.",
		Example: "  drover node list 'tag:web compliance:Failed facts.cpus>8'\n  drover node list --group facts.os_version\n" +
			"  drover node list 'facts.memory_bytes>=16GiB' --columns name,facts.serial,metadata.rack -o csv > large.csv",
	}
	chosen := declareSelection(cmd, nodes.Schema)
	usual := declareFullID(cmd, nodeTable)
	var columns, group filterValues
	cmd.Flags().Var(chosen.filters["q"], "filter", "the same as --search, and as the arguments")
	cmd.Flags().Var(&columns, "columns", "the `fields` to show, with commas between them, such as name,facts.cpus")
	cmd.Flags().Var(&group, "group", "the `field` to count the nodes by; with --columns, they are listed under their groups")
	csv := &orCSV{}
	clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		keys, err := nodes.Language.Columns(columns)
		if err != nil {
			return err
		}
		if (csv.chosen || len(group) > 0) && (chosen.limit > 0 || chosen.marker != "") {
			return errors.New("--group and -o csv take all that match; leave out --limit and --marker")
		}
		params := chosen.query()
		params.Add("q", strings.Join(args, " "))
		params["columns"] = keys
		switch {
		case csv.chosen:
			params.Del("marker")
			params["group"] = group
			_, err := s.send(request{method: http.MethodGet, path: "/node-export", query: params, into: cmd.OutOrStdout()})
			return err
		case len(group) > 0:
			return printGroups(s, params, group, keys)
		case len(keys) > 0:
			return printList(s, "/nodes", params, chosen.limit, columnTable(keys))
		}
		return printList(s, "/nodes", params, chosen.limit, usual)
	})
	output := cmd.Flags().Lookup("output")
	csv.Value, output.Value, output.Usage = output.Value, csv, "the output `format`: table, json, yaml or csv"
	return cmd
}

func columnTable(keys []string) table[models.NodeRow] {
	headings := make([]string, len(keys))
	for i, key := range keys {
		headings[i] = strings.ToUpper(strings.ReplaceAll(key, ",", " "))
	}
	return table[models.NodeRow]{commas(headings), func(n models.NodeRow) (cells []string) {
		for _, key := range keys {
			cells = append(cells, cellOf(n.Chosen[key]))
		}
		return cells
	}}
}

func cellOf(v spec.Value) string {
	if v.Kind() != spec.List {
		return v.Text()
	}
	var items []string
	for _, item := range v.Items() {
		items = append(items, cellOf(item))
	}
	return commas(items)
}

// listedGroup is a group with its nodes, if columns were asked for.
type listedGroup struct {
	models.Grouping
	Nodes []answer[models.NodeRow] `json:"nodes,omitempty"`
}

var groupTable = table[listedGroup]{"VALUE,NODES,FILTER", func(g listedGroup) []string {
	return []string{g.Value, strconv.FormatInt(g.Count, 10), g.Filter}
}}

func printGroups(s *session, params url.Values, by, keys []string) error {
	counted := maps.Clone(params)
	maps.DeleteFunc(counted, func(name string, _ []string) bool { return name == "sort" || name == "marker" || name == "columns" })
	counted["group"] = by
	got, err := fetch[models.Page[listedGroup]](s.client, request{method: http.MethodGet, path: "/node-groups", query: counted})
	groups, filters := got.value, params["q"]
	for i := 0; i < len(groups.Items) && len(keys) > 0 && err == nil; i++ {
		var members models.Page[answer[models.NodeRow]]
		params["q"], params["marker"] = append(slices.Clip(filters), groups.Items[i].Filter), nil
		members, err = collect[models.NodeRow](s.client, "/nodes", params, 0)
		groups.Items[i].Nodes = members.Items
	}
	if err != nil {
		return err
	}
	if groups.Total > int64(len(groups.Items)) {
		defer s.note("These are the first %d of %d groups; -o csv has them all.", len(groups.Items), groups.Total)
	}
	return s.print(groups, func(out *screen) {
		groupTable.draw(out, groups.Items)
		for _, g := range groups.Items {
			if len(g.Nodes) > 0 {
				out.line("")
				out.line("%s", g.Filter)
				columnTable(keys).draw(out, values(g.Nodes))
			}
		}
	})
}
