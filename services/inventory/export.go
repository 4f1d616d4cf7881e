package inventory

import (
	"context"
	"io"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// MaxExport is about as many rows as a spreadsheet holds.
const MaxExport = 1_000_000

// detailColumns are those of every kind, so that a file's columns never depend on its rows.
var detailColumns = []string{
	"architecture", "source", "publisher", "url", "summary", "mac", "ipv4", "ipv6", "gateway", "dns",
	"vendor", "model", "serial", "arch", "sockets", "cores", "threads", "max_mhz", "size_bytes", "modified", "start", "state",
}

// Export returns every item that a list's filter takes as CSV, by name and node. The caller closes it.
func (s *Service) Export(ctx context.Context, actor models.Actor, list query.List) (io.ReadCloser, error) {
	from, list, err := s.narrow(ctx, actor, list)
	if err != nil {
		return nil, err
	}
	condition, err := Schema.Condition(list.Filter)
	if err != nil {
		return nil, err
	}
	matching := from.Where(condition).Session(&gorm.Session{})
	var total int
	if err := s.db.Read(ctx).Raw("SELECT count(*) FROM (?) some_rows", matching.Select("1").Limit(MaxExport+1)).Scan(&total).Error; err != nil {
		return nil, err
	}
	if total > MaxExport {
		return nil, spec.Invalid("", "an export has at most %d rows: narrow the search by name, kind or tag", MaxExport)
	}
	columns := "node_name, node_id::text, kind, name, version, manager"
	for _, key := range detailColumns {
		columns += ", COALESCE(details->>'" + key + "', '')"
	}
	header := append([]string{"node", "node_id", "kind", "name", "version", "manager"}, detailColumns...)
	return query.CSV(header, matching.Select(columns).Order("lower(name), lower(node_name), inventory.node_id, version, id"))
}
