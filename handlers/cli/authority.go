package cli

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

func newAuthorityCommand() *cobra.Command {
	stage := func(verb, short, long string) *cobra.Command {
		return clientCommand(&cobra.Command{Use: verb, Short: short, Long: long}, spec.PermitSystem, func(s *session, _ []string) error {
			return present(s, request{method: http.MethodPost, path: "/authority/" + verb}, drawAuthority)
		})
	}
	return noun{name: "authority", plural: "ca"}.command("Show and rotate the certificate authority",
		newAuthorityShowCommand(),
		stage("begin", "Make the next authority, and tell every agent of it", "The present one goes on signing until `drover authority finish`."),
		newAuthorityFinishCommand(),
		stage("abort", "Destroy the next authority, and keep the present one", "Tokens that were made meanwhile keep working."),
	)
}

func newAuthorityShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show", Short: "Show the authority, and who does not know the next one yet"}
	asPEM := cmd.Flags().Bool("pem", false, "print only the certificates to trust, as ca.pem has them")
	return clientCommand(cmd, spec.PermitSystem, func(s *session, _ []string) error {
		if *asPEM {
			return present(s, get("/authority"), func(out *screen, a models.Authority) { out.block("", a.Certificates) })
		}
		return present(s, get("/authority"), drawAuthority)
	})
}

func newAuthorityFinishCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "finish", Short: "Switch every server to the next authority",
		Long: "It is refused while any node does not know the next authority. The present one's key is destroyed.",
	}
	var in spec.AuthoritySwitch
	cmd.Flags().BoolVar(&in.Force, "force", false, "lock out the nodes that do not know it")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return clientCommand(cmd, spec.PermitSystem, func(s *session, _ []string) error {
		now, err := fetch[models.Authority](s.client, get("/authority"))
		if err != nil {
			return err
		}
		r := now.value.Rotation
		if r == nil {
			return errors.New("the authority is not being rotated: start with `drover authority begin`")
		}
		question := fmt.Sprintf("Switch to the next authority? %s from before the rotation will need a new ending.", models.Count(r.TokensBehind, "token"))
		if r.Obstacle() != "" {
			question += " It locks out " + r.Obstacle() + "."
		}
		// Without force the server refuses, and there is nothing to ask.
		if !*yes && (in.Force || r.Obstacle() == "") {
			if err := s.confirm(question); err != nil {
				return err
			}
		}
		if err := present(s, withJSON(http.MethodPost, "/authority/finish", in), drawAuthority); err != nil {
			return err
		}
		s.note("Make a backup now: agents no longer trust the authority in older ones.")
		return nil
	})
}

func drawAuthority(out *screen, a models.Authority) {
	rows := [][]string{{"Fingerprint:", a.Fingerprint}, {"Expires:", clock(a.ExpiresAt)}, {"Tokens end in:", "." + a.TokenEnding}}
	r := a.Rotation
	if r == nil {
		out.grid(rows...)
		return
	}
	ready := "yes"
	if r.Obstacle() != "" {
		ready = "no, it would lock out " + r.Obstacle()
	}
	out.grid(append(rows, []string{"Next:", r.Fingerprint}, []string{"Begun:", clock(r.BegunAt) + ", by " + r.BegunBy},
		[]string{"Ready to finish:", ready}, []string{"Older tokens:", fmt.Sprint(r.TokensBehind)})...)
	table[models.NodeBehind]{"NODE BEHIND,DOMAIN,WHY", func(n models.NodeBehind) []string { return []string{n.Name, n.Domain, n.Reason} }}.section(out, r.Nodes)
	table[models.TokenBehind]{"OLDER TOKEN,DOMAIN,KIND,LAST USED", func(t models.TokenBehind) []string {
		return []string{t.Name, t.Domain, string(t.Kind), clockOr(t.LastUsedAt, "never")}
	}}.section(out, r.Tokens)
}
