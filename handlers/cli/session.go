package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"drover/models/spec"
)

// session is one run of a command that calls the API.
type session struct {
	*client
	cmd    *cobra.Command
	format format
}

// clientCommand makes cmd one that calls the API, and completes its help.
func clientCommand(cmd *cobra.Command, needs spec.Permission, run func(s *session, args []string) error) *cobra.Command {
	var to connection
	s := &session{cmd: cmd}
	s.format.declare(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&to.url, "url", "", "the server's `URL` (default: from the data folder)")
	flags.StringVar(&to.token, "token", "", "an API `token`; DROVER_TOKEN keeps it out of the process list (default: from the data folder)")
	flags.StringVar(&to.data, "data", defaultServerData(), "the data `folder` of a server on this machine")
	flags.StringVar(&to.domain, "domain", "", "the `domain` to act in (default: the token's own)")

	cmd.Long = strings.TrimSpace(cmd.Short+".\n\n"+cmd.Long) + fmt.Sprintf("\n\nNeeds the %s permission. Exit status: 0 on success, 1 on failure.", needs)
	if cmd.Args == nil {
		cmd.Args = arguments(0, 0)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if s.client, err = to.open(cmd.Context()); err != nil {
			return err
		}
		return run(s, args)
	}
	return cmd
}

// many is no upper limit on arguments.
const many = -1

// arguments also refuses a blank one, which is what an unset shell variable gives.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; usage: %s", cmd.UseLine())
		case most != many && len(args) > most:
			return fmt.Errorf("%s is one argument too many; usage: %s", spec.Quote(args[most]), cmd.UseLine())
		case slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }):
			return fmt.Errorf("an argument is empty; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// present sends a request and prints the answer.
func present[T any](s *session, r request, draw func(*screen, T)) error {
	got, err := fetch[T](s.client, r)
	if err != nil {
		return err
	}
	return s.print(got, func(out *screen) { draw(out, got.value) })
}

func (s *session) print(value any, draw func(*screen)) error {
	return s.format.print(s.cmd.OutOrStdout(), value, draw)
}

// note tells a person something on standard error, where it is out of a script's way.
func (s *session) note(format string, args ...any) {
	fmt.Fprintln(s.cmd.ErrOrStderr(), inert(fmt.Sprintf(format, args...)))
}

// confirm asks a person at a terminal. It never reads an answer from a pipe, which may be a loop's input.
func (s *session) confirm(question string) error {
	in, ok := s.cmd.InOrStdin().(*os.File)
	if !ok || !term.IsTerminal(int(in.Fd())) {
		return fmt.Errorf("%s\nThere is no terminal to ask on: add --yes", question)
	}
	fmt.Fprint(s.cmd.ErrOrStderr(), inert(question), " [y/N] ")
	reply, err := interruptible(s.ctx, func() (string, error) { return bufio.NewReader(in).ReadString('\n') })
	if err != nil || !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(reply))) {
		return errors.New("nothing was changed")
	}
	return nil
}

// readFile returns a file, or standard input for "-", with its name for messages.
func readFile(cmd *cobra.Command, path string) (name string, text []byte, err error) {
	name, in := "stdin", cmd.InOrStdin()
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer f.Close()
		name, in = path, f
	}
	text, err = interruptible(cmd.Context(), func() ([]byte, error) { return io.ReadAll(io.LimitReader(in, spec.MaxFile+1)) })
	if len(text) > spec.MaxFile {
		return "", nil, fmt.Errorf("%s: the file is larger than %d MiB", name, spec.MaxFile>>20)
	}
	return name, text, err
}

// interruptible lets Ctrl-C end a read that takes no context.
func interruptible[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
