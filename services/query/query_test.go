package query_test

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

type sheep struct {
	ID     uuid.UUID
	Name   string
	Colour string
	Shorn  bool
	Tags   models.Strings
	Born   time.Time
}

func (sheep) TableName() string { return "sheep" }

var colours = []string{"white", "grey", "black"}

var schema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "colour"), query.Text("name", "name"), query.Choice("colour", "colour", colours...),
		query.Flag("shorn", "shorn"), query.Tag("tag", "tags"), query.Moment("since", "born", ">="), query.Sorted("born", "born", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

func flock(t *testing.T, rows ...sheep) func() *gorm.DB {
	db := dbtest.New(t).Read(t.Context())
	must(0, db.Exec("CREATE TABLE sheep (id uuid PRIMARY KEY, name text, colour text, shorn boolean, tags text[], born timestamptz)").Error)(t)
	must(0, db.Create(&rows).Error)(t)
	return func() *gorm.DB { return db.Table("sheep") }
}

func run(from *gorm.DB, schema query.Schema, params url.Values) (models.Page[sheep], error) {
	list, err := query.Parse(params)
	if err != nil {
		return models.Page[sheep]{}, err
	}
	return query.Run[sheep](from, schema, list)
}

func TestEverySortAndFilterVisitsEachRowOnce(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	names := []string{"dolly", "Dolly", "", "a,b", `"it's"`, `100%_\`, "?", "@name", "ÉCOLE", "école", "羊", "null", "x) OR (true"}
	start := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	rows := make([]sheep, 70)
	for i := range rows {
		rows[i] = sheep{
			uuid.NewSHA1(uuid.Nil, []byte{byte(i)}), pick(names...), pick(colours...), random.IntN(2) == 0,
			models.Strings{pick("ram", "ewe"), pick("hill", "dale")}, start.Add(time.Duration(random.IntN(7)-3) * time.Microsecond),
		}
	}
	from := flock(t, rows...)
	orders := map[string]func(a, b sheep) int{
		"name":   func(a, b sheep) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) },
		"colour": func(a, b sheep) int { return slices.Index(colours, a.Colour) - slices.Index(colours, b.Colour) },
		"shorn":  func(a, b sheep) int { return cmp.Compare(fmt.Sprint(a.Shorn), fmt.Sprint(b.Shorn)) },
		"born":   func(a, b sheep) int { return a.Born.Compare(b.Born) },
	}
	for range 150 {
		name := pick(names...)
		filters := []struct {
			key, value string
			holds      func(sheep) bool
		}{
			{"name", name, func(s sheep) bool { return name == "" || strings.EqualFold(s.Name, name) }},
			{"q", "%_ E", func(s sheep) bool { return strings.Contains(s.Name, "%_") && s.Colour != "black" }},
			{" Colour", "WHITE , black,", func(s sheep) bool { return s.Colour != "grey" }},
			{"shorn", "No", func(s sheep) bool { return !s.Shorn }},
			{"tag", "Ram", func(s sheep) bool { return s.Tags[0] == "ram" }},
			{"tag", "ewe,hill", func(s sheep) bool { return s.Tags[0] == "ewe" || s.Tags[1] == "hill" }},
			{"since", "2027-03-01", func(s sheep) bool { return !s.Born.Before(start) }},
		}
		params, want := url.Values{"limit": {fmt.Sprint(1 + random.IntN(12))}}, slices.Clone(rows)
		for _, f := range filters {
			if random.IntN(5) == 0 {
				params.Add(f.key, f.value)
				want = slices.DeleteFunc(want, func(s sheep) bool { return !f.holds(s) })
			}
		}
		var keys []func(a, b sheep) int
		var sign int
		for range 1 + random.IntN(3) {
			field := pick("name", "colour", "shorn", "born")
			form, direction := pick("%s", "%s:asc"), 1
			if random.IntN(2) == 0 {
				form, direction = pick("-%s", "%s:DESC"), -1
			}
			params.Add("sort", fmt.Sprintf(form, field))
			keys, sign = append(keys, func(a, b sheep) int { return direction * orders[field](a, b) }), direction
		}
		slices.SortFunc(want, func(a, b sheep) (order int) {
			for _, key := range keys {
				order = cmp.Or(order, key(a, b))
			}
			return cmp.Or(order, sign*slices.Compare(a.ID[:], b.ID[:]))
		})

		var got []sheep
		for more := true; more && len(got) <= len(rows); {
			page := must(run(from(), schema, params))(t)
			if page.Total != int64(len(want)) || page.Items == nil {
				t.Fatalf("%v: got a total of %d, want %d", params, page.Total, len(want))
			}
			got, more = append(got, page.Items...), page.Next != ""
			params.Set("marker", page.Next)
		}
		if !slices.EqualFunc(got, want, func(a, b sheep) bool { return a.ID == b.ID }) {
			t.Fatalf("%v:\n got %v\nwant %v", params, got, want)
		}
	}
}

func named(names ...string) (rows []sheep) {
	for _, name := range names {
		rows = append(rows, sheep{ID: uuid.New(), Name: name})
	}
	return rows
}

func TestAMarkerOutlivesItsRow(t *testing.T) {
	t.Parallel()
	from := flock(t, named("a", "b", "c", "d")...)
	first := must(run(from(), schema, url.Values{"limit": {"2"}}))(t)
	must(0, from().Exec("DELETE FROM sheep WHERE name <= 'b'").Error)(t)
	if rest := must(run(from(), schema, url.Values{"marker": {first.Next}}))(t); len(rest.Items) != 2 || rest.Items[0].Name != "c" {
		t.Errorf("got %+v", rest)
	}
}

func TestBadRequestsNameTheirField(t *testing.T) {
	t.Parallel()
	from := flock(t, named("a", "b")...)
	marker := must(run(from(), schema, url.Values{"limit": {"1"}}))(t).Next
	edited := func(to string) string {
		text := must(base64.RawURLEncoding.DecodeString(marker))(t)
		return base64.RawURLEncoding.EncodeToString([]byte(strings.Replace(string(text), `"]`, to+`"]`, 1)))
	}
	for _, c := range [][2]string{
		{"limit=0", "limit"}, {"limit=1001", "limit"}, {"limit=ten", "limit"},
		{"sort=title", "sort"}, {"sort=tag", "sort"}, {"sort=name:up", "sort"},
		{"color=red", "color"}, {"born=2027-01-01", "born"}, {"colour=pink", "colour"}, {"shorn=perhaps", "shorn"}, {"since=soon", "since"},
		{"marker=!", "marker"}, {"marker=" + edited("z"), "marker"}, {"marker=" + edited(`\u0000`), "marker"},
		{"sort=-name&marker=" + marker, "marker"}, {"sort=born&marker=" + marker, "marker"},
		{"q=" + strings.Repeat("a+", 1001), "q"},
		{strings.Repeat("q="+strings.Repeat("a+", 1000)+"&", 70), ""},
	} {
		_, err := run(from(), schema, must(url.ParseQuery(c[0]))(t))
		if faults, ok := errors.AsType[spec.Errors](err); !ok || faults[0].Path != c[1] {
			t.Errorf("%.60s: got %v, want a fault in %q", c[0], err, c[1])
		}
	}
	if page := must(run(from(), schema, url.Values{"name": {"\x00\xff"}}))(t); page.Total != 0 {
		t.Errorf("got %+v", page)
	}
}

func TestOnlyALargeListIsEstimated(t *testing.T) {
	t.Parallel()
	from := flock(t, named("a", "a")...)
	must(0, from().Exec("INSERT INTO sheep (id, name) SELECT gen_random_uuid(), 'b' FROM generate_series(1, 20000)").Error)(t)
	must(0, from().Exec("ANALYZE sheep").Error)(t)
	large := schema
	large.Large = true
	if page := must(run(from(), large, url.Values{"limit": {"1"}, "since": {""}, "name": {"b"}}))(t); !page.Estimated || page.Total <= 10_000 {
		t.Errorf("got %+v", page)
	}
	if page := must(run(from(), large, url.Values{"limit": {"1"}, "name": {"a"}}))(t); page.Estimated || page.Total != 2 {
		t.Errorf("got %+v", page)
	}
}

func TestFind(t *testing.T) {
	t.Parallel()
	rows := named("dolly", "Dolly", "Shaun", "twin", "twin", "cafef00d", "x")
	rows[6].ID = uuid.MustParse("cafef00d-1234-4000-8000-000000000000")
	rows[2].ID = uuid.MustParse("db010000-1234-4000-8000-000000000000")
	from := flock(t, rows...)
	for ref, want := range map[string]int{"dolly": 0, "Dolly": 1, "\tSHAUN\r\n": 2, rows[3].ID.String(): 3, "cafef00d": 5, "CAFEF00D-12": 6, "db010000": 2} {
		if id, err := query.Find(from(), "sheep", ref); id != rows[want].ID {
			t.Errorf("%q gave %s, %v; want %s", ref, id, err, rows[want].ID)
		}
	}
	// A name such as db01, once deleted, must not come to mean another row.
	for ref, want := range map[string]models.Reason{
		"DOLLY": models.Ambiguous, "twin": models.Ambiguous, "": models.NotFound, "%": models.NotFound, "\x00": models.NotFound, "db01": models.NotFound,
	} {
		if id, err := query.Find(from(), "sheep", ref); !models.Refused(err, want) {
			t.Errorf("%q gave %s, %v", ref, id, err)
		}
	}
}
