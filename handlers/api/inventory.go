package api

import (
	"io"
	"net/http"

	"drover/models/spec"
	"drover/services/inventory"
	"drover/services/query"
)

const mediaCSV = "text/csv; charset=utf-8"

type csvFile struct{ io.ReadCloser }

func (s *server) mountInventory() {
	list(s, route{path: "/inventory", id: "search-inventory", summary: "Search the packages, interfaces, hardware, files and services of nodes", needs: spec.PermitRead},
		inventory.Schema, s.Inventory.Search)
	handle(s, route{
		method: http.MethodGet, path: "/inventory/export", id: "export-inventory", summary: "Return all that a search finds as CSV",
		needs: spec.PermitRead, params: filterParams(inventory.Schema),
	}, func(c *call) (csvFile, error) {
		l, err := query.Parse(c.params)
		if err != nil {
			return csvFile{}, err
		}
		file, err := s.Inventory.Export(c.ctx, c.actor, l)
		return csvFile{file}, err
	})
	list(s, route{path: "/inventories", id: "list-inventories", summary: "List how much each node has sent of each kind, and what kept any out", needs: spec.PermitRead},
		inventory.SummarySchema, s.Inventory.Summaries)
}
