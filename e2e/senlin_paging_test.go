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
