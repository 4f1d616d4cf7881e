package supervisors

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
)

// demandLife is how long an instance outlasts the last request for its endpoint.
const demandLife = 72 * time.Hour

// plugin is the table's row.
type plugin struct {
	ID, DomainID uuid.UUID
	Name         string
	Spec         spec.Plugin   `gorm:"serializer:json"`
	Stable       *protocol.Run `gorm:"serializer:json"`
	Target       string
	Upgrade      models.RolloutState
	Halted       string
	Unplaced     string
	Wanted       int
	DueAt        *time.Time
}

// demand is a version that callers ask for. An empty one is whichever the plugin runs.
type demand struct {
	Version string
	Labels  spec.Labels `gorm:"serializer:json"`
	AskedAt time.Time
}

// plan decides what runs where, for one plugin. It touches no database: it edits
// its instances, and the caller stores those that differ. Planning again changes nothing.
type plan struct {
	plugin
	clock gateway.Clock
	// releases holds each version of the spec, and want is the one to run.
	releases  map[string]release
	want      release
	demands   []demand
	sites     []*site
	siteOf    map[uuid.UUID]*site
	instances []*instance

	// replicas and labels are the spec's, or those of a demand for a plugin that runs only when asked for.
	replicas int
	labels   spec.Labels
	removed  []*instance
	// unmet says why a demanded version, or the empty one, has no place.
	unmet map[string]string
}

func (p *plan) site(i *instance) *site { return p.siteOf[i.SupervisorID] }

// decide takes every step that can be taken now.
func (p *plan) decide() {
	p.DueAt, p.unmet, p.replicas, p.labels = nil, map[string]string{}, replicasOf(p.Spec), p.Spec.Labels
	for _, d := range p.demands {
		if p.lookAgain(d.AskedAt.Add(demandLife)); d.Version == "" && p.replicas == 0 {
			p.replicas, p.labels = 1, p.with(d.Labels)
		}
	}
	if p.Target != p.want.Hash {
		p.Target, p.Halted = p.want.Hash, ""
	}
	p.retireUnfit()
	p.resize()
	p.upgrade()
	// An upgrade that has just completed changes what missing copies get.
	p.resize()
	p.sweep(p.meetDemands())
	p.Wanted, p.Unplaced = p.replicas, ""
	for _, i := range p.instances {
		if stillborn := !i.Served && i.State == spec.InstanceError; i.Role == models.Requested && (!stillborn || p.replicas == 0) {
			p.Wanted += i.Copies
		}
	}
	if len(p.unmet) > 0 {
		p.Unplaced = p.unmet[slices.Min(slices.Collect(maps.Keys(p.unmet)))]
		// No row says when an agent comes online.
		p.lookAgain(p.clock.Now.Add(5 * time.Second))
	}
}

func (p *plan) lookAgain(at time.Time) {
	if p.DueAt == nil || at.Before(*p.DueAt) {
		p.DueAt = &at
	}
}

// with returns a caller's labels under the plugin's own.
func (p *plan) with(asked spec.Labels) spec.Labels {
	all := spec.Labels{}
	maps.Copy(all, asked)
	maps.Copy(all, p.Spec.Labels)
	return all
}

func (p *plan) cast(i *instance, role models.InstanceRole) {
	if i.Role != role {
		i.Role, i.RoleAt, i.Replaces = role, p.clock.Now, nil
	}
}

func (p *plan) inRole(role models.InstanceRole) []*instance {
	return slices.DeleteFunc(slices.Clone(p.instances), func(i *instance) bool { return i.Role != role })
}

// counts reports whether an instance can be relied on to run. On a DISABLED supervisor that is only while it does.
func (p *plan) counts(i *instance) bool {
	s := p.site(i)
	if s.misfit(p.DomainID, release{i.Run, i.Hash}, p.Spec.Labels) != "" || s.Supervisor.Silent {
		return false
	}
	return s.Supervisor.State == models.SupervisorEnabled || s.Supervisor.State == models.SupervisorDisabled && i.serving()
}

func (p *plan) frozen(i *instance) bool {
	return p.site(i).Supervisor.State == models.SupervisorDisabled
}

func (p *plan) retireUnfit() {
	for _, i := range p.instances {
		if !p.counts(i) {
			p.cast(i, models.Retired)
		}
	}
}

// at returns the instance of a release on a supervisor, or nil. One that is no agent knows only versions, and so has one for each.
func (p *plan) at(s *site, r release) *instance {
	for _, i := range p.instances {
		if i.SupervisorID == s.Supervisor.ID && (i.Hash == r.Hash || s.Supervisor.outside() && i.Run.Version == r.Run.Version) {
			return i
		}
	}
	return nil
}

// put returns the instance of a release on a supervisor, which is new and retired if there was none.
func (p *plan) put(s *site, r release) *instance {
	if i := p.at(s, r); i != nil {
		i.Run, i.Hash = r.Run, r.Hash
		return i
	}
	now := p.clock.Now
	i := &instance{
		ID: uuid.New(), DomainID: p.DomainID, PluginID: p.ID, Plugin: p.Name, SupervisorID: s.Supervisor.ID, Run: r.Run, Hash: r.Hash,
		Role: models.Retired, Copies: 1, Generation: 1, State: spec.InstanceProvisioning, Endpoints: models.Strings{}, StateAt: now, RoleAt: now, CreatedAt: now,
	}
	p.instances, s.Load = append(p.instances, i), s.Load+1
	return i
}

func (i *instance) setCopies(n int) {
	if i.Copies, i.Ready = n, min(i.Ready, n); i.Ready < n {
		i.ReadyAt = nil
	} else if i.ReadyAt == nil {
		i.ReadyAt = &i.StateAt
	}
}

// stand makes an instance count for so many more of the replicas.
func (p *plan) stand(i *instance, copies int) {
	if i.Role == models.Standing {
		copies += i.Copies
	}
	p.cast(i, models.Standing)
	i.setCopies(copies)
}

// current returns the release that a missing copy gets: the wanted one, unless an upgrade has yet to prove that.
func (p *plan) current() release {
	if p.Stable == nil || !slices.ContainsFunc(p.instances, func(i *instance) bool { return i.Served && i.Hash != p.want.Hash && i.Role != models.Requested }) {
		p.Stable = &p.want.Run
	}
	return newRelease(*p.Stable)
}

// resize brings the standing copies to the number of replicas.
func (p *plan) resize() {
	standing, have := p.inRole(models.Standing), 0
	for _, i := range standing {
		have += i.Copies
	}
	delete(p.unmet, "")
	for r := p.current(); have < p.replicas; have++ {
		s, why := p.choose(r, p.labels)
		if s == nil {
			p.unmet[""] = why
			return
		}
		// A copy that is still there, on a supervisor that has returned, is better than a new one.
		at := slices.IndexFunc(p.instances, func(i *instance) bool {
			return i.Role == models.Retired && i.Hash == r.Hash && i.serving() && p.counts(i) && !p.frozen(i)
		})
		if at >= 0 {
			s = p.site(p.instances[at])
		}
		p.stand(p.put(s, r), 1)
	}
	standing = slices.DeleteFunc(standing, p.frozen)
	for ; have > p.replicas && len(standing) > 0; have-- {
		// What goes first is failing, then doubled up, then new.
		i := slices.MaxFunc(standing, func(a, b *instance) int {
			return cmp.Or((a.Copies-a.Ready)-(b.Copies-b.Ready), a.Copies-b.Copies, a.CreatedAt.Compare(b.CreatedAt))
		})
		if i.Copies > 1 {
			i.setCopies(i.Copies - 1)
			continue
		}
		p.cast(i, models.Retired)
		standing = slices.DeleteFunc(standing, func(other *instance) bool { return other == i })
	}
}

// meetDemands gives each version that callers ask for an instance, and returns those versions of which none is serving yet.
func (p *plan) meetDemands() (starting map[string]bool) {
	needed, starting := map[*instance]bool{}, map[string]bool{}
	for _, d := range p.demands {
		r, listed := p.releases[d.Version]
		if !listed {
			continue
		}
		var found *instance
		for _, i := range p.instances {
			// The replicas serve callers of their version too, with whichever settings they have.
			if p.counts(i) && (i.Hash == r.Hash || i.Role == models.Standing && i.Run.Version == d.Version) && (found == nil || rank(i) > rank(found)) {
				found = i
			}
		}
		if found == nil {
			s, why := p.choose(r, p.with(d.Labels))
			if s == nil {
				p.unmet[d.Version], starting[d.Version] = why, true
				continue
			}
			found = p.put(s, r)
		}
		if needed[found], starting[d.Version] = true, !found.serving(); found.Role == models.Retired {
			if p.cast(found, models.Requested); !p.frozen(found) {
				found.setCopies(1)
			}
		}
	}
	for _, i := range p.inRole(models.Requested) {
		if !needed[i] {
			p.cast(i, models.Retired)
		}
	}
	return starting
}

// rank orders the instances that could meet a demand.
func rank(i *instance) int {
	return slices.Index([]models.InstanceRole{models.Retired, models.Trial, models.Requested, models.Standing}, i.Role)
}

// sweep removes the retired instances that are no longer of use, and that their supervisors may remove.
func (p *plan) sweep(starting map[string]bool) {
	ready := 0
	for _, i := range p.inRole(models.Standing) {
		ready += max(i.Ready, min(len(i.Endpoints), i.Copies))
	}
	p.instances = slices.DeleteFunc(p.instances, func(i *instance) bool {
		sup := &p.site(i).Supervisor
		// What is on a lost supervisor may well be running, and is worth having when that returns.
		useful := i.Served && (i.State != spec.InstanceError || i.serving() || sup.Silent)
		if i.Role != models.Retired || p.frozen(i) || useful && (ready < p.replicas || starting[i.Run.Version]) {
			return false
		}
		p.removed = append(p.removed, i)
		return true
	})
}
