package spec

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// The headings of a list of wipes, as letters alone. Of several columns that name the machine, the earliest here counts.
var (
	machineHeadings = []string{"serial", "serialnumber", "machineserial", "servicetag", "node", "machine", "name", "hostname"}
	diskHeadings    = []string{"disk", "disks", "diskserial", "diskserials"}
)

// ParseWipes reads CSV whose header names a column of machines and one or more of disks. What is above
// the header is skipped, and rows of one machine are joined. Lines has the first line of each machine.
func ParseWipes(file string, data []byte) (wipes []Wipe, lines []int, err error) {
	text, errs := asText(data)
	if errs != nil {
		return nil, nil, errs.inFile(file)
	}
	rows := lineBreak.Split(strings.TrimPrefix(string(text), "\ufeff"), -1)
	for at, row := range rows {
		if !strings.Contains(strings.ToLower(row), "disk") {
			continue
		}
		for _, comma := range ",;\t|" {
			header := csvReader(row, comma)
			header.LazyQuotes = true
			headings, _ := header.Read() // it fails only for an empty row
			if machine, disks := wipeColumns(headings); machine >= 0 && len(disks) > 0 {
				reader := csvReader(strings.Repeat("\n", at+1)+strings.Join(rows[at+1:], "\n"), comma)
				if wipes, lines, errs = readWipes(reader, len(headings), machine, disks); errs != nil {
					return nil, nil, errs.Capped().inFile(file)
				}
				return wipes, lines, nil
			}
		}
	}
	return nil, nil, position{1, 1}.fault("there is no header: start with the line serial,disk").inFile(file)
}

func csvReader(text string, comma rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = comma, -1, comma != '\t'
	return reader
}

func wipeColumns(headings []string) (machine int, disks []int) {
	for i, heading := range headings {
		headings[i] = strings.Join(strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) }), "")
		if slices.Contains(diskHeadings, headings[i]) {
			disks = append(disks, i)
		}
	}
	for _, heading := range machineHeadings {
		if machine = slices.Index(headings, heading); machine >= 0 {
			break
		}
	}
	return machine, disks
}

func readWipes(reader *csv.Reader, width, machine int, disks []int) (wipes []Wipe, lines []int, errs Errors) {
	index := map[string]int{}
	for {
		cells, err := reader.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, nil, append(errs, position{bad.StartLine, 1}.fault("a quote is out of place, or not closed")...)
		} else if errors.Is(err, io.EOF) {
			break
		}
		line, _ := reader.FieldPos(0)
		cells = append(cells, make([]string, width)...)
		wipe := Wipe{Node: strings.TrimSpace(cells[machine])}
		for _, column := range disks {
			wipe.Disks = append(wipe.Disks, SplitList(cells[column])...)
		}
		switch at, seen := index[strings.ToLower(wipe.Node)]; {
		case strings.TrimSpace(strings.Join(cells, "")) == "":
		case strings.TrimSpace(strings.Join(cells[width:], "")) != "":
			errs = append(errs, position{line, 1}.fault("this row has more cells than the header; give each disk a row of its own")...)
		case wipe.Node == "" || len(wipe.Disks) == 0:
			errs = append(errs, position{line, 1}.fault("a row needs both a machine and a disk")...)
		case seen:
			wipes[at].Disks = append(wipes[at].Disks, wipe.Disks...)
		default:
			index[strings.ToLower(wipe.Node)], wipes, lines = len(wipes), append(wipes, wipe), append(lines, line)
		}
	}
	if len(wipes) == 0 && errs == nil {
		errs = position{1, 1}.fault("there is no row under the header")
	}
	return wipes, lines, errs
}
