package console

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"drover/models"
	"drover/models/spec"
	fleet "drover/services/nodes"
	"drover/services/query"
	"drover/views/layout"
	"drover/views/nodes"
)

const (
	shownGroups = 100
	// leastOfGroup is how many of its nodes each group shows, however many groups share the page.
	leastOfGroup = 5
)

func (s *Console) mountNodeList(r router) {
	r.page("/nodes", spec.PermitRead, s.nodeList)
	r.get(nodes.ExportPath, spec.PermitRead, s.exportNodes)
	r.get(nodes.SuggestPath, spec.PermitRead, s.suggest)
}

// nodeLayout reads the address of the node list: its filters, and apart from them its columns and the key of its groups.
func (v *visit) nodeLayout() (list query.List, l nodes.Layout, err error) {
	params := v.url.Query()
	l.Group = strings.TrimSpace(params.Get("group"))
	if l.Columns, err = fleet.Language.Columns(params["columns"]); err != nil {
		return list, l, err
	}
	params.Del("columns")
	params.Del("group")
	if list, err = query.Parse(params); list.Limit == 0 {
		list.Limit = pageSize
	}
	return list, l, err
}

func (s *Console) nodeList(v *visit) (layout.Page, error) {
	found, err := s.findNodes(v)
	// What is still being typed gets its advice in place of the rows.
	if faults, ok := errors.AsType[spec.Errors](err); ok && slices.Contains([]string{"q", "columns", "group"}, faults[0].Path) {
		found.Faults, err = faults, nil
	}
	var facets nodes.Facets
	// The filters are no live part, so a socket is spared the counts.
	if err == nil && v.tail == nil {
		facets, err = s.nodeFacets(v)
	}
	return layout.Page{Title: "Nodes", Body: nodes.List(v.url, found, facets)}, err
}

func (s *Console) findNodes(v *visit) (found nodes.Found, err error) {
	var list query.List
	if list, found.Layout, err = v.nodeLayout(); err != nil {
		return found, err
	}
	if found.Page, err = s.Nodes.Rows(v.ctx, v.actor, list, found.Columns); err != nil {
		return found, err
	}
	if found.Filter, err = fleet.Schema.Phrase(list.Filter); err != nil || found.Group == "" {
		return found, err
	}
	groups, err := s.Nodes.Grouped(v.ctx, v.actor, query.List{Filter: list.Filter, Sort: list.Sort, Limit: shownGroups}, found.Group)
	if err != nil || len(groups.Items) == 0 {
		return found, err
	}
	var ids uuid.UUIDs
	for i, g := range groups.Items {
		groups.Items[i].First = g.First[:min(len(g.First), max(leastOfGroup, list.Limit/len(groups.Items)))]
		ids = append(ids, groups.Items[i].First...)
	}
	first, err := s.Nodes.Rows(v.ctx, v.actor, query.List{Limit: query.MaxLimit, Sort: list.Sort}.Where("id", ids.Strings()...), found.Columns)
	found.Groups, found.Page.Items, found.Page.Next = groups, first.Items, ""
	return found, err
}

func (s *Console) nodeFacets(v *visit) (facets nodes.Facets, err error) {
	if facets.Tags, err = s.Nodes.CommonTags(v.ctx, v.actor); err != nil {
		return facets, err
	}
	if facets.Entries, err = s.Nodes.Keys(v.ctx, v.actor); err != nil {
		return facets, err
	}
	facets.Clusters, facets.Profiles, err = s.Clusters.Names(v.ctx, v.actor)
	return facets, err
}

func (s *Console) exportNodes(v *visit) error {
	list, l, err := v.nodeLayout()
	if err != nil {
		return err
	}
	file, err := s.Nodes.Export(v.ctx, v.actor, list, l.Shown(), l.Group)
	if err != nil {
		return err
	}
	return v.sendCSV("nodes.csv", file)
}

// sendCSV answers with a file to save, and closes it.
func (v *visit) sendCSV(name string, file io.ReadCloser) error {
	defer file.Close()
	v.echo.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="`+name+`"`)
	v.echo.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return v.echo.Stream(http.StatusOK, "text/csv; charset=utf-8", file)
}

func (s *Console) suggest(v *visit) (err error) {
	var found []models.Suggestion
	if params := v.url.Query(); params.Has("columns") {
		found, err = s.Nodes.SuggestColumns(v.ctx, v.actor, params.Get("columns"))
	} else {
		found, err = s.Nodes.Suggest(v.ctx, v.actor, params.Get("q"))
	}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, nodes.Suggestions(found))
}
