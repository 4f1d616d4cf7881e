package cli

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

var nodeNoun = noun{"node", "nodes", spec.PermitRead, spec.PermitOperate}

var nodeTable = table[models.Node]{"ID,NAME,STATUS,ONLINE,COMPLIANCE,CLUSTER,INDEX,ADDRESS,TAGS,FLAGS", func(n models.Node) []string {
	return []string{shortID(n.ID), n.Name, string(n.Status), yesNo(n.Online), string(n.Compliance), n.Cluster, indexOf(n), n.Address, commas(n.Tags), nodeFlags(n)}
}}

func indexOf(n models.Node) string {
	if n.Index == models.Orphan {
		return ""
	}
	return strconv.Itoa(n.Index)
}

func newNodeCommand() *cobra.Command {
	return nodeNoun.command("List, edit, pause, make, adopt, recover and delete nodes",
		newNodeListCommand(),
		clientCommand(nodeNoun.showCommand("Show a node with its tags, active model, configurations and facts"), spec.PermitRead, showNode),
		nodeEdit("rename NODE NAME", "Rename a node", 2, func(args []string) spec.NodeUpdate { return spec.NodeUpdate{Name: &args[0]} }),
		nodeEdit("tag NODE TAG...", "Give a node tags", many, func(tags []string) spec.NodeUpdate { return spec.NodeUpdate{AddTags: tags} }),
		nodeEdit("untag NODE TAG...", "Take tags off a node", many, func(tags []string) spec.NodeUpdate { return spec.NodeUpdate{RemoveTags: tags} }),
		newNodeMetadataCommand(),
		newNodeRotateCommand(), newNodeRevokeCommand(),
		newNodePauseCommand(), newNodeResumeCommand(), newNodePausesCommand(),
		newNodeCreateCommand(), newNodeAdoptCommand(), newNodeTokenCommand(), newNodeDetailsCommand(), newNodeUpdateCommand(),
		checkVerb(nodeNoun, "Ask a node's driver how its machine is", "The action succeeds whenever the driver can tell. A machine that is sick or gone makes its node ERROR."),
		recoverVerb(nodeNoun, "Reboot, rebuild or recreate a node's machine", "The node keeps its id, name, index and timeline."),
		newNodeOperateCommand(), newNodeReinstallCommand(), newNodePowerCommand(),
		lockVerb("lock", http.MethodPut, "Forbid installing, erasing and cutting a machine's power"), lockVerb("unlock", http.MethodDelete, "Unlock a machine"),
		destroyVerb(nodeNoun, "A deleted node's agent is shut out. A machine that Drover made or adopted is destroyed, and one that joined by itself is left as it is.\n"+
			"A member's cluster shrinks by one.", "leave the machines as they are"),
	)
}

func nodeEdit(use, short string, most int, update func(args []string) spec.NodeUpdate) *cobra.Command {
	return clientCommand(&cobra.Command{Use: use, Short: short, Args: arguments(2, most)}, spec.PermitOperate, func(s *session, args []string) error {
		return present(s, withJSON(http.MethodPatch, nodeNoun.path(args[0]), update(args[1:])),
			func(out *screen, n models.Node) { nodeTable.draw(out, []models.Node{n}) })
	})
}

func newNodeMetadataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "metadata NODE [KEY=VALUE]...", Short: "Set or remove keys of a node's metadata", Args: arguments(1, many),
		Long:    "Other keys stay. Values are stored as text.",
		Example: "  drover node metadata web-1 rack=r12 --remove ticket",
	}
	remove := cmd.Flags().StringArray("remove", nil, "a `key` to remove; repeat for more")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		if len(args) == 1 && len(*remove) == 0 {
			return errors.New("give KEY=VALUE or --remove KEY; `drover node show` shows the metadata")
		}
		node, err := fetch[models.Node](s.client, get(nodeNoun.path(args[0])))
		if err != nil {
			return err
		}
		metadata := spec.Values{}
		maps.Copy(metadata, node.value.Metadata)
		for _, key := range *remove {
			delete(metadata, strings.TrimSpace(key))
		}
		if err := addPairs(metadata, args[1:]); err != nil {
			return err
		}
		edit := withJSON(http.MethodPatch, nodeNoun.path(node.value.ID.String()), spec.NodeUpdate{Metadata: &metadata})
		edit.query = url.Values{"if_version": {strconv.Itoa(node.value.Version)}}
		return present(s, edit, func(out *screen, n models.Node) { valueTable("KEY", n.Metadata).draw(out, n.Metadata.Names()) })
	})
}

// valueTable draws values, given their names.
func valueTable(heading string, values spec.Values) table[string] {
	return table[string]{heading + ",VALUE", func(name string) []string { return []string{name, values[name].Text()} }}
}

func showNode(s *session, args []string) error {
	got, err := fetch[models.NodeDetail](s.client, get(nodeNoun.path(args[0])))
	if err != nil {
		return err
	}
	n := got.value
	var assigned models.Page[answer[models.Assignment]]
	var bound models.Page[answer[models.ActiveModel]]
	var sent models.Page[answer[models.Inventory]]
	if s.format == asTable {
		if sent, err = collect[models.Inventory](s.client, "/inventories", url.Values{"node": {n.ID.String()}}, 0); err != nil {
			return err
		}
		if bound, err = collect[models.ActiveModel](s.client, "/active-models", url.Values{"node": {n.ID.String()}}, 0); err != nil {
			return err
		}
		if assigned, err = collect[models.Assignment](s.client, "/assignments", url.Values{"node": {n.ID.String()}}, 0); err != nil {
			return err
		}
	}
	return s.print(got, func(out *screen) {
		out.grid(
			[]string{"Name:", n.Name},
			[]string{"ID:", n.ID.String()},
			[]string{"Status:", strings.TrimSuffix(string(n.Status)+": "+n.StatusReason, ": ")},
			[]string{"Online:", yesNo(n.Online) + ", since " + clockOr(n.PresenceAt, "it joined")},
			[]string{"Compliance:", string(n.Compliance)},
			[]string{"Observing only:", yesNo(n.Observe)},
			[]string{"Profile:", n.Profile + ", of type " + n.ProfileType},
			[]string{"Machine:", n.PhysicalID},
			[]string{"Cluster:", strings.TrimSuffix(n.Cluster+", index "+indexOf(n.Node), ", index ")},
			[]string{"Role:", n.Role},
			[]string{"Flags:", nodeFlags(n.Node)},
			[]string{"Joined:", clock(n.CreatedAt)},
			[]string{"Credential:", credentialState(n)},
		)
		drawCopies(out, n)
		pauseTable.section(out, n.Pauses)
		table[models.NodeTag]{"TAG,SOURCE,GIVEN BY", func(t models.NodeTag) []string {
			return []string{t.Tag, string(t.Source), t.GivenBy}
		}}.section(out, n.TagSources)
		table[models.RuleFault]{"FAILING RULE,BECAUSE", func(f models.RuleFault) []string { return []string{f.Rule, f.Message} }}.section(out, n.RuleFaults)
		table[models.ActiveModel]{"ACTIVE MODEL,MODEL,STATE,STEP,NOTES", func(a models.ActiveModel) []string {
			return []string{a.Title(), a.ModelName, string(a.State), stepOf(a), notes(a)}
		}}.section(out, values(bound.Items))
		assignmentTable.section(out, values(assigned.Items))
		inventoryTable.section(out, values(sent.Items))
		valueTable("METADATA", n.Metadata).section(out, n.Metadata.Names())
		valueTable("FACT", n.Facts).section(out, n.Facts.Names())
	})
}
