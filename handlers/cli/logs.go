package cli

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/query"
)

// logs is one use of drover logs.
type logs struct {
	filters      filters
	limit        uint
	follow, diff bool
}

func newLogsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "logs", Short: "Show the timeline",
		Long: "Lines come oldest first; -o json and -o yaml give the API's list, which is newest first.\n" +
			"With -f it runs until interrupted, waits out a lost server and misses no event.\n" +
			"-o json then prints one event a line, and -o yaml one a document.",
		Example: "  drover logs --node web-1 --since 2h --diff\n  drover logs -f --level warning,error\n  drover logs --source web-1 --pattern '(?i)timed? ?out'",
	}
	l := &logs{}
	cmd.Flags().BoolVarP(&l.follow, "follow", "f", false, "go on printing events as they happen")
	cmd.Flags().UintVarP(&l.limit, "limit", "n", historyLimit, "the `number` of past events to show; 0 is all, or with -f none")
	cmd.Flags().BoolVar(&l.diff, "diff", false, "show each event's diff under it")
	l.filters = declareFilters(cmd, events.Schema)
	return clientCommand(cmd, spec.PermitLogs, func(s *session, _ []string) error {
		params := l.filters.query()
		if l.follow {
			return l.stream(s, params)
		}
		page, err := collect[models.Event](s.client, "/events", params, l.limit)
		if err != nil {
			return err
		}
		return s.print(page, func(out *screen) {
			for _, event := range slices.Backward(page.Items) {
				l.draw(out, event.value)
			}
		})
	})
}

func (l *logs) draw(out *screen, e models.Event) {
	text := e.Message
	if e.Kind == models.OutputEvent && e.Diff != "" {
		// The message ends with the last of the lines below, which would be read before the first.
		lines := strings.TrimRight(e.Diff, " \t\n")
		text = strings.TrimSuffix(text, " "+lines[strings.LastIndexByte(lines, '\n')+1:])
	}
	if e.NodeName != "" {
		text = e.NodeName + ": " + text
	}
	if e.Via != "" && e.ActorKind != models.ActorStranger {
		text += " (by " + e.Actor + ")"
	}
	out.line("%s  %-7s  %-22s  %s", clock(e.Time), e.Level, e.Kind, text)
	if l.diff || e.Kind == models.OutputEvent {
		out.block("    ", e.Diff)
	}
}

func (l *logs) stream(s *session, params url.Values) error {
	if l.limit > query.MaxLimit {
		return fmt.Errorf("with --follow, --limit is at most %d", query.MaxLimit)
	}
	params.Set("limit", fmt.Sprint(max(l.limit, 1)))
	return followEvents(s, params, query.MaxLimit, func(events []answer[models.Event], first bool) error {
		if first && l.limit == 0 {
			return nil
		}
		for _, event := range events {
			if err := s.emit(event, func(out *screen) { l.draw(out, event.value) }); err != nil {
				return err
			}
		}
		return nil
	})
}
