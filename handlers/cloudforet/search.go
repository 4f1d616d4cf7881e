package cloudforet

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"drover/handlers/cloudforet/pb"
	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

func (s *server) list(ctx context.Context, actor models.Actor, in *pb.SupervisorQuery) (*pb.SupervisorsInfo, error) {
	found, err := s.Supervisors.FindSupervisors(ctx, actor, queryOf(in.Query, in))
	return &pb.SupervisorsInfo{Results: results(found, supervisorInfo), TotalCount: int32(found.Total)}, err
}

func (s *server) listPlugins(ctx context.Context, actor models.Actor, in *pb.PluginQuery) (*pb.PluginsInfo, error) {
	found, err := s.Supervisors.FindInstances(ctx, actor, queryOf(in.Query, in))
	return &pb.PluginsInfo{Results: results(found, pluginInfo), TotalCount: int32(found.Total)}, err
}

func (s *server) stat(ctx context.Context, actor models.Actor, in *pb.SupervisorStatQuery) (*structpb.Struct, error) {
	stats, err := s.Supervisors.Stat(ctx, actor, statOf(in.Query))
	answer := spec.Values{"results": spec.ListValue(stats.Results...)}
	if stats.Total != nil {
		answer["total_count"] = spec.IntValue(int64(*stats.Total))
	}
	return wireStruct(answer, wireValue), err
}

// results returns the rows as messages, with only the fields that were asked for.
func results[T any, M proto.Message](found query.Found[T], info func(T) M) []M {
	return each(found.Items, func(item T) M {
		row := info(item)
		message := row.ProtoReflect()
		for field := range message.Range {
			if found.Only != nil && !slices.Contains(found.Only, string(field.Name())) {
				message.Clear(field)
			}
		}
		return row
	})
}

// ownFields returns the fields that a request filters by, beside its query.
func ownFields(request proto.Message) spec.Values {
	equal := spec.Values{}
	for field, value := range request.ProtoReflect().Range {
		switch name := string(field.Name()); {
		case name == "domain_id":
		case field.Kind() == protoreflect.StringKind:
			equal[name] = spec.StringValue(value.String())
		case field.Kind() == protoreflect.BoolKind:
			equal[name] = spec.BoolValue(value.Bool())
		case field.Kind() == protoreflect.EnumKind:
			equal[name] = spec.StringValue(pb.PluginQuery_State(value.Enum()).String())
		}
	}
	return equal
}
