package cli

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/protocol"
)

const (
	waitsForRollouts = "follow the roll-outs that it starts to their end, and fail if one halts"
	waitsForPlugin   = "wait until every copy is healthy, and exit with 1 if the upgrade stops"
	waitsForModel    = "follow the active model until it is complete, and fail if it does"
)

// withWait gives a command the flag that waiting reads.
func withWait(cmd *cobra.Command, help string) *cobra.Command {
	cmd.Flags().BoolP("wait", "w", false, help)
	for _, other := range []string{"dry-run", previewFlag, "cancel"} {
		if cmd.Flags().Lookup(other) != nil {
			cmd.MarkFlagsMutuallyExclusive("wait", other)
		}
	}
	return cmd
}

func (s *session) waiting() bool {
	wait, _ := s.cmd.Flags().GetBool("wait") // false for a command that lacks it
	return wait
}

// presentThen is present, and then follows the answer if the command was asked to wait.
func presentThen[T any](s *session, r request, draw func(*screen, T), follow func(*session, T) error) error {
	got, err := fetch[T](s.client, r)
	if err != nil {
		return err
	}
	if err := s.print(got, func(out *screen) { draw(out, got.value) }); err != nil || !s.waiting() {
		return err
	}
	return follow(s, got.value)
}

// teller returns a note that does not repeat itself.
func (s *session) teller() func(line string) {
	var told string
	return func(line string) {
		if line != told {
			s.note("%s", line)
		}
		told = line
	}
}

// awaitChange follows what saving one definition has started.
func awaitChange(s *session, change models.Change) error {
	changes := []models.Change{change}
	switch change.Kind {
	case models.KindPlugin:
		return awaitPlugin(s, change.ID.String())
	case models.KindSecret:
		secret, err := fetch[models.Secret](s.client, get(secretNoun.path(change.ID.String())))
		if err != nil {
			return err
		}
		for _, name := range secret.value.UsedBy {
			c, err := fetch[models.Configuration](s.client, get(configurationNoun.path(name)))
			if err != nil {
				return err
			}
			changes = append(changes, models.Change{ID: c.value.ID})
		}
	}
	return awaitRollouts(s, changes)
}

// awaitPlugins follows the plugins among some changes. One that has no place yet is not waited for, since a file may come before its supervisors.
func awaitPlugins(s *session, changes []models.Change) error {
	for _, change := range changes {
		if change.Kind == models.KindPlugin && change.Action != models.Deleted {
			if err := watchPlugin(s, change.ID.String(), func(p models.Plugin) bool { return p.Unplaced != "" }); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitReports waits until a configuration's online nodes have reported on the revision that they now have.
func awaitReports(s *session, ref string) error {
	c, err := fetch[models.Configuration](s.client, get(configurationNoun.path(ref)))
	if err != nil {
		return err
	}
	tell := s.teller()
	// Targets that are given nothing never report.
	silent := url.Values{"configuration": {c.value.ID.String()}, "status": {string(protocol.Unknown)}, "online": {"true"}, "limit": {"1000"}}
	_, err = poll(s, "/assignments?"+silent.Encode(), func(page models.Page[models.Assignment]) bool {
		left := len(slices.DeleteFunc(page.Items, func(a models.Assignment) bool { return a.Revision == 0 }))
		if left > 0 {
			tell(fmt.Sprintf("%s: waiting for %s", c.value.Name, models.Count(left, "node")))
		}
		return left == 0
	})
	if err == nil {
		c, err = fetch[models.Configuration](s.client, get(configurationNoun.path(c.value.ID.String())))
	}
	if err != nil {
		return err
	} else if tell(c.value.Name + ": " + tally(c.value.Nodes)); c.value.Nodes.Failed > 0 {
		return fmt.Errorf("%s has failed on %s; see `drover configuration nodes %[1]s`", c.value.Name, models.Count(c.value.Nodes.Failed, "node"))
	}
	return nil
}

// awaitModel tells of each step, and of an install's progress, until an active model is complete or has failed.
func awaitModel(s *session, a models.ActiveModel) error {
	tell := s.teller()
	got, err := poll(s, activeModelNoun.path(a.ID.String()), func(a models.ActiveModel) bool {
		line := strings.TrimSpace(fmt.Sprintf("%s: %s %s", a.NodeName, a.State, stepOf(a)))
		if detail := installShare(s, a); detail != "" {
			line += ": " + detail
		}
		tell(line)
		return a.State == models.ModelComplete || a.State == models.ModelFailed
	})
	if err == nil && got.value.State == models.ModelFailed {
		return fmt.Errorf("the model of %s has failed: %s", a.NodeName, got.value.Reason)
	}
	return err
}

// installShare says how much of an image is written, in tenths so that a log is not flooded, or else what the model waits for.
func installShare(s *session, a models.ActiveModel) string {
	if a.State == models.ModelRunning {
		// A node that never booted from the network is no machine.
		machine, _ := fetch[models.Machine](s.client, get(machineNoun.path(a.NodeID.String())))
		if i := machine.value.Install; i != nil && i.State == models.InstallWriting && i.Total > 0 {
			return fmt.Sprintf("%d%% of %s written", i.Done*10/i.Total*10, byteSize(i.Total))
		}
	}
	return a.Reason
}

// awaitInstalls follows the active model of each machine in turn, to the end of all.
func awaitInstalls(s *session, machines []models.Granted) error {
	var faults []error
	for i := 0; i < len(machines) && s.ctx.Err() == nil; i++ {
		node := machines[i].Node
		a, err := fetch[models.ActiveModelDetail](s.client, get(activeModelNoun.path(node.ID.String())))
		if err == nil && !slices.ContainsFunc(a.value.Model.Steps, func(step models.Step) bool { return step.Install != nil }) {
			err = fmt.Errorf("the model of %s installs nothing, so there is nothing to wait for", node.Name)
		} else if err == nil {
			err = awaitModel(s, a.value.ActiveModel)
		}
		faults = append(faults, err)
	}
	return errors.Join(append(faults, s.ctx.Err())...)
}
