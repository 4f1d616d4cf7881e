package supervisors_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

func value(text string) (v spec.Value) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		panic(fmt.Errorf("%s: %w", text, err))
	}
	return v
}

// where reads conditions such as `name eq "alpha"`.
func where(conditions ...string) (all []query.Condition) {
	for _, text := range conditions {
		parts := strings.SplitN(text, " ", 3)
		all = append(all, query.Condition{Key: parts[0], Operator: parts[1], Value: value(parts[2])})
	}
	return all
}

func (r *rig) published(name, zone, tags string) {
	r.T.Helper()
	in := spec.Publication{Name: name, Hostname: name + ".example", Labels: spec.Labels{"zone": zone}, Tags: value(tags).Fields()}
	must(r.s.Publish(r.ctx, r.Admin, in))(r.T)
}

// three makes gamma, alpha and beta, in that order. Only beta is DISABLED.
func three(t *testing.T) *rig {
	r := newRig(t)
	r.published("gamma", "us", `{"teams": ["x"], "cost": 10, "note": "Zebra", "owner": null}`)
	r.published("alpha", "eu", `{"teams": ["x", "y"], "cost": 9, "note": "100% up", "disks": [{"kind": "ssd", "gb": 1}, {"kind": "hdd", "gb": 2}]}`)
	r.published("beta", "eu", `{"cost": 2.5, "note": "a_b", "owner": "ops", "disks": [{"kind": "ssd", "gb": 2}]}`)
	for i, name := range []string{"alpha", "beta", "gamma"} {
		must(r.s.Register(r.ctx, r.Admin, name, spec.SupervisorUpdate{Priority: new(i + 1)}))(t)
	}
	must(r.s.Disable(r.ctx, r.Admin, "beta"))(t)
	must(0, r.DB.Read(r.ctx).Exec(`UPDATE supervisors SET created_at = CASE name
		WHEN 'gamma' THEN '2020-03-01T08:00:00Z' WHEN 'alpha' THEN '2021-03-01T08:00:00Z' ELSE now() - interval '40 days' END`).Error)(t)
	return r
}

func (r *rig) names(q query.Query) string {
	r.T.Helper()
	var names []string
	for _, s := range must(r.s.FindSupervisors(r.ctx, r.Admin, q))(r.T).Items {
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

func TestEveryOperator(t *testing.T) {
	r := three(t)
	for condition, want := range map[string]string{
		`name eq "alpha"`:      "alpha",
		`name eq "ALPHA"`:      "",
		`labels.zone eq "eu"`:  "alpha beta",
		`tags.teams eq "y"`:    "alpha",
		`tags.cost eq 9.0`:     "alpha",
		`tags.cost eq "9"`:     "",
		`tags.owner eq null`:   "alpha gamma",
		`tags.disks.gb eq 1`:   "alpha",
		`is_public eq false`:   "alpha beta gamma",
		`name eq "' OR 1=1 ?"`: "",
		`tags.a"b'?$ eq 1`:     "",

		`state not "ENABLED"`: "beta",
		`tags.teams not "y"`:  "beta gamma",
		`tags.owner not null`: "beta",

		`priority lt 2`:    "alpha",
		`priority lte 2`:   "alpha beta",
		`priority gt 2`:    "gamma",
		`priority gte 2`:   "beta gamma",
		`tags.cost gt 9`:   "gamma",
		`tags.note lt "a"`: "alpha gamma",
		`tags.note gt 0`:   "",

		`name in ["beta", "gamma", "delta"]`: "beta gamma",
		`name in []`:                         "",
		`tags.teams not_in ["y", "z"]`:       "beta gamma",
		`name not_in []`:                     "alpha beta gamma",

		`tags.owner exists true`:  "beta gamma",
		`tags.teams exists false`: "beta",

		`tags.disks match {"kind": "ssd", "gb": 2}`: "beta",
		`tags.disks match {"kind": "ssd"}`:          "alpha beta",

		`name contain "LPH"`:                "alpha",
		`tags.note contain "%"`:             "alpha",
		`tags.note contain "_"`:             "beta",
		`name not_contain "MM"`:             "alpha beta",
		`tags.owner not_contain "op"`:       "alpha gamma",
		`name contain_in ["LP", "mm"]`:      "alpha gamma",
		`name not_contain_in ["LP", "mm"]`:  "beta",
		`name regex "^[AB].*a$"`:            "alpha beta",
		`name regex "et"`:                   "beta",
		`tags.note regex "\\bup\\b"`:        "alpha",
		`hostname regex_in ["^g", "ha\\."]`: "alpha gamma",

		`created_at datetime_lt "2021-03-01T08:00:00Z"`:       "gamma",
		`created_at datetime_lte "2021-03-01T09:00:00+01:00"`: "alpha gamma",
		`created_at datetime_gt "2021-03-01T08:00:00.000Z"`:   "beta",
		`created_at datetime_gte " 2021-03-01 08:00 "`:        "alpha beta",
		`created_at datetime_gte "2020-03-02"`:                "alpha beta",

		`created_at timediff_gt "now - 41d"`:    "beta",
		`created_at timediff_gt "now/m"`:        "",
		`created_at timediff_gte "now/w-7w"`:    "beta",
		`created_at timediff_lt "now/d - 41d"`:  "alpha gamma",
		`created_at timediff_lte "now + 1s"`:    "alpha beta gamma",
		`created_at timediff_lte "now - 1000h"`: "alpha gamma",
	} {
		if got := r.names(query.Query{Filter: where(condition)}); got != want {
			t.Errorf("%s: got %q, want %q", condition, got, want)
		}
	}
}

func TestPartsOfAQuery(t *testing.T) {
	r := three(t)
	by := func(key string, descending bool) []query.Order {
		return []query.Order{{Field: key, Descending: descending}}
	}
	for _, c := range []struct {
		q    query.Query
		want string
	}{
		{query.Query{}, "alpha beta gamma"},
		{query.Query{Filter: where(`labels.zone eq "eu"`, `state eq "ENABLED"`)}, "alpha"},
		{query.Query{Filter: where(`state eq "ENABLED"`), FilterOr: where(`name eq "beta"`, `name eq "gamma"`)}, "gamma"},
		{query.Query{FilterOr: where(`name eq "beta"`, `name eq "gamma"`), Keyword: "alp bet"}, "beta"},
		{query.Query{Equal: spec.Values{"hostname": value(`"beta.example"`), "is_public": value("false")}}, "beta"},
		{query.Query{Sort: by("tags.cost", false)}, "beta alpha gamma"},
		{query.Query{Sort: by("tags.note", false)}, "alpha gamma beta"},
		{query.Query{Sort: by("tags.owner", false)}, "gamma alpha beta"},
		{query.Query{Sort: by("tags.teams", true)}, "alpha gamma beta"},
		{query.Query{Sort: append(by("labels.zone", false), by("priority", true)...)}, "beta alpha gamma"},
		{query.Query{Page: query.Window{Start: 0, Limit: 2}}, "alpha beta"},
		{query.Query{Page: query.Window{Start: 3, Limit: 2}}, "gamma"},
		{query.Query{Page: query.Window{Start: 9, Limit: 2}}, ""},
		{query.Query{Page: query.Window{Start: 3}}, "alpha beta gamma"},
	} {
		if got := r.names(c.q); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.q, got, c.want)
		}
	}
	find := func(q query.Query) query.Found[models.Supervisor] {
		return must(r.s.FindSupervisors(r.ctx, r.Admin, q))(t)
	}
	if found := find(query.Query{CountOnly: true}); found.Total != 3 || len(found.Items) != 0 {
		t.Errorf("count_only gave %+v", found)
	}
	if got := find(query.Query{Minimal: true}).Only; !slices.Equal(got, []string{"supervisor_id", "name", "state", "is_public", "labels"}) {
		t.Errorf("minimal shows %v", got)
	}
	found := find(query.Query{Only: []string{"tags.cost"}, Sort: by("priority", false)})
	if !slices.Equal(found.Only, []string{"tags", "priority"}) || !spec.ObjectValue(found.Items[0].Tags).Equal(value(`{"cost": 9}`)) {
		t.Errorf("only shows %v, with the tags %v", found.Only, found.Items[0].Tags)
	}
	found = find(query.Query{Filter: where(`state eq "ENABLED"`), Keyword: "ALP mm", Sort: by("name", true), Page: query.Window{Start: 2, Limit: 1}, Only: []string{"name"}})
	if found.Total != 2 || len(found.Items) != 1 || found.Items[0].Name != "alpha" || !slices.Equal(found.Only, []string{"name"}) {
		t.Errorf("all parts together gave %+v", found)
	}
}

func TestFaultsInAQuery(t *testing.T) {
	r := three(t)
	for condition, want := range map[string][2]string{
		`secret_hash exists true`:             {query.CodeQuery, "filter[0]: the key"},
		`name.first eq "a"`:                   {query.CodeQuery, "name has no entries"},
		`tags..a eq "a"`:                      {query.CodeQuery, "each side of a dot"},
		`name like "a"`:                       {query.CodeQuery, "the operator"},
		`name eq ["a"]`:                       {query.CodeValueType, "cannot compare"},
		`name lt null`:                        {query.CodeValueType, "cannot compare"},
		`name in "a"`:                         {query.CodeListType, "takes a list"},
		`name contain_in []`:                  {query.CodeListType, "not empty"},
		`name exists "yes"`:                   {query.CodeBooleanType, "true or false"},
		`tags.disks match "a"`:                {query.CodeMappingType, "takes a mapping"},
		`tags.disks match {"gb":{"$gt":1}}`:   {query.CodeValueType, "no operators"},
		`name regex "("`:                      {query.CodeQuery, "missing closing )"},
		`name regex "(a)\\1"`:                 {query.CodeQuery, "cannot be used"},
		`name regex "\\pL"`:                   {query.CodeQuery, "cannot be used"},
		`name eq "\u0000"`:                    {query.CodeQuery, "cannot be used"},
		`name datetime_gt "2021-03-01"`:       {query.CodeQuery, "is for times"},
		`created_at datetime_gt "1/3/2021"`:   {query.CodeValueType, "is not a time"},
		`created_at timediff_gt "now - 1M"`:   {query.CodeValueType, "not a relative time"},
		`created_at timediff_gt "now-99999w"`: {query.CodeValueType, "200 years"},

		`name regex "` + strings.Repeat("a", 513) + `"`: {query.CodeQuery, "at most 512 bytes"},
		`name in [1` + strings.Repeat(",1", 1000) + `]`: {query.CodeQuery, "at most 1000 values"},
	} {
		t.Run(models.Text(condition, 40), func(t *testing.T) {
			refused(r.s.FindSupervisors(r.ctx, r.Admin, query.Query{Filter: where(condition)}))(t, want[0], want[1])
		})
	}
	for words, q := range map[string]query.Query{
		"at most 50 filters":   {Filter: slices.Repeat(where(`name eq "a"`), 51)},
		"at most 30 patterns":  {Filter: slices.Repeat(where(`name regex "a"`), 31)},
		"sort[0]":              {Sort: []query.Order{{Field: "secret_hash"}}},
		"only[0]":              {Only: []string{"secret_key"}},
		"does not take unwind": {Lookup: true},
	} {
		refused(r.s.FindSupervisors(r.ctx, r.Admin, q))(t, query.CodeQuery, words)
	}
}

// PostgreSQL filters and sorts a list, and Go a stage's rows. Users must not be able to tell.
func TestStagesAgreeWithPostgreSQL(t *testing.T) {
	r, dice := newRig(t), rand.New(rand.NewPCG(6, 7))
	values := []string{`null`, `true`, `false`, `-1`, `2`, `2.0`, `10`, `""`, `"2"`, `"a"`, `"B"`, `"é"`}
	pick := func() string { return values[dice.IntN(len(values))] }
	for i := range 30 {
		shapes := []string{`{}`, `{"a": 1}`, `{"a": {"b": []}}`, `{"a": {"b": ` + pick() + `}}`, `{"a": {"b": [` + pick() + `,` + pick() + `]}}`, `{"a": [{"b": ` + pick() + `}, {"b": ` + pick() + `}]}`}
		r.published(fmt.Sprintf("s%02d", i), "eu", shapes[dice.IntN(len(shapes))])
	}
	for _, operator := range []string{"eq", "not", "lt", "lte", "gt", "gte"} {
		for _, operand := range values {
			if operand == "null" && operator != "eq" && operator != "not" {
				continue
			}
			conditions := where("tags.a.b " + operator + " " + operand)
			listed := must(r.s.FindSupervisors(r.ctx, r.Admin, query.Query{Filter: conditions}))(t).Total
			r.stat(fmt.Sprintf(`[{"n": %d}]`, listed), group(nil, query.GroupField{Name: "n", Operator: "count", Conditions: conditions}))
		}
	}
	for _, descending := range []bool{false, true} {
		listed := strings.Fields(r.names(query.Query{Sort: []query.Order{{Field: "tags.a.b", Descending: descending}}}))
		r.stat(`[{"all": `+string(must(json.Marshal(listed))(t))+`}]`,
			query.Stage{Sort: value(fmt.Sprintf(`[{"key": "tags.a.b", "desc": %t}]`, descending))},
			group(nil, query.GroupField{Key: "name", Name: "all", Operator: "push"}))
	}
}
