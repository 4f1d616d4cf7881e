package policies

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

// stepFields are repeated once for each step, so that their order in the form is the order of the steps.
// The key keeps a row's ids the same wherever it is moved.
var stepFields = append([]string{"key", "kind", "apply", "approve", "join", "runtime", "labels", "boot", "timeout", "attempts"}, installFields...)

// AddStep appends the fields of a step to those of a form.
func AddStep(fields url.Values, key string, step spec.Step) {
	row := map[string]string{"key": key, "kind": string(models.StepApply), "apply": step.Apply, "join": step.Join}
	if step.Join != "" {
		row["kind"] = string(models.StepJoin)
	}
	if how := step.Supervise; how != nil {
		row["kind"], row["runtime"], row["labels"] = string(models.StepSupervise), string(how.Runtime), ui.LabelsText(how.Labels)
	}
	if step.Install != nil {
		row["kind"] = string(models.StepInstall)
		maps.Copy(row, installTexts(*step.Install))
	}
	if step.Boot != "" {
		row["kind"], row["boot"] = string(models.StepBoot), string(step.Boot)
	}
	if step.Reboot {
		row["kind"] = string(models.StepReboot)
	}
	if !step.Approve.IsZero() {
		row["kind"] = string(models.StepApprove)
	}
	if step.Approve.Kind() == spec.String {
		row["approve"] = step.Approve.Text()
	}
	if step.Timeout != 0 {
		row["timeout"] = step.Timeout.String()
	}
	if step.Attempts != 0 {
		row["attempts"] = strconv.Itoa(step.Attempts)
	}
	for _, name := range stepFields {
		fields.Add(name, row[name])
	}
}

// StepPath is how a fault names the step at an index: as a person counts.
func StepPath(i int) string { return "step " + strconv.Itoa(i+1) }

// Steps returns a form for each step in f, with its own values and faults.
func Steps(f ui.Form) []ui.Form {
	rows := make([]ui.Form, len(f.Values["key"]))
	for i, key := range f.Values["key"] {
		rows[i] = ui.Form{ID: "step-" + key, Values: url.Values{}}
		for _, name := range stepFields {
			if i < len(f.Values[name]) {
				rows[i].Values.Set(name, f.Values[name][i])
			}
		}
		for _, fault := range f.Faults(StepPath(i)) {
			_, field, _ := strings.Cut(fault.Path, ".")
			field = strings.TrimPrefix(strings.TrimPrefix(field, "supervise"), ".")
			// A fault of the step as a whole has no field of its own.
			if name, _, _ := strings.Cut(field, "["); !slices.Contains(stepFields, name) && !strings.HasPrefix(field, "labels") {
				field = "kind"
			}
			rows[i].Errors.Add(field, "%s", fault.Message)
		}
	}
	return rows
}
