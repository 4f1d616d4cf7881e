package senlin

import (
	"cmp"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

type cluster struct {
	ID              uuid.UUID            `json:"id"`
	Name            string               `json:"name"`
	ProfileID       uuid.UUID            `json:"profile_id"`
	ProfileName     string               `json:"profile_name"`
	MinSize         int                  `json:"min_size"`
	MaxSize         int                  `json:"max_size"`
	DesiredCapacity int                  `json:"desired_capacity"`
	Timeout         seconds              `json:"timeout"`
	Status          models.ClusterStatus `json:"status"`
	StatusReason    string               `json:"status_reason"`
	Nodes           []string             `json:"nodes"`
	Policies        [0]string            `json:"policies"`
	Config          spec.Values          `json:"config"`
	Metadata        spec.Values          `json:"metadata"`
	Data            struct{}             `json:"data"`
	Dependents      struct{}             `json:"dependents"`
	InitAt          *string              `json:"init_at"`
	CreatedAt       *string              `json:"created_at"`
	UpdatedAt       *string              `json:"updated_at"`
	owner
}

func (c *call) cluster(k clusters.SenlinCluster) cluster {
	return cluster{
		ID: k.ID, Name: k.Name, ProfileID: k.ProfileID, ProfileName: k.Profile, MinSize: k.MinSize, MaxSize: k.MaxSize, DesiredCapacity: k.DesiredCapacity,
		Timeout: secondsOf(cmp.Or(k.Spec.Timeout, clusters.DefaultTimeout)), Status: k.Status, StatusReason: k.StatusReason, Nodes: k.NodeIDs,
		Config: mapping(k.Spec.Config), Metadata: mapping(k.Spec.Metadata),
		InitAt: stamp(&k.CreatedAt), CreatedAt: stamp(k.BuiltAt), UpdatedAt: stamp(&k.UpdatedAt), owner: c.owner(k.CreatedBy),
	}
}

func (s *server) listClusters(c *call) (reply, error) {
	return listOf(c, "clusters", s.read.Clusters, c.cluster)
}

func (s *server) showCluster(c *call) (reply, error) {
	k, err := s.read.Cluster(c.ctx, c.actor, c.ref)
	return found("cluster", c.cluster(k)), err
}

func (s *server) createCluster(c *call) (reply, error) {
	in, err := enveloped[struct {
		Name            string      `json:"name"`
		Profile         string      `json:"profile_id"`
		DesiredCapacity *int        `json:"desired_capacity"`
		MinSize         int         `json:"min_size"`
		MaxSize         *int        `json:"max_size"`
		Timeout         seconds     `json:"timeout"`
		Metadata        spec.Values `json:"metadata"`
		Config          spec.Values `json:"config"`
	}](c, "cluster")
	if err != nil {
		return reply{}, err
	}
	a, err := s.Clusters.CreateCluster(c.ctx, c.actor, in.Name, spec.Cluster{
		Profile: in.Profile, DesiredCapacity: in.DesiredCapacity, MinSize: in.MinSize, MaxSize: in.MaxSize,
		Timeout: in.Timeout.duration(), Metadata: in.Metadata, Config: in.Config,
	})
	if err != nil {
		return reply{}, err
	}
	return acceptedWith(c, a, s.showCluster)
}

func (s *server) updateCluster(c *call) (reply, error) {
	in, err := enveloped[struct {
		Name        *string      `json:"name"`
		Profile     string       `json:"profile_id"`
		ProfileOnly bool         `json:"profile_only"`
		Timeout     seconds      `json:"timeout"`
		Metadata    *spec.Values `json:"metadata"`
		Config      spec.Value   `json:"config"`
	}](c, "cluster")
	if err != nil {
		return reply{}, err
	}
	update := spec.ClusterUpdate{Name: in.Name, Profile: in.Profile, Timeout: in.Timeout.duration(), Metadata: in.Metadata}
	if !in.Config.IsZero() {
		// gophercloud sends it as a string of JSON, and the text of a mapping is the same.
		if update.Config, err = decodeJSON[*spec.Values]([]byte(in.Config.Text())); err != nil {
			return reply{}, spec.Invalid("config", "this must be an object, or a string with the JSON of one")
		}
	}
	if update == (spec.ClusterUpdate{}) {
		return reply{}, errNoChange
	}
	update.ProfileOnly = in.ProfileOnly
	a, err := s.Clusters.UpdateCluster(c.ctx, c.actor, c.ref, update)
	if err != nil {
		return reply{}, err
	}
	return acceptedWith(c, a, s.showCluster)
}
