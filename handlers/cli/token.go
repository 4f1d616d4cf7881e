package cli

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
)

var tokenNoun = noun{"token", "tokens", spec.PermitAdmin, spec.PermitAdmin}

var tokenRows = table[models.Token]{"ID,NAME,KIND,PERMISSIONS,TAGS,USES,EXPIRES,LAST USED,USER", func(t models.Token) []string {
	return []string{shortID(t.ID), t.Name, string(t.Kind), commas(t.Permissions), commas(t.Tags), uses(t), expiry(t), clockOr(t.LastUsedAt, "never"), t.User}
}}

func newTokenCommand() *cobra.Command {
	remove := deleteVerb(tokenNoun, "A deleted token stops working at once, with the sessions that came from it; nodes that joined with it stay.")
	remove.Aliases = []string{"revoke"}
	return tokenNoun.command("Make and revoke API tokens and join tokens",
		listVerb(tokenNoun, auth.TokenSchema, tokenRows),
		showVerb(tokenNoun, "Show a token, without its secret", drawToken),
		newTokenCreateCommand(),
		remove,
	)
}

func newTokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Make an API token or a join token", Args: arguments(1, 1),
		Long: "It prints the secret, which cannot be shown again, and nothing else on standard output.\n" +
			"With --installer that is instead the line that downloads the agent, checks it and installs its service.",
		Example: "  drover token create ci --permission author --expires '90 days'\n" +
			"  drover token create web --kind join --tag web --max-uses 20 --expires 1d --installer",
	}
	var token spec.Token
	flags := cmd.Flags()
	flags.StringVar((*string)(&token.Kind), "kind", string(spec.TokenAPI), "the `kind`: api or join")
	flags.TextVar(&token.Expires, "expires", spec.Duration(0), "the `time` that it lasts, such as 30d; 0 is for ever")
	permissions := flags.StringSlice("permission", nil, "the `permissions` of an API token: "+strings.Join(spec.PermitRead.Choices(), ", ")+" (default read)")
	flags.StringArrayVar(&token.Tags, "tag", nil, "`tags` that a join token gives to every node")
	flags.StringArrayVar(&token.AllowedTags, "allow-tag", nil, "`tags` that an agent may ask for when it joins; * allows any")
	flags.IntVar(&token.MaxUses, "max-uses", 0, "the `number` of nodes that a join token admits; 0 is no limit")
	installer := flags.Bool("installer", false, "make a join token, and print the line to run as root on a new machine")
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		token.Name = args[0]
		for _, p := range *permissions {
			token.Permissions = append(token.Permissions, spec.Permission(p))
		}
		if *installer {
			if flags.Changed("kind") && !strings.EqualFold(strings.TrimSpace(string(token.Kind)), string(spec.TokenJoin)) {
				return fmt.Errorf("--installer is for a join token, not for --kind %s", token.Kind)
			}
			token.Kind = spec.TokenJoin
		}
		return unplaced(present(s, withJSON(http.MethodPost, "/tokens", token), func(out *screen, t models.IssuedToken) {
			if *installer {
				s.note("Run this as root on each machine that is to join. It cannot be shown again.")
				out.line("%s", t.Command)
				return
			}
			s.note("Keep this token now. It cannot be shown again.")
			out.line("%s", t.Secret)
			if t.Command != "" {
				s.note("To join a machine with it, run as root: %s", t.Command)
			}
		}))
	})
}

func uses(t models.Token) string {
	switch {
	case t.Kind != spec.TokenJoin:
		return ""
	case t.MaxUses == 0:
		return strconv.Itoa(t.Uses)
	default:
		return fmt.Sprintf("%d/%d", t.Uses, t.MaxUses)
	}
}

func expiry(t models.Token) string {
	if t.Expired {
		return "expired"
	}
	return clockOr(t.ExpiresAt, "never")
}

func drawToken(out *screen, t models.Token) {
	rows := [][]string{{"Name:", t.Name}, {"ID:", t.ID.String()}, {"Kind:", string(t.Kind)}}
	if t.Kind == spec.TokenJoin {
		rows = append(rows, []string{"Tags:", commas(t.Tags)}, []string{"Allowed tags:", commas(t.AllowedTags)}, []string{"Uses:", uses(t)})
	} else {
		rows = append(rows, []string{"Permissions:", commas(t.Permissions)}, []string{"User:", t.User})
	}
	out.grid(append(rows,
		[]string{"Expires:", expiry(t)},
		[]string{"Last used:", clockOr(t.LastUsedAt, "never")},
		[]string{"Made:", clock(t.CreatedAt) + " by " + t.CreatedBy},
	)...)
}

func newLoginLinkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "login-link", Short: "Print a link that signs a browser in to the console",
		Long: fmt.Sprintf("The link works once, within %s, and gives the permissions of the token that asked for it.", spec.Duration(auth.LinkLife)),
	}
	return clientCommand(cmd, spec.PermitRead, func(s *session, _ []string) error {
		return present(s, request{method: http.MethodPost, path: "/login-links"}, func(out *screen, link models.LoginLink) { out.line("%s", link.URL) })
	})
}
