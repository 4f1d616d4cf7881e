package openstack

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/keypairs"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

// named is a thing in the cloud that a profile refers to.
type named struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	// Server is the one that a snapshot is of.
	Server string `json:"instance_uuid"`
}

// choose finds a reference among candidates, as an id or else as a name.
func choose(what, ref string, candidates []named) (named, error) {
	if at := slices.IndexFunc(candidates, func(n named) bool { return strings.EqualFold(n.ID, ref) }); at >= 0 {
		return candidates[at], nil
	}
	candidates = slices.DeleteFunc(candidates, func(n named) bool { return n.Name != ref })
	switch len(candidates) {
	case 0:
		return named{}, driver.Refuse("the cloud has no %s %s", what, spec.Quote(ref))
	case 1:
		return candidates[0], nil
	}
	return named{}, driver.Refuse("the cloud has %d %ss named %s: give an id", len(candidates), what, spec.Quote(ref))
}

func isID(ref string) bool { return uuid.Validate(ref) == nil }

func (s *server) flavor(ctx context.Context, ref string) (named, error) {
	pages, err := flavors.ListDetail(s.compute, nil).AllPages(ctx)
	if err != nil {
		return named{}, err
	}
	all, err := flavors.ExtractFlavors(pages)
	if err != nil {
		return named{}, err
	}
	candidates := make([]named, len(all))
	for i, f := range all {
		candidates[i] = named{ID: f.ID, Name: f.Name}
	}
	return choose("flavor", ref, candidates)
}

func (s *server) keyPair(ctx context.Context, name string) error {
	return keypairs.Get(ctx, s.compute, url.PathEscape(name), nil).Err
}

// images returns those that a reference may mean. One asked for by id may be missing from lists.
func (s *server) images(ctx context.Context, ref string) ([]named, error) {
	glance, err := s.cloud.service(ctx, "image", s.want.Context)
	if err != nil {
		return nil, err
	}
	if isID(ref) {
		var one named
		if err := fetch(ctx, glance, glance.ServiceURL("images", strings.ToLower(ref)), &one); faultOf(err).status != http.StatusNotFound {
			return []named{one}, err
		}
	}
	if strings.Contains(ref, ":") {
		ref = "eq:" + ref // Glance takes what comes before a colon for an operator
	}
	var list struct{ Images []named }
	err = fetch(ctx, glance, glance.ServiceURL("images")+"?name="+url.QueryEscape(ref), &list)
	return list.Images, err
}

func (n named) saving() bool {
	return slices.Contains([]string{"queued", "saving", "uploading", "importing"}, n.Status)
}

// image returns the id of an image that can be booted.
func (s *server) image(ctx context.Context, ref string) (string, error) {
	candidates, err := s.images(ctx, ref)
	if err != nil {
		return "", err
	}
	image, err := choose("image", ref, candidates)
	switch {
	case err != nil:
		return "", err
	case image.saving():
		return "", driver.NotYet("the image %s is still being saved", spec.Quote(ref))
	case image.Status != "active":
		return "", driver.Refuse("the image %s is %s", spec.Quote(ref), image.Status)
	}
	return image.ID, nil
}

// inNeutron returns the id of a network, subnet, port or security group, and nothing for an empty reference.
func (s *server) inNeutron(ctx context.Context, what, ref string, within url.Values) (string, error) {
	if ref == "" {
		return "", nil
	}
	query := url.Values{"name": {ref}}
	for key, values := range within {
		query[key] = values
	}
	if isID(ref) {
		query = url.Values{"id": {strings.ToLower(ref)}}
	}
	var list struct {
		Networks, Subnets, Ports []named
		Groups                   []named `json:"security_groups"`
	}
	collection := strings.ReplaceAll(what, " ", "-") + "s"
	if err := fetch(ctx, s.network, s.network.ServiceURL(collection)+"?"+query.Encode(), &list); err != nil {
		return "", err
	}
	found, err := choose(what, ref, slices.Concat(list.Networks, list.Subnets, list.Ports, list.Groups))
	return found.ID, err
}

// groups looks for names in the project alone: an administrator sees every project's "default".
func (s *server) groups(ctx context.Context, refs []string) (ids []string, err error) {
	for _, ref := range refs {
		id, err := s.inNeutron(ctx, "security group", ref, url.Values{"project_id": {s.cloud.grant.Load().Project.ID}})
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
