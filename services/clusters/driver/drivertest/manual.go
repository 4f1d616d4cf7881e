// Package drivertest holds what the tests of the drivers share.
package drivertest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"drover/models"
	"drover/services/clusters/driver"
)

func describe(p models.Property) string {
	text := p.Help
	if len(p.Choices) > 0 {
		text += " One of `" + strings.Join(p.Choices, "`, `") + "`."
	}
	if !p.Default.IsZero() {
		text += " Default: `" + p.Default.Text() + "`."
	}
	if p.Required {
		text += " Required."
	}
	if p.Secret {
		text += " Secret."
	}
	return text
}

// CheckManual fails unless the page at path has the tables of each type's properties and operations.
func CheckManual(t *testing.T, path string, kinds ...driver.Type) {
	t.Helper()
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range kinds {
		properties := "| Property | Kind | Change | Meaning |\n|---|---|---|---|\n"
		for _, p := range kind.Properties {
			if p.Change == "" {
				t.Errorf("%s does not say what a change takes", p.Name)
			}
			properties += fmt.Sprintf("| `%s` | %s | %s | %s |\n", p.Name, p.Kind, p.Change, describe(p))
			for _, field := range p.Fields {
				properties += fmt.Sprintf("| `%s.%s` | %s | | %s |\n", p.Name, field.Name, field.Kind, describe(field))
			}
		}
		operations := "| Operation | Does |\n|---|---|\n"
		for _, op := range kind.Operations {
			operations += fmt.Sprintf("| `%s` | %s", op.Name, op.Help)
			for _, p := range op.Parameters {
				operations += fmt.Sprintf("<br>`%s`: %s", p.Name, describe(p))
			}
			operations += " |\n"
		}
		for _, table := range []string{properties, operations} {
			if !strings.Contains(string(manual), table+"\n") {
				t.Errorf("%s needs this table for %s:\n%s", path, kind.Name, table)
			}
		}
	}
}
