package cli

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

var clusterNoun = noun{"cluster", "clusters", spec.PermitRead, spec.PermitAuthor}

var memberTable = table[models.Member]{"ID,INDEX,NAME,STATUS,ONLINE,COMPLIANCE,HEALTH,PROFILE,ROLE,DETAIL", func(m models.Member) []string {
	detail := m.HealthReason
	if m.Status != models.NodeActive {
		detail = m.StatusReason
	}
	return []string{
		shortID(m.ID), strconv.Itoa(m.Index), m.Name, string(m.Status), yesNo(m.Online), string(m.Compliance), string(m.Health), m.Profile, m.Role,
		flagged(detail, strings.Fields(nodeFlags(m.Node))),
	}
}}

func newClusterCommand() *cobra.Command {
	n := clusterNoun
	return n.command("Keep groups of nodes at size and in health",
		listVerb(n, clusters.ClusterSchema, table[models.Cluster]{"ID,NAME,STATUS,ACTIVE,MIN,MAX,PROFILE,DETAIL", func(c models.Cluster) []string {
			return []string{
				shortID(c.ID), c.Name, string(c.Status), fmt.Sprintf("%d/%d", c.Active, c.DesiredCapacity), strconv.Itoa(c.MinSize), maxSize(c), c.Profile,
				strings.TrimSuffix(c.StatusReason+". "+c.Held, ". "),
			}
		}}),
		showDefinitionVerb(n, "Show a cluster and its members", drawCluster, func(c models.ClusterDetail) (any, string) { return withYAML(c.Spec) }),
		newClusterMembersCommand(), newClusterCreateCommand(), newClusterSaveCommand(), newClusterUpdateCommand(), newClusterResizeCommand(),
		scaleVerb("scale-out", "Make more members", declareStart),
		scaleVerb("scale-in", "Delete members: the sick and tainted first, then the newest", declareDestroying),
		newClusterAddCommand(), newClusterRemoveCommand(), newClusterReplaceCommand(),
		checkVerb(n, "Ask the driver how each member's machine is", "A machine that is sick or gone makes its node ERROR."),
		recoverVerb(n, "Recover the members that are not ACTIVE", "It also makes up a shortfall, and lets recovery that had stopped try again."),
		newClusterOperateCommand(),
		destroyVerb(n, "A cluster's members are deleted with it, but machines that joined by themselves only leave it.", "keep the members, as nodes in no cluster"),
	)
}

func maxSize(c models.Cluster) string {
	if c.MaxSize == spec.NoLimit {
		return "none"
	}
	return strconv.Itoa(c.MaxSize)
}

func drawCluster(out *screen, c models.ClusterDetail) {
	rows := [][]string{
		{"Name:", c.Name},
		{"ID:", c.ID.String()},
		{"Version:", strconv.Itoa(c.Version)},
		{"Status:", string(c.Status) + ": " + c.StatusReason},
		{"Size:", fmt.Sprintf("%d, with a minimum of %d and a maximum of %s", c.DesiredCapacity, c.MinSize, maxSize(c.Cluster))},
		{"Profile:", c.Profile + ", of type " + c.ProfileType},
	}
	if c.Spec.Profile != c.Profile {
		rows = append(rows, []string{"Update:", "to " + c.Spec.Profile + ", not finished"})
	}
	if c.ActionID != nil {
		rows = append(rows, []string{"Action:", shortID(*c.ActionID)})
	}
	if c.Held != "" {
		rows = append(rows, []string{"Held:", c.Held})
	}
	out.grid(rows...)
	memberTable.section(out, c.Nodes)
}

func newClusterMembersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "members CLUSTER", Short: "List a cluster's members by index, with their health", Args: arguments(1, 1)}
	rows := declareFullID(cmd, memberTable)
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		got, err := fetch[struct{ Nodes []answer[models.Member] }](s.client, get(clusterNoun.path(args[0])))
		if err != nil {
			return err
		}
		return s.print(pageOf(got.value.Nodes), func(out *screen) { rows.draw(out, got.value.Nodes) })
	})
}

func newClusterCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME --profile PROFILE", Short: "Make a cluster and its first members", Args: arguments(1, 1),
		Long: "Machines that are gone are made again. With --recover, --silence or --probe it gets a health block, and sick ones are recovered too.\n" +
			"`drover cluster save` takes every setting, from a file.",
		Example: "  drover cluster create web --profile box --size 3 --wait\n" +
			"  drover cluster create web --profile nginx --size 5 --name-format 'web-$2I' --silence 2m --recover reboot,recreate",
	}
	var in spec.Cluster
	var health spec.Health
	flags := cmd.Flags()
	flags.StringVar(&in.Profile, "profile", "", "the `profile` that members are made from")
	size := flags.Int("size", 0, "the `number` of members (default: --min-size)")
	flags.IntVar(&in.MinSize, "min-size", 0, "the least `number` of members")
	most := flags.Int("max-size", spec.NoLimit, "the largest `number` of members; -1 is no limit")
	flags.StringSliceVar(&in.Tags, "tag", nil, "`tags` to give each member that it makes")
	format := flags.String("name-format", "", "the `format` of members' names, in which $2I is the index in two digits and $8R eight random characters (default: node-$8R)")
	ways := flags.StringSlice("recover", nil, "the `ways` to try on a failing member, in order: "+strings.Join(spec.Reboot.Choices(), ", "))
	flags.TextVar(&health.Silence, "silence", spec.Duration(0), "the `time` for which a member's agent may be offline; 0 is for ever")
	probe := flags.String("probe", "", "a `URL` that each member must answer, such as http://{address}:8080/health")
	flags.TextVar(&in.Timeout, "timeout", clusters.DefaultTimeout, "the `time` that each action may take")
	flags.StringVar(&in.Description, "description", "", "`text` that says what it is for")
	in.Metadata = declareMetadata(cmd)
	how := declareStart(cmd)
	require(cmd, "profile")
	refuseBlank(cmd, "probe", "name-format")
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) error {
		in.DesiredCapacity, in.MaxSize = given(cmd, "size", size), most
		if !flags.Changed("timeout") {
			in.Timeout = 0
		}
		if *format != "" {
			in.Config = spec.Values{spec.NameFormatKey: spec.StringValue(*format)}
		}
		for _, way := range *ways {
			health.Recover = append(health.Recover, spec.Recovery(way))
		}
		if *probe != "" {
			health.HTTP = &spec.HTTPProbe{URL: *probe}
		}
		if health.Recover != nil || health.HTTP != nil || health.Silence != 0 {
			in.Health = &health
		}
		return how.post(s, "/clusters", named{args[0], in})
	})
}

func newClusterSaveCommand() *cobra.Command {
	cmd, path := saveCommand(clusterNoun, "A new size or profile starts an action. It asks first if that destroys machines.")
	save := declareSave(cmd, clusterNoun)
	wait := cmd.Flags().BoolP("wait", "w", false, "follow the action to its end, and fail if it does")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask before destroying machines")
	cmd.MarkFlagsMutuallyExclusive("wait", "dry-run")
	save.send = func(s *session, r request) error {
		if !*yes && !save.dryRun {
			foreseen, err := fetch[models.Change](s.client, r.with("dry_run", "true"))
			if err != nil {
				return err
			}
			if err := s.confirmDestruction(foreseen.value.Destroys); err != nil {
				return err
			}
			r = r.with("plan", foreseen.value.Plan)
		}
		saved, err := fetch[models.Change](s.client, r)
		if err != nil {
			return err
		}
		if err := s.print(saved, func(out *screen) { save.drawOne(out, saved.value) }); err != nil || !*wait {
			return err
		}
		return awaitClusters(s, []models.Change{saved.value})
	}
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) error { return save.file(s, args[0], *path) })
}

// awaitClusters follows the actions of the clusters among some changes. Unchanged
// ones count too, so that applying an update that has failed again does not pass for success.
func awaitClusters(s *session, changes []models.Change) error {
	for _, change := range changes {
		if change.Kind != models.KindCluster || change.Action == models.Deleted {
			continue
		}
		if change.ActionID == nil {
			got, err := fetch[models.Cluster](s.client, get(clusterNoun.path(change.ID.String())))
			if err != nil {
				return err
			}
			if c := got.value; c.ActionID == nil && c.Profile != c.Spec.Profile {
				return fmt.Errorf("the update of cluster %s to %s did not finish; see `drover action list --target %[1]s`", c.Name, c.Spec.Profile)
			}
			change.ActionID = got.value.ActionID
		}
		if change.ActionID != nil {
			if err := awaitAction(s, *change.ActionID); err != nil {
				return err
			}
		}
	}
	return nil
}

func newClusterUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update CLUSTER", Short: "Roll a cluster's members to a profile, or rename it", Args: arguments(1, 1),
		Long: "The members that have another profile get it batch by batch, and the update stops at a batch that fails.\n" +
			"To try again or to go back, update again. It asks first if the profile takes new machines.",
		Example: "  drover cluster update web --profile nginx-1.28 --wait",
	}
	var in spec.ClusterUpdate
	flags := cmd.Flags()
	flags.StringVar(&in.Profile, "profile", "", "the `profile` to move to")
	flags.BoolVar(&in.ProfileOnly, "profile-only", false, "use it for new members, and leave the present ones alone")
	name := flags.String("name", "", "its new `name`")
	flags.TextVar(&in.Timeout, "timeout", spec.Duration(0), "the `time` that each action may take; 0 leaves it as it is")
	cmd.MarkFlagsOneRequired("profile", "name", "timeout")
	how := declareDestroying(cmd)
	refuseBlank(cmd, "profile")
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) error {
		in.Name = given(cmd, "name", name)
		return how.run(s, withJSON(http.MethodPatch, clusterNoun.path(args[0]), in))
	})
}

func newClusterOperateCommand() *cobra.Command {
	cmd := operateCommand(clusterNoun, "Run an operation, such as reboot, on all of a cluster's members at once, or on those that fit some filters")
	var in spec.ClusterOperation
	flags := cmd.Flags()
	flags.StringVar(&in.Filters.Name, "name", "", "only the members with this `name`")
	flags.StringVar(&in.Filters.Role, "role", "", "only those with this `role`")
	flags.StringVar(&in.Filters.Status, "status", "", "only those with this `status`")
	flags.StringVar(&in.Filters.Profile, "profile", "", "only those with this `profile`")
	set, how := declareSettings(cmd, "a parameter"), declareDestroying(cmd)
	refuseBlank(cmd, "name", "role", "status", "profile")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) (err error) {
		if in.Operation, err = set.operation(s, clusterNoun.path(args[0]), args[1]); err != nil {
			return err
		}
		return how.post(s, clusterNoun.path(args[0])+"/operations", in)
	})
}
