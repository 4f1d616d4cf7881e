package resources

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/resources/disk"
)

// MaxCronLine is how long a command or a variable may be, in bytes. Cron drops what is longer.
const MaxCronLine = 990

const managedNotice = "# Managed by Drover. Changes made here are undone.\n"

var cronType = Type{
	Name:    "Cron",
	Summary: "A job in a file of its own in /etc/cron.d.",
	Properties: []Property{
		{Name: "Name", Kind: KindLine, Required: true, valid: checkCronName,
			Help: "The name of the file: letters, digits, - and _."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "Absent removes the file."},
		{Name: "Schedule", Kind: KindText, valid: func(text string) error { _, err := schedule.Crontab(text); return err },
			Help: "Five fields, or a word such as `@daily` or `@reboot`, in the node's time."},
		{Name: "Command", Kind: KindLine, valid: checkCronCommand,
			Help: "One line for the shell. A `%` needs no escape."},
		{Name: "User", Kind: KindLine, Default: "root", valid: checkAccountName,
			Help: "The user that runs it, who must exist."},
		{Name: "Environment", Kind: KindMapping, Item: KindText, valid: func(text string) error { _, err := cronValue(text); return err },
			Help: "Variables such as PATH and MAILTO."},
	},
	check: checkCron,
	build: buildCron,
}

var cronName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func checkCronName(text string) error {
	if !cronName.MatchString(text) || len(text) > MaxPathName {
		return fmt.Errorf("cron would ignore a file called %s: use only letters, digits, - and _", spec.Quote(text))
	}
	return nil
}

// cronCommand escapes each %, at which cron would end the command, unless that has been done.
var cronCommand = strings.NewReplacer(`\%`, `\%`, `%`, `\%`).Replace

func checkCronCommand(text string) error {
	switch {
	case strings.Contains(text, `\\`), strings.HasSuffix(text, `\`):
		return errors.New("has a doubled or final backslash, which cron daemons read differently: put the command in a script")
	case len(cronCommand(text)) > MaxCronLine:
		return fmt.Errorf("has at most %d bytes: put the command in a script", MaxCronLine)
	}
	return nil
}

// cronValue quotes the value of a variable. Cron has no escapes.
func cronValue(text string) (string, error) {
	switch text = oneLine(text); {
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", errors.New("has a line break or another control character")
	case !strings.Contains(text, `"`):
		return `"` + text + `"`, nil
	case !strings.Contains(text, `'`):
		return `'` + text + `'`, nil
	}
	return "", errors.New("has both kinds of quotation mark, which cron cannot read")
}

func checkCron(p properties, errs *spec.Errors) {
	for _, name := range []string{"Schedule", "Command"} {
		if p.text["Ensure"] == "Present" && !p.given(name) {
			errs.Add(propertyPath(name), "is required")
		}
	}
	variables := p.mapping("Environment")
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if !variableName.MatchString(name) {
			errs.Add(propertyPath("Environment"), "%s is not the name of a variable", spec.Quote(name))
		} else if len(name)+len(variables[name]) > MaxCronLine {
			errs.Add(propertyPath("Environment."+name), "has at most %d bytes, with its name", MaxCronLine)
		}
	}
}

func buildCron(p properties) planner {
	c := &cronJob{name: p.text["Name"], user: p.text["User"]}
	text := ""
	if p.text["Ensure"] == "Present" {
		variables := p.mapping("Environment")
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			value, _ := cronValue(variables[name])
			text += name + "=" + value + "\n"
		}
		when, _ := schedule.Crontab(p.text["Schedule"])
		text += when + " " + c.user + " " + cronCommand(p.text["Command"]) + "\n"
	}
	c.file = dropIn("/etc/cron.d/"+c.name, text)
	return c
}

// dropIn is a small file that root owns and everyone may read, or none if text is empty.
func dropIn(path, text string) *file {
	f := &file{path: path, kind: disk.Missing, mode: disk.Keep, safeguards: safeguards{backup: true}}
	if text != "" {
		f.kind, f.contents, f.hasContents, f.mode = disk.File, managedNotice+text, true, 0o644
		// Another user can only be filling a --root, and cannot give files away.
		if os.Geteuid() == 0 {
			f.owner = "0"
		}
	}
	return f
}

// cronJob is the file of one job.
type cronJob struct {
	*file
	name, user string
}

func (c *cronJob) Name() string { return "cron " + c.name }

func (c *cronJob) plan(r *run) (*change, error) {
	// Cron ignores a job of an unknown user, and says so only in its log.
	if c.kind == disk.File && c.user != "root" {
		if _, err := r.users.id(c.user); err != nil {
			return nil, err
		}
	}
	return c.file.plan(r)
}
