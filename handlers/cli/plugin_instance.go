package cli

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	"drover/services/supervisors"
)

var instanceTable = table[models.Instance]{"INSTANCE,PLUGIN,VERSION,SUPERVISOR,STATE,READY,RESTARTS,ROLE,ENDPOINTS,DETAIL", func(i models.Instance) []string {
	return []string{
		shortID(i.ID), i.PluginID, i.Version, i.SupervisorName, string(i.State), fmt.Sprintf("%d/%d", i.Ready, i.Copies),
		strconv.Itoa(i.Restarts), string(i.Role), commas(i.Endpoints), oneLine(i.Reason),
	}
}}

func instanceCommand(verb, short string) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " INSTANCE", Short: short, Long: "INSTANCE is an id, or the name of a plugin that has only one.", Args: arguments(1, 1)}
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		return present(s, request{method: http.MethodPost, path: itemPath("plugin-instances", args[0]) + "/" + verb}, func(out *screen, i models.Instance) {
			instanceTable.draw(out, []models.Instance{i})
		})
	})
}

func pluginLogsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "logs PLUGIN", Short: "Show what a plugin prints", Args: arguments(1, 1),
		Long: "With -f it runs until interrupted, and waits out a lost server. -o json then prints one line of output a line.",
	}
	follow := cmd.Flags().BoolP("follow", "f", false, "go on printing lines as they come")
	limit := cmd.Flags().UintP("limit", "n", query.DefaultLimit, "the `number` of past lines to show, up to 1000")
	instance := cmd.Flags().String("instance", "", "only the lines of the instance with this `id`")
	chosen := declareFilters(cmd, supervisors.OutputSchema)
	return clientCommand(cmd, spec.PermitLogs, func(s *session, args []string) error {
		path, params := pluginNoun.path(args[0])+"/logs", chosen.query()
		params.Set("limit", fmt.Sprint(max(*limit, 1)))
		params.Set("instance", *instance)
		draw := func(out *screen, l models.PluginLine) {
			out.block(clock(l.Time)+"  "+l.Supervisor+"/"+l.Copy+"  ", l.Text)
		}
		if !*follow {
			return present(s, request{method: http.MethodGet, path: path, query: params}, func(out *screen, got news[models.PluginLine]) {
				for _, line := range values(got.Items) {
					draw(out, line)
				}
			})
		}
		return followStream(s, path, params, query.MaxLimit, func(lines []answer[models.PluginLine], first bool) error {
			for i := 0; i < len(lines) && (!first || *limit > 0); i++ {
				if err := s.emit(lines[i], func(out *screen) { draw(out, lines[i].value) }); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
