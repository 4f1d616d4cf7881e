package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"drover/handlers/hanlon"
	"drover/models"
	"drover/models/spec"
)

func newHanlonCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "active_model [get] [all | UUID [logs]] | logs | remove UUID", Short: "Show and remove active models with Hanlon's spellings and columns", Args: arguments(0, 3),
		Long: "UUID is any part of an id that only one has; --node_uuid or --hw_id can stand for it. The verbs of active-model work too.\n" +
			"Logs need the logs permission, and remove needs operate.",
		Example: "  drover active_model --policy web\n  drover active_model 7f3a logs\n  drover active_model remove --hw_id 52:54:00:12:34:56",
	}
	cmd.Flags().String("policy", "", "list only those of this `policy`")
	cmd.Flags().String("node_uuid", "", "the `id` of the bound node")
	cmd.Flags().StringP("hw_id", "i", "", "the SMBIOS `UUID` or a MAC of the bound node")
	how := declareRemoval(cmd)
	cmd.AddCommand(activeModelVerbs()...)
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		line, err := readHanlonLine(cmd, args)
		switch {
		case err != nil:
			return err
		case !line.namesOne() && line.logs:
			return printHanlonLog(s, modelLogPath, hanlon.TimeLayout)
		case !line.namesOne():
			return listForHanlon(s, line)
		}
		// Hanlon's API knows how to read the id. The rest comes from Drover's, so that -o json is as elsewhere.
		found, err := fetch[hanlon.Success[hanlon.Identity]](s.client, line.request())
		if err != nil {
			return err
		}
		id := found.value.Response.UUID.String()
		switch {
		case line.logs:
			return printHanlonLog(s, activeModelNoun.path(id)+"/log", time.TimeOnly)
		case line.remove:
			return how.run(s, spec.Removal{ActiveModels: []string{id}}, func(out *screen, _ models.Removal) { out.line("Active Model [%s] removed", id) })
		}
		return present(s, get(activeModelNoun.path(id)), drawForHanlon)
	})
}

// hanlonLine is what a command line in Hanlon's spelling asks for.
type hanlonLine struct {
	logs, remove bool
	id           string
	// selectors are the flags, which Hanlon's API takes under the same names.
	selectors url.Values
}

func (l hanlonLine) namesOne() bool {
	return l.id != "" || l.selectors.Has("node_uuid") || l.selectors.Has("hw_id")
}

func (l hanlonLine) request() request {
	r := request{method: http.MethodGet, root: hanlon.Prefix, path: "/active_model", query: l.selectors}
	if l.id != "" {
		r.path = itemPath("active_model", l.id)
	}
	return r
}

func readHanlonLine(cmd *cobra.Command, args []string) (hanlonLine, error) {
	l := hanlonLine{selectors: url.Values{}}
	for _, name := range []string{"policy", "node_uuid", "hw_id"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			l.selectors.Set(name, flag.Value.String())
		}
	}
	take := func(word string) bool {
		if len(args) == 0 || !strings.EqualFold(strings.TrimSpace(args[0]), word) {
			return false
		}
		args = args[1:]
		return true
	}
	l.remove = !take("get") && take("remove")
	all := take("all")
	if l.logs = !l.remove && take("logs"); !all && !l.logs && len(args) > 0 {
		l.id, args = args[0], args[1:]
		l.logs = !l.remove && take("logs")
	}
	switch {
	case len(args) > 0:
		return l, fmt.Errorf("%s is not expected here; usage: %s", spec.Quote(args[0]), cmd.UseLine())
	case l.remove && (all || l.selectors.Has("policy")):
		return l, errors.New("as in Hanlon, remove takes one active model; `drover active-model delete --all` or `--policy POLICY` removes more, and first shows what will run again")
	case l.remove && !l.namesOne():
		return l, errors.New("name the active model to remove: a UUID, --node_uuid or --hw_id")
	case len(l.selectors) > 1 || len(l.selectors) == 1 && l.id != "":
		return l, errors.New("give only one of a UUID, --node_uuid, --hw_id and --policy")
	case l.logs && l.selectors.Has("policy"):
		return l, errors.New("--policy goes only with the list; `drover active-model log --policy POLICY` shows a policy's logs")
	}
	return l, nil
}

// noBroker is what Hanlon prints for a policy that hands its nodes to no other tool.
const noBroker = "none"

func listForHanlon(s *session, line hanlonLine) error {
	page, err := collect[models.ActiveModel](s.client, "/active-models", url.Values{}, 0)
	if err != nil {
		return err
	}
	if line.selectors.Has("policy") {
		stubs, err := fetch[hanlon.Success[[]hanlon.Stub]](s.client, line.request())
		if err != nil {
			return err
		}
		wanted := map[uuid.UUID]bool{}
		for _, stub := range stubs.value.Response {
			wanted[stub.UUID] = true
		}
		page.Items = slices.DeleteFunc(page.Items, func(a answer[models.ActiveModel]) bool { return !wanted[a.value.ID] })
		page.Total = int64(len(page.Items))
	}
	return s.print(page, func(out *screen) {
		table[models.ActiveModel]{"Label,State,Node UUID,Broker,Bind #,UUID", func(a models.ActiveModel) []string {
			return []string{a.Policy, string(a.State), a.NodeID.String(), noBroker, strconv.Itoa(a.Number), a.ID.String()}
		}}.draw(out, values(page.Items))
	})
}

func drawForHanlon(out *screen, a models.ActiveModel) {
	out.grid(
		[]string{"UUID", "=>", a.ID.String()},
		[]string{"Label", "=>", a.Policy},
		[]string{"Template", "=>", hanlon.Template},
		[]string{"Node UUID", "=>", a.NodeID.String()},
		[]string{"Model Label", "=>", a.ModelName},
		[]string{"Model Name", "=>", a.ModelName},
		[]string{"Current State", "=>", string(a.State)},
		[]string{"Broker Target", "=>", noBroker},
		[]string{"Bound Number", "=>", strconv.Itoa(a.Number)},
		[]string{"Bind Time", "=>", a.CreatedAt.Local().Format("15:04:05 01-02-2006")},
	)
}

func printHanlonLog(s *session, path, timeLayout string) error {
	page, err := collect[models.Transition](s.client, path, url.Values{}, 0)
	if err != nil {
		return err
	}
	return s.print(page, func(out *screen) {
		table[models.Transition]{"State,Action,Result,Time,Last,Total,Node", func(t models.Transition) []string {
			row := hanlon.RowOf(t)
			return []string{row.State, row.Action, row.Result, t.Time.Local().Format(timeLayout), row.Last, row.Total, t.NodeID.String()}
		}}.draw(out, values(page.Items))
	})
}
