package alerts

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/models/spec"
)

const wait = 30 * time.Second

var dawn = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// play runs a ledger as the worker does, only when something has changed or is due, and calls sent with each alert.
func play(nodes, seconds, grace int, offline func(node, second int) bool, sent func(second int, g group)) ledger {
	l := ledger{}
	var due time.Time
	var last []trouble
	for second := range seconds {
		now := dawn.Add(time.Duration(second) * time.Second)
		var troubles []trouble
		for node := range nodes {
			if offline(node, second) {
				troubles = append(troubles, trouble{Kind: spec.AlertOffline, Key: fmt.Sprint(node), Chosen: true})
			}
		}
		if slices.Equal(troubles, last) && (due.IsZero() || now.Before(due)) {
			continue
		}
		l.observe(troubles, now)
		var groups []group
		groups, due = l.tell(wait, now, dawn.Add(time.Duration(grace)*time.Second))
		for _, g := range groups {
			sent(second, g)
		}
		last = troubles
	}
	return l
}

func TestWhatIsToldAndWhen(t *testing.T) {
	for name, c := range map[string]struct {
		nodes, grace int
		offline      func(node, second int) bool
		want         string
	}{
		"a wave noticed over 40 s is one alert":     {200, 0, func(n, s int) bool { return s >= n/5 && s < 300+n/20 }, "69s +200, 339s -200"},
		"a brief reconnect is none":                 {1, 0, func(_, s int) bool { return s < 20 }, ""},
		"one that is back in time is left out":      {3, 0, func(n, s int) bool { return n > 0 || s < 20 }, "30s +2"},
		"agents have time after a server's start":   {3, 60, func(n, s int) bool { return n == 0 || s < 50 }, "60s +1"},
		"a brief return resolves nothing":           {1, 0, func(_, s int) bool { return s%100 < 90 }, "30s +1"},
		"a slow flapper is told less and less":      {1, 0, func(_, s int) bool { return s%200 < 50 }, "30s +1, 80s -1, 230s +1, 370s -1, 430s +1"},
		"a quick flapper does not hold others up":   {2, 0, func(n, s int) bool { return n == 0 || s%10 < 9 }, "39s +1"},
		"a trickle is held for two minutes at most": {10, 0, func(n, s int) bool { return s >= 20*n }, "150s +7, 210s +3"},
	} {
		var got []string
		play(c.nodes, 900, c.grace, c.offline, func(second int, g group) {
			got = append(got, fmt.Sprintf("%ds %s%d", second, map[bool]string{true: "+", false: "-"}[g.firing], len(g.incidents)))
		})
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEveryLastingTroubleIsToldOnceAndResolvedOnce(t *testing.T) {
	const nodes, stormy = 6, 1500
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var down, told [nodes]bool
		var since [nodes]int
		left := play(nodes, stormy+2*int((memory+longestGather).Seconds()), 0, func(n, s int) bool {
			if down[n] && !told[n] && s-since[n] > int((wait+longestGather).Seconds()) {
				t.Fatalf("seed %d: node %d has been down since %d, untold at %d", seed, n, since[n], s)
			}
			if s < stormy && random.IntN(5+60*n) == 0 || s == stormy && down[n] {
				down[n], since[n] = !down[n], s
			}
			return down[n]
		}, func(s int, g group) {
			for _, i := range g.incidents {
				n := i.Trouble.Key[0] - '0'
				if told[n] == g.firing || down[n] != g.firing || s-since[n] < int(wait.Seconds()) {
					t.Fatalf("seed %d: at %d node %d is told as firing=%v; down=%v since %d, told=%v", seed, s, n, g.firing, down[n], since[n], told[n])
				}
				told[n] = g.firing
			}
		})
		if len(left) > 0 || slices.Contains(told[:], true) {
			t.Fatalf("seed %d: all is well, yet %v are told and %v are kept", seed, told, left)
		}
	}
}

func TestANodesWordsStayTextInSlack(t *testing.T) {
	got := slackText(models.Alert{Domain: "default", Status: models.AlertFiring, Summary: "a & b", URL: "https://d/?a&b", Total: 2,
		Items: []models.AlertItem{{Name: "<!channel>", URL: "https://d/n", Detail: "x>\n<https://evil|y> @here"}}})
	want := "*<https://d/?a&amp;b|[Drover] a &amp; b>*\n• <https://d/n|&lt;!channel&gt;>: x&gt; &lt;https://evil|y&gt; @\u200bhere\nand 1 more"
	if got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
