package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"drover/models/spec"
)

// senlinSortKeys are Senlin's, with each list's default first.
var senlinSortKeys = map[string][]string{
	"nodes":    {"init_at", "index", "name", "status", "created_at", "updated_at"},
	"clusters": {"init_at", "name", "status", "created_at", "updated_at"},
	"profiles": {"created_at", "name", "type", "updated_at"},
	"actions":  {"created_at", "name", "target", "action", "status"},
	"events":   {"timestamp", "level", "otype", "oname", "action", "status", "oid", "cluster_id"},
}

// startSenlinLists fills every list with ties and empty values, and with nothing that goes on changing.
func startSenlinLists(t *testing.T) senlinClient {
	t.Helper()
	c := startSenlin(t)
	for i := range 10 {
		c.addProfile(fmt.Sprint("spare-", i), "{}")
		c.starts("POST /clusters", fmt.Sprintf(`{"cluster": {"name": "hosts-%d", "profile_id": "host", "min_size": %d, "desired_capacity": %d}}`, i, i%3/2, min(i%3, 1)))
	}
	for i := range 8 {
		c.enrolOnly([]string{"twin", "Twin", "alpha"}[i%3], nil)
	}
	hosts := columnOf(c.get("/nodes"), "id")
	c.does("POST /clusters/hosts-0/actions", jsonText(t, map[string]map[string][]string{"add_nodes": {"nodes": hosts[:3]}}))
	c.does("POST /clusters/hosts-3/actions", jsonText(t, map[string]map[string][]string{"add_nodes": {"nodes": hosts[3:5]}}))

	// These nodes are made at one moment, and never built.
	c.ends("FAILED", c.starts("POST /clusters", `{"cluster": {"name": "failed", "profile_id": "broken", "desired_capacity": 16, "config": {"node.name.format": "unbuilt"}}}`))
	c.does("POST /clusters/failed/actions", `{"del_nodes": {"nodes": `+keyOf(c.get("/clusters/failed"), "nodes").Text()+`}}`)
	c.does("PATCH /nodes/"+hosts[7], `{"node": {"role": "orphan"}}`)
	// Nor are these clusters.
	for _, name := range []string{"never-1", "never-2"} {
		c.ends("FAILED", c.starts("POST /clusters", `{"cluster": {"name": "`+name+`", "profile_id": "broken", "desired_capacity": 1}}`))
		c.does("DELETE /nodes/"+keyOf(c.get("/clusters/"+name), "nodes").Items()[0].Text(), "")
	}
	c.rest()
	return c
}

// pages reads a list from a marker on: by the last row's id until a page is empty, or by the links.
func (c senlinClient) pages(list, sort string, limit int, marker string, byLink bool) (ids []string) {
	c.t.Helper()
	start := fmt.Sprintf("/%s?sort=%s&limit=%d&marker=", list, sort, limit)
	for path := start + marker; len(ids) < 1000; {
		got := c.send("GET "+path, "")
		page := fromJSON[spec.Value](c.t, got.body)
		rows, next := columnOf(keyOf(page, list), "id"), keyOf(page, "next").Text()
		if keyOf(page, list).Kind() != spec.List || len(rows) > limit || next != keyOf(page, "links.next").Text() || got.header.Get("Link") != "" {
			c.t.Fatalf("%s: %d %v %s", path, got.status, got.header, got.body)
		}
		switch ids = append(ids, rows...); {
		case len(rows) == 0 || byLink && next == "":
			return ids
		case byLink:
			path = strings.TrimPrefix(next, c.url+senlinRoot)
		default:
			path = start + rows[len(rows)-1]
		}
	}
	return ids
}

// compareRows orders two rows as Senlin does. It gives up at times that read the same, since they are shown to the second.
func compareRows(a, b spec.Value, sort string) (order int) {
	sign := 1
	for key := range strings.SplitSeq(sort, ",") {
		key, direction, _ := strings.Cut(key, ":")
		x, y := strings.ToLower(keyOf(a, key).Text()), strings.ToLower(keyOf(b, key).Text())
		sign = map[string]int{"asc": 1, "desc": -1}[direction]
		switch order = cmp.Compare(x, y); key {
		case "index":
			i, _ := strconv.Atoi(x)
			j, _ := strconv.Atoi(y)
			order = cmp.Compare(i, j)
		case "level":
			levels := []string{"info", "warn", "error"}
			order = slices.Index(levels, x) - slices.Index(levels, y)
		}
		if order != 0 || x != "" && (strings.HasSuffix(key, "_at") || key == "timestamp") {
			return sign * order
		}
	}
	return sign * cmp.Compare(keyOf(a, "id").Text(), keyOf(b, "id").Text())
}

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
