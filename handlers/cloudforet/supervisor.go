package cloudforet

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"drover/handlers/cloudforet/pb"
	"drover/models"
	"drover/models/spec"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

func supervisorInfo(sup models.Supervisor) *pb.SupervisorInfo {
	info := &pb.SupervisorInfo{
		SupervisorId: sup.SupervisorID, Name: sup.Name, Hostname: sup.Hostname, IsPublic: sup.IsPublic, DomainId: sup.DomainID.String(),
		State:     pb.SupervisorInfo_State(pb.SupervisorInfo_State_value[string(sup.State)]),
		CreatedAt: sup.CreatedAt.UTC().Format(timeLayout), UpdatedAt: sup.UpdatedAt.UTC().Format(timeLayout),
	}
	if len(sup.Labels) > 0 {
		info.Labels = wireStruct(sup.Labels, structpb.NewStringValue)
	}
	if len(sup.Tags) > 0 {
		info.Tags = wireStruct(sup.Tags, wireValue)
	}
	return info
}

func (s *server) publish(ctx context.Context, actor models.Actor, in *pb.PublishSupervisorRequest) (*pb.SupervisorInfo, error) {
	labels, err := listedLabels(in.Labels)
	if err != nil {
		return nil, err
	}
	publication := spec.Publication{Name: in.Name, Hostname: in.Hostname, SecretKey: in.SecretKey, IsPublic: in.IsPublic, Labels: labels, Tags: valuesOf(in.Tags)}
	for i, p := range in.PluginInfo {
		plugin := spec.PublishedPlugin{PluginID: p.PluginId, Version: p.Version, Endpoint: p.Endpoint, Endpoints: p.Endpoints}
		if state, known := pb.PluginInfo_State_name[int32(p.State)]; !known {
			return nil, spec.Invalid(fmt.Sprintf("plugin_info[%d].state", i), "no state has the number %d", p.State)
		} else if p.State != pb.PluginInfo_NONE {
			plugin.State = spec.InstanceState(state)
		}
		publication.Plugins = append(publication.Plugins, plugin)
	}
	sup, err := s.Supervisors.Publish(ctx, actor, publication)
	return supervisorInfo(sup), err
}

// editOf takes a zero value for an absent one, because proto3 sends them alike.
func editOf(in *pb.RegisterSupervisorRequest) (edit spec.SupervisorUpdate, err error) {
	if strings.TrimSpace(in.Name) != "" {
		edit.Name = &in.Name
	}
	if in.IsPublic {
		edit.IsPublic = &in.IsPublic
	}
	if in.Priority != 0 {
		edit.Priority = new(int(in.Priority))
	}
	if in.Tags != nil {
		edit.Tags = new(valuesOf(in.Tags))
	}
	if in.Labels != nil {
		edit.Labels = new(spec.Labels)
		*edit.Labels, err = labelsOf(in.Labels)
	}
	return edit, err
}

func (s *server) register(ctx context.Context, actor models.Actor, in *pb.RegisterSupervisorRequest) (*pb.SupervisorInfo, error) {
	edit, err := editOf(in)
	if err != nil {
		return nil, err
	}
	sup, err := s.Supervisors.Register(ctx, actor, in.SupervisorId, edit)
	return supervisorInfo(sup), err
}

func (s *server) update(ctx context.Context, actor models.Actor, in *pb.RegisterSupervisorRequest) (*pb.SupervisorInfo, error) {
	var sup models.Supervisor
	edit, err := editOf(in)
	if err == nil {
		sup, err = s.Supervisors.Update(ctx, actor, in.SupervisorId, edit, nil)
	}
	if faults, ok := errors.AsType[spec.Errors](err); ok {
		return nil, refuse(errUpdate, "%s", faults)
	}
	return supervisorInfo(sup), err
}

func (s *server) deregister(ctx context.Context, actor models.Actor, in *pb.SupervisorRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Supervisors.Deregister(ctx, actor, in.SupervisorId, false)
}

// byID makes a method of a call that takes nothing but a supervisor.
func byID(call func(context.Context, models.Actor, string) (models.Supervisor, error)) func(context.Context, models.Actor, *pb.SupervisorRequest) (*pb.SupervisorInfo, error) {
	return func(ctx context.Context, actor models.Actor, in *pb.SupervisorRequest) (*pb.SupervisorInfo, error) {
		sup, err := call(ctx, actor, in.SupervisorId)
		return supervisorInfo(sup), err
	}
}
