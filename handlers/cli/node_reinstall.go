package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
)

func newNodeReinstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reinstall NODE --disk SERIAL... | -f FILE", Short: "Allow one install over what a machine's disks hold", Args: arguments(0, 1),
		Long: "It lists each disk and asks. No disk is ever chosen for you: without --disk it only lists them.\n" +
			"FILE is CSV with the header serial,disk, and is allowed whole or not at all.",
		Example: "  drover node reinstall web-1 --disk S4EVNX0N\n  drover node reinstall -f rack4.csv --dry-run\n  drover node reinstall web-1 --cancel",
	}
	disks := cmd.Flags().StringSlice("disk", nil, "the `serial` of a disk that may be overwritten")
	path := declareSpecFile(cmd)
	cancel := cmd.Flags().Bool("cancel", false, "take back a reinstall that has not begun")
	dryRun := cmd.Flags().Bool("dry-run", false, "list the disks, and change nothing")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.MarkFlagsMutuallyExclusive("disk", "file", "cancel")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "cancel")
	withWait(cmd, "follow each machine's install and the rest of its model, and fail if one does")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		switch {
		case (*path == "") == (len(args) == 0):
			return errors.New("give either a node, or -f FILE")
		case *cancel:
			return deleteAndNote(s, machineNoun.path(args[0])+"/reinstall", "The disks of "+args[0]+" may no longer be overwritten.")
		case *path == "" && len(*disks) == 0:
			return offerDisks(s, args[0])
		case *path == "":
			return atRows("", nil, reinstall(s, []spec.Wipe{{Node: args[0], Disks: *disks}}, *dryRun, *yes))
		}
		file, text, err := readFile(cmd, *path)
		if err != nil {
			return err
		}
		wipes, lines, err := spec.ParseWipes(file, text)
		if err != nil {
			return err
		}
		return atRows(file, lines, reinstall(s, wipes, *dryRun, *yes))
	})
}

// atRows gives the faults of machines the lines that named them, if a file did.
func atRows(file string, lines []int, err error) error {
	refusal, ok := errors.AsType[*problem.Problem](err)
	if !ok || len(refusal.Errors) == 0 {
		return err
	}
	var faults []error
	for _, fault := range refusal.Errors {
		place, n := file, 0
		if _, err := fmt.Sscanf(fault.Path, "machines[%d]", &n); err == nil && n < len(lines) {
			place = fmt.Sprintf("%s:%d", file, lines[n])
		}
		faults = append(faults, errors.New(strings.TrimPrefix(place+": "+fault.Message, ": ")))
	}
	return errors.Join(faults...)
}

func offerDisks(s *session, ref string) error {
	got, err := fetch[models.Machine](s.client, get(machineNoun.path(ref)))
	if err != nil {
		return err
	}
	var out screen
	diskTable.section(&out, got.value.Disks)
	return fmt.Errorf("name each disk of %s that may be overwritten, with --disk\n%s", inert(got.value.Name), &out.text)
}

func reinstall(s *session, wipes []spec.Wipe, dryRun, yes bool) error {
	ask := func() request {
		return withJSON(http.MethodPost, "/machines/reinstall", spec.Reinstall{Machines: wipes})
	}
	if dryRun {
		return present(s, ask().with("dry_run", "true"), func(out *screen, g api.Grants) {
			drawWipes(out, g)
			out.line("This was a dry run: nothing was changed.")
		})
	}
	if !yes {
		trial, err := fetch[api.Grants](s.client, ask().with("dry_run", "true"))
		if err != nil {
			return err
		}
		var out screen
		drawWipes(&out, trial.value)
		fmt.Fprint(s.cmd.ErrOrStderr(), &out.text)
		if err := s.confirm("All that these disks hold will be lost. Reinstall " + models.Count(len(wipes), "machine") + "?"); err != nil {
			return err
		}
		// By id: a name may have passed to another while the question stood.
		for i, granted := range trial.value.Machines {
			wipes[i].Node = granted.Node.ID.String()
		}
	}
	return presentThen(s, ask(), func(out *screen, g api.Grants) {
		if yes {
			drawWipes(out, g)
		}
		for _, granted := range g.Machines {
			out.line("%s: %s", granted.Node.Name, granted.Next)
		}
	}, func(s *session, g api.Grants) error { return awaitInstalls(s, g.Machines) })
}

func drawWipes(out *screen, g api.Grants) {
	var rows [][]string
	for _, granted := range g.Machines {
		for _, disk := range granted.Disks {
			rows = append(rows, append([]string{granted.Node.Name}, diskRow(disk)...))
		}
	}
	table[[]string]{"NODE," + diskTable.headings, func(row []string) []string { return row }}.draw(out, rows)
}
