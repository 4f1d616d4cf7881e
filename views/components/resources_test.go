package components

import (
	"strings"
	"testing"

	"drover/models/protocol"
)

func TestAFailedResourceComesFirstWithItsOutputAsText(t *testing.T) {
	html, err := HTML(t.Context(), Resources([]protocol.ResourceResult{
		{Name: "/etc/motd", Result: protocol.ResultUnchanged},
		{Name: "migrate", Result: protocol.ResultFailed, Output: "one\n<b>two</b>\n"},
	}, Outcome, true))
	if err != nil {
		t.Fatal(err)
	}
	if before, _, _ := strings.Cut(html, "/etc/motd"); !strings.Contains(before, "one\n&lt;b&gt;two&lt;/b&gt;") {
		t.Errorf("it is drawn as %s", html)
	}
}
