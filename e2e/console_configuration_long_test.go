//go:build long

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheFormKeepsThousandsOfOverrides(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var overrides []string
	for i := range 3000 {
		overrides = append(overrides, fmt.Sprintf(`{tags: [t%d], parameters: {text: " %d"}}`, i, i))
	}
	s.apply(strings.Replace(greetingFleet, "mode:", "description: old, overrides: ["+strings.Join(overrides, ",\n  ")+"], mode:", 1))
	want := strings.Replace(s.cli("export"), "description: old", "description: new", 1)
	b := s.browse(s.token)
	b.open("/configurations/greeting/edit")
	b.fill("#edit-description", "new")
	b.click("#save")
	b.awaitText("#revision", "2")
	if s.cli("export") != want {
		t.Error("the edit changed more than the description")
	}
}
