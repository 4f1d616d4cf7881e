package query

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"drover/models"
	"drover/models/spec"
	"drover/services/database/dbtest"
)

var fuzzed = Catalogue{
	Schema: Schema{
		Fields: []Field{Compared("name", "name", Plain), Compared("labels", "labels", Labelled), Compared("tags", "tags", Nested), Compared("at", "at", Instant)},
		Unique: []Key{{SQL: "id"}},
	},
	Keywords: []string{"name"},
}

func FuzzCloudforetQuery(f *testing.F) {
	f.Add("tags.zqx'", "eq", `"zqx?"`)
	f.Add("name", "regex_in", `["^zqx(a|b)+$"]`)
	f.Add("labels.zqx", "not_in", `[1.5, null, true]`)
	f.Add("at", "timediff_gt", `"now/d - 7d"`)
	f.Add("at", "datetime_lt", `"2027-03-01 08:00"`)
	f.Add("tags.a", "match", `{"zqx": "zqx"}`)
	f.Add("name", "contain", `"zqx\u0000%"`)
	f.Fuzz(func(t *testing.T, key, operator, operand string) {
		var value spec.Value
		if !utf8.ValidString(key+" "+operand) || json.Unmarshal([]byte(operand), &value) != nil {
			return // gRPC would have refused it
		}
		conditions := []Condition{{Key: key, Operator: operator, Value: value}}
		for _, q := range []Query{{Filter: conditions}, {FilterOr: conditions, Sort: []Order{{Field: key}}, Only: []string{key}}, {Keyword: value.Text()}} {
			s, err := fuzzed.plan(q, time.Unix(1_800_000_000, 0))
			if err == nil {
				dbtest.OnlyPlaceholders(t, s.where)
			} else if refusal, _ := errors.AsType[*models.Refusal](err); refusal == nil || refusal.Code == "" {
				t.Fatalf("%v has none of Cloudforet's codes", err)
			}
		}
	})
}

func FuzzList(f *testing.F) {
	f.Add("name=zqx,b&q=zqx%25+c&sort=-name&limit=5")
	f.Add("since=2h&pattern=(?i)zqx%5Cb.*&tag=zqx&on=yes")
	f.Add("name=%00zqx%ff&sort=name:zqx")
	schema := Schema{Fields: []Field{Text("name", "name"), Search("name"), Moment("since", "at", ">="), Pattern("name"), Tag("tag", "tags"), Flag("on", "lit")}}
	f.Fuzz(func(t *testing.T, encoded string) {
		params, _ := url.ParseQuery(encoded) // those that can be read will do
		list, err := Parse(params)
		if err != nil {
			return
		} else if list.Limit < 0 || list.Limit > MaxLimit {
			t.Fatalf("the limit is %d", list.Limit)
		}
		if condition, err := schema.Condition(list.Filter); err == nil {
			dbtest.OnlyPlaceholders(t, condition)
		} else if _, named := errors.AsType[spec.Errors](err); !named {
			t.Fatalf("%v names no parameter", err)
		}
	})
}

// A marker gives back the keys that it was made from, and only to the same order.
func FuzzMarker(f *testing.F) {
	f.Add("zqx'?", true)
	f.Add("", false)
	f.Fuzz(func(t *testing.T, name string, descending bool) {
		keys := []sortKey{{Key: Key{SQL: "name", Type: "text"}, descending: descending}, {Key: Key{SQL: "id", Type: "int"}}}
		if _, err := afterMarker(keys, name); err == nil {
			t.Fatal("what no page gave is taken for a marker")
		}
		name = strings.ReplaceAll(name, "\x00", "") // no row has one
		keyhole, _ := json.Marshal([]string{name, "7"})
		made := marker(keys, string(keyhole))
		after, err := afterMarker(keys, made)
		if err != nil || !descending && utf8.ValidString(name) && !slices.Equal(after.Vars, []any{name, "7"}) {
			t.Fatalf("the marker gives %v, %v", after.Vars, err)
		}
		dbtest.OnlyPlaceholders(t, after)
		keys[0].descending = !descending
		if _, err := afterMarker(keys, made); err == nil {
			t.Fatal("the marker is taken for the opposite order")
		}
	})
}
