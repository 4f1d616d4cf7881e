package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/backup"
)

var (
	findingTable = table[models.Finding]{"KIND,DOMAIN,OF,NAME,CONFIGURATION,DETAIL", func(f models.Finding) []string {
		return []string{string(f.Kind), f.Domain, f.Noun, f.Name, f.Configuration, f.Detail}
	}}
	strangerTable = table[models.Stranger]{"ID,STRANGER,DOMAIN,ADDRESS,SEEN,DETAIL", func(s models.Stranger) []string {
		return []string{shortID(s.ID), s.Name, s.Domain, s.Address, clock(s.SeenAt), s.Story()}
	}}
)

// review is a restore's whole review, which takes the API three calls.
type review struct {
	models.Review
	Findings     []models.Finding  `json:"findings"`
	StrangerList []models.Stranger `json:"stranger_list"`
}

// readReview reads the digest first, so that it stands for nothing that was not shown.
func readReview(s *session, filters url.Values) (r review, err error) {
	summary, err := fetch[models.Review](s.client, get("/review"))
	if err != nil {
		return r, err
	}
	findings, err := collect[models.Finding](s.client, "/review/findings", filters, 0)
	if err != nil {
		return r, err
	}
	strangers, err := collect[models.Stranger](s.client, "/strangers", url.Values{}, 0)
	return review{summary.value, values(findings.Items), values(strangers.Items)}, err
}

func backupRow(b *models.Backup) []string {
	switch {
	case b == nil:
		return []string{"Last backup:", "never"}
	case b.File == "":
		return []string{"Last backup:", clock(b.MadeAt)}
	}
	return []string{"Last backup:", fmt.Sprintf("%s, %s in %s on %s", clock(b.MadeAt), byteSize(b.Bytes), b.File, b.Host)}
}

func (r review) draw(out *screen) {
	if r.Restore == nil {
		out.grid(backupRow(r.Backup), []string{"Restored:", "never"})
		return
	}
	rows := [][]string{{"Restored:", fmt.Sprintf("%s, from a backup of %s; epoch %d", clock(r.Restore.RestoredAt), clock(r.Restore.BackupAt), r.Epoch)}}
	if r.Reviewing() {
		rows = append(rows, []string{"Nodes:", fmt.Sprintf("%d would change, %d alike, %d unheard, %s", r.Changing, r.Alike, r.Unheard, models.Count(r.Strangers, "stranger"))})
	}
	out.grid(rows...)
	findingTable.section(out, r.Findings)
	strangerTable.section(out, r.StrangerList)
}

func newReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "review", Short: "Show how the fleet differs from a restored database",
		Long: "Lists, for every domain, what resuming would change on each node, the work that the restore stopped,\n" +
			"the nodes that have not connected, and the agents that the backup does not know.",
	}
	chosen := declareFilters(cmd, backup.FindingSchema)
	return clientCommand(cmd, spec.PermitSystem, func(s *session, _ []string) error {
		r, err := readReview(s, chosen.query())
		if err != nil {
			return err
		}
		return s.print(r, r.draw)
	})
}

func newResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "resume", Short: "End a freeze, and send nodes what has changed meanwhile",
		Long: "After a restore it shows the review first, and asks.",
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "after a restore, do not ask")
	return clientCommand(cmd, spec.PermitSystem, func(s *session, _ []string) error {
		r, err := readReview(s, url.Values{})
		if err != nil {
			return err
		}
		resume := request{method: http.MethodDelete, path: "/freeze"}
		if r.Digest != "" {
			resume.query = url.Values{"seen": {r.Digest}}
			if err := asTable.print(s.cmd.ErrOrStderr(), r, r.draw); err != nil {
				return err
			}
			if s.note(""); !*yes {
				if err := s.confirm(r.Consequence() + " Resume?"); err != nil {
					return err
				}
			}
		}
		return present(s, resume, drawFreeze)
	})
}

var strangerNoun = noun{"stranger", "strangers", spec.PermitSystem, spec.PermitSystem}

func newStrangerCommand() *cobra.Command {
	return strangerNoun.command("Admit or dismiss the agents that a restore has forgotten",
		listVerb(strangerNoun, backup.StrangerSchema, strangerTable), newAdmitCommand(), newDismissCommand())
}

// strangersNamed returns the strangers that the arguments name, or with all, every one.
func strangersNamed(s *session, args []string, all bool) ([]string, error) {
	if all == (len(args) > 0) {
		return nil, errors.New("name some strangers, or give --all")
	} else if !all {
		return args, nil
	}
	page, err := collect[models.Stranger](s.client, "/strangers", url.Values{}, 0)
	for _, one := range values(page.Items) {
		args = append(args, one.ID.String())
	}
	return args, err
}

// acceptLateAdmission returns the query that admits strangers, and asks first if no review would hold them back.
func acceptLateAdmission(s *session, strangers int, yes bool) (url.Values, error) {
	safety, err := fetch[models.Safety](s.client, get("/backup"))
	if err != nil || safety.value.Reviewing() {
		return nil, err
	}
	if !yes {
		err = s.confirm(models.LateAdmission + " Admit " + models.Count(strangers, "stranger") + "?")
	}
	return url.Values{models.Unreviewed: {"true"}}, err
}

func newAdmitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "admit [STRANGER...]", Short: "Let strangers in as the nodes that they were", Args: arguments(0, many),
		Long: "A node that the backup lacks is made with no tags. Admit before you resume, and `drover review` shows what would change.\n" +
			"After the resume it asks, since the machine then gets what the database has at once.",
	}
	all, yes := cmd.Flags().Bool("all", false, "admit every stranger"), cmd.Flags().BoolP("yes", "y", false, "after the resume, do not ask")
	return clientCommand(cmd, spec.PermitSystem, func(s *session, args []string) error {
		refs, err := strangersNamed(s, args, *all)
		var accepted url.Values
		if err == nil && len(refs) > 0 {
			accepted, err = acceptLateAdmission(s, len(refs), *yes)
		}
		if err != nil {
			return err
		}
		admitted := []models.Stranger{}
		for i := 0; i < len(refs) && err == nil; i++ {
			var got answer[models.Stranger]
			if got, err = fetch[models.Stranger](s.client, request{method: http.MethodPost, path: strangerNoun.path(refs[i]) + "/admit", query: accepted}); err == nil {
				admitted = append(admitted, got.value)
			}
		}
		return errors.Join(s.print(admitted, func(out *screen) {
			for _, one := range admitted {
				out.line("Admitted %s.", one.Name)
			}
		}), err)
	})
}

func newDismissCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "dismiss [STRANGER...]", Short: "Tell strangers that they are deleted", Args: arguments(0, many),
		Long: "Their agents then enforce nothing, and leave the machines as they are.",
	}
	all, yes := cmd.Flags().Bool("all", false, "dismiss every stranger"), cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return clientCommand(cmd, spec.PermitSystem, func(s *session, args []string) error {
		refs, err := strangersNamed(s, args, *all)
		if err == nil && !*yes && len(refs) > 0 {
			err = s.confirm("Dismiss " + models.Count(len(refs), "stranger") + "? Each would have to enrol again.")
		}
		for i := 0; i < len(refs) && err == nil; i++ {
			_, err = s.send(request{method: http.MethodDelete, path: strangerNoun.path(refs[i])})
		}
		return err
	})
}
