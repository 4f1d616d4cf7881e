//go:build long

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestSenlinListsPageUnderEverySortKey(t *testing.T) {
	t.Parallel()
	c := startSenlinLists(t)
	directions := []string{":asc", ":desc"}
	hasColumn(t, c.get("/nodes?sort=created_at&limit=2"), "created_at", "", "")
	hasColumn(t, c.get("/clusters?sort=created_at&limit=2"), "created_at", "", "")
	hasColumn(t, c.get("/events?sort=cluster_id&limit=2"), "cluster_id", "", "")

	for list, keys := range senlinSortKeys {
		everything := columnOf(c.get("/"+list), "id")
		hasColumn(t, c.get("/"+list+"?sort="+keys[0]), "id", everything...)
		slices.Sort(everything)
		var sorts []string
		for i, key := range keys {
			sorts = append(sorts, key+":asc", key+":desc")
			for j, second := range keys {
				if i != j {
					sorts = append(sorts, key+directions[j%2]+","+second+directions[(i+j/2)%2])
				}
			}
		}
		for i, sort := range sorts {
			rows := c.get("/" + list + "?sort=" + sort)
			want := columnOf(rows, "id")
			if !slices.IsSortedFunc(rows.Items(), func(a, b spec.Value) int { return compareRows(a, b, sort) }) || !slices.Equal(slices.Sorted(slices.Values(want)), everything) {
				t.Errorf("%s by %s: %s", list, sort, rows.Text())
			}
			for _, byLink := range []bool{false, true} {
				if got := c.pages(list, sort, len(want)/(3+i%4), "", byLink); !slices.Equal(got, want) {
					t.Errorf("%s by %s, by link %v:\n got %v\nwant %v", list, sort, byLink, got, want)
				}
			}
		}
	}

	// Deleting changes a row's status and time before it goes, and the list must go on from where the row was.
	for _, list := range []string{"nodes", "clusters", "profiles"} {
		for _, key := range senlinSortKeys[list] {
			for _, direction := range directions {
				rows := c.get("/" + list + "?sort=" + key + direction)
				want := columnOf(rows, "id")
				at := 1 + slices.IndexFunc(rows.Items()[1:], func(row spec.Value) bool {
					name := keyOf(row, "name").Text()
					return name == "unbuilt" || strings.HasPrefix(name, "spare-") || list == "clusters"
				})
				link := keyOf(c.want(200, fmt.Sprintf("GET /%s?sort=%s%s&limit=%d", list, key, direction, at), ""), "next").Text()
				if got := c.send("DELETE /"+list+"/"+want[at], ""); got.status/100 != 2 {
					t.Fatalf("deleting from %s: %d %s", list, got.status, got.body)
				}
				c.rest()
				c.want(404, "GET /"+list+"/"+want[at], "")
				if got := c.pages(list, key+direction, 5, want[at], false); !slices.Equal(got, want[at+1:]) {
					t.Errorf("%s by %s%s, after the deleted row %d:\n got %v\nwant %v", list, key, direction, at, got, want[at+1:])
				}
				hasColumn(t, c.get(strings.TrimPrefix(link, c.url+senlinRoot)), "id", want[at+1:min(2*at+1, len(want))]...)
			}
		}
	}
}
