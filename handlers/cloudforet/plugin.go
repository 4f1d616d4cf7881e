package cloudforet

import (
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"

	"drover/handlers/cloudforet/pb"
	"drover/models"
	"drover/models/spec"
)

func pluginInfo(i models.Instance) *pb.PluginInfo {
	return &pb.PluginInfo{
		PluginId: i.PluginID, Version: i.Version, State: pb.PluginInfo_State(pb.PluginInfo_State_value[string(i.State)]),
		Endpoint: i.Endpoint, Endpoints: i.Endpoints, Managed: i.Managed,
		DomainId: i.DomainID.String(), SupervisorId: i.SupervisorID, SupervisorName: i.SupervisorName,
	}
}

func (s *server) recoverPlugin(ctx context.Context, actor models.Actor, in *pb.RecoverPluginRequest) (*pb.PluginInfo, error) {
	i, err := s.instanceToSteer(ctx, actor, spec.InstanceRef{Supervisor: in.SupervisorId, PluginID: in.PluginId, Version: in.Version})
	if err == nil {
		i, err = s.Supervisors.Recover(ctx, actor, i.ID.String())
	}
	return pluginInfo(i), err
}

func (s *server) notifyFailure(ctx context.Context, actor models.Actor, in *pb.PluginFailureRequest) (*emptypb.Empty, error) {
	i, err := s.instanceToSteer(ctx, actor, spec.InstanceRef{Supervisor: in.SupervisorId, PluginID: in.PluginId, Version: in.Version})
	if err == nil {
		_, err = s.Supervisors.Probe(ctx, actor, i.ID.String())
	}
	return &emptypb.Empty{}, err
}

// versionOf returns the version to ask for. With none, the service takes the one that the plugin runs.
func versionOf(version string, auto bool) (string, error) {
	if auto {
		return "", nil
	} else if strings.TrimSpace(version) == "" {
		return "", refuse(errRequired, "version is required, unless upgrade_mode is AUTO")
	}
	return version, nil
}

func (s *server) endpoint(ctx context.Context, actor models.Actor, in *pb.PluginEndpointRequest) (*pb.PluginEndpoint, error) {
	version, err := versionOf(in.Version, in.UpgradeMode == pb.PluginEndpointRequest_AUTO)
	if err != nil {
		return nil, err
	}
	labels, err := labelsOf(in.Labels)
	if err != nil {
		return nil, err
	}
	found, err := s.Supervisors.Endpoint(ctx, actor, in.PluginId, spec.EndpointRequest{Version: version, Labels: labels})
	return &pb.PluginEndpoint{Endpoint: found.Endpoint, UpdatedVersion: found.Version}, err
}

func (s *server) metadata(ctx context.Context, actor models.Actor, in *pb.PluginMetadataRequest) (*pb.PluginMetadata, error) {
	version, err := versionOf(in.Version, in.UpgradeMode == pb.PluginMetadataRequest_AUTO)
	if err != nil {
		return nil, err
	}
	metadata, err := s.Supervisors.Metadata(ctx, actor, in.PluginId, version, in.Options)
	return &pb.PluginMetadata{Metadata: metadata}, err
}

// instanceToSteer refuses a caller who could not act on the instance, whether or not there is one.
func (s *server) instanceToSteer(ctx context.Context, actor models.Actor, ref spec.InstanceRef) (models.Instance, error) {
	if !actor.Supervises() {
		return models.Instance{}, actor.Need(spec.PermitOperate)
	}
	return s.Supervisors.FindInstance(ctx, actor, ref)
}
