package cli

import (
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

func newNodeCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME --profile PROFILE", Short: "Make a node, and its machine from a profile", Args: arguments(1, 1),
		Long:    "It prints the action, whose target_id is the new node's id.",
		Example: "  drover node create web-1 --profile box --wait\n  id=$(drover node create web-2 --profile box -o json | jq -r .target_id)",
	}
	var in spec.NewNode
	flags := cmd.Flags()
	flags.StringVar(&in.Profile, "profile", "", "the `profile` to make it from")
	flags.StringVar(&in.Cluster, "cluster", "", "a `cluster` for it to be a member of, which grows by one")
	flags.StringVar(&in.Role, "role", "", "its `role`, such as primary")
	flags.StringSliceVar(&in.Tags, "tag", nil, "`tags` to give it")
	in.Metadata = declareMetadata(cmd)
	how := declareStart(cmd)
	require(cmd, "profile")
	refuseBlank(cmd, "cluster")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		in.Name = args[0]
		return how.post(s, "/nodes", in)
	})
}

func newNodeUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update NODE", Short: "Edit a node, or move its machine to another profile of its type", Args: arguments(1, 1),
		Long:    "It asks first if the new profile takes a new machine.",
		Example: "  drover node update web-1 --profile box-2 --wait\n  drover node update web-1 --role replica --tainted",
	}
	flags := cmd.Flags()
	profile := flags.String("profile", "", "the `profile` to move to")
	name := flags.String("name", "", "its new `name`")
	role := flags.String("role", "", "its new `role`")
	tainted := flags.Bool("tainted", false, "make it the first to go when its cluster shrinks; --tainted=false undoes that")
	cmd.MarkFlagsOneRequired("profile", "name", "role", "tainted")
	how := declareDestroying(cmd)
	refuseBlank(cmd, "profile")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		return how.post(s, nodeNoun.path(args[0])+"/update", spec.NodeRevision{Profile: *profile, NodeUpdate: spec.NodeUpdate{
			Name: given(cmd, "name", name), Role: given(cmd, "role", role), Tainted: given(cmd, "tainted", tainted),
		}})
	})
}

func operateCommand(n noun, short string) *cobra.Command {
	return &cobra.Command{
		Use: "operate " + n.argument() + " OPERATION", Aliases: []string{"op"}, Short: short, Args: arguments(2, 2),
		Long:    "`drover profile types TYPE` lists a type's operations and their parameters. A secret one comes only from --set-file.",
		Example: "  drover " + n.name + " operate web reboot --set type=HARD --wait",
	}
}

func newNodeOperateCommand() *cobra.Command {
	cmd := operateCommand(nodeNoun, "Run an operation, such as stop, on a node's machine")
	set, how := declareSettings(cmd, "a parameter"), declareDestroying(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		op, err := set.operation(s, nodeNoun.path(args[0]), args[1])
		if err != nil {
			return err
		}
		return how.post(s, nodeNoun.path(args[0])+"/operations", op)
	})
}

func newNodeDetailsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "details NODE", Short: "Ask a node's driver about its machine", Long: "It fails if the driver cannot tell.", Args: arguments(1, 1)}
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		got, err := fetch[models.MachineDetails](s.client, get(nodeNoun.path(args[0])+"/details"))
		if err != nil {
			return err
		} else if got.value.Error != "" {
			return errors.New("the driver cannot tell: " + got.value.Error)
		}
		return s.print(got, func(out *screen) { valueTable("DETAIL", got.value.Details).draw(out, got.value.Details.Names()) })
	})
}

func newNodeAdoptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "adopt MACHINE --type TYPE", Short: "Make a node, and its profile, of a machine that exists", Args: arguments(1, 1),
		Long: "MACHINE is its id or name, as its engine or cloud knows it. Only --snapshot touches it.\n" +
			"From then on Drover manages it: deleting the node destroys it, unless that is done with --release.\n" + settingsHelp,
		Example: "  drover node adopt legacy --type drover.container --preview\n  drover node adopt legacy --type drover.container --name db-1 --set memory=1g --snapshot",
	}
	var in spec.Adoption
	flags := cmd.Flags()
	flags.StringVar(&in.Type, "type", "", "its profile `type`")
	flags.StringVar(&in.Connection, "connection", "", "the `connection` to find it through (default: the only one of its kind)")
	flags.StringVar(&in.Name, "name", "", "the node's `name` (default: made up)")
	flags.StringVar(&in.Role, "role", "", "the node's `role`")
	in.Metadata = declareMetadata(cmd)
	set := declareSettings(cmd, "a property that overrides what is read from the machine")
	flags.BoolVar(&in.Snapshot, "snapshot", false, "make an image of the machine as it is now, for the profile to use")
	preview := flags.Bool("preview", false, "show the profile that it would make, and change nothing")
	require(cmd, "type")
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) (err error) {
		in.Identity = args[0]
		if in.Overrides, err = set.forType(s, in.Type); err != nil {
			return err
		}
		if *preview {
			return unplaced(present(s, withJSON(http.MethodPost, "/nodes/adopt/preview", in), drawAdoption))
		}
		return unplaced(present(s, withJSON(http.MethodPost, "/nodes/adopt", in), func(out *screen, n models.Node) {
			nodeTable.draw(out, []models.Node{n})
			out.line("Its profile is %s.", n.Profile)
		}))
	})
}

func drawAdoption(out *screen, p models.AdoptionPreview) {
	out.line("The machine %s would get this profile:", p.PhysicalID)
	_, text := withYAML(p.Profile)
	out.block("    ", text)
	for _, warning := range p.Warnings {
		out.line("Warning: %s", warning)
	}
}

func newNodeTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "token NODE", Short: "Make a token with which an agent comes up as a node that has none", Args: arguments(1, 1),
		Long: "It works once, within a day. It is printed, and nothing else, on standard output.",
	}
	installer := cmd.Flags().Bool("installer", false, "print the line to run as root on the machine instead")
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		return present(s, request{method: http.MethodPost, path: nodeNoun.path(args[0]) + "/token"}, func(out *screen, t models.IssuedToken) {
			if s.note("It works once, until %s, and cannot be shown again.", expiry(t.Token)); *installer {
				t.Secret = t.Command
			}
			out.line("%s", t.Secret)
		})
	})
}
