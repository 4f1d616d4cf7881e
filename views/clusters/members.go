// Package clusters draws clusters and their members.
package clusters

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/protocol"
	ui "drover/views/components"
)

// membersPerPage get a tile each. A larger cluster also gets a map, with a cell for every member.
const membersPerPage = 24

// state sums up a member's readings.
type state struct {
	key  string
	look ui.Look
}

var (
	failing  = state{"failing", ui.Look{Tone: ui.Bad, Icon: "circle-x", Word: "failing"}}
	busy     = state{"busy", ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "changing"}}
	doubtful = state{"doubtful", ui.Look{Tone: ui.Warn, Icon: "triangle-alert", Word: "in doubt"}}
	fine     = state{"fine", ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "fine"}}
	// states has those most in need of a person first.
	states = []state{failing, busy, doubtful, fine}
)

// oldProfile is the filter for members that an update has yet to reach.
const oldProfile = "old"

func stateOf(m models.Member) state {
	switch {
	case m.Status != models.NodeActive && m.Status != models.NodeError:
		return busy
	case m.Status == models.NodeError || m.Health.Failing():
		return failing
	case m.Health == models.Unknown || m.Enrolled && !m.Online || m.Compliance == protocol.Failed || m.Compliance == protocol.NotCompliant:
		return doubtful
	}
	return fine
}

func stateOptions() (options []ui.Option) {
	for _, s := range states {
		options = append(options, ui.Option{Value: s.key, Label: ui.Capital(s.look.Word)})
	}
	return append(options, ui.Option{Value: oldProfile, Label: "On another profile"})
}

func verdictLook(v models.Verdict) ui.Look {
	switch v {
	case models.Well:
		return ui.Look{Tone: ui.Good, Icon: "heart-pulse", Word: "Well"}
	case models.Unchecked:
		return ui.Look{Tone: ui.Idle, Icon: "circle-dashed", Word: "Unchecked"}
	case models.Unknown:
		return ui.Look{Tone: ui.Warn, Icon: "circle-question-mark", Word: "Cannot tell"}
	}
	return ui.Look{Tone: ui.Bad, Icon: "heart-pulse", Word: ui.Capital(v)}
}

// reason says what is the matter with a member, if anything is.
func reason(m models.Member) string {
	if m.Status != models.NodeActive && (m.Status != models.NodeError || m.HealthReason == "") {
		return m.StatusReason
	}
	return ui.Sentence(m.HealthReason)
}

// updating reports whether a cluster is between two profiles, whether or not the update still runs.
func updating(c models.Cluster) bool { return c.Spec.Profile != c.Profile }

// grid is the members that an address asks for.
type grid struct {
	at      *url.URL
	cluster models.ClusterDetail
	// matches fit the filters, and shown are this page of them.
	matches, shown []models.Member
	page           int
}

func newGrid(at *url.URL, c models.ClusterDetail) grid {
	params := at.Query()
	wanted, words := params.Get("state"), strings.Fields(strings.ToLower(params.Get("q")))
	g := grid{at: at, cluster: c}
	for _, m := range c.Nodes {
		text := strings.ToLower(strings.Join([]string{"#" + strconv.Itoa(m.Index), m.Name, m.Role, m.Profile, m.Address}, " "))
		lacks := slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		if !lacks && (wanted == "" || wanted == stateOf(m).key || wanted == oldProfile && m.Profile != c.Spec.Profile) {
			g.matches = append(g.matches, m)
		}
	}
	// Tiles keep their places while all fit. Beyond that, what is wrong must not hide on a later page.
	if len(g.matches) > membersPerPage {
		slices.SortStableFunc(g.matches, func(a, b models.Member) int {
			return slices.Index(states, stateOf(a)) - slices.Index(states, stateOf(b))
		})
	}
	g.page, _ = strconv.Atoi(params.Get("page"))
	g.page = max(min(g.page, g.pages()), 1)
	g.shown = g.matches[(g.page-1)*membersPerPage : min(g.page*membersPerPage, len(g.matches))]
	return g
}

func (g grid) pages() int { return (len(g.matches) + membersPerPage - 1) / membersPerPage }

func (g grid) large() bool { return len(g.cluster.Nodes) > membersPerPage }

func (g grid) count(fits func(models.Member) bool) (n int) {
	for _, m := range g.cluster.Nodes {
		if fits(m) {
			n++
		}
	}
	return n
}

// tally is a count of members, with the filter that lists them.
type tally struct {
	look ui.Look
	url  string
}

func (g grid) tallies() (all []tally) {
	add := func(s state, n int) {
		if s.look.Word = ui.Number(n) + " " + s.look.Word; n > 0 {
			all = append(all, tally{s.look, ui.Link(g.at.Path, "state", s.key)})
		}
	}
	for _, s := range states {
		add(s, g.count(func(m models.Member) bool { return stateOf(m) == s }))
	}
	add(state{oldProfile, ui.Look{Tone: ui.Idle, Icon: "box", Word: "not on " + g.cluster.Spec.Profile}}, g.count(g.behind))
	return all
}

func (g grid) behind(m models.Member) bool { return m.Profile != g.cluster.Spec.Profile }

func describe(m models.Member) string {
	return "#" + strconv.Itoa(m.Index) + " " + m.Name + ": " + stateOf(m).look.Word
}
