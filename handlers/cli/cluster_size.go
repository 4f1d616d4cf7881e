package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models/spec"
)

func newClusterResizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "resize CLUSTER [SIZE]", Short: "Change a cluster's size or limits", Args: arguments(1, 2),
		Long:    "A cluster that shrinks gives up the sick and tainted first, then the newest. It names them and asks first.",
		Example: "  drover cluster resize web 5 --wait\n  drover cluster resize web --by -25%\n  drover cluster resize web --min-size 2 --max-size 10",
	}
	var in spec.Resize
	flags := cmd.Flags()
	by := flags.String("by", "", "a `change` in place of a size, such as 2, -1 or 25%")
	flags.IntVar(&in.MinStep, "min-step", 0, "the least `number` by which a percentage changes it")
	least := flags.Int("min-size", 0, "the least `number` of members from now on")
	most := flags.Int("max-size", 0, "the largest `number` of members from now on; -1 is no limit")
	nearest := flags.Bool("nearest", false, "take the nearest size within the limits, in place of refusing one beyond them")
	how := declareDestroying(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) (err error) {
		in.MinSize, in.MaxSize, in.Strict = given(cmd, "min-size", least), given(cmd, "max-size", most), new(!*nearest)
		switch changed := flags.Changed("by"); {
		case changed && len(args) == 2:
			return errors.New("give a size or --by, and not both")
		case changed:
			in.AdjustmentType, in.Number, err = parseChange(*by)
		case len(args) == 2:
			var size int
			size, err = parseCount(args[1])
			in.Number = new(float64(size))
		case in.MinSize == nil && in.MaxSize == nil:
			return errors.New("give a size, --by, --min-size or --max-size")
		}
		if err != nil {
			return err
		}
		return how.post(s, clusterNoun.path(args[0])+"/resize", in)
	})
}

func parseChange(text string) (spec.Adjustment, *float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return "", nil, fmt.Errorf("--by %s is not a change such as 2, -1 or 25%%", spec.Quote(text))
	case percent:
		return spec.ChangeInPercentage, &number, nil
	}
	return spec.ChangeInCapacity, &number, nil
}

// parseCount takes no sign: whoever writes +2 does not mean a size of two.
func parseCount(text string) (int, error) {
	count, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s is not a whole number without a sign; `drover cluster resize --by` takes a change", spec.Quote(text))
	}
	return int(count), nil
}

func scaleVerb(verb, short string, declare func(*cobra.Command) *starting) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " CLUSTER [COUNT]", Short: short, Long: "COUNT is 1 if it is left out.", Args: arguments(1, 2)}
	how := declare(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) (err error) {
		count := 1
		if len(args) == 2 {
			if count, err = parseCount(args[1]); err != nil {
				return err
			}
		}
		return how.post(s, clusterNoun.path(args[0])+"/"+verb, spec.Scale{Count: &count})
	})
}

func newClusterAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add CLUSTER NODE...", Short: "Make members of nodes that are in no cluster", Args: arguments(2, many),
		Long: "Each must be ACTIVE and of the cluster's profile type. The cluster grows by as many.",
	}
	how := declareStart(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		return how.post(s, clusterNoun.path(args[0])+"/members/add", spec.Members{Nodes: args[1:]})
	})
}

func newClusterRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "remove CLUSTER NODE...", Short: "Take members out of a cluster", Args: arguments(2, many),
		Long: "The cluster shrinks by as many. They stay as nodes in no cluster, unless --destroy is given.",
	}
	destroy := cmd.Flags().Bool("destroy", false, "delete them, with their machines")
	how := declareDestroying(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		return how.post(s, clusterNoun.path(args[0])+"/members/remove", spec.Members{Nodes: args[1:], Destroy: *destroy})
	})
}

func newClusterReplaceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "replace CLUSTER MEMBER NODE [MEMBER NODE]...", Short: "Swap members for nodes that are in no cluster", Args: arguments(3, many),
		Long: "The size stays, and each member that leaves stays as a node in no cluster.",
	}
	how := declareStart(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		in := spec.Replacement{Nodes: map[string]string{}}
		for i := 1; i+1 < len(args); i += 2 {
			in.Nodes[args[i]] = args[i+1]
		}
		if 2*len(in.Nodes) != len(args)-1 {
			return errors.New("name each member once, followed by the node that takes its place")
		}
		return how.post(s, clusterNoun.path(args[0])+"/members/replace", in)
	})
}
