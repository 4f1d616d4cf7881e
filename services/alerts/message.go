package alerts

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

// How many troubles an alert names, by how it is sent, and how many characters it gives to each.
const (
	maxItems      = 1000
	maxMailItems  = 200
	maxSlackItems = 20
	maxDetail     = 300
)

// wordings has, for each kind, what is counted, what is said of it, and the page that lists it.
var wordings = map[spec.AlertKind]struct{ noun, what, path string }{
	spec.AlertOffline: {"node", "Offline", "/nodes?online=false"},
	spec.AlertDrift:   {"node", "Not in the declared state", "/nodes?compliance=NotCompliant&compliance=Failed"},
	spec.AlertModel:   {"node", "Model failed", "/active-models?state=failed"},
	spec.AlertRollout: {"roll-out", "Halted", "/"},
	spec.AlertPlugin:  {"plugin", "Crashing", "/plugins"},
}

func newAlert(r receiver, now time.Time) models.Alert {
	return models.Alert{ID: uuid.New(), Time: now.UTC().Truncate(time.Second), Domain: r.Domain, Receiver: r.Name, Status: models.AlertFiring, Items: []models.AlertItem{}}
}

func (s *Service) alertOf(r receiver, g group, now time.Time) models.Alert {
	alert, wording := newAlert(r, now), wordings[g.kind]
	// A node may drift from several configurations, and a plugin crash in several places.
	var names []string
	seen := map[string]bool{}
	for _, i := range g.incidents {
		t := i.Trouble
		if !seen[t.Path] {
			seen[t.Path], names = true, append(names, oneLine(t.Name))
		}
		if len(alert.Items) < maxItems {
			alert.Items = append(alert.Items, models.AlertItem{Key: t.Key, Name: t.Name, Detail: t.Detail, Since: i.BeganAt.UTC().Truncate(time.Second), URL: s.opts.URL + t.Path})
		}
	}
	const few = 3
	some := strings.Join(names[:min(few, len(names))], ", ")
	if len(names) > few {
		some += ", …"
	}
	what := wording.what
	alert.Kind, alert.Total, alert.URL = string(g.kind), len(g.incidents), s.opts.URL+wording.path
	if !g.firing {
		alert.Status, alert.URL, what = models.AlertResolved, s.opts.URL+"/", "Resolved ("+strings.ToLower(what)+")"
	}
	if len(names) == 1 {
		alert.URL = alert.Items[0].URL
	}
	alert.Summary = fmt.Sprintf("%s: %s (%s)", what, models.Count(len(names), wording.noun), some)
	return alert
}

// oneLine keeps text that a node may have written from starting a line, or a header, of its own.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func title(alert models.Alert) string {
	if alert.Domain == models.DefaultDomain {
		return "[Drover] " + oneLine(alert.Summary)
	}
	return oneLine("[Drover " + alert.Domain + "] " + alert.Summary)
}

// lines lists the first items of an alert, each by its label and its detail as escape writes that.
func lines(alert models.Alert, limit int, label func(models.AlertItem) string, escape func(string) string) (all []string) {
	for _, item := range alert.Items[:min(limit, len(alert.Items))] {
		line := "• " + label(item)
		if item.Detail != "" && alert.Status == models.AlertFiring {
			line += ": " + escape(item.Detail)
		}
		all = append(all, line)
	}
	if more := alert.Total - len(all); more > 0 {
		all = append(all, fmt.Sprintf("and %d more", more))
	}
	return all
}

// Slack reads only these three as markup that links or calls people. Programs that copy its
// format also act on a bare @channel, which a space of no width prevents.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b")

func slackText(alert models.Alert) string {
	escape := func(text string) string { return slackEscapes.Replace(oneLine(text)) }
	link := func(url, text string) string { return "<" + escape(url) + "|" + escape(text) + ">" }
	items := lines(alert, maxSlackItems, func(item models.AlertItem) string { return link(item.URL, item.Name) }, escape)
	return strings.Join(slices.Insert(items, 0, "*"+link(alert.URL, title(alert))+"*"), "\n")
}

func mailText(alert models.Alert) string {
	items := lines(alert, maxMailItems, func(item models.AlertItem) string { return oneLine(item.Name) }, oneLine)
	return fmt.Sprintf("%s\n\n%s\n\n%s\n\nRaised at %s for the receiver %s in domain %s.\n",
		oneLine(alert.Summary), strings.Join(items, "\n"), alert.URL, alert.Time.Format(time.RFC3339), alert.Receiver, alert.Domain)
}
