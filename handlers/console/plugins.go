package console

import (
	"net/http"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/supervisors"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/plugins"
)

// endpointWait is how long a dialog waits for a plugin to start. Proxies often give up after a minute.
const endpointWait = 50 * time.Second

func (s *Console) mountPlugins(r router) {
	r.page("/plugins", spec.PermitRead, s.pluginList)
	r.page("/plugins/:id", spec.PermitRead, s.plugin)
	r.delete("/plugins/:id", spec.PermitAuthor, s.deletePlugin)
	r.question("/plugins/:id/change", spec.PermitAuthor, s.askToChangePlugin, s.changePlugin)
	r.post("/plugins/:id/retry", supervising, s.retryUpgrade)
	r.question("/plugins/:id/endpoint", supervising, s.askForEndpoint, s.endpoint)
	r.question(plugins.InstancesPath+"/:id/recover", supervising, s.askToRecoverInstance, s.recoverInstance)
	r.post(plugins.InstancesPath+"/:id/probe", supervising, s.probeInstance)
	s.mountPluginForm(r)
	r.page("/plugins/:id/output", spec.PermitLogs, s.pluginOutput)
}

func (s *Console) pluginList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Supervisors.Plugins)
	return layout.Page{Title: "Plugins", Body: plugins.List(v.url, page)}, err
}

// pluginAndInstances reads the page's plugin, and makes its id the visit's reference.
func (s *Console) pluginAndInstances(v *visit) (p models.Plugin, instances models.Page[models.Instance], err error) {
	if p, err = s.Supervisors.Plugin(v.ctx, v.actor, v.ref); err == nil {
		v.ref = p.ID.String()
		instances, err = s.instancesOf(v, "plugin", v.ref)
	}
	return p, instances, err
}

func (s *Console) plugin(v *visit) (layout.Page, error) {
	p, instances, err := s.pluginAndInstances(v)
	if err != nil {
		return layout.Page{}, err
	}
	return layout.Page{Title: p.Name, Body: plugins.Show(p, instances)}, nil
}

func (s *Console) pluginOutput(v *visit) (layout.Page, error) {
	p, instances, err := s.pluginAndInstances(v)
	return layout.Page{Title: "Output of " + p.Name, Body: plugins.Output(p, instances.Items, v.url.Query().Get("instance"), supervisors.KeptLines)}, err
}

func (s *Console) deletePlugin(v *visit) error {
	if err := s.Supervisors.DeletePlugin(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/plugins", "Deleted the plugin.")
}

// tryPluginChange saves the plugin with the form's version or replicas, unless someone has saved it since the form's base.
func (s *Console) tryPluginChange(v *visit, p models.Plugin, f ui.Form, dryRun bool) ([]models.Change, error) {
	edit := models.Edit[spec.Plugin]{Name: p.Name, Spec: p.Spec, Base: baseOf(f)}
	if err := spec.DecodeForm(url.Values{"version": f.Values["version"], "replicas": f.Values["replicas"]}, &edit.Spec); err != nil {
		return nil, err
	}
	return database.Try(v.ctx, s.DB, dryRun, func(tx *database.Tx) ([]models.Change, error) {
		change, err := s.Supervisors.SavePlugin(tx, v.actor, edit)
		return []models.Change{change}, err
	})
}

func (s *Console) askToChangePlugin(v *visit, f ui.Form) (templ.Component, error) {
	p, err := s.Supervisors.Plugin(v.ctx, v.actor, v.ref)
	if err != nil {
		return nil, err
	}
	changes, err := s.tryPluginChange(v, p, f, true)
	err = tried(&f, err)
	return plugins.Change(p, f, changes), err
}

func (s *Console) changePlugin(v *visit, f ui.Form) error {
	p, err := s.Supervisors.Plugin(v.ctx, v.actor, v.ref)
	if err == nil {
		_, err = s.tryPluginChange(v, p, f, false)
	}
	if err != nil {
		return err
	}
	return v.done("Saved " + p.Name + ".")
}

func (s *Console) retryUpgrade(v *visit) error {
	p, err := s.Supervisors.Retry(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("Trying the upgrade of " + p.Name + " again.")
}

func (s *Console) askForEndpoint(v *visit, _ ui.Form) (templ.Component, error) {
	p, err := s.Supervisors.Plugin(v.ctx, v.actor, v.ref)
	return plugins.AskForEndpoint(p), err
}

func (s *Console) endpoint(v *visit, _ ui.Form) error {
	found, err := s.Supervisors.EndpointWithin(v.ctx, v.actor, v.ref, spec.EndpointRequest{}, endpointWait)
	switch {
	case err == nil:
		return v.render(http.StatusOK, plugins.Endpoint(found))
	case models.Refused(err, models.NotFound), faultsOf(blamed(err)) != nil:
		return v.render(http.StatusOK, ui.Refusal(spec.Errors{{Message: err.Error()}}))
	}
	return err
}

func (s *Console) askToRecoverInstance(v *visit, f ui.Form) (templ.Component, error) {
	i, err := s.Supervisors.Instance(v.ctx, v.actor, v.ref)
	return plugins.Recover(i, f), err
}

func (s *Console) recoverInstance(v *visit, _ ui.Form) error {
	i, err := s.Supervisors.Recover(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("Recovering " + i.PluginID + " on " + i.SupervisorName + ".")
}

func (s *Console) probeInstance(v *visit) error {
	i, err := s.Supervisors.Probe(v.ctx, v.actor, v.ref)
	switch {
	case err != nil:
		return err
	case i.Runtime != "":
		return v.done("Asked " + i.SupervisorName + " to check it now. Its state changes if it fails.")
	case i.State == spec.InstanceActive:
		return v.done("Its endpoint answers.")
	}
	return v.done("It is not active: " + i.Reason + ".")
}
