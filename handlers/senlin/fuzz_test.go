package senlin

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"drover/services/query"
)

// No filter is dropped, since a script may delete what a list finds.
func FuzzList(f *testing.F) {
	f.Add("name=a&Name=b&sort=name:desc&limit=99999999999999999999")
	f.Add("global_project=false&status=+&marker=x&=y")
	f.Fuzz(func(t *testing.T, encoded string) {
		params, _ := url.ParseQuery(encoded) // those that can be read will do
		list, err := parseList(params)
		if err != nil {
			return
		} else if list.Limit < 1 || list.Limit > query.MaxLimit {
			t.Fatalf("the limit is %d", list.Limit)
		}
		for key, values := range params {
			key = strings.ToLower(strings.TrimSpace(key))
			for _, value := range values {
				value = strings.TrimSpace(value)
				kept := slices.ContainsFunc(list.Filter.All, func(f query.Filter) bool { return f.Field == key && slices.Contains(f.Values, value) })
				if !kept && value != "" && !slices.Contains([]string{"limit", "marker", "sort", "global_project"}, key) {
					t.Fatalf("%s=%s is not in %+v", key, value, list.Filter)
				}
			}
		}
	})
}

// The version that is echoed can be asked for.
func FuzzVersion(f *testing.F) {
	for _, text := range []string{"clustering 1.14", "compute 2.1, Clustering latest", "clustering 1.99", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		asked, first, second := http.Header{}, http.Header{}, http.Header{}
		if asked.Set(versionHeader, text); negotiate(asked, first) != nil {
			return
		}
		if err := negotiate(first, second); err != nil || first.Get(versionHeader) == "" || first.Get(versionHeader) != second.Get(versionHeader) {
			t.Fatalf("it is answered with %v, and that with %v, %v", first, second, err)
		}
	})
}

// A path can be applied, or is refused by name.
func FuzzPath(f *testing.F) {
	for _, text := range []string{"name", " $.details.addresses..addr", "['metadata'].*", "metadata[?@.a > 1]", "$..a..b", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := parsePath(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "path: ") {
				t.Fatalf("%v does not name the path", err)
			}
			return
		}
		if _, err := firstMatch(path, node{}); err != nil {
			t.Fatal(err)
		}
	})
}
