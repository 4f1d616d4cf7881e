package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"drover/models/spec"
)

var (
	// quotingFlags take a language in which quotes mean something.
	quotingFlags = []string{"filter", "search", "rule", "value"}
	// pathWords are what the help calls the value of a flag that takes a path.
	pathWords = []string{"dir", "file", "folder", "path"}
)

// settleFlags fills each flag that was not given from DROVER_<FLAG>, and checks those that name a path.
func settleFlags(cmd *cobra.Command, _ []string) error {
	var errs []error
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		name := "--" + f.Name
		if !f.Changed {
			name = "DROVER_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
			// A file of variables may have CRLF, and Docker passes its quotes on.
			value := strings.TrimSpace(os.Getenv(name))
			if !slices.Contains(quotingFlags, f.Name) {
				value = spec.Unquote(value)
			}
			if value == "" {
				return
			}
			if err := cmd.Flags().Set(f.Name, value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
		// It would make a folder called ~, which is dangerous to remove. Under sudo, whose home was meant is not clear.
		word, _ := pflag.UnquoteUsage(f)
		if slices.Contains(pathWords, strings.ToLower(word)) && strings.HasPrefix(f.Value.String()+"/", "~/") {
			errs = append(errs, fmt.Errorf("%s: no shell has replaced the ~ in %s: write the whole path", name, spec.Quote(f.Value.String())))
		}
	})
	return errors.Join(errs...)
}

// respelt is a flag whose text is put into the one spelling that pflag reads rightly.
type respelt struct {
	pflag.Value
	spell func(string) (string, error)
}

func (r respelt) Set(text string) error {
	text, err := r.spell(text)
	if err != nil {
		return err
	}
	return r.Value.Set(text)
}

// readAsTyped makes flags take what a form or a file does. Left to itself, pflag
// reads 010 as eight, refuses yes, and drops all but the first line of a list.
func readAsTyped(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		switch f.Value.Type() {
		case "int", "uint":
			signed := f.Value.Type() == "int"
			f.Value = respelt{f.Value, func(text string) (string, error) { return spellNumber(text, signed) }}
		case "bool":
			f.Value = respelt{f.Value, spellBool}
		case "stringSlice":
			// The help would show "[]" as a default.
			f.Value, f.DefValue = respelt{f.Value, spellList}, strings.Trim(f.DefValue, "[]")
		}
	})
	for _, sub := range cmd.Commands() {
		readAsTyped(sub)
	}
}

func spellNumber(text string, signed bool) (string, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	switch {
	case err != nil:
		return "", errors.New("it is not a whole number")
	case n < 0 && !signed:
		return "", errors.New("it cannot be negative")
	}
	return strconv.Itoa(n), nil
}

func spellBool(text string) (string, error) {
	on, err := spec.ParseBool(text)
	return strconv.FormatBool(on), err
}

func spellList(text string) (string, error) { return strings.Join(spec.SplitList(text), ","), nil }
