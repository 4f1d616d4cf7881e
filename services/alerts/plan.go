package alerts

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"drover/models/spec"
)

const (
	// longestGather is how long a trouble that has lasted its wait may be held for others that keep coming.
	longestGather = 2 * time.Minute
	// memory is how long a resolved trouble is remembered, and the most that one which keeps returning must stay away.
	memory = time.Hour
)

type troubleID struct {
	Kind spec.AlertKind
	Key  string
}

// trouble is something that is wrong now.
type trouble struct {
	Kind   spec.AlertKind `json:"kind"`
	Key    string         `json:"key"`
	Name   string         `json:"name"`
	Detail string         `json:"detail"`
	Path   string         `json:"path"`
	// Chosen says that the receiver's kinds and tags take it.
	Chosen bool `json:"-"`
}

func (t trouble) id() troubleID { return troubleID{t.Kind, t.Key} }

// incident is what a receiver knows of a trouble. There is news while Present and Told differ.
type incident struct {
	Trouble trouble `json:"trouble" gorm:"embedded"`
	Present bool    `json:"present"`
	Told    bool    `json:"told"`
	// ChangedAt is when Present last changed, or the end was told.
	ChangedAt time.Time `json:"changed_at"`
	BeganAt   time.Time `json:"began_at"`
	// Rounds is how often it has been resolved of late.
	Rounds int `json:"rounds"`
}

// ledger is all of one receiver's incidents.
type ledger map[troubleID]incident

// observe brings the ledger into line with what is wrong now.
func (l ledger) observe(troubles []trouble, now time.Time) {
	present := map[troubleID]bool{}
	for _, t := range troubles {
		if !t.Chosen {
			// It has not been resolved, but it is no longer this receiver's business.
			delete(l, t.id())
			continue
		}
		present[t.id()] = true
		i := l[t.id()]
		if !i.Present {
			if i.Present, i.ChangedAt = true, now; !i.Told {
				i.BeganAt = now
			}
		}
		if t.Chosen = false; !i.Told {
			i.Trouble = t
		}
		l[t.id()] = i
	}
	for id, i := range l {
		if i.Present && !present[id] {
			i.Present, i.ChangedAt = false, now
			l[id] = i
		}
		if !i.Present && !i.Told && (i.Rounds == 0 || !now.Before(i.ChangedAt.Add(memory))) {
			delete(l, id)
		}
	}
}

// ripeAt is when its news has lasted long enough. Each time that a trouble returns, its end must last four times as long.
func (i incident) ripeAt(wait time.Duration) time.Time {
	if i.Present {
		return i.ChangedAt.Add(wait)
	}
	return i.ChangedAt.Add(max(wait, min(wait<<(2*min(i.Rounds, 6)), memory)))
}

// group is the news for one alert.
type group struct {
	kind      spec.AlertKind
	firing    bool
	incidents []incident
}

// tell returns the alerts to send now, and notes them as told. Next is when time alone will change anything, or zero.
// A group waits until all of it has lasted the wait, so that a wave is told as one. No node is called offline before offlineFrom.
func (l ledger) tell(wait time.Duration, now, offlineFrom time.Time) (groups []group, next time.Time) {
	wake := func(at time.Time) {
		if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	all := slices.SortedFunc(maps.Values(l), func(a, b incident) int {
		return cmp.Or(cmp.Compare(a.Trouble.Name, b.Trouble.Name), cmp.Compare(a.Trouble.Key, b.Trouble.Key))
	})
	for _, kind := range spec.AlertDrift.Choices() {
		for _, firing := range []bool{false, true} {
			g := group{kind: spec.AlertKind(kind), firing: firing}
			var news []incident
			for _, i := range all {
				if i.Trouble.Kind == g.kind && i.Present == firing && i.Told != firing {
					news = append(news, i)
				}
			}
			for len(news) > 0 {
				at := sendAt(news, wait)
				if firing && g.kind == spec.AlertOffline {
					at = later(at, offlineFrom)
				}
				if now.Before(at) {
					wake(at)
					break
				}
				news = slices.DeleteFunc(news, func(i incident) bool {
					ripe := !now.Before(i.ripeAt(wait))
					if ripe {
						g.incidents = append(g.incidents, i)
					}
					return ripe
				})
			}
			for _, i := range g.incidents {
				if i.Told = firing; !firing {
					i.Rounds, i.ChangedAt = i.Rounds+1, now
				}
				l[i.Trouble.id()] = i
			}
			if len(g.incidents) > 0 {
				groups = append(groups, g)
			}
		}
	}
	for _, i := range l {
		if !i.Present && !i.Told {
			wake(i.ChangedAt.Add(memory))
		}
	}
	return groups, next
}

// sendAt is when the first of some news is ripe and no more is about to be, or has been held for long enough.
func sendAt(news []incident, wait time.Duration) time.Time {
	ripe := make([]time.Time, len(news))
	for n, i := range news {
		ripe[n] = i.ripeAt(wait)
	}
	slices.SortFunc(ripe, time.Time.Compare)
	at, limit := ripe[0], ripe[0].Add(longestGather)
	for _, next := range ripe {
		if next.Sub(at) > wait {
			break
		}
		if at = next; at.After(limit) {
			return limit
		}
	}
	return at
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
