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

// Stages are refused with one of Cloudforet's codes, or run on rows of any shape and leave those as they were.
func FuzzStages(f *testing.F) {
	f.Add(`[{"Unwind": {"Path": "tags.a", "Filter": [{"Key": "name", "Operator": "not", "Value": "b"}]}}, {"Sort": [{"key": "tags.a", "desc": true}]}, {"Skip": 1}, {"Limit": 9}]`)
	f.Add(`[{"Group": {"Keys": [{"Key": "at", "Name": "day", "DateFormat": "%Y-%m-%d"}], "Fields": [{"Key": "tags.n", "Name": "v", "Operator": "average"}]}}, {"Count": "n"}]`)
	f.Add(`[{"Group": {"Fields": [{"Name": "v", "Operator": "push", "Fields": [{"Key": "labels", "Name": "l"}]}]}}, {"Project": {"Fields": [{"Key": "v", "Name": "w", "Operator": "size"}]}}]`)
	f.Add(`[{"Group": {"Fields": [{"Key": "tags", "Name": "v", "Operator": "merge_objects"}, {"Key": "tags.n", "Name": "s", "Operator": "sum"}]}}]`)
	const stored = `[{"name": "a", "at": "2027-03-01T08:00:00Z", "labels": {"zone": "eu"}, "tags": {"a": [1, "x", null, [2], {"b": 3}], "n": 1e308}},
		{"name": "b", "at": null, "labels": {}, "tags": {"a": {"b": [true]}, "n": 1e308}}, {"name": "", "at": null, "labels": null, "tags": {"n": "text"}}]`
	f.Fuzz(func(t *testing.T, text string) {
		var stages []Stage
		var table, untouched spec.Value
		if json.Unmarshal([]byte(text), &stages) != nil {
			return
		} else if err := errors.Join(table.UnmarshalJSON([]byte(stored)), untouched.UnmarshalJSON([]byte(stored))); err != nil {
			t.Fatal(err)
		}
		p, err := fuzzed.pipeline(Stat{Aggregate: stages})
		rows := table.Items()
		for i := 0; err == nil && i < len(p.steps); i++ {
			out := &output{ctx: t.Context()}
			err = faultIn(p.steps[i](out, slices.Clone(rows)), "stat")
			rows = out.rows
		}
		if refusal, _ := errors.AsType[*models.Refusal](err); err != nil && (refusal == nil || refusal.Code == "") {
			t.Fatalf("%v has none of Cloudforet's codes", err)
		}
		if _, err := json.Marshal(rows); err != nil || !table.Equal(untouched) {
			t.Fatalf("the answer gives %v, and the rows are now %s", err, table.Text())
		}
	})
}
