package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
)

func declareRule(cmd *cobra.Command) *spec.Tag {
	rule := &spec.Tag{}
	cmd.Flags().StringVar(&rule.Rule, "rule", "", "a CEL `expression` that is true of the nodes that get the tag")
	cmd.Flags().StringVar(&rule.Value, "value", "", "a CEL `expression` whose result makes the tag NAME:RESULT")
	return rule
}

func newTagSaveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "save NAME (--rule EXPRESSION | --value EXPRESSION | -f FILE)", Short: "Make or replace a tag rule", Args: arguments(1, 1),
		Long:    "FILE holds what a fleet file has under spec. Nodes are tagged at once; --dry-run shows which, and which policies then bind them.",
		Example: "  drover tag save large --rule 'facts.cpus >= 16' --dry-run\n  drover tag save os --value facts.os",
	}
	rule := declareRule(cmd)
	cmd.Flags().StringVar(&rule.Description, "description", "", "`text` that says what the tag means")
	path := declareSpecFile(cmd)
	cmd.MarkFlagsOneRequired("rule", "value", "file")
	for _, flag := range []string{"rule", "value", "description"} {
		cmd.MarkFlagsMutuallyExclusive(flag, "file")
	}
	save := declareSave(cmd, tagNoun)
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) error {
		if *path != "" {
			return save.file(s, args[0], *path)
		}
		return unplaced(save.text(s, args[0], jsonOf(rule)))
	})
}

func tryRule(name string, rule spec.Tag) request {
	return withJSON(http.MethodPost, "/tags/try", api.Trial{Name: name, Tag: rule})
}

func newTagTryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "try [NAME] (--rule EXPRESSION | --value EXPRESSION)", Short: "Show what a rule makes of every node, and change nothing", Args: arguments(0, 1),
		Example: `  drover tag try --rule 'facts.vendor.matches("(?i)dell")'`,
	}
	rule := declareRule(cmd)
	cmd.MarkFlagsOneRequired("rule", "value")
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		return unplaced(present(s, tryRule(append(args, "")[0], *rule), func(out *screen, trial models.RuleTrial) {
			out.line("Tried %s%s.", models.Count(trial.Nodes, "node"), cmp.Or(reach("matches", trial.Matches), ", matches none"))
			drawTrial(out, trial, *rule)
		}))
	})
}

func drawTrial(out *screen, trial models.RuleTrial, rule spec.Tag) {
	if rule.Value != "" {
		table[models.TagCount]{"TAG,NODES", func(t models.TagCount) []string { return []string{t.Name, strconv.Itoa(t.Nodes)} }}.section(out, trial.Tags)
	}
	table[models.FaultGroup]{"FAILS ON,BECAUSE", func(f models.FaultGroup) []string { return []string{someNodes(f.Nodes), f.Message} }}.section(out, trial.Faults)
}

func newTagShowCommand() *cobra.Command {
	cmd := tagNoun.showCommand("Show a tag with its rule, and where that fails")
	only := declareSpecOnly(cmd)
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		got, err := fetch[models.Tag](s.client, get(tagNoun.path(args[0])))
		tag := got.value
		switch {
		case err != nil:
			return err
		case *only && tag.Spec == nil:
			return fmt.Errorf("tag %s has no rule", tag.Name)
		case *only:
			return s.printSpec(withYAML(tag.Spec))
		}
		var trial answer[models.RuleTrial]
		if tag.Spec != nil && s.format == asTable {
			if trial, err = fetch[models.RuleTrial](s.client, tryRule(tag.Name, *tag.Spec)); err != nil {
				return err
			}
		}
		return s.print(got, func(out *screen) {
			rows := [][]string{{"Name:", tag.Name}, {"Nodes:", strconv.Itoa(tag.Nodes)}}
			if tag.Spec == nil {
				out.grid(rows...)
				return
			}
			out.grid(append(rows, []string{"ID:", tag.ID.String()}, []string{"Version:", strconv.Itoa(tag.Version)})...)
			_, text := withYAML(tag.Spec)
			out.line("")
			out.block("", text)
			drawTrial(out, trial.value, *tag.Spec)
		})
	})
}
