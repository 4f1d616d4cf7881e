package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

var connectionNoun = noun{"connection", "connections", spec.PermitRead, spec.PermitAdmin}

func newConnectionCommand() *cobra.Command {
	n := connectionNoun
	return n.command("Say how Drover reaches container engines and clouds",
		listVerb(n, clusters.ConnectionSchema, table[models.Connection]{"ID,NAME,KIND,ENDPOINT,USED BY,DESCRIPTION", func(c models.Connection) []string {
			return []string{shortID(c.ID), c.Name, string(c.Spec.Kind), c.Spec.Endpoint, commas(c.UsedBy), oneLine(c.Spec.Description)}
		}}),
		showDefinitionVerb(n, "Show a connection, without its secret", func(out *screen, c models.Connection) {
			out.grid(
				[]string{"Name:", c.Name},
				[]string{"ID:", c.ID.String()},
				[]string{"Version:", strconv.Itoa(c.Version)},
				[]string{"Used by:", commas(c.UsedBy)},
				[]string{"Updated:", clock(c.UpdatedAt)},
			)
		}, func(c models.Connection) (any, string) { return withYAML(c.Spec) }),
		newConnectionCreateCommand(), newConnectionUpdateCommand(),
		saveVerb(n, "A secret that is left out, or reads "+spec.Hidden+", stays as it is."),
		deleteVerb(n, "A deleted connection loses its secret, and nothing behind it is touched."),
	)
}

// connectionFlags are the flags that each set one field of a connection. The name --domain is taken.
var connectionFlags = []struct {
	name, help string
	field      func(*spec.Connection) *string
}{
	{"kind", "the `kind`: " + strings.Join(spec.ConnectDocker.Choices(), " or "), func(c *spec.Connection) *string { return (*string)(&c.Kind) }},
	{"endpoint", "the `URL` of the engine, or of the cloud's identity service", func(c *spec.Connection) *string { return &c.Endpoint }},
	{"secret-file", "a `file`, or - for standard input, with an engine's client certificate and key, or a cloud's password", func(c *spec.Connection) *string { return &c.Secret }},
	{"ca-file", "a PEM `file` with an authority to trust in place of the system's", func(c *spec.Connection) *string { return &c.CA }},
	{"server-url", "the `URL` at which its machines reach Drover, if not the usual one", func(c *spec.Connection) *string { return &c.ServerURL }},
	{"user", "a cloud's `user`", func(c *spec.Connection) *string { return &c.User }},
	{"project", "a cloud's `project`", func(c *spec.Connection) *string { return &c.Project }},
	{"cloud-domain", "the `domain` of that user and project", func(c *spec.Connection) *string { return &c.Domain }},
	{"application-credential", "the `id` of an application credential, in place of those three", func(c *spec.Connection) *string { return &c.ApplicationCredential }},
	{"region", "a cloud's `region`", func(c *spec.Connection) *string { return &c.Region }},
	{"description", "`text` that says what it is for", func(c *spec.Connection) *string { return &c.Description }},
}

func declareConnection(cmd *cobra.Command) (names []string) {
	for _, f := range connectionFlags {
		cmd.Flags().String(f.name, "", f.help)
		names = append(names, f.name)
	}
	refuseBlank(cmd, "secret-file")
	return names
}

// editConnection lays the flags that were given over a connection.
func editConnection(s *session, c *spec.Connection) (err error) {
	for _, f := range connectionFlags {
		flag := s.cmd.Flags().Lookup(f.name)
		if !flag.Changed {
			continue
		}
		value := flag.Value.String()
		if strings.HasSuffix(f.name, "-file") && value != "" {
			if value, err = readSecret(s, value, false); err != nil {
				return err
			}
		}
		*f.field(c) = value
	}
	return nil
}

func newConnectionCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME --kind KIND --endpoint URL", Short: "Make a connection", Args: arguments(1, 1),
		Long: "The secret is never an argument. At a terminal, --secret-file - prompts for it.",
		Example: "  drover connection create local --kind docker --endpoint unix:///var/run/docker.sock\n" +
			"  drover connection create cloud --kind openstack --endpoint https://keystone.example.com:5000/v3 --user drover --project web --secret-file -",
	}
	declareConnection(cmd)
	require(cmd, "kind", "endpoint")
	p := declarePreview(cmd)
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		var in spec.Connection
		if err := editConnection(s, &in); err != nil {
			return err
		}
		return p.create(s, connectionNoun, args[0], in)
	})
}

func newConnectionUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update CONNECTION", Short: "Change some of a connection's settings", Args: arguments(1, 1),
		Long:    "The others stay. A new endpoint needs the secret again.",
		Example: "  drover connection update cloud --secret-file -",
	}
	cmd.MarkFlagsOneRequired(declareConnection(cmd)...)
	save := declareSave(cmd, connectionNoun)
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		stored, err := fetch[models.Connection](s.client, get(connectionNoun.path(args[0])))
		if err != nil {
			return err
		}
		if err := editConnection(s, &stored.value.Spec); err != nil {
			return err
		}
		return unplaced(save.text(s, stored.value.ID.String(), jsonOf(stored.value.Spec)))
	})
}
