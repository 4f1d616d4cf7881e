package supervisors_test

import (
	"slices"
	"testing"

	"drover/models/spec"
	"drover/services/query"
)

func group(keys []query.GroupKey, fields ...query.GroupField) query.Stage {
	return query.Stage{Group: &query.Group{Keys: keys, Fields: fields}}
}

func (r *rig) answers(want string, stat query.Stat) query.Stats {
	r.T.Helper()
	stats := must(r.s.Stat(r.ctx, r.Admin, stat))(r.T)
	if got := spec.ListValue(stats.Results...); !got.Equal(value(want)) {
		r.T.Errorf("got  %s\nwant %s", got.Text(), want)
	}
	return stats
}

func (r *rig) stat(want string, stages ...query.Stage) {
	r.T.Helper()
	r.answers(want, query.Stat{Aggregate: stages})
}

func TestEveryGroupOperator(t *testing.T) {
	r := three(t)
	is := func(want, operator, key string, conditions ...string) {
		t.Helper()
		r.stat(`[{"v": `+want+`}]`, group(nil, query.GroupField{Name: "v", Operator: operator, Key: key, Conditions: where(conditions...)}))
	}
	is(`3`, "count", "")
	is(`1`, "count", "", `state eq "ENABLED"`, `priority gt 1`)
	is(`21.5`, "sum", "tags.cost")
	is(`19`, "sum", "tags.cost", `state not "DISABLED"`)
	is(`2`, "average", "priority")
	is(`1`, "average", "priority", `priority gte 3`)
	is(`2.5`, "min", "tags.cost")
	is(`"ops"`, "min", "tags.owner")
	is(`10`, "max", "tags.cost")
	is(`"alpha"`, "first", "name")
	is(`"gamma"`, "last", "name")
	is(`["eu", "eu", "us"]`, "push", "labels.zone")
	is(`["eu", "us"]`, "add_to_set", "labels.zone")
	is(`{"zone": "us"}`, "merge_objects", "labels")
	r.stat(`[{"v": [{"who": "alpha"}, {"who": "beta", "of": "ops"}, {"who": "gamma", "of": null}]}]`,
		group(nil, query.GroupField{Name: "v", Operator: "push", Fields: []query.SubField{{Key: "name", Name: "who"}, {Key: "tags.owner", Name: "of"}}}))
}

func TestEveryStage(t *testing.T) {
	r := three(t)
	count := query.GroupField{Name: "n", Operator: "count"}
	teams := func(filter ...string) query.Stage {
		return query.Stage{Unwind: &query.Unwind{Path: "tags.teams", Filter: where(filter...)}}
	}
	project := func(key, operator string) query.Stage {
		return query.Stage{Project: &query.Project{Fields: []query.ProjectField{{Key: key, Name: "v", Operator: operator}}}}
	}
	rows, first := query.Stage{Count: new("rows")}, query.Stage{Limit: new(1)}

	r.stat(`[{"team": "x", "n": 2}, {"team": "y", "n": 1}]`,
		teams(), group([]query.GroupKey{{Key: "tags.teams", Name: "team"}}, count), query.Stage{Sort: value(`[{"key": "n", "desc": true}]`)})
	for filter, want := range map[string]string{
		`eq "y"`: `[{"rows": 1}]`, `not "y"`: `[{"rows": 2}]`, `in ["x", "y"]`: `[{"rows": 3}]`, `not_in ["x"]`: `[{"rows": 1}]`,
		`contain "X"`: `[]`, `not_contain "x"`: `[{"rows": 1}]`, `contain_in ["x", "z"]`: `[{"rows": 2}]`, `not_contain_in ["x", "y"]`: `[]`,
	} {
		r.stat(want, teams("tags.teams "+filter), rows)
	}
	r.stat(`[{"y": 2021, "m": 3, "d": 1, "on": "2021-03-01"}]`, first, group([]query.GroupKey{
		{Key: "created_at", Name: "y", DateFormat: "year"}, {Key: "created_at", Name: "m", DateFormat: "month"},
		{Key: "created_at", Name: "d", DateFormat: "day"}, {Key: "created_at", Name: "on", DateFormat: "%Y-%m-%d"},
	}))
	r.stat(`[{"v": "beta"}]`, query.Stage{Skip: new(1)}, first, project("name", ""))
	r.stat(`[{"v": 2}, {"v": 0}, {"v": 1}]`, project("tags.teams", "size"))
	r.stat(`[{"v": 3}, {"v": 2}, {"v": 0}]`, project("tags.disks.gb", "sum"))
	r.stat(`[{"v": [{"k": "zone", "v": "eu"}]}]`, first, project("labels", "object_to_array"))
	r.stat(`[{"v": {"zone": "eu"}}]`, first, project("labels", "object_to_array"), project("v", "array_to_object"))

	byZone, bare := group([]query.GroupKey{{Key: "labels.zone", Name: "zone"}}, count), project("n", "")
	bare.Project.ExcludeKeys = true
	r.stat(`[{"zone": "eu", "v": 2}, {"zone": "us", "v": 1}]`, byZone, project("n", ""))
	r.stat(`[{"v": 2}, {"v": 1}]`, byZone, bare)

	if stats := r.answers(`["eu", "us"]`, query.Stat{Distinct: "labels.zone"}); stats.Total != nil {
		t.Errorf("a total of %d without a page", *stats.Total)
	}
	if stats := r.answers(`["y"]`, query.Stat{Distinct: "tags.teams", Page: query.Window{Start: 2, Limit: 1}}); stats.Total == nil || *stats.Total != 2 {
		t.Errorf("the total of a page is %v", stats.Total)
	}
	r.answers(`[{"rows": 2}]`, query.Stat{Distinct: "name", Aggregate: []query.Stage{rows}, Filter: where(`state eq "ENABLED"`)})

	refused(r.s.Stat(r.ctx, r.Admin, query.Stat{}))(t, query.CodeRequired, "aggregate or distinct")
	refused(r.s.Stat(r.ctx, r.Admin, query.Stat{Distinct: "secret_hash"}))(t, query.CodeQuery, "distinct: the key")
	for words, stages := range map[string][]query.Stage{
		"aggregate[0]: a stage is one of":  {{}},
		"aggregate[1]: fields[0]: the key": {byZone, project("name", "")},
		"given twice":                      {group(nil, count, count)},
		"only count, sum and average":      {group(nil, query.GroupField{Name: "v", Key: "name", Operator: "max", Conditions: where(`name eq "a"`)})},
		"takes a mapping":                  {project("name", "object_to_array")},
		"at most 20 stages":                slices.Repeat([]query.Stage{first}, 21),
	} {
		refused(r.s.Stat(r.ctx, r.Admin, query.Stat{Aggregate: stages}))(t, query.CodeQuery, words)
	}
}
