package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/secrets"
)

var secretNoun = noun{"secret", "secrets", spec.PermitRead, spec.PermitAuthor}

func newSecretCommand() *cobra.Command {
	return secretNoun.command("Set the secrets that templates use",
		newSecretSetCommand(),
		listVerb(secretNoun, secrets.Schema, table[models.Secret]{"ID,NAME,VERSION,USED BY,UPDATED,DESCRIPTION", func(s models.Secret) []string {
			return []string{shortID(s.ID), s.Name, strconv.Itoa(s.Version), commas(s.UsedBy), clock(s.UpdatedAt), oneLine(s.Description)}
		}}),
		showVerb(secretNoun, "Show a secret, without its value", func(out *screen, s models.Secret) {
			out.grid(
				[]string{"Name:", s.Name},
				[]string{"ID:", s.ID.String()},
				[]string{"Description:", oneLine(s.Description)},
				[]string{"Version:", strconv.Itoa(s.Version)},
				[]string{"Used by:", commas(s.UsedBy)},
				[]string{"Updated:", clock(s.UpdatedAt) + ", by " + s.UpdatedBy},
			)
		}),
		deleteVerb(secretNoun, "A deleted secret loses all its values, and no revision that used it can be rolled back to."),
	)
}

func newSecretSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "set NAME [-f FILE]", Short: "Make a secret, or give it a new value",
		Long: "The value comes from FILE, else from standard input, or at a terminal from a prompt that does not show it.\n" +
			"A value of one line loses its final line break, unless --raw is given. One of several lines, such as a key, stays as it is.\n" +
			"A new value is rolled out by each configuration that uses the secret.",
		Example: "  drover secret set db-password\n  drover secret set tls-key -f server.key\n  openssl rand -hex 32 | drover secret set session-key",
		Args: func(cmd *cobra.Command, args []string) error {
			// The usual message would repeat what may be the value.
			if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
				return errors.New("give only the secret's name: a value on the command line could be seen by any user, so pipe it in, use -f FILE, or type it at the prompt")
			}
			return arguments(1, 1)(cmd, args)
		},
	}
	path := declareSpecFile(cmd)
	raw := cmd.Flags().Bool("raw", false, "keep a final line break")
	description := cmd.Flags().String("description", "", "`text` that says what it is for (default: as it is)")
	keep := cmd.Flags().Bool("keep-value", false, "change only the description")
	cmd.MarkFlagsMutuallyExclusive("file", "keep-value")
	save := declareSave(cmd, secretNoun)
	withWait(cmd, waitsForRollouts)
	_ = cmd.Flags().MarkHidden("diff") // it fails only for a flag that is not declared
	return clientCommand(cmd, spec.PermitAuthor, func(s *session, args []string) error {
		// This also finds a bad token before anything is typed.
		stored, err := fetch[models.Secret](s.client, get(secretNoun.path(args[0])))
		if refusal, ok := errors.AsType[*problem.Problem](err); err != nil && (*keep || !ok || refusal.Status != http.StatusNotFound) {
			return err
		}
		secret := spec.Secret{Description: stored.value.Description}
		if cmd.Flags().Changed("description") {
			secret.Description = *description
		}
		if !*keep {
			if secret.Value, err = readSecret(s, *path, *raw); err != nil {
				return err
			}
		}
		return unplaced(save.text(s, args[0], jsonOf(secret)))
	})
}

func readSecret(s *session, path string, raw bool) (_ string, err error) {
	var text []byte
	switch in, isFile := s.cmd.InOrStdin().(*os.File); {
	case path == "" && s.cmd.Flags().Changed("file"):
		err = errors.New("--file is empty")
	case path != "" && path != "-":
		_, text, err = readFile(s.cmd, path)
	case isFile && term.IsTerminal(int(in.Fd())):
		text, err = promptSecret(s, int(in.Fd()))
	default:
		_, text, err = readFile(s.cmd, "-")
	}
	if err != nil {
		return "", err
	}
	return secretIn(text, raw)
}

// secretIn returns the secret that a file or a prompt gave.
func secretIn(text []byte, raw bool) (string, error) {
	value := string(text)
	if !raw {
		value = spec.SecretText(value)
	}
	switch {
	case value == "":
		return "", errors.New("the value is empty, so nothing was changed")
	// JSON would replace such bytes unseen.
	case !utf8.ValidString(value):
		return "", errors.New("the value is not UTF-8 text: save it as that, or store binary data as base64")
	case len(value) > secrets.MaxValue:
		return "", fmt.Errorf("a value has at most %d bytes", secrets.MaxValue)
	}
	return value, nil
}

// promptSecret asks twice, which catches a slip, and a paste of several lines.
func promptSecret(s *session, terminal int) ([]byte, error) {
	typed, err := promptHidden(s, terminal, "Value (hidden): ", "The same again: ")
	if err != nil {
		return nil, err
	}
	if typed[0] != typed[1] {
		return nil, errors.New("the two differ, so nothing was changed; for a value of several lines, use -f FILE")
	}
	return []byte(typed[0]), nil
}

// promptHidden returns a line for each prompt, and shows none of them.
func promptHidden(s *session, terminal int, prompts ...string) (typed []string, _ error) {
	state, err := term.GetState(terminal)
	if err != nil {
		return nil, err
	}
	// Ctrl-C must not leave the terminal without its echo.
	defer func() { _ = term.Restore(terminal, state) }()
	for _, prompt := range prompts {
		fmt.Fprint(s.cmd.ErrOrStderr(), prompt)
		line, err := interruptible(s.ctx, func() ([]byte, error) { return term.ReadPassword(terminal) })
		if s.note(""); err != nil {
			return nil, errors.New("nothing was changed")
		}
		typed = append(typed, string(line))
	}
	return typed, nil
}
