package e2e

import (
	"fmt"
	"testing"
)

// awaitWarnings waits until the tab has asked this many times whether to leave a page.
func (b *tab) awaitWarnings(want int32) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("the browser has warned %d times", want), func() error {
		if got := b.warnings.Load(); got != want {
			return fmt.Errorf("it has warned %d times", got)
		}
		return nil
	})
}

func TestLeavingAnUnsavedEditorAsksFirst(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(greetingFleet)
	s.enrolOnly("n", nil)
	b := s.browse(s.token)
	b.stay.Store(true)
	const away = `nav a[href="/logs"]`

	for i, editor := range []struct{ path, field, text string }{
		{"/templates/greeting/edit", "#edit-source", "States: [{ResourceType: File, Properties: {DestinationPath: /new}}]"},
		{"/configurations/greeting/edit", "#edit-description", "mine"},
		{"/nodes/n/edit", "#edit-metadata", "rack: B4"},
		{"/settings/fleet-file", "#edit-source", greetingFleet},
	} {
		b.open(editor.path)
		original := b.texts(editor.field)[0]
		b.fill(editor.field, editor.text)
		b.fill(editor.field, original)
		b.click(away)
		b.awaitText("h1", "Logs")

		b.open(editor.path)
		b.fill(editor.field, editor.text)
		b.click(away)
		b.awaitWarnings(int32(i + 1))
		b.awaitTexts(editor.field, editor.text)

		b.click("#save")
		b.awaitCount("form#edit", 0)
		b.awaitWarnings(int32(i + 1))
	}

	b.open("/templates/new")
	b.fill("#edit-source", "States: 7")
	b.submitRefused("#save")
	b.click(away)
	b.awaitWarnings(5)
	b.awaitTexts("#edit-source", "States: 7")
}
