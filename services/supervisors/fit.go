package supervisors

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

// site is a supervisor as placement sees it.
type site struct {
	Supervisor supervisor `gorm:"embedded"`
	Online     bool
	// Load counts its instances, of every plugin.
	Load int
	// Namesakes are the versions that it runs of another domain's plugin with this one's name.
	Namesakes models.Strings
}

// reachable reports whether it would hear of a change now.
func (s *site) reachable() bool {
	if s.Supervisor.outside() {
		return !s.Supervisor.Silent
	}
	return s.Online
}

// misfit says why a supervisor may never run a release of a domain's plugin, whatever its state. It follows "it".
func (s *site) misfit(domainID uuid.UUID, r release, labels spec.Labels) string {
	sup, foreign := &s.Supervisor, s.Supervisor.DomainID != domainID
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if value, has := sup.Labels[key]; !has || !strings.EqualFold(value, labels[key]) {
			return "lacks the label " + strings.TrimSuffix(key+"="+labels[key], "=")
		}
	}
	switch {
	case foreign && !sup.IsPublic:
		return "is no longer public"
	case foreign && (sup.Runtime == spec.RunProcess || r.Run.Image == ""):
		return "runs other domains' plugins only in containers"
	case foreign && sup.HostNetwork:
		return "gives containers its own network, which other domains' plugins may not have"
	case sup.Runtime == spec.RunProcess && r.Run.Binary == nil:
		return "runs processes, and the version has no binary"
	case sup.Runtime != spec.RunProcess && !sup.outside() && r.Run.Image == "":
		return "runs containers, and the version has no image"
	case len(r.Run.Secrets) > 0 && sup.outside():
		return "is no agent, and so cannot be given secrets"
	case len(r.Run.Secrets) > 0 && !sup.Vouched:
		return "became a supervisor on its node's own word, and gets no secrets until a person registers it"
	case sup.outside() && slices.Contains(s.Namesakes, r.Run.Version):
		return "could not tell it from another domain's plugin of the same name and version"
	}
	return ""
}

// closed says why nothing new can be placed on a supervisor now. It follows "it".
func (s *site) closed() string {
	switch sup := &s.Supervisor; {
	case !sup.Approved:
		return "is not registered"
	case sup.State != models.SupervisorEnabled:
		return "is " + string(sup.State)
	case !s.reachable():
		return "is offline"
	case sup.Fault != "":
		return "cannot run anything at present"
	}
	return ""
}

// choose returns the best supervisor for one more copy: the domain's own before public ones, then the one with the
// fewest copies of this plugin, the highest priority and the fewest instances. With none, it says why each is out.
func (p *plan) choose(r release, labels spec.Labels) (best *site, why string) {
	copies := map[uuid.UUID]int{}
	for _, i := range p.instances {
		if i.Role == models.Standing {
			copies[i.SupervisorID] += i.Copies
		}
	}
	foreign := func(s *site) int { return slices.Index([]bool{s.Supervisor.DomainID == p.DomainID, true}, true) }
	out := map[string][]string{}
	for _, s := range p.sites {
		sup := &s.Supervisor
		switch why := cmp.Or(s.closed(), s.misfit(p.DomainID, r, labels)); {
		case why != "":
			out[why] = append(out[why], sup.Name)
		case best == nil || 0 > cmp.Or(foreign(s)-foreign(best), copies[sup.ID]-copies[best.Supervisor.ID], best.Supervisor.Priority-sup.Priority, s.Load-best.Load):
			best = s
		}
	}
	if best != nil {
		return best, ""
	}
	if len(out) == 0 {
		return nil, "there is no supervisor; start an agent with --supervisor, and register it"
	}
	var reasons []string
	for _, why := range slices.Sorted(maps.Keys(out)) {
		if names := out[why]; len(names) == 1 {
			reasons = append(reasons, names[0]+" "+why)
		} else {
			reasons = append(reasons, fmt.Sprintf("%s (and %d more) %s", names[0], len(names)-1, why))
		}
	}
	return nil, fmt.Sprintf("no supervisor fits version %s: %s", r.Run.Version, strings.Join(reasons, "; "))
}
