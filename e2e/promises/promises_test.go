package promises

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryReleasesPromisesAreKept(t *testing.T) {
	releases := must(filepath.Glob("../testdata/releases/[0-9]*"))
	if len(releases) == 0 {
		t.Fatal("no release is kept")
	}
	for _, dir := range releases {
		kept := func(name string) List { return parse(string(must(os.ReadFile(filepath.Join(dir, name))))) }
		for name, breaks := range map[string][]string{
			apiFile:        apiBreaks(t, must(os.ReadFile(filepath.Join(dir, apiFile))), ofAPI()),
			protocolFile:   kept(protocolFile).brokenBy(must(ofProtocol("../.."))),
			commandsFile:   kept(commandsFile).brokenBy(ofCommands()),
			migrationsFile: migrationBreaks(kept(migrationsFile), must(ofMigrations())),
		} {
			if len(breaks) > 0 {
				t.Errorf("this breaks %s of %s (see docs/upgrading.md):\n%s", name, filepath.Base(dir), strings.Join(breaks, "\n"))
			}
		}
	}
}

func wantBreaks(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChangesToAMessageAreJudged(t *testing.T) {
	type kind string
	of := func(body any, words ...string) List {
		w := wire{List{}, map[string][]string{"promises.kind": words}}
		w.add("m", reflect.TypeOf(body), false)
		return parse(w.String())
	}
	type item struct {
		Seq int64 `json:"seq"`
	}
	type message struct {
		Kind  kind   `json:"kind"`
		Note  string `json:"note,omitempty"`
		Items []item `json:"items"`
	}
	released := of(message{}, "run", "stop")
	wantBreaks(t, released.brokenBy(of(struct {
		message
		More *item `json:"more,omitempty"`
	}{}, "run", "stop", "wait")))
	wantBreaks(t, released.brokenBy(of(message{}, "run", "halt")), "m kind stop is gone")
	wantBreaks(t, released.brokenBy(of(struct {
		message
		More int `json:"more"`
	}{}, "run", "stop")), "m more is newly required")
	wantBreaks(t, released.brokenBy(of(struct {
		Note  string `json:"note"`
		Items []struct {
			Seq string `json:"seq"`
		} `json:"items"`
	}{})), "m items * seq was int64, and is now string", "m kind is gone", "m note is newly required")
}

func TestTheProtocolsListReachesRoutesAndValues(t *testing.T) {
	l := must(ofProtocol("../.."))
	for _, name := range []string{"PathConnect", "CloseRemoved", "Version", `message request kind "reboot"`, `configuration mode "ApplyOnly"`, "registration mac_id"} {
		if l[name].Form == "" {
			t.Errorf("it lacks %s", name)
		}
	}
}

func TestChangesToACommandAreJudged(t *testing.T) {
	of := func(change func(*cobra.Command)) List {
		cmd := &cobra.Command{Use: "show", Args: cobra.MaximumNArgs(1), Run: func(*cobra.Command, []string) {}}
		cmd.Flags().IntP("limit", "n", 0, "")
		change(cmd)
		l := List{}
		l.addCommand(cmd)
		return l
	}
	released := of(func(*cobra.Command) {})
	wantBreaks(t, released.brokenBy(of(func(cmd *cobra.Command) { cmd.Flags().Bool("all", false, "") })))
	wantBreaks(t, released.brokenBy(of(func(cmd *cobra.Command) { cmd.Use = "view" })), "show is gone")
	wantBreaks(t, released.brokenBy(of(func(cmd *cobra.Command) { cmd.Args = cobra.ExactArgs(1) })), "show (0) is gone")
	wantBreaks(t, released.brokenBy(of(func(cmd *cobra.Command) { _ = cmd.MarkFlagRequired("limit") })), "show --limit is newly required")
	wantBreaks(t, released.brokenBy(of(func(cmd *cobra.Command) {
		cmd.ResetFlags()
		cmd.Flags().Bool("limit", false, "")
	})), "show --limit was int, and is now bool", "show -n is gone")
}

func TestChangesToMigrationsAreJudged(t *testing.T) {
	released := List{"0001_a.sql": {Form: "aa"}, "0003_c.sql": {Form: "cc"}}
	with := func(name string) List {
		now := maps.Clone(released)
		now[name] = Promise{Form: "new"}
		return now
	}
	wantBreaks(t, migrationBreaks(released, with("0004_d.sql")))
	wantBreaks(t, migrationBreaks(released, with("0001_a.sql")), "0001_a.sql was aa, and is now new")
	wantBreaks(t, migrationBreaks(released, with("0002_b.sql")), "0002_b.sql comes before the released 0003_c.sql")
}
