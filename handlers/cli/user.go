package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
)

var (
	userNoun = noun{"user", "users", spec.PermitAdmin, spec.PermitAdmin}
	roleHelp = "ROLE is one of " + strings.Join(spec.RoleViewer.Choices(), ", ") + "; each includes the one before."
)

func newUserCommand() *cobra.Command {
	return userNoun.command("Invite people and give them roles; change your own password and tokens",
		listVerb(userNoun, auth.UserSchema, table[models.User]{"ID,NAME,ROLE,FROM GROUP,STATE,SIGNS IN BY,LAST SIGN-IN", func(u models.User) []string {
			return []string{shortID(u.ID), u.Name, string(u.Role), u.FromGroup, string(u.State), cmp.Or(u.Issuer, "password"), clockOr(u.SignedInAt, "never")}
		}}),
		showVerb(userNoun, "Show a user", drawUser),
		newInviteCommand(),
		clientCommand(&cobra.Command{
			Use: "grant USER ROLE", Short: "Give a user a role in this domain", Args: arguments(2, 2),
			Long: roleHelp + "\nThe user may belong to another domain.", Example: "  drover user grant ada operator --domain acme",
		}, spec.PermitAdmin, func(s *session, args []string) error {
			return present(s, withJSON(http.MethodPost, "/roles", spec.Grant{User: args[0], Role: spec.Role(args[1])}), drawUser)
		}),
		clientCommand(&cobra.Command{Use: "revoke USER", Short: "Take away a user's role in this domain, with their tokens here", Args: arguments(1, 1)},
			spec.PermitAdmin, func(s *session, args []string) error {
				_, err := s.send(request{method: http.MethodDelete, path: userNoun.path(args[0]) + "/role"})
				if err == nil {
					s.note("Revoked the role that %s was granted.", args[0])
				}
				return err
			}),
		clientCommand(&cobra.Command{
			Use: "reset USER", Short: "Print a link at which a user chooses a new password", Args: arguments(1, 1),
			Long: "Using the link ends the user's sessions and tokens. Until then, the present password works.",
		}, spec.PermitAdmin, func(s *session, args []string) error {
			return presentLink(s, request{method: http.MethodPost, path: userNoun.path(args[0]) + "/reset"})
		}),
		userSwitch("disable", "Shut a user out of every domain, and end their sessions and tokens"),
		userSwitch("enable", "Let a disabled user sign in again"),
		deleteVerb(userNoun, "A deleted user loses their roles, sessions and tokens; what they did stays on the timeline."),
		newPasswordCommand(),
		newOwnTokenCommand(),
	)
}

func newInviteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "invite NAME", Aliases: []string{"create"}, Short: "Make a user, and print the link at which they choose a password", Args: arguments(1, 1),
		Example: "  drover user invite ada --role author",
	}
	role := cmd.Flags().String("role", string(spec.RoleViewer), "the `role`: "+strings.Join(spec.RoleViewer.Choices(), ", "))
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		return presentLink(s, withJSON(http.MethodPost, "/users", spec.User{Name: args[0], Role: spec.Role(*role)}))
	})
}

func presentLink(s *session, r request) error {
	return present(s, r, func(out *screen, link models.PasswordLink) {
		s.note("Send this link to %s, and to nobody else. It works once, until %s.", link.User, clock(link.ExpiresAt))
		out.line("%s", link.URL)
	})
}

func userSwitch(verb, short string) *cobra.Command {
	return clientCommand(&cobra.Command{Use: verb + " USER", Short: short, Args: arguments(1, 1)}, spec.PermitAdmin, func(s *session, args []string) error {
		return present(s, request{method: http.MethodPost, path: userNoun.path(args[0]) + "/" + verb}, drawUser)
	})
}

func drawUser(out *screen, u models.User) {
	role := string(u.Role)
	if u.FromGroup != "" {
		role = fmt.Sprintf("%s, from the group %s", role, u.FromGroup)
	}
	out.grid(
		[]string{"Name:", u.Name},
		[]string{"ID:", u.ID.String()},
		[]string{"State:", string(u.State)},
		[]string{"Role:", role},
		[]string{"Other domains:", strconv.Itoa(u.OtherDomains)},
		[]string{"Signs in by:", cmp.Or(u.Issuer, "password")},
		[]string{"Last sign-in:", clockOr(u.SignedInAt, "never")},
		[]string{"Made:", clock(u.CreatedAt) + " by " + u.CreatedBy},
	)
}

func newGroupCommand() *cobra.Command {
	n := noun{"group", "groups", spec.PermitAdmin, spec.PermitAdmin}
	rows := table[models.GroupRole]{"ID,NAME,ROLE,MEMBERS", func(g models.GroupRole) []string {
		return []string{shortID(g.ID), g.Name, string(g.Role), strconv.Itoa(g.Members)}
	}}
	draw := func(out *screen, g models.GroupRole) { rows.draw(out, []models.GroupRole{g}) }
	return n.command("Give roles to the identity provider's groups",
		listVerb(n, auth.GroupSchema, rows),
		showVerb(n, "Show a group", draw),
		clientCommand(&cobra.Command{
			Use: "set GROUP ROLE", Short: "Give a group's members a role in this domain", Args: arguments(2, 2),
			Long: roleHelp + "\nSpell the group as the provider does, letter case included.", Example: "  drover group set platform-team author",
		}, spec.PermitAdmin, func(s *session, args []string) error {
			return present(s, withJSON(http.MethodPost, "/groups", spec.Group{Name: args[0], Role: spec.Role(args[1])}), draw)
		}),
		deleteVerb(n, "A deleted group's members lose its role at once."),
	)
}
