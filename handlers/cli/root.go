// Package cli is the command tree.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// Run runs the command that args name and returns its exit status.
func Run(args []string, servers Servers) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop; a second one is not caught.
	context.AfterFunc(ctx, stop)

	root := Commands(servers)
	// Only a shell asks, and every other command would start slower for it.
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		addCompletion(root)
	}
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	default:
		var message screen
		message.block("drover: ", err.Error())
		_, _ = message.text.WriteTo(root.ErrOrStderr())
		return 1
	}
}

// Commands returns the whole tree.
func Commands(servers Servers) *cobra.Command {
	root := newRoot()
	addGroup(root, "Servers", newServeCommand(servers.Serve), newDemoCommand(servers.Demo),
		newBackupCommand(servers.Backup), newRestoreCommand(servers.Restore), newReviewCommand(), newStrangerCommand(), newMasterKeyCommand(servers.RotateKey))
	readAsTyped(root)
	return root
}

// exitStatus ends a command that has already said all that it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "drover",
		Short: "Keep machines in their declared state",
		Long: "Drover keeps machines in their declared state.\n\n" +
			"Commands that call a server use DROVER_URL and DROVER_TOKEN, or else the data folder of one on this machine.\n" +
			"They take an object's name, its id, or eight or more of the id's first digits.\n" +
			"Every flag can also be set in the environment: --database-url is DROVER_DATABASE_URL.",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: settleFlags,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	addGroup(root, "The fleet", newStatusCommand(), newApplyCommand(), newValidateCommand(), newExportCommand(), newSchemaCommand(), newFindCommand(), newInventoryCommand(), newLogsCommand(),
		newLoginLinkCommand(), newFreezeCommand(), newResumeCommand())
	addGroup(root, "Objects", newNodeCommand(), newTagCommand(), newTemplateCommand(), newConfigurationCommand(),
		newSecretCommand(), newAssignmentCommand(), newReportCommand(), newTokenCommand(), newDomainCommand())
	addGroup(root, "People", newUserCommand(), newGroupCommand(), newAuditCommand())
	addGroup(root, "Trust", newAuthorityCommand())
	addGroup(root, "Operations", newOperationCommand())
	addGroup(root, "Machines", newConnectionCommand(), newProfileCommand(), newClusterCommand(), newActionCommand())
	addGroup(root, "Provisioning", newMachineCommand(), newImageCommand(), newModelCommand(), newPolicyCommand(), newActiveModelCommand(), newHanlonCommand())
	addGroup(root, "Plugins", newSupervisorCommand(), newPluginCommand())
	addGroup(root, "Alerts", newReceiverCommand(), newDeliveryCommand())
	addGroup(root, "Other programs", newAnsibleCommand(), newTargetsCommand(), newMetricsCommand())
	addGroup(root, "On a node", newAgentCommand(), newStateCommand())
	root.AddCommand(newDemoPluginCommand(), newVersionCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
