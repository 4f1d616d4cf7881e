package clusters

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/clusters/driver/container"
	"drover/services/clusters/driver/openstack"
	"drover/services/clusters/driver/sandbox"
	"drover/services/query"
)

const sandboxType = "drover.sandbox-1.0"

// host has no driver: Drover did not make its machines, and never touches them.
var host = driver.Type{ProfileType: models.ProfileType{
	Name: models.HostType, Help: "A machine that joined by itself. Deleting its node never harms it.",
}}

// Types lists the profile types that every server has.
func Types() []driver.Type {
	return []driver.Type{
		host,
		container.Type(),
		openstack.Nova(),
		openstack.Heat(),
	}
}

// AllTypes adds those that only some servers have, for checking a profile without a server.
func AllTypes() []driver.Type { return append(Types(), Metal(nil), sandbox.New("", "", nil).Type()) }

// ProfileTypes describes the types that this server offers.
func (s *Service) ProfileTypes(_ context.Context, actor models.Actor) ([]models.ProfileType, error) {
	all := make([]models.ProfileType, len(s.opts.Types))
	for i, typ := range s.opts.Types {
		all[i] = typ.ProfileType
		all[i].Properties = append([]models.Property{}, typ.Properties...)
		all[i].Recoveries = append([]spec.Recovery{}, typ.Recoveries...)
		all[i].Operations = append([]models.Operation{}, typ.Operations...)
	}
	return all, actor.Need(spec.PermitRead)
}

// ProfileType describes one type. Its version may be left out.
func (s *Service) ProfileType(ctx context.Context, actor models.Actor, name string) (models.ProfileType, error) {
	all, err := s.ProfileTypes(ctx, actor)
	if err != nil {
		return models.ProfileType{}, err
	}
	at := slices.IndexFunc(all, func(typ models.ProfileType) bool { return names(typ, name) })
	if at < 0 {
		return models.ProfileType{}, query.NotFound("profile type", name)
	}
	return all[at], nil
}

// names reports whether text names a type: whole, without its version, or with a version of 1 for 1.0.
func names(typ models.ProfileType, text string) bool {
	bare, _ := spec.SplitType(typ.Name)
	text = strings.ToLower(strings.TrimSpace(text))
	return text == typ.Name || text == bare || text+".0" == typ.Name
}

func findType(types []driver.Type, name string) (driver.Type, error) {
	var known []string
	for _, typ := range types {
		if known = append(known, typ.Name); names(typ.ProfileType, name) {
			return typ, nil
		}
	}
	switch {
	case strings.TrimSpace(name) == "":
		return driver.Type{}, fmt.Errorf("a type is required: %s", spec.Offer(known))
	case names(models.ProfileType{Name: sandboxType}, name):
		return driver.Type{}, fmt.Errorf("%s is offered only by a server that was started with --sandbox", sandboxType)
	}
	return driver.Type{}, fmt.Errorf("there is no profile type %s: %s", spec.Quote(name), spec.Suggest(name, known))
}

// typeOf returns the type of something stored.
func (s *Service) typeOf(name string) (driver.Type, error) {
	typ, err := findType(s.opts.Types, name)
	if err != nil {
		return typ, models.Refuse(models.Conflict, "%s", err)
	}
	return typ, nil
}
