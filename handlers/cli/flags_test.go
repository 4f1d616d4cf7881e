package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// flagsRead returns what a command with a flag of each kind reads from its arguments and the environment.
func flagsRead(args ...string) string {
	cmd := &cobra.Command{SilenceErrors: true, SilenceUsage: true, PersistentPreRunE: settleFlags, Run: func(*cobra.Command, []string) {}}
	flags := cmd.Flags()
	yes, limit, tags := flags.Bool("yes", false, ""), flags.Uint("limit", 0, ""), flags.StringSlice("tag", nil, "")
	data, filter := flags.String("data", "", "a `folder`"), flags.String("filter", "", "")
	readAsTyped(cmd)
	cmd.SetArgs(append([]string{}, args...))
	if err := cmd.Execute(); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%v %d %q <%s> <%s>", *yes, *limit, *tags, *data, *filter)
}

func TestFlagsAndVariablesAreReadAsTyped(t *testing.T) {
	for _, c := range []struct{ flag, text, want string }{
		{"yes", "Yes\r", "true 0"},
		{"yes", "off", "false 0"},
		{"yes", "perhaps", `"perhaps" is not true or false`},
		{"limit", " 010", "false 10 "},
		{"limit", "-1", "cannot be negative"},
		{"limit", "1,000", "not a whole number"},
		{"tag", "a\r\nb; c,\n\nd\n", `["a" "b" "c" "d"]`},
		{"data", "~/drover", "write the whole path"},
		{"data", "~drover", "<~drover>"},
		{"filter", `"a*"`, `<"a*">`},
	} {
		t.Run(c.flag, func(t *testing.T) {
			if got := flagsRead("--" + c.flag + "=" + c.text); !strings.Contains(got, c.want) {
				t.Errorf("the flag %q gives %s, want %s", c.text, got, c.want)
			}
			t.Setenv("DROVER_"+strings.ToUpper(c.flag), c.text)
			if got := flagsRead(); !strings.Contains(got, c.want) {
				t.Errorf("the variable %q gives %s, want %s", c.text, got, c.want)
			}
		})
	}
	t.Setenv("DROVER_DATA", "\"/srv/my data\"\r")
	t.Setenv("DROVER_LIMIT", "\r")
	if got, want := flagsRead("--yes"), "true 0 [] </srv/my data> <>"; got != want {
		t.Errorf("variables from a file give %s, want %s", got, want)
	}
}

func TestASecretFileIsReadAsSaved(t *testing.T) {
	const template = `States: [{ResourceType: File, Properties: {DestinationPath: /out, Contents: "<{{ secret.word }}>"}}]`
	for saved, want := range map[string]string{
		"\ufeffopen \r\n \r\n":      "<open >",
		"one\ntwo\n":                "<one\ntwo\n>",
		"\xff\xfeo\x00\r\x00\n\x00": "--secret word: the value is not UTF-8",
		"\n":                        "--secret word: the value is empty",
	} {
		root, file := t.TempDir(), filepath.Join(t.TempDir(), "word")
		if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		_, got := runState(template, "apply", "-", "--root", root, "--secret", "word=@"+file)
		if written, err := os.ReadFile(filepath.Join(root, "out")); err == nil {
			got = string(written)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %q, want %q", saved, got, want)
		}
	}
}
