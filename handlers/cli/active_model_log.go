package cli

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
)

const modelLogPath = "/active-model-logs"

var transitionTable = table[models.Transition]{"TIME,NODE,STATE,STEP,ACTION,LAST,TOTAL,RESULT", func(t models.Transition) []string {
	return []string{clock(t.Time), t.NodeName, t.Move(), t.Step, string(t.Action), elapsed(t.SinceLastMS), elapsed(t.SinceFirstMS), t.Result}
}}

func elapsed(milliseconds int64) string {
	d := time.Duration(milliseconds) * time.Millisecond
	if d >= time.Second {
		d = d.Round(time.Second)
	}
	return d.String()
}

func newModelLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "log [ACTIVE-MODEL]", Short: "Show an active model's log, or all logs merged", Args: arguments(0, 1),
		Long: "Lines come oldest first. With -f it runs until interrupted and waits out a lost server;\n" +
			"-o json then prints one line of the log a line, and -o yaml one a document.",
	}
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing lines as they are written")
	limit := cmd.Flags().UintP("limit", "n", 0, "show only this `number` of the last lines so far; 0 is all")
	chosen := declareFilters(cmd, policies.LogSchema)
	return clientCommand(cmd, spec.PermitLogs, func(s *session, args []string) error {
		log := &modelLog{session: s, filters: chosen.query(), limit: *limit, printed: map[uuid.UUID]int{}}
		if len(args) == 1 {
			a, err := fetch[models.ActiveModel](s.client, get(activeModelNoun.path(args[0])))
			if err != nil {
				return err
			}
			log.filters.Add("active_model", a.value.ID.String())
		}
		if *follow {
			// The timeline has an event for each line, and a cursor that skips none, so it says when and where to look.
			return followEvents(s, url.Values{"kind": {"active_model"}, "limit": {"1"}}, modelLogBatch, log.catchUp)
		}
		page, err := log.past()
		if err != nil {
			return err
		}
		return s.print(page, func(out *screen) { transitionTable.draw(out, values(page.Items)) })
	})
}

// modelLogBatch keeps the ids of one batch of events within the length of a URL.
const modelLogBatch = 100

// modelLog is one use of active-model log.
type modelLog struct {
	*session
	filters url.Values
	limit   uint
	// printed is the last line shown of each log.
	printed map[uuid.UUID]int
}

func (l *modelLog) past() (models.Page[answer[models.Transition]], error) {
	params := maps.Clone(l.filters)
	params.Set("sort", "-time")
	page, err := collect[models.Transition](l.client, modelLogPath, params, l.limit)
	slices.Reverse(page.Items)
	page.Next = ""
	return page, err
}

// catchUp prints the log so far the first time, and then the lines that came with some events.
func (l *modelLog) catchUp(events []answer[models.Event], first bool) (err error) {
	var page models.Page[answer[models.Transition]]
	switch {
	case first:
		page, err = l.past()
	case len(events) > 0:
		// An event has the time of its line.
		since := events[0].value.Time
		var ids []string
		for _, event := range values(events) {
			if ids = append(ids, event.SubjectID.String()); event.Time.Before(since) {
				since = event.Time
			}
		}
		params := maps.Clone(l.filters)
		params["active_model"] = append(slices.Clip(params["active_model"]), commas(ids))
		params["since"] = append(slices.Clip(params["since"]), since.Format(time.RFC3339Nano))
		page, err = collect[models.Transition](l.client, modelLogPath, params, 0)
	}
	for i := 0; i < len(page.Items) && err == nil; i++ {
		if t := page.Items[i].value; t.Seq > l.printed[t.ActiveModelID] {
			l.printed[t.ActiveModelID] = t.Seq
			err = l.emit(page.Items[i], func(out *screen) {
				out.line("%s  %-17s  %-7s  %s", clock(t.Time), t.Move(), t.Action, fmt.Sprintf("%s: %s: %s", t.NodeName, t.Step, t.Result))
			})
		}
	}
	return err
}
