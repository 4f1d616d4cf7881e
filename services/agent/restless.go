package agent

import (
	"path/filepath"
	"slices"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/resources"
)

// differing names, by where they are watched, the paths of the resources that a run found wrong.
func (e *engine) differing(host *resources.Host, list []resources.Resource, results []protocol.ResourceResult) map[string]string {
	names := map[string]string{}
	for i, result := range results {
		if result.Paused || result.Result != protocol.ResultRepaired && result.Result != protocol.ResultDrifted {
			continue
		}
		for _, claim := range list[i].Claims() {
			if claim.Path != "" {
				name := e.mask.Apply(list[i].Describe(resources.Claim{Path: claim.Path}))
				names[host.Locate(claim.Path)], names[filepath.Join(e.root, claim.Path)] = name, name
			}
		}
	}
	return names
}

// damp tells the dampers of the paths that set off a run how it went, and returns those dampers.
func (e *engine) damp(t *task, stirred map[string]bool, began time.Time, news bool) (noted []*damper) {
	now := time.Now()
	for path := range stirred {
		d := t.watched[path]
		if d == nil || d.until.After(began) {
			continue
		}
		// A neighbour that merely changed at the same time is slowed down, but not blamed.
		if delay := d.note(now, news); delay > 0 && t.differing[path] != "" {
			d.blamed = t.differing[path]
			e.log.Warn("something keeps changing a managed path, so it is checked less often", "configuration", t.name(), "path", d.blamed, "delay", delay)
		}
		noted = append(noted, d)
	}
	return noted
}

// findRestless lists the paths that are backed off, and says when the first of them will count as calm.
func (t *task) findRestless(now time.Time) (paths []string, calm time.Time) {
	// It stops running, and so could never take the flag back.
	if t.config.Mode == spec.ApplyOnly {
		return nil, calm
	}
	for _, d := range t.watched {
		if at := d.excused.Add(calmPeriod); d.blamed != "" && at.After(now) {
			paths, calm = append(paths, d.blamed), earlier(calm, at)
		} else {
			d.blamed = ""
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return paths[:min(len(paths), protocol.MaxRestless)], calm
}
