package cli

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// historyLimit is how much of a list without end is shown unasked.
const historyLimit = 50

// filters are a list's filter flags, by the API's names for them.
type filters map[string]*filterValues

// filterValues is a flag that may repeat.
type filterValues []string

func (v *filterValues) String() string { return commas(*v) }
func (*filterValues) Type() string     { return "value" }

func (v *filterValues) Set(value string) error {
	// --tag "$UNSET" must not come to mean every node.
	if strings.TrimSpace(value) == "" {
		return errors.New("give it a value, or leave it out")
	}
	*v = append(*v, value)
	return nil
}

func filterFlag(field string) string {
	if field == "q" {
		return "search"
	}
	return strings.ReplaceAll(field, "_", "-")
}

func declareFilters(cmd *cobra.Command, schema query.Schema) filters {
	f := filters{}
	for _, field := range schema.Fields {
		if field.IsFilter() {
			f[field.Name] = &filterValues{}
			cmd.Flags().Var(f[field.Name], filterFlag(field.Name), strings.ToLower(field.Help[:1])+field.Help[1:])
		}
	}
	return f
}

func (f filters) query() url.Values {
	params := url.Values{}
	for name, values := range f {
		params[name] = *values
	}
	return params
}

// selection holds the flags that pick and order the items of a list.
type selection struct {
	filters
	sort, marker string
	limit        uint
}

func declareSelection(cmd *cobra.Command, schema query.Schema) *selection {
	s := &selection{filters: declareFilters(cmd, schema)}
	if schema.Large {
		s.limit = historyLimit
	}
	cmd.Flags().StringVar(&s.sort, "sort", "", "the `keys` to sort by, each with - before it to descend: "+strings.Join(schema.SortKeys(), ", "))
	cmd.Flags().UintVarP(&s.limit, "limit", "n", s.limit, "the largest `number` of items to show; 0 is all")
	cmd.Flags().StringVar(&s.marker, "marker", "", "the `marker` to go on from, which is \"next\" in the JSON of a limited list")
	return s
}

func (s *selection) query() url.Values {
	params := s.filters.query()
	params.Set("sort", s.sort)
	params.Set("marker", s.marker)
	return params
}

// collect follows a list's pages to its end, or until it has limit items if that is not zero.
func collect[T any](c *client, path string, params url.Values, limit uint) (models.Page[answer[T]], error) {
	all := models.Page[answer[T]]{Items: []answer[T]{}}
	for {
		size := uint(query.MaxLimit)
		if limit > 0 {
			size = min(size, limit-uint(len(all.Items)))
		}
		params.Set("limit", strconv.Itoa(int(size)))
		got, err := fetch[models.Page[answer[T]]](c, request{method: http.MethodGet, path: path, query: params})
		if err != nil {
			return all, err
		}
		got.value.Items = append(all.Items, got.value.Items...)
		if all = got.value; all.Next == "" || limit > 0 && uint(len(all.Items)) >= limit {
			return all, nil
		}
		params.Set("marker", all.Next)
	}
}

func values[T any](answers []answer[T]) []T {
	items := make([]T, len(answers))
	for i, a := range answers {
		items[i] = a.value
	}
	return items
}

// listCommand makes cmd print the list at the path that its arguments give.
func listCommand[T any](cmd *cobra.Command, needs spec.Permission, schema query.Schema, rows table[T], path func(args []string) string) *cobra.Command {
	chosen := declareSelection(cmd, schema)
	identified := declareFullID(cmd, rows)
	return clientCommand(cmd, needs, func(s *session, args []string) error {
		return printList(s, path(args), chosen.query(), chosen.limit, identified)
	})
}

// declareFullID gives a table that starts with an id the flag that shows it whole.
func declareFullID[T any](cmd *cobra.Command, rows table[T]) table[answer[T]] {
	var full bool
	if strings.HasPrefix(rows.headings, "ID,") {
		cmd.Flags().BoolVar(&full, "full-id", false, "show whole ids")
	}
	return table[answer[T]]{rows.headings, func(a answer[T]) []string {
		var item struct{ ID string }
		row := rows.row(a.value)
		if full && json.Unmarshal(a.raw, &item) == nil {
			row[0] = item.ID
		}
		return row
	}}
}

func printList[T any](s *session, path string, params url.Values, limit uint, rows table[T]) error {
	page, err := collect[T](s.client, path, params, limit)
	if err != nil {
		return err
	}
	if page.Next != "" && s.format == asTable {
		defer s.note("There are more; --limit 0 shows them all.")
	}
	return s.print(page, func(out *screen) { rows.draw(out, values(page.Items)) })
}
