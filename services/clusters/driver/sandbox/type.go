package sandbox

import (
	"strings"
	"unicode"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
)

// Name is that of the profile type.
const Name = "drover.sandbox-1.0"

// maxFacts is the most that an agent reads from one file of facts, in bytes.
const maxFacts = 64 << 10

var description = models.ProfileType{
	Name: Name, Help: "A real agent in a folder on the server.", Makes: true, Snapshots: true,
	Properties: []models.Property{
		{Name: "facts", Kind: models.PropertyMap, Change: models.ChangeInPlace, Help: "Custom facts that the agent reports."},
		{Name: "snapshot", Kind: models.PropertyLine, Change: models.ChangeRebuild, Help: "The snapshot that the folder starts as a copy of."},
	},
	Recoveries: []spec.Recovery{spec.Reboot, spec.Rebuild, spec.Recreate},
	Operations: []models.Operation{
		{Name: "start", Help: "Start the agent."},
		{Name: "stop", Help: "Stop the agent, and keep the folder."},
		{Name: "reboot", Help: "Stop the agent and start it again.", Parameters: []models.Property{{
			Name: "type", Kind: models.PropertyLine, Choices: []string{"SOFT", "HARD"}, Default: spec.StringValue("SOFT"), Help: "Both do the same to a sandbox.",
		}}},
	},
}

type properties struct {
	Facts    spec.Values `json:"facts,omitempty"`
	Snapshot string      `json:"snapshot,omitempty"`
}

// Type returns the profile type, whose driver is s.
func (s *Sandboxes) Type() driver.Type {
	return driver.Type{
		ProfileType: description, Check: check,
		Agent: func(spec.Values) bool { return true },
		Open:  func(spec.Connection) (driver.Driver, error) { return s, nil },
	}
}

func check(values spec.Values) error {
	var errs spec.Errors
	if name := values["snapshot"].Text(); name != "" {
		errs.Nest("snapshot", checkSnapshotName(name))
	}
	if len(values["facts"].Text()) > maxFacts {
		errs.Add("facts", "the facts take more than %d KiB", maxFacts>>10)
	}
	return errs.Err()
}

func checkSnapshotName(name string) error {
	barred := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._~-", r)
	}
	if name == "" || name[0] == '.' || len(name) > 255 || strings.ContainsFunc(name, barred) {
		return driver.Refuse("%s cannot name a snapshot: use up to 255 letters, digits and . _ ~ -, with no dot at the start", spec.Quote(name))
	}
	return nil
}
