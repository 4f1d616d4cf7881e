package console

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	"drover/views/clusters"
	ui "drover/views/components"
	"drover/views/layout"
)

func (s *Console) mountClusterForm(r router) {
	r.still("/clusters/new", spec.PermitAuthor, s.newCluster)
	r.still("/clusters/:id/edit", spec.PermitAuthor, s.editCluster)
	r.editor(editor{path: "/clusters", try: s.tryCluster, draw: func(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		profiles, err := s.clusterProfiles(v, f)
		return clusters.Form(f, profiles, p), err
	}})
}

func (s *Console) newCluster(v *visit) (layout.Page, error) {
	c := spec.Cluster{Profile: v.url.Query().Get("profile"), Health: &spec.Health{}}
	return s.clusterEditor(v, "New cluster", c, nil)
}

func (s *Console) editCluster(v *visit) (layout.Page, error) {
	c, err := s.Clusters.Cluster(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	return s.clusterEditor(v, "Edit "+c.Name, c.Spec, url.Values{"ref": {c.ID.String()}, "base": {strconv.Itoa(c.Version)}, "name": {c.Name}})
}

func (s *Console) clusterEditor(v *visit, title string, c spec.Cluster, identity url.Values) (layout.Page, error) {
	fields, err := clusterFields(c)
	if err != nil {
		return layout.Page{}, err
	}
	maps.Copy(fields, identity)
	f := ui.Form{ID: ui.EditorID, Values: fields}
	profiles, err := s.clusterProfiles(v, f)
	return layout.Page{Title: title, Body: clusters.Edit(f, profiles)}, err
}

// clusterProfiles offers a cluster that exists only the profiles of its type.
func (s *Console) clusterProfiles(v *visit, f ui.Form) ([]models.Profile, error) {
	var sameType []query.Filter
	if f.Editing() {
		c, err := s.Clusters.Cluster(v.ctx, v.actor, f.Values.Get("ref"))
		if err == nil {
			sameType = append(sameType, only("type", c.ProfileType))
		} else if !models.Refused(err, models.NotFound) {
			return nil, err
		}
	}
	return choicesOf(v, s.Clusters.Profiles, sameType...)
}

func (s *Console) tryCluster(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	c, err := readCluster(f.Values)
	if err != nil {
		return nil, err
	}
	changes, err := saveDefinition(s.DB, v, f, dryRun, models.Edit[spec.Cluster]{Spec: c}, s.Clusters.SaveCluster)
	return changes, blamed(err)
}

// clusterFields returns a spec as its form shows it.
func clusterFields(c spec.Cluster) (url.Values, error) {
	others := maps.Clone(c.Config)
	delete(others, spec.NameFormatKey)
	config, configErr := yamlText(others)
	metadata, err := yamlText(c.Metadata)
	fields := url.Values{
		"description": {c.Description}, "profile": {c.Profile}, "tags": {listText(c.Tags)}, "metadata": {metadata},
		"config": {config}, "config." + spec.NameFormatKey: {c.Config[spec.NameFormatKey].Text()},
	}
	for name, n := range map[string]*int{"desired_capacity": c.DesiredCapacity, "max_size": c.MaxSize} {
		if n != nil {
			fields.Set(name, strconv.Itoa(*n))
		}
	}
	if c.MinSize != 0 {
		fields.Set("min_size", strconv.Itoa(c.MinSize))
	}
	if c.Timeout != 0 {
		fields.Set("timeout", c.Timeout.String())
	}
	maps.Copy(fields, clusters.HealthFields(c.Health))
	maps.Copy(fields, ui.RolloutFields(c.Rollout))
	return fields, errors.Join(configErr, err)
}

func readCluster(typed url.Values) (c spec.Cluster, err error) {
	typed, c.Rollout = paced(typed)
	if checks := typed.Get(clusters.ChecksField); checks == clusters.ChecksOff {
		typed = without(typed, "health.")
	} else {
		c.Health = &spec.Health{Paused: checks == clusters.ChecksPaused}
	}
	set := func(ways []string) []string { return slices.Compact(slices.Sorted(slices.Values(ways))) }
	if stored := typed[clusters.OrderField]; c.Health != nil && slices.Equal(set(stored), set(typed["health.recover"])) {
		typed = maps.Clone(typed)
		typed["health.recover"] = stored
	}
	err = spec.DecodeForm(typed, &c)
	return c, err
}
