package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/netboot"
)

var machineNoun = noun{"machine", "machines", spec.PermitRead, spec.PermitAuthor}

func newMachineCommand() *cobra.Command {
	declare, path := saveCommand(machineNoun, "It is the same as a document of the kind Node.")
	declare.Use, declare.Short = "declare NAME -f FILE", "Declare a machine by its serial or a MAC"
	save := declareSave(declare, machineNoun)
	undeclare := &cobra.Command{
		Use: "undeclare MACHINE", Short: "Take a declaration back, with its network and BMC", Args: arguments(1, 1),
		Long: "The node stays, unless its machine has never been seen.",
	}
	return machineNoun.command("See and declare the machines that boot from the network, and settle who they are",
		listVerb(machineNoun, netboot.Schema, table[models.Machine]{"ID,NAME,SERIAL,STAGE,LOCKED,TAGS,INSTALL", func(m models.Machine) []string {
			return []string{shortID(m.ID), m.Name, m.Serial, string(m.Stage), yesNo(m.Locked), commas(m.Tags), installState(m.Install)}
		}}),
		showVerb(machineNoun, "Show a machine, by its node or its serial, with its disks and its install", drawMachine),
		clientCommand(declare, spec.PermitAuthor, func(s *session, args []string) error { return save.file(s, args[0], *path) }),
		clientCommand(undeclare, spec.PermitAuthor, func(s *session, args []string) error {
			return deleteAndNote(s, machineNoun.path(args[0])+"/declaration", args[0]+" is no longer declared.")
		}),
		listCommand(&cobra.Command{Use: "conflicts", Short: "List the machines whose identity a person has to settle"}, spec.PermitRead, netboot.ConflictSchema,
			table[models.IdentityConflict]{"ID,SERIAL,UUID,MACS,MAY BE", conflictRow}, func([]string) string { return "/identity-conflicts" }),
		newSettleCommand(),
		clientCommand(&cobra.Command{Use: "dismiss CONFLICT", Short: "Forget a conflict until its machine boots again", Args: arguments(1, 1)}, spec.PermitOperate,
			func(s *session, args []string) error {
				return deleteAndNote(s, itemPath("identity-conflicts", args[0]), "Dismissed.")
			}),
	)
}

func deleteAndNote(s *session, path, note string) error {
	_, err := s.send(request{method: http.MethodDelete, path: path})
	if err == nil {
		s.note("%s", note)
	}
	return err
}

func installState(i *models.InstallProgress) string {
	switch {
	case i == nil:
		return ""
	case i.State == models.InstallWriting && i.Total > 0:
		return string(i.State) + ", " + portion(i.Done, i.Total)
	}
	return string(i.State)
}

func diskRow(d protocol.Disk) []string {
	holds := cmp.Or(d.Signature, "nothing")
	if d.Fault != "" {
		holds = "unknown: " + d.Fault
	}
	return []string{d.ID, d.Model, byteSize(d.Bytes), holds}
}

var diskTable = table[protocol.Disk]{"DISK,MODEL,SIZE,HOLDS", diskRow}

func drawMachine(out *screen, m models.Machine) {
	var install, grant string
	if m.Install != nil {
		install = strings.TrimSuffix(installState(m.Install)+": "+m.Install.Reason, ": ")
	}
	if len(m.Granted) > 0 {
		grant = fmt.Sprintf("may overwrite %s until %s, as %s allowed", commas(m.Granted), clockOr(m.GrantedUntil, ""), m.GrantedBy)
	}
	out.grid(
		[]string{"Name:", m.Name},
		[]string{"ID:", m.ID.String()},
		[]string{"Serial:", m.Serial},
		[]string{"UUID:", m.UUID},
		[]string{"MACs:", commas(m.MACs)},
		[]string{"Tags:", commas(m.Tags)},
		[]string{"Declared:", yesNo(m.Declared != nil)},
		[]string{"Stage:", string(m.Stage)},
		[]string{"Seen:", clockOr(m.SeenAt, "never")},
		[]string{"Power:", m.Power},
		[]string{"Locked:", yesNo(m.Locked)},
		[]string{"Host name:", m.Hostname},
		[]string{"Installed:", clockOr(m.InstalledAt, "")},
		[]string{"Install:", install},
		[]string{"Reinstall:", grant},
	)
	diskTable.section(out, m.Disks)
}

func conflictRow(c models.IdentityConflict) []string {
	var candidates []string
	for _, node := range c.Candidates {
		candidates = append(candidates, node.Name+" ("+node.Why+")")
	}
	return []string{shortID(c.ID), c.Serial, c.UUID, commas(c.MACs), strings.Join(candidates, "; ")}
}

func newSettleCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "settle CONFLICT --as NODE|--new", Short: "Say which node the machine of a conflict is", Args: arguments(1, 1)}
	var in api.Settlement
	cmd.Flags().StringVar(&in.Node, "as", "", "the `node` that it is, which takes its serial, UUID and MACs")
	cmd.Flags().BoolVar(&in.New, "new", false, "it is another machine, and gets a node of its own")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.MarkFlagsOneRequired("as", "new")
	cmd.MarkFlagsMutuallyExclusive("as", "new")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		if !*yes && !in.New {
			if err := s.confirm("Make this machine the node " + in.Node + ", in place of the one that it has?"); err != nil {
				return err
			}
		}
		return unplaced(present(s, withJSON(http.MethodPost, itemPath("identity-conflicts", args[0])+"/settle", in), drawMachine))
	})
}

func lockVerb(verb, method, short string) *cobra.Command {
	return clientCommand(&cobra.Command{Use: verb + " NODE", Short: short, Args: arguments(1, 1)}, spec.PermitOperate, func(s *session, args []string) error {
		return present(s, request{method: method, path: machineNoun.path(args[0]) + "/lock"}, func(out *screen, m models.Machine) { out.line("%s is %sed.", m.Name, verb) })
	})
}

func newNodePowerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "power NODE [status|on|off|soft|cycle|netboot]", Short: "Show or switch a machine's power, through its BMC", Args: arguments(1, 2),
		Long: "soft asks the system to shut down; off and cycle cut its power, and ask first. netboot has the next boot go to the network.",
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		word, err := spec.Choose(append(args, string(spec.PowerStatus))[1], spec.PowerStatus.Choices())
		command := spec.PowerCommand(word)
		if !*yes && (command == spec.PowerOff || command == spec.PowerCycle) {
			err = s.confirm("Cut the power of " + args[0] + "?")
		}
		if err != nil {
			return err
		}
		return present(s, withJSON(http.MethodPost, machineNoun.path(args[0])+"/power", api.PowerRequest{Command: command}),
			func(out *screen, p models.PowerState) { out.line("Power: %s", p.Power) })
	})
}
