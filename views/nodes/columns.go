package nodes

import (
	"net/url"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

// The addresses that serve the list. They have two parts, so that they hide no node's page.
const (
	ExportPath  = "/nodes/list/export"
	SuggestPath = "/nodes/list/suggest"
)

// Layout is how the list is shown. Both parts are keys of the filter language.
type Layout struct {
	// Columns is empty for the usual ones.
	Columns []string
	Group   string
}

// Found is what the list's address asks for.
type Found struct {
	Layout
	// Page has, in a list with Groups, the first few nodes of each.
	Page   models.Page[models.NodeRow]
	Groups models.Page[models.Grouping]
	// Filter is all the address's filters as one text.
	Filter string
	Faults spec.Errors
}

type column struct {
	key string
	ui.Column
}

// usualColumns is how many of ownColumns show unless others are chosen.
const usualColumns = 9

var ownColumns = []column{
	{"name", ui.Column{Label: "Name", Sort: "name"}},
	{"status", ui.Column{Label: "Status", Sort: "status", Class: "secondary"}},
	{"compliance", ui.Column{Label: "Compliance", Sort: "compliance"}},
	{"online", ui.Column{Label: "Agent", Sort: "online"}},
	{"cluster", ui.Column{Label: "Cluster", Sort: "cluster", Class: "secondary"}},
	{"profile", ui.Column{Label: "Profile", Sort: "profile", Class: "optional"}},
	{"tag", ui.Column{Label: "Tags", Class: "optional"}},
	{"address", ui.Column{Label: "Address", Class: "optional"}},
	{"os", ui.Column{Label: "System", Sort: "os", Class: "spare"}},
	{"role", ui.Column{Label: "Role", Sort: "role"}},
	{"id", ui.Column{Label: "ID"}},
	{"created_at", ui.Column{Label: "Joined", Sort: "created_at"}},
	{"updated_at", ui.Column{Label: "Edited", Sort: "updated_at"}},
}

// Shown returns the keys of the columns. A row always starts with its name, which leads to the node.
func (l Layout) Shown() []string {
	keys := l.Columns
	for i := 0; i < usualColumns && len(l.Columns) == 0; i++ {
		keys = append(keys, ownColumns[i].key)
	}
	return append([]string{"name"}, slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == "name" })...)
}

func columnOf(key string) column {
	if i := slices.IndexFunc(ownColumns, func(c column) bool { return c.key == key }); i >= 0 {
		return ownColumns[i]
	}
	c := column{key, ui.Column{Label: key}}
	if strings.Contains(key, ".") && !strings.ContainsAny(key, ",:") {
		c.Sort = key
	}
	return c
}

// columns are the usual ones, which give way on a narrow screen, or the chosen ones, which scroll.
func (l Layout) columns() (all []column) {
	for _, key := range l.Shown() {
		c := columnOf(key)
		if len(l.Columns) > 0 {
			c.Class = ""
		}
		all = append(all, c)
	}
	return all
}

func span(columns []column, ticks bool) int {
	if ticks {
		return len(columns) + 1
	}
	return len(columns)
}

func headings(columns []column) (all []ui.Column) {
	for _, c := range columns {
		all = append(all, c.Column)
	}
	return all
}

// offered are the columns that can be ticked: those shown, in their order, then the others.
func (l Layout) offered(entries []string) []string {
	keys := l.Shown()
	for _, c := range ownColumns {
		keys = append(keys, c.key)
	}
	var once []string
	for _, key := range append(keys, entries...)[1:] {
		if key != "name" && !slices.Contains(once, key) {
			once = append(once, key)
		}
	}
	return once
}

func groupOptions(entries []string) (options []ui.Option) {
	for _, key := range append([]string{"status", "compliance", "tag", "cluster", "profile", "online", "os", "role"}, entries...) {
		options = append(options, ui.Option{Value: key, Label: "By " + strings.ToLower(columnOf(key).Label)})
	}
	return options
}

// members returns the rows that show under a group.
func (f Found) members(g models.Grouping) []models.NodeRow {
	return slices.DeleteFunc(slices.Clone(f.Page.Items), func(n models.NodeRow) bool { return !slices.Contains(g.First, n.ID) })
}

// groupURL lists one group by itself. The filters move into the search box, where they can all be seen.
func (f Found) groupURL(at *url.URL, g models.Grouping) string {
	filter := f.Filter
	if lower := strings.ToLower(filter); strings.Contains(lower, "|") || slices.Contains(strings.FieldsFunc(lower, apart), "or") {
		filter = "(" + filter + ")"
	}
	return ui.Link(at.Path, "q", strings.TrimSpace(filter+" "+g.Filter), "columns", strings.Join(f.Columns, ","), "sort", at.Query().Get("sort"))
}

func apart(r rune) bool { return r < 'a' || r > 'z' }

func exportURL(at *url.URL) string {
	return ui.With(&url.URL{Path: ExportPath, RawQuery: at.RawQuery}, "limit", "")
}

// readableAt is readable for the value at a key, short enough for a cell.
func readableAt(key string, v spec.Value) string {
	const longest = 200
	text := []rune(readable(key, v))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}
