package senlin

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

// profileSpec is Senlin's spec file, with the two keys that only Drover has.
type profileSpec struct {
	Type        string      `json:"type"`
	Version     string      `json:"version"`
	Properties  spec.Values `json:"properties"`
	Connection  string      `json:"connection,omitempty"`
	Description string      `json:"description,omitempty"`
}

func specOf(p spec.Profile) profileSpec {
	name, version := spec.SplitType(p.Type)
	return profileSpec{name, version, mapping(p.Properties), p.Connection, p.Description}
}

type profile struct {
	ID        *uuid.UUID  `json:"id"`
	Name      string      `json:"name"`
	Type      string      `json:"type"`
	Spec      profileSpec `json:"spec"`
	Metadata  spec.Values `json:"metadata"`
	CreatedAt *string     `json:"created_at"`
	UpdatedAt *string     `json:"updated_at"`
	owner
}

func (c *call) profile(p models.Profile) profile {
	return profile{
		ID: &p.ID, Name: p.Name, Type: p.Spec.Type, Spec: specOf(p.Spec), Metadata: mapping(p.Spec.Metadata),
		CreatedAt: stamp(&p.CreatedAt), UpdatedAt: stamp(&p.UpdatedAt), owner: c.owner(p.CreatedBy),
	}
}

func (s *server) listProfiles(c *call) (reply, error) {
	return listOf(c, "profiles", s.read.Profiles, c.profile)
}

func (s *server) showProfile(c *call) (reply, error) {
	p, err := s.Clusters.Profile(c.ctx, c.actor, c.ref)
	return found("profile", c.profile(p)), err
}

type newProfile struct {
	Name     string      `json:"name"`
	Spec     profileSpec `json:"spec"`
	Metadata spec.Values `json:"metadata"`
}

func (s *server) createProfile(c *call) (reply, error) {
	in, err := enveloped[newProfile](c, "profile")
	if err != nil {
		return reply{}, err
	}
	p, err := s.saveProfile(c, in, false)
	return reply{status: http.StatusCreated, body: envelope{"profile": p}}, err
}

func (s *server) validateProfile(c *call) (reply, error) {
	in, err := enveloped[newProfile](c, "profile")
	if err != nil {
		return reply{}, err
	}
	in.Name = uuid.NewString()
	p, err := s.saveProfile(c, in, true)
	p.ID, p.Name, p.CreatedAt, p.UpdatedAt = nil, "validated_profile", nil, nil
	return found("profile", p), err
}

func (s *server) saveProfile(c *call, in newProfile, dryRun bool) (profile, error) {
	typ := strings.TrimSpace(in.Spec.Type)
	if version := strings.TrimSpace(in.Spec.Version); typ != "" && version != "" {
		typ += "-" + version
	}
	p, err := s.read.CreateProfile(c.ctx, c.actor, in.Name, spec.Profile{
		Type: typ, Properties: in.Spec.Properties, Connection: in.Spec.Connection, Description: in.Spec.Description, Metadata: in.Metadata,
	}, dryRun)
	faults, _ := errors.AsType[spec.Errors](err)
	if slices.ContainsFunc(faults, func(f spec.FieldError) bool { return f.Path != "name" && f.Path != "metadata" }) {
		err = typed{err, "InvalidSpec"}
	}
	return c.profile(p), err
}

func (s *server) updateProfile(c *call) (reply, error) {
	in, err := enveloped[struct {
		spec.ProfileUpdate
		Spec spec.Value `json:"spec"`
	}](c, "profile")
	switch {
	case err != nil:
		return reply{}, err
	case !in.Spec.IsZero():
		return reply{}, spec.Invalid("spec", "this never changes: make another profile, and update the cluster or node to that")
	case in.Name == nil && in.Metadata == nil:
		return reply{}, errNoChange
	}
	p, err := s.Clusters.UpdateProfile(c.ctx, c.actor, c.ref, in.ProfileUpdate)
	return found("profile", c.profile(p)), err
}

func (s *server) deleteProfile(c *call) (reply, error) {
	return reply{status: http.StatusNoContent}, s.Clusters.DeleteProfile(c.ctx, c.actor, c.ref)
}
