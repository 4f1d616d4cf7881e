package spec_test

import (
	"strings"
	"testing"

	"drover/models/spec"
)

func TestNearest(t *testing.T) {
	choices := []string{"DestinationPath", "Mode", "Owner", "Contents", "id"}
	for word, want := range map[string]string{
		"mdoe": "Mode", "OWNERS": "Owner", "content": "Contents", "Path": "DestinationPath", "zz": "", "": "", "banana": "",
	} {
		if got, ok := spec.Nearest(word, choices); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v", word, got, ok)
		}
	}
}

func TestChoose(t *testing.T) {
	choices := []string{"File", "Directory", "Link"}
	if got, err := spec.Choose(" LINK ", choices); got != "Link" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for word, want := range map[string]string{
		"Fiel":                     `"Fiel" is not allowed: did you mean "File"?`,
		strings.Repeat("é", 1<<16): `"` + strings.Repeat("é", 80) + `…" is not allowed: use File, Directory or Link`,
	} {
		if _, err := spec.Choose(word, choices); err == nil || err.Error() != want {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}
