package resources

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"

	"drover/models/spec"
)

const (
	shadowFile = "/etc/shadow"
	// maxAccountID leaves out the number that chown reads as "leave it".
	maxAccountID = math.MaxUint32 - 1
)

var accountName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*\$?$`)

func checkAccountName(text string) error {
	if !accountName.MatchString(text) || isNumber(text) || len(text) > 32 {
		return fmt.Errorf("%s is not a name of up to 32 letters, digits, dots, - and _", spec.Quote(text))
	}
	return nil
}

// checkAccountField refuses what would end a field of /etc/passwd.
func checkAccountField(text string) error {
	if strings.Contains(text, ":") {
		return fmt.Errorf("%s has a colon", spec.Quote(text))
	}
	return nil
}

func checkKeepsRoot(p properties, errs *spec.Errors, idProperty string) {
	switch {
	case p.text["Name"] != "root":
	case p.text["Ensure"] == "Absent":
		errs.Add(propertyPath("Ensure"), "root cannot be removed")
	case p.number(idProperty) != 0:
		errs.Add(propertyPath(idProperty), "root's number cannot be changed")
	}
}

// accountTable holds the fields of each line of a file such as /etc/passwd, by the first.
type accountTable map[string][]string

type accountTableKey string

// readAccounts leaves out the lines that have fewer fields than given.
func readAccounts(r *run, path string, fields int) (accountTable, error) {
	return remember(r, accountTableKey(path), func() (accountTable, error) {
		text, err := os.ReadFile(path)
		table := accountTable{}
		for line := range strings.Lines(string(text)) {
			if row := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(row) >= fields && table[row[0]] == nil {
				table[row[0]] = row
			}
		}
		return table, err
	})
}

// accountEdit gathers the options of useradd or its kin, and the report of what they change.
type accountEdit struct {
	report
	creates bool
	options []string
}

// set passes on a wanted value that is not the one found.
func (e *accountEdit) set(attribute, option, found, want string) {
	if want != "" && (e.creates || want != found) {
		e.describe(attribute, found, want)
		e.options = append(e.options, option+"="+want)
	}
}

func (e *accountEdit) describe(attribute, found, want string) {
	if e.creates {
		e.header("new %s %s", attribute, want)
	} else {
		e.altered(attribute, printable(found), want)
	}
}

// begin reports an account that has to be made.
func (e *accountEdit) begin(noun string) {
	e.creates = true
	e.note("absent → present")
	e.header("new %s", noun)
}

func (e *accountEdit) program(tool, name string) program {
	return command(append(append([]string{tool}, e.options...), "--", name)...)
}

// removal is the change that runs tool on an account, unless it is the superuser's.
func (e *accountEdit) removal(r *run, noun, tool string, row []string) (*change, error) {
	switch {
	case row == nil:
		return nil, nil
	case row[2] == "0":
		return nil, fmt.Errorf("the %s %s has root's number, and cannot be removed", noun, row[0])
	}
	e.note("present → absent")
	e.header("deleted %s", noun)
	return e.change(func() error { return r.exec(e.program(tool, row[0])) }), nil
}
