package cli

import (
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
)

var tagNoun = noun{"tag", "tags", spec.PermitRead, spec.PermitOperate}

func newTagCommand() *cobra.Command {
	return tagNoun.command("List tags, save their rules, and put them on several nodes at once",
		listVerb(tagNoun, nodes.TagSchema, table[models.Tag]{"NAME,NODES,FAULTS,RULE,VALUE", func(t models.Tag) []string {
			if t.Spec == nil {
				return []string{t.Name, strconv.Itoa(t.Nodes), "", "", ""}
			}
			return []string{t.Name, strconv.Itoa(t.Nodes), strconv.Itoa(t.Faults), oneLine(t.Spec.Rule), oneLine(t.Spec.Value)}
		}}),
		newTagShowCommand(),
		newTagSaveCommand(),
		newTagTryCommand(),
		retagCommand("add", "Give a tag to nodes", func(tags []string) api.Retag { return api.Retag{AddTags: tags} }),
		retagCommand("remove", "Take a tag off nodes", func(tags []string) api.Retag { return api.Retag{RemoveTags: tags} }),
		deleteVerb(tagNoun, "A deleted tag comes off every node, which changes the targets of configurations that name it. Of a tag with a rule, only the rule and what it gave go, and that takes the author permission."),
	)
}

func retagCommand(verb, short string, edit func(tags []string) api.Retag) *cobra.Command {
	cmd := &cobra.Command{
		Use: verb + " TAG NODE...", Short: short, Args: arguments(2, many),
		Long: "It changes all the nodes or none. TAG may be several, with commas between them.",
	}
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		body := edit(args[:1])
		body.Nodes = args[1:]
		return present(s, withJSON(http.MethodPost, "/nodes/tags", body),
			func(out *screen, r api.Retagged) { out.line("Changed %s.", models.Count(r.Changed, "node")) })
	})
}
