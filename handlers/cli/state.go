package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/facts"
	"drover/services/resources"
	"drover/services/template"
)

func newStateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "state",
		Short: "Run one template on this machine, with no server",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newStateRunCommand("apply", protocol.Apply, "Bring this machine to the state in a template",
			"It stops at the first resource that fails.\n\nExit status: 0 if the machine now complies, 1 on failure."),
		newStateRunCommand("check", protocol.Monitor, "Show how this machine differs from a template",
			"It changes nothing.\n\nExit status: 0 if the machine complies, 2 on drift, 1 on failure."),
	)
	return cmd
}

// stateRun is one use of state apply or state check.
type stateRun struct {
	mode     protocol.RunMode
	params   []string
	secrets  []string
	root     string
	factsDir string
	stateDir string
	output   format
}

// stateReport has the fields that it shares with a report from the API.
type stateReport struct {
	Mode      protocol.RunMode          `json:"mode"`
	Status    protocol.Status           `json:"status"`
	Resources []protocol.ResourceResult `json:"resources"`
}

func newStateRunCommand(verb string, mode protocol.RunMode, short, more string) *cobra.Command {
	run := stateRun{mode: mode}
	cmd := &cobra.Command{
		Use:     verb + " FILE",
		Short:   short,
		Long:    short + ". FILE is JSON or YAML; - reads standard input.\n" + more,
		Example: "  drover state " + verb + " site.yaml --param region=eu --root /tmp/trial",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return run.run(cmd, args[0]) },
	}
	cmd.Flags().StringArrayVar(&run.params, "param", nil, "a parameter's value, as `NAME=VALUE`; repeat for more")
	cmd.Flags().StringArrayVar(&run.secrets, "secret", nil, "a secret's value, as `NAME=@FILE`; repeat for more, or set "+secretVariable+"NAME")
	cmd.Flags().StringVar(&run.root, "root", "", "put every managed path under `DIR`")
	declareFactsDir(cmd, &run.factsDir)
	cmd.Flags().StringVar(&run.stateDir, "state-dir", "",
		"keep what must last between runs in `DIR` (default: "+systemStateDir+" as root or under --root, else ~/.local/state/drover-state)")
	run.output.declare(cmd)
	return cmd
}

func (s stateRun) run(cmd *cobra.Command, file string) error {
	// --root "$UNSET" must not come to mean the machine itself.
	if cmd.Flags().Changed("root") && strings.TrimSpace(s.root) == "" {
		return errors.New("--root is empty: name a folder, or leave it out to manage this machine")
	}
	host, err := resources.NewHost(s.root)
	if err != nil {
		return err
	}
	if host.StateDir, err = s.privateDir(host); err != nil {
		return err
	}
	if host.Owner, err = s.owner(file); err != nil {
		return err
	}
	host.Mask, host.Traceless = &resources.Mask{}, s.mode != protocol.Apply
	list, err := s.resolve(cmd, file, host.Mask)
	if err != nil {
		return err
	}
	host.Sink = func(resource, line string) {
		var out screen
		out.block(inert(resource)+" | ", line+"\n")
		_, _ = out.text.WriteTo(cmd.ErrOrStderr())
	}
	results := host.Run(cmd.Context(), list, s.mode)
	report := stateReport{Mode: s.mode, Status: protocol.StatusOf(results), Resources: results}
	if err := s.output.print(cmd.OutOrStdout(), report, func(out *screen) { drawResults(out, report.Status, withoutOutput(results)) }); err != nil {
		return err
	}
	switch report.Status {
	case protocol.Failed:
		return exitStatus(1)
	case protocol.NotCompliant:
		return exitStatus(2)
	default:
		return nil
	}
}

// withoutOutput leaves out what was printed as it came.
func withoutOutput(results []protocol.ResourceResult) []protocol.ResourceResult {
	results = slices.Clone(results)
	for i := range results {
		results[i].Output = ""
	}
	return results
}

const systemStateDir = "/var/lib/drover-state"

func (s stateRun) privateDir(host *resources.Host) (string, error) {
	switch {
	case s.stateDir != "":
		return filepath.Abs(s.stateDir)
	case s.root != "" || os.Geteuid() == 0:
		return host.Folder(systemStateDir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: give --state-dir", err)
	}
	return filepath.Join(home, ".local", "state", "drover-state"), nil
}

// owner tells the pending notifications of one template under one root from those of others.
func (s stateRun) owner(file string) (string, error) {
	root, err := filepath.Abs(cmp.Or(s.root, "/"))
	if err == nil && file != "-" {
		file, err = filepath.Abs(file)
	}
	return root + "\x00" + file, err
}

func (s stateRun) resolve(cmd *cobra.Command, file string, mask *resources.Mask) ([]resources.Resource, error) {
	given, err := s.parameters()
	if err != nil {
		return nil, err
	}
	doc, err := readStateDocument(cmd, file)
	if err != nil {
		return nil, err
	}
	var t spec.Template
	if err := doc.Decode(&t); err != nil {
		return nil, err
	}
	if err := template.Prepare(&t); err != nil {
		return nil, doc.Locate(err)
	}
	if _, err := template.Bind(t, given); err != nil {
		var faults spec.Errors
		faults.Nest("", err)
		for i := range faults {
			faults[i].Path = "--param " + faults[i].Path
		}
		return nil, faults
	}
	scope := template.Scope{Parameters: given}
	if scope.Secrets, err = s.readSecrets(template.Secrets(t)); err != nil {
		return nil, err
	}
	for _, value := range scope.Secrets {
		mask.Add(value)
	}
	if scope.Node.Name, err = os.Hostname(); err != nil {
		return nil, fmt.Errorf("read the host name: %w", err)
	}
	if template.UsesFacts(t) {
		if scope.Facts, err = s.facts(cmd); err != nil {
			return nil, err
		}
	}
	list, err := template.Resolve(t, scope)
	return list, doc.Locate(err)
}

// facts collects the facts, and warns of the custom ones that fail.
func (s stateRun) facts(cmd *cobra.Command) (spec.Values, error) {
	root, err := filepath.Abs(cmp.Or(s.root, "/"))
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(cmp.Or(s.factsDir, filepath.Join(root, facts.SystemFolder)))
	if err != nil {
		return nil, err
	}
	values := facts.New(facts.Options{Folders: []string{folder}, Root: root}, facts.Memory{}).Collect(cmd.Context())
	for _, fault := range facts.ErrorsIn(values) {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", inert(fault))
	}
	return values, nil
}

func (s stateRun) parameters() (spec.Values, error) {
	given := spec.Values{}
	for _, param := range s.params {
		name, value, ok := strings.Cut(param, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("--param %s: write it as NAME=VALUE", spec.Quote(param))
		}
		if _, twice := given[name]; twice {
			return nil, fmt.Errorf("--param %s is given twice", name)
		}
		given[name] = spec.StringValue(value)
	}
	return given, nil
}

// readStateDocument returns the template in a file, be it bare or the spec of a fleet file's document.
func readStateDocument(cmd *cobra.Command, path string) (spec.Document, error) {
	file, data, err := readFile(cmd, path)
	if err != nil {
		return spec.Document{}, err
	}
	var keys map[string]spec.Document
	doc, err := spec.Decode(file, data, &keys)
	if err != nil {
		return doc, err
	}
	if _, err := includeBeside(doc, path); err != nil {
		return doc, err
	}
	for key := range keys {
		if strings.EqualFold(strings.TrimSpace(key), "kind") {
			return unwrapStateDocument(doc)
		}
	}
	return doc, nil
}

func unwrapStateDocument(doc spec.Document) (spec.Document, error) {
	var outer struct {
		Kind string        `json:"kind"`
		Name string        `json:"name"`
		Spec spec.Document `json:"spec"`
	}
	switch err := doc.Decode(&outer); {
	case err != nil:
		return doc, err
	case !strings.EqualFold(strings.TrimSpace(outer.Kind), "StateTemplate"):
		return doc, doc.Locate(spec.Invalid("kind", "only a StateTemplate runs without a server, not %s", spec.Quote(outer.Kind)))
	case outer.Spec.IsZero():
		return doc, doc.Locate(spec.Invalid("spec", "is required"))
	}
	return outer.Spec, nil
}

// secretVariable starts the name of an environment variable that holds a secret.
const secretVariable = "DROVER_SECRET_"

// readSecrets returns the values of the secrets that a template uses, from --secret or else the environment.
func (s stateRun) readSecrets(used []string) (map[string]string, error) {
	values := map[string]string{}
	for _, given := range s.secrets {
		name, file, _ := strings.Cut(given, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		file, isFile := strings.CutPrefix(strings.TrimSpace(file), "@")
		// Nothing of a faulty flag is repeated, since it may be the value.
		if !isFile || name == "" {
			return nil, errors.New("--secret takes NAME=@FILE: a value on the command line could be seen by any user")
		}
		if _, twice := values[name]; twice {
			return nil, fmt.Errorf("--secret %s is given twice", name)
		}
		data, err := os.ReadFile(file)
		if err == nil {
			values[name], err = secretIn(data, false)
		}
		if err != nil {
			return nil, fmt.Errorf("--secret %s: %w", name, err)
		}
	}
	var missing []error
	for _, name := range used {
		if _, given := values[name]; given {
			continue
		}
		variable := secretVariable + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
		if values[name] = spec.SecretText(os.Getenv(variable)); values[name] == "" {
			missing = append(missing, fmt.Errorf("the template uses the secret %s: give --secret %[1]s=@FILE, or set %s", name, variable))
		}
	}
	return values, errors.Join(missing...)
}
