package inventory

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"regexp"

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

// formula finds where a spreadsheet could start one. It may take a semicolon, a tab or a line break for the end of a cell.
var formula = regexp.MustCompile(`(^|[;\t\r\n])((?:[\pZ\p{Cf}"]|[^\PC\t\r\n])*[=+\-@＝＋－＠])`)

func inert(cell string) string { return formula.ReplaceAllString(cell, "$1'$2") }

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
	// Through a file, so that a slow reader holds neither a connection to the database nor memory.
	file, err := os.CreateTemp("", "drover-export-")
	if err != nil {
		return nil, err
	}
	err = errors.Join(os.Remove(file.Name()), writeCSV(file, matching))
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func writeCSV(to io.Writer, matching *gorm.DB) error {
	columns := "node_name, node_id::text, kind, name, version, manager"
	for _, key := range detailColumns {
		columns += ", COALESCE(details->>'" + key + "', '')"
	}
	rows, err := matching.Select(columns).Order("lower(name), lower(node_name), inventory.node_id, version, id").Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	cells := append([]string{"node", "node_id", "kind", "name", "version", "manager"}, detailColumns...)
	targets := make([]any, len(cells))
	for i := range cells {
		targets[i] = &cells[i]
	}
	w := csv.NewWriter(to)
	for err = w.Write(cells); err == nil && rows.Next(); err = w.Write(cells) {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, cell := range cells {
			cells[i] = inert(cell)
		}
	}
	w.Flush()
	return errors.Join(rows.Err(), w.Error())
}
