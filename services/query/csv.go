package query

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"regexp"

	"gorm.io/gorm"
)

// formula finds where a spreadsheet could start one. It may take a semicolon, a tab or a line break for the end of a cell.
var formula = regexp.MustCompile(`(^|[;\t\r\n])((?:[\pZ\p{Cf}"]|[^\PC\t\r\n])*[=+\-@＝＋－＠])`)

func inert(cell string) string { return formula.ReplaceAllString(cell, "$1'$2") }

// CSV returns a statement's rows, which have no nulls, under a header. No cell can become a formula. The caller closes it.
func CSV(header []string, statement *gorm.DB) (io.ReadCloser, error) {
	// Through a file, so that a slow reader holds neither a connection to the database nor memory.
	file, err := os.CreateTemp("", "drover-export-")
	if err != nil {
		return nil, err
	}
	err = errors.Join(os.Remove(file.Name()), writeCSV(file, header, statement))
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func writeCSV(to io.Writer, header []string, statement *gorm.DB) error {
	rows, err := statement.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	cells, targets := make([]string, len(header)), make([]any, len(header))
	for i := range cells {
		cells[i], targets[i] = inert(header[i]), &cells[i]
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
