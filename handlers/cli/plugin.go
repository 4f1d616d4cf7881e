package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/supervisors"
)

var pluginNoun = noun{"plugin", "plugins", spec.PermitRead, spec.PermitAuthor}

var pluginTable = table[models.Plugin]{"ID,NAME,VERSION,READY,UPGRADE,DETAIL", func(p models.Plugin) []string {
	return []string{shortID(p.ID), p.Name, p.Serving, fmt.Sprintf("%d/%d", p.Ready, p.Wanted), string(p.Upgrade), pluginDetail(p)}
}}

func newPluginCommand() *cobra.Command {
	n := pluginNoun
	return n.command("Save, upgrade and watch the plugins that supervisors run",
		listVerb(n, supervisors.PluginSchema, pluginTable),
		showPluginCommand(),
		withWait(saveVerb(n, "A change to the version that runs, or to its settings, starts an upgrade."), waitsForPlugin),
		editPluginCommand("upgrade PLUGIN VERSION", "Roll a plugin to another of its versions", func(p *spec.Plugin, version string) error {
			p.Version = version
			return nil
		}),
		editPluginCommand("scale PLUGIN REPLICAS", "Set how many copies of a plugin always run", func(p *spec.Plugin, text string) error {
			replicas, err := strconv.Atoi(strings.TrimSpace(text))
			if p.Replicas = &replicas; err != nil {
				return fmt.Errorf("%s is not a number of copies", spec.Quote(text))
			}
			return nil
		}),
		clientCommand(withWait(&cobra.Command{Use: "retry PLUGIN", Short: "Start an upgrade that has stopped again", Args: arguments(1, 1)}, waitsForPlugin), spec.PermitOperate, func(s *session, args []string) error {
			return presentThen(s, request{method: http.MethodPost, path: n.path(args[0]) + "/retry"}, drawPlugin,
				func(s *session, p models.Plugin) error { return awaitPlugin(s, p.ID.String()) })
		}),
		clientCommand(&cobra.Command{
			Use: "wait PLUGIN", Short: "Wait until every copy of a plugin is healthy and up to date", Args: arguments(1, 1),
			Long: "The exit status is 1 if its upgrade stops.",
		}, n.reads, func(s *session, args []string) error { return awaitPlugin(s, args[0]) }),
		endpointCommand(),
		pluginLogsCommand(),
		listCommand(&cobra.Command{Use: "instances", Short: "List the instances of plugins"}, n.reads, supervisors.InstanceSchema, instanceTable, func([]string) string { return "/plugin-instances" }),
		instanceCommand("recover", "Replace an instance's copies with new ones; the old ones serve until those are healthy"),
		instanceCommand("probe", "Have an instance's health checked now"),
		deleteVerb(n, "Every instance of a deleted plugin stops."),
	)
}

func pluginDetail(p models.Plugin) string {
	failing := ""
	if p.Failing > 0 {
		failing = models.Count(p.Failing, "instance") + " in ERROR"
	}
	return oneLine(cmp.Or(p.Halted, p.Unplaced, failing))
}

func drawPlugin(out *screen, p models.Plugin) {
	var versions []string
	for _, v := range p.Spec.Versions {
		versions = append(versions, v.Version)
	}
	upgrade := string(p.Upgrade)
	if p.Upgrade != models.RolloutComplete {
		upgrade += ", to " + cmp.Or(p.Spec.Version, versions[0])
	}
	out.grid(
		[]string{"Name:", p.Name},
		[]string{"ID:", p.ID.String()},
		[]string{"Serving:", p.Serving},
		[]string{"Versions:", strings.Join(versions, ", ")},
		[]string{"Ready:", fmt.Sprintf("%d of %d", p.Ready, p.Wanted)},
		[]string{"Upgrade:", upgrade},
		[]string{"Labels:", labelText(p.Spec.Labels)},
		[]string{"Trouble:", pluginDetail(p)},
		[]string{"Updated:", clock(p.UpdatedAt)},
	)
}

func showPluginCommand() *cobra.Command {
	cmd := pluginNoun.showCommand("Show a plugin with its instances, and the last output of those that have failed")
	specOnly := declareSpecOnly(cmd)
	return clientCommand(cmd, pluginNoun.reads, func(s *session, args []string) error {
		got, err := fetch[models.Plugin](s.client, get(pluginNoun.path(args[0])))
		if err != nil {
			return err
		} else if *specOnly {
			return s.printSpec(withYAML(got.value.Spec))
		}
		instances, err := collect[models.Instance](s.client, "/plugin-instances", url.Values{"plugin": {got.value.ID.String()}}, 0)
		if err != nil {
			return err
		}
		return s.print(got, func(out *screen) {
			drawPlugin(out, got.value)
			instanceTable.section(out, values(instances.Items))
			for _, i := range values(instances.Items) {
				if i.State == spec.InstanceError && i.Output != "" {
					out.line("")
					out.line("The last output of %s on %s:", i.Version, i.SupervisorName)
					out.block("    ", i.Output)
				}
			}
		})
	})
}

// editPluginCommand changes one field of a stored plugin.
func editPluginCommand(use, short string, edit func(*spec.Plugin, string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: arguments(2, 2)}
	p, wait := declarePreview(cmd), cmd.Flags().BoolP("wait", "w", false, waitsForPlugin)
	return clientCommand(cmd, pluginNoun.edits, func(s *session, args []string) error {
		got, err := fetch[models.Plugin](s.client, get(pluginNoun.path(args[0])))
		if err != nil {
			return err
		}
		if err := edit(&got.value.Spec, args[1]); err != nil {
			return err
		}
		save := withJSON(http.MethodPut, pluginNoun.path(got.value.ID.String()), got.value.Spec)
		save.query = p.query()
		save.query.Set("if_version", strconv.Itoa(got.value.Version))
		if err := present(s, save, p.drawOne); err != nil || !*wait || p.dryRun {
			return unplaced(err)
		}
		return awaitPlugin(s, got.value.ID.String())
	})
}

func awaitPlugin(s *session, ref string) error {
	return watchPlugin(s, ref, func(models.Plugin) bool { return false })
}

// watchPlugin follows a plugin until it is healthy and up to date, its upgrade stops, or enough says so.
func watchPlugin(s *session, ref string, enough func(models.Plugin) bool) error {
	tell := s.teller()
	got, err := poll(s, pluginNoun.path(ref), func(p models.Plugin) bool {
		if p.Upgrade == models.RolloutHalted {
			return true
		}
		tell(strings.TrimSuffix(fmt.Sprintf("%s: %d of %d ready, upgrade %s; %s", p.Name, p.Ready, p.Wanted, p.Upgrade, pluginDetail(p)), "; "))
		return p.Upgrade == models.RolloutComplete && p.Ready == p.Wanted || enough(p)
	})
	if err == nil && got.value.Upgrade == models.RolloutHalted {
		return errors.New("the upgrade stopped, and what ran before goes on: " + got.value.Halted)
	}
	return err
}

func endpointCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "endpoint PLUGIN", Short: "Print where a plugin answers, and start it if need be", Args: arguments(1, 1),
		Example: "  curl \"$(drover plugin endpoint hello)\"",
	}
	version, labels := cmd.Flags().String("version", "", "the `version` (default: the one that it runs)"), cmd.Flags().StringArray("label", nil, "a label, as `KEY=VALUE`, that a supervisor must have to start it")
	wait := spec.Duration(2 * time.Minute)
	cmd.Flags().TextVar(&wait, "timeout", wait, "the longest `time` to wait for it, up to 5 minutes")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		r := withJSON(http.MethodPost, pluginNoun.path(args[0])+"/endpoint", spec.EndpointRequest{Version: *version, Labels: spec.ParseLabels(*labels)})
		r.query = url.Values{"wait": {wait.String()}}
		return unplaced(present(s, r, func(out *screen, e models.Endpoint) { out.line("%s", e.Endpoint) }))
	})
}
