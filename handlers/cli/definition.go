package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
)

// preview holds the flags of the commands that save definitions.
type preview struct{ dryRun, diff bool }

func declarePreview(cmd *cobra.Command) *preview {
	p := &preview{}
	cmd.Flags().BoolVar(&p.dryRun, "dry-run", false, "show the diffs and the nodes that they would reach, and change nothing")
	cmd.Flags().BoolVar(&p.diff, "diff", false, "show the diffs when saving too")
	return p
}

func (p *preview) query() url.Values { return url.Values{"dry_run": {strconv.FormatBool(p.dryRun)}} }

func (p *preview) draw(out *screen, changes []models.Change) {
	counts := map[models.Effect]int{}
	for _, c := range changes {
		counts[c.Action]++
		out.line("%-9s  %s %s%s%s", c.Action, c.Kind, c.Name, reach("reaches", c.Reaches), reach("leaves", c.Leaves))
		for _, warning := range c.Warnings {
			out.line("    Warning: %s", warning)
		}
		if p.dryRun || p.diff {
			out.block("    ", c.Diff)
		}
	}
	if len(changes) > 1 {
		summary := fmt.Sprintf("%d created, %d updated, %d unchanged", counts[models.Created], counts[models.Updated], counts[models.Unchanged])
		if counts[models.Deleted] > 0 {
			summary += fmt.Sprintf(", %d deleted", counts[models.Deleted])
		}
		out.line("%s.", summary)
	}
	if p.dryRun {
		out.line("This was a dry run: nothing was changed.")
	}
}

func (p *preview) drawOne(out *screen, c models.Change) { p.draw(out, []models.Change{c}) }

func reach(verb string, r models.Reach) string {
	if r.Total == 0 {
		return ""
	}
	return ", " + verb + " " + someNodes(r)
}

// someNodes counts nodes and names the first few.
func someNodes(r models.Reach) string {
	const few = 5
	var names []string
	for _, node := range r.Nodes[:min(few, len(r.Nodes))] {
		names = append(names, node.Name)
	}
	if r.Total > len(names) {
		names = append(names, "…")
	}
	return fmt.Sprintf("%s (%s)", models.Count(r.Total, "node"), strings.Join(names, ", "))
}

func saveVerb(n noun, more string) *cobra.Command {
	cmd, path := saveCommand(n, more)
	save := declareSave(cmd, n)
	return clientCommand(cmd, n.edits, func(s *session, args []string) error { return save.file(s, args[0], *path) })
}

func saveCommand(n noun, more string) (cmd *cobra.Command, path *string) {
	cmd = &cobra.Command{
		Use: "save NAME -f FILE", Short: "Make or replace a " + n.name + " from a file", Args: arguments(1, 1),
		Long: "FILE holds what a fleet file has under spec, in YAML or JSON. Saving the same again changes nothing.\n" + more,
	}
	path = declareSpecFile(cmd)
	_ = cmd.MarkFlagRequired("file") // it fails only for a flag that is not declared
	return cmd, path
}

func declareSpecFile(cmd *cobra.Command) *string {
	return cmd.Flags().StringP("file", "f", "", "the `file`, or - for standard input")
}

// saving holds the flags of a command that saves one definition.
type saving struct {
	noun
	base *uint
	*preview
	// send, if set, takes the place of sending the request and printing its change.
	send func(*session, request) error
}

func declareSave(cmd *cobra.Command, n noun) saving {
	base := cmd.Flags().Uint("if-version", 0, "refuse unless this `number` is still its version or revision; 0 refuses unless it is new")
	return saving{noun: n, base: base, preview: declarePreview(cmd)}
}

func (v saving) file(s *session, name, path string) error {
	file, text, err := readFile(s.cmd, path)
	if err != nil {
		return err
	}
	// The server says what is wrong with the syntax.
	if documents, _ := spec.Parse(file, text); len(documents) == 1 {
		if found, err := includeBeside(documents[0], path); err != nil {
			return err
		} else if found {
			return unplaced(v.document(s, name, documents[0]))
		}
	}
	return inFile(file, v.text(s, name, text))
}

// document saves one whose files have been put in, so that its lines are no longer those that were typed.
func (v saving) document(s *session, name string, document spec.Document) error {
	text, err := document.MarshalJSON()
	if err != nil {
		return err
	}
	return v.text(s, name, text)
}

func (v saving) text(s *session, name string, body []byte) error {
	save := request{method: http.MethodPut, path: v.path(name), query: v.query(), body: body}
	if s.cmd.Flags().Changed("if-version") {
		save.query.Set("if_version", fmt.Sprint(*v.base))
	}
	if s.previewing() {
		return previewOnNodes(s, save)
	} else if v.send != nil {
		return v.send(s, save)
	}
	return presentThen(s, save, v.drawOne, awaitChange)
}

// create makes a definition from flags, under a name that must be free.
func (p *preview) create(s *session, n noun, name string, body any) error {
	r := withJSON(http.MethodPost, "/"+n.plural, named{name, body})
	r.query = p.query()
	return unplaced(present(s, r, p.drawOne))
}

// named is the body that makes a definition.
type named struct {
	Name string `json:"name"`
	Spec any    `json:"spec"`
}

// unplaced drops the lines from the faults of a body that was made from flags.
func unplaced(err error) error {
	refusal, ok := errors.AsType[*problem.Problem](err)
	if !ok || len(refusal.Errors) == 0 {
		return err
	}
	for i := range refusal.Errors {
		refusal.Errors[i].Line = 0
	}
	return refusal.Errors
}

// inFile names the file in the faults of a body that was sent without its name.
func inFile(file string, err error) error {
	refusal, ok := errors.AsType[*problem.Problem](err)
	if !ok || len(refusal.Errors) == 0 {
		return err
	}
	if slices.ContainsFunc(refusal.Errors, func(f spec.FieldError) bool { return strings.EqualFold(f.Path, "kind") }) {
		return fmt.Errorf("%s has a kind, so it is a fleet file: use `drover apply -f`", file)
	}
	for i, fault := range refusal.Errors {
		if fault.Line > 0 || fault.Path == "" {
			refusal.Errors[i].File = file
		}
	}
	return refusal.Errors
}

// showDefinitionVerb is showVerb with --spec, which prints what save reads.
func showDefinitionVerb[T any](n noun, short string, draw func(*screen, T), specOf func(T) (value any, text string)) *cobra.Command {
	cmd := n.showCommand(short)
	only := declareSpecOnly(cmd)
	return clientCommand(cmd, n.reads, func(s *session, args []string) error {
		got, err := fetch[T](s.client, get(n.path(args[0])))
		if err != nil {
			return err
		}
		value, text := specOf(got.value)
		if *only {
			return s.printSpec(value, text)
		}
		return s.print(got, func(out *screen) {
			draw(out, got.value)
			out.line("")
			out.block("", text)
		})
	})
}

func declareSpecOnly(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("spec", false, "print only the spec, as save reads it")
}

// withYAML returns a spec with its text.
func withYAML(value any) (any, string) {
	text, _ := spec.YAML(value) // it has just been read from JSON
	return value, string(text)
}

func (s *session) printSpec(value any, text string) error {
	if s.format != asTable {
		return s.print(value, nil)
	}
	// It must read back exactly, and YAML allows no control characters.
	_, err := fmt.Fprint(s.cmd.OutOrStdout(), text)
	return err
}
