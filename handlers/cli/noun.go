package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/models/spec"
	"drover/services/query"
)

// noun is a kind of object, with a collection in the API and the verbs that all have.
type noun struct {
	name, plural string
	// reads and edits are the permissions that its verbs need.
	reads, edits spec.Permission
}

func (n noun) path(ref string) string { return itemPath(n.plural, ref) }

func (n noun) argument() string { return strings.ToUpper(n.name) }

// command returns the command that holds the noun's verbs.
func (n noun) command(short string, verbs ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: n.name, Aliases: []string{n.plural}, Short: short,
		// Left to cobra, a misspelt verb prints the help and exits with 0.
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			var names []string
			for _, verb := range cmd.Commands() {
				names = append(names, verb.Name())
			}
			return fmt.Errorf("%s has no verb %s: %s", n.name, spec.Quote(args[0]), spec.Suggest(args[0], names))
		},
	}
	cmd.AddCommand(verbs...)
	return cmd
}

func listVerb[T any](n noun, schema query.Schema, rows table[T]) *cobra.Command {
	return listCommand(&cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List " + n.plural}, n.reads, schema, rows,
		func([]string) string { return "/" + n.plural })
}

func (n noun) showCommand(short string) *cobra.Command {
	return &cobra.Command{Use: "show " + n.argument(), Short: short, Args: arguments(1, 1)}
}

func showVerb[T any](n noun, short string, draw func(*screen, T)) *cobra.Command {
	return clientCommand(n.showCommand(short), n.reads, func(s *session, args []string) error { return present(s, get(n.path(args[0])), draw) })
}

// deleteVerb finds every object before it asks, so that a slip in one name deletes nothing.
func deleteVerb(n noun, consequence string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete " + n.argument() + "...", Short: "Delete " + n.plural, Args: arguments(1, many),
		Long: consequence + "\nIt finds them all and asks first, then deletes them in turn and stops at the first refusal.",
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return clientCommand(cmd, n.edits, func(s *session, refs []string) error {
		objects, err := n.findAll(s, refs)
		if err != nil {
			return err
		}
		if !*yes {
			if err := s.confirm(consequence + " " + n.deleteQuestion(objects)); err != nil {
				return err
			}
		}
		for _, o := range objects {
			// By id where there is one: the name may have passed to another while the question stood.
			if _, err := s.send(request{method: http.MethodDelete, path: n.path(cmp.Or(o.ID, o.Name))}); err != nil {
				return err
			}
			s.note("Deleted %s %s.", n.name, o.Name)
		}
		return nil
	})
}

// object is what every noun's items have, though a tag's ID may be empty.
type object struct{ ID, Name string }

// findAll returns the objects that refs name, each once.
func (n noun) findAll(s *session, refs []string) (objects []object, err error) {
	for _, ref := range refs {
		found, err := fetch[object](s.client, get(n.path(ref)))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(objects, found.value) {
			objects = append(objects, found.value)
		}
	}
	return objects, nil
}

func (n noun) deleteQuestion(objects []object) string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.Name
	}
	return fmt.Sprintf("Delete %s %s?", n.name, strings.Join(names, ", "))
}
