package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/search"
)

var (
	columnsParam = param("columns", "Fields of the filter language with commas between them, such as name,facts.cpus,metadata.rack", manyTexts)
	groupParam   = param("group", "A field of the filter language, such as compliance, tag or facts.arch", oneText)
)

// nodeList returns the list that a call asks for, apart from its columns and groups.
func (c *call) nodeList() (list query.List, columns []string, group string, err error) {
	columns, group = c.params[columnsParam.Name], c.params.Get(groupParam.Name)
	c.params.Del(columnsParam.Name)
	c.params.Del(groupParam.Name)
	list, err = query.Parse(c.params)
	return list, columns, group, err
}

func pageOf[T any](items []T, err error) (models.Page[T], error) {
	return models.Page[T]{Items: items, Total: int64(len(items))}, err
}

// The paths are not under /nodes, where they would hide a node of that name.
func (s *server) mountFinding() {
	reads := func(path, id, summary string, params ...*huma.Param) route {
		return route{method: http.MethodGet, path: path, id: id, summary: summary, needs: spec.PermitRead, params: params}
	}
	handle(s, reads("/nodes", "list-nodes", "List nodes", append(listParams(nodes.Schema), columnsParam)...), s.listNodes)
	handle(s, reads("/node-groups", "group-nodes", "Count the nodes that match by their values in a field", append(filterParams(nodes.Schema), groupParam)...), s.groupNodes)
	handle(s, reads("/node-export", "export-nodes", "Return all the nodes that match as CSV",
		append(filterParams(nodes.Schema), columnsParam, groupParam, param("sort", "As in the list", manyTexts))...), s.exportNodes)
	handle(s, reads("/node-suggestions", "suggest-node-filters", "Complete a filter, or a list of columns",
		param("q", "The start of a filter", oneText), param("columns", "Or the start of a list of columns", oneText)), s.suggest)
	handle(s, reads("/search", "search", "Find objects of any kind", param("q", "Words of a name, address, tag or serial; or an id", oneText)),
		func(c *call) (models.Page[models.Hit], error) {
			return pageOf(search.Find(c.ctx, s.DB, c.actor, c.params.Get("q")))
		})
}

func (s *server) listNodes(c *call) (models.Page[models.NodeRow], error) {
	list, columns, _, err := c.nodeList()
	if err != nil {
		return models.Page[models.NodeRow]{}, err
	}
	return s.Nodes.Rows(c.ctx, c.actor, list, columns)
}

func (s *server) groupNodes(c *call) (models.Page[models.Grouping], error) {
	list, _, group, err := c.nodeList()
	if err != nil {
		return models.Page[models.Grouping]{}, err
	}
	return s.Nodes.Grouped(c.ctx, c.actor, list, group)
}

func (s *server) exportNodes(c *call) (csvFile, error) {
	list, columns, group, err := c.nodeList()
	if err != nil {
		return csvFile{}, err
	}
	file, err := s.Nodes.Export(c.ctx, c.actor, list, columns, group)
	return csvFile{file}, err
}

func (s *server) suggest(c *call) (models.Page[models.Suggestion], error) {
	if c.params.Has("columns") {
		return pageOf(s.Nodes.SuggestColumns(c.ctx, c.actor, c.params.Get("columns")))
	}
	return pageOf(s.Nodes.Suggest(c.ctx, c.actor, c.params.Get("q")))
}
