package cli

import (
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
)

func newPasswordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "password", Short: "Change your own password, which ends your sessions",
		Long: "At a terminal it asks, and shows nothing that you type. Otherwise it reads two lines: the present password, then the new one.",
		Args: func(_ *cobra.Command, args []string) error {
			// The usual message would repeat what may be a password.
			if len(args) > 0 {
				return errors.New("this takes no arguments, which any user could see; for someone else's password, use `drover user reset`")
			}
			return nil
		},
	}
	return clientCommand(cmd, spec.PermitRead, func(s *session, _ []string) error {
		change, err := readPasswords(s)
		if err == nil {
			_, err = s.send(withJSON(http.MethodPut, "/password", change))
		}
		if err == nil {
			s.note("Your password is changed.")
		}
		return unplaced(err)
	})
}

func readPasswords(s *session) (none spec.PasswordChange, _ error) {
	if in, ok := s.cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		typed, err := promptHidden(s, int(in.Fd()), "Present password: ", "New password: ", "The same again: ")
		if err != nil {
			return none, err
		} else if typed[1] != typed[2] {
			return none, errors.New("the two differ, so nothing was changed")
		}
		return spec.PasswordChange{Current: typed[0], New: typed[1]}, nil
	}
	name, text, err := readFile(s.cmd, "-")
	if err == nil {
		text, err = spec.Text(name, text)
	}
	if err != nil {
		return none, err
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	if len(lines) != 2 {
		return none, errors.New("standard input must have two lines: the present password, then the new one")
	}
	return spec.PasswordChange{Current: lines[0], New: lines[1]}, nil
}

func newOwnTokenCommand() *cobra.Command {
	n := noun{"token", "own-tokens", spec.PermitRead, spec.PermitRead}
	list := listVerb(n, auth.TokenSchema, tokenRows)
	list.Short = "List your tokens in this domain, and your sessions"

	create := &cobra.Command{
		Use: "create NAME", Short: "Make an API token of your own", Args: arguments(1, 1),
		Long: "It prints the secret, which cannot be shown again. The new token ends with the one that makes it.",
	}
	var token spec.Token
	create.Flags().TextVar(&token.Expires, "expires", spec.Duration(0), "the `time` that it lasts, such as 30d; 0 is for ever")
	permissions := create.Flags().StringSlice("permission", nil, "the `permissions`, out of your own (default read)")

	revoke := &cobra.Command{Use: "revoke TOKEN", Aliases: []string{"delete"}, Short: "Revoke one of your tokens or sessions", Args: arguments(1, 1)}
	return n.command("List, make and revoke your own API tokens", list,
		clientCommand(create, spec.PermitRead, func(s *session, args []string) error {
			token.Name = args[0]
			for _, p := range *permissions {
				token.Permissions = append(token.Permissions, spec.Permission(p))
			}
			return present(s, withJSON(http.MethodPost, "/own-tokens", token), func(out *screen, t models.IssuedToken) {
				s.note("Keep this token now. It cannot be shown again.")
				out.line("%s", t.Secret)
			})
		}),
		clientCommand(revoke, spec.PermitRead, func(s *session, args []string) error {
			_, err := s.send(request{method: http.MethodDelete, path: n.path(args[0])})
			if err == nil {
				s.note("Revoked %s.", args[0])
			}
			return err
		}),
	)
}
