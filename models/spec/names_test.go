package spec_test

import (
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestNamesAreTrimmedOrRefused(t *testing.T) {
	for name, c := range map[string]struct {
		clean       func(string) (string, error)
		given, want string
		bad         []string
	}{
		"definition": {spec.CleanName, " Site-1.a\r\n", "Site-1.a", []string{" ", "-a", "a b", "a@3", "../a", strings.Repeat("a", spec.MaxName+1)}},
		"node":       {spec.CleanNodeName, " Büro <1> ", "Büro <1>", []string{"", "a\nb", "a\x1b", "\xff", strings.Repeat("a", spec.MaxNodeName+1)}},
		"tag":        {spec.CleanTag, " Site=Köln ", "site=köln", []string{"", "a b", "*", strings.Repeat("a", spec.MaxTag+1)}},
	} {
		if got, err := c.clean(c.given); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		for _, bad := range c.bad {
			if _, err := c.clean(bad); err == nil {
				t.Errorf("%s: %q was accepted", name, bad)
			}
		}
	}
}

func TestCleanTags(t *testing.T) {
	if got, err := spec.CleanTags([]string{"Web; db,", "", "web\r\napp"}); err != nil || !slices.Equal(got, []string{"app", "db", "web"}) {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := spec.CleanTags([]string{"a", "b c"})
	wantError(t, err, `[1]: "b c" is not a tag`)
}
