package cloudforet

import (
	"cmp"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"drover/handlers/cloudforet/pb"
	"drover/services/query"
)

// These are the fields that have a long and a short name.
type (
	keyed interface {
		GetKey() string
		GetK() string
	}
	named interface {
		GetName() string
		GetN() string
	}
	operated interface {
		GetOperator() string
		GetO() string
	}
	compared interface {
		keyed
		operated
		GetValue() *structpb.Value
		GetV() *structpb.Value
	}
)

func keyOf(m keyed) string         { return cmp.Or(m.GetKey(), m.GetK()) }
func nameOf(m named) string        { return cmp.Or(m.GetName(), m.GetN()) }
func operatorOf(m operated) string { return cmp.Or(m.GetOperator(), m.GetO()) }

func conditionsOf[M compared](messages []M) []query.Condition {
	return each(messages, func(m M) query.Condition {
		return query.Condition{Key: keyOf(m), Operator: operatorOf(m), Value: valueOf(cmp.Or(m.GetValue(), m.GetV()))}
	})
}

func windowOf(page *pb.Page) query.Window {
	return query.Window{Start: int(page.GetStart()), Limit: int(page.GetLimit())}
}

func queryOf(q *pb.Query, request proto.Message) query.Query {
	return query.Query{
		Equal: ownFields(request), Filter: conditionsOf(q.GetFilter()), FilterOr: conditionsOf(q.GetFilterOr()), Keyword: q.GetKeyword(),
		Sort: each(q.GetSort(), func(s *pb.Sort) query.Order { return query.Order{Field: s.Key, Descending: s.Desc} }),
		Page: windowOf(q.GetPage()), Minimal: q.GetMinimal(), CountOnly: q.GetCountOnly(), Only: q.GetOnly(),
		Unwind: proto.Size(q.GetUnwind()) > 0, Lookup: proto.Size(q.GetLookup()) > 0, AddFields: proto.Size(q.GetAddFields()) > 0,
	}
}

func statOf(q *pb.StatisticsQuery) query.Stat {
	return query.Stat{
		Filter: conditionsOf(q.Filter), FilterOr: conditionsOf(q.FilterOr), Keyword: q.Keyword,
		Aggregate: each(q.Aggregate, stageOf), Distinct: q.Distinct, Page: windowOf(q.Page),
	}
}

func stageOf(aggregate *pb.StatisticsAggregate) (stage query.Stage) {
	switch a := aggregate.AggregateAlias.(type) {
	case *pb.StatisticsAggregate_Unwind:
		stage.Unwind = &query.Unwind{Path: a.Unwind.Path, Filter: conditionsOf(a.Unwind.Filter)}
	case *pb.StatisticsAggregate_Group:
		stage.Group = &query.Group{Keys: each(a.Group.Keys, groupKeyOf), Fields: each(a.Group.Fields, groupFieldOf)}
	case *pb.StatisticsAggregate_Count:
		stage.Count = &a.Count.Name
	case *pb.StatisticsAggregate_Sort:
		stage.Sort = valueOf(structpb.NewListValue(a.Sort))
	case *pb.StatisticsAggregate_Project:
		stage.Project = &query.Project{Fields: each(a.Project.Fields, projectFieldOf), ExcludeKeys: a.Project.ExcludeKeys}
	case *pb.StatisticsAggregate_Limit:
		stage.Limit = new(int(a.Limit))
	case *pb.StatisticsAggregate_Skip:
		stage.Skip = new(int(a.Skip))
	}
	return stage
}

func groupKeyOf(k *pb.AggregateGroupKey) query.GroupKey {
	return query.GroupKey{Key: keyOf(k), Name: nameOf(k), DateFormat: k.DateFormat}
}

func groupFieldOf(f *pb.AggregateGroupField) query.GroupField {
	return query.GroupField{
		Key: keyOf(f), Name: nameOf(f), Operator: operatorOf(f), Conditions: conditionsOf(f.Conditions),
		Fields: each(f.Fields, func(sub *pb.AggregateGroupSubField) query.SubField {
			return query.SubField{Key: keyOf(sub), Name: nameOf(sub)}
		}),
	}
}

func projectFieldOf(f *pb.AggregateProjectField) query.ProjectField {
	return query.ProjectField{Key: keyOf(f), Name: nameOf(f), Operator: operatorOf(f)}
}
