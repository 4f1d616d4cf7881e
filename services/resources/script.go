package resources

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"drover/models/spec"
	"drover/services/resources/disk"
)

// MaxScript bounds a script, an argument or a variable's value, in bytes. Linux refuses 128 KiB.
const MaxScript = 100 << 10

// scriptProperties say how the scripts of a Command or a Verify are run.
var scriptProperties = []Property{
	{Name: "Arguments", Kind: KindList, Item: KindText, valid: checkArgument,
		Help: "What the scripts get as `$1`, `$2` and so on."},
	{Name: "Environment", Kind: KindMapping, Item: KindText, valid: checkArgument,
		Help: "Variables for the scripts."},
	{Name: "User", Kind: KindAccount,
		Help: "Who runs them, with that user's groups and home. Unset, it is Drover's own user."},
	{Name: "Group", Kind: KindAccount,
		Help: "Their primary group. Unset, it is the user's."},
	{Name: "Directory", Kind: KindTarget, Default: "/", valid: checkWorkingDirectory,
		Help: "Their working directory."},
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func checkArgument(text string) error {
	switch {
	case len(text) > MaxScript:
		return fmt.Errorf("has at most %d KiB: put more in a File", MaxScript>>10)
	case strings.Contains(text, "\x00"):
		return errors.New("has a NUL character")
	}
	return nil
}

func checkScript(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("is blank")
	}
	return checkArgument(text)
}

func checkWorkingDirectory(text string) error {
	if text == "/" {
		return nil
	}
	_, err := cleanPath(text)
	return err
}

func checkEnvironment(p properties, errs *spec.Errors) {
	for _, name := range p.nested["Environment"].Fields().Names() {
		if !variableName.MatchString(name) {
			errs.Add(propertyPath("Environment"), "%s is not a variable's name: use letters, digits and _", spec.Quote(name))
		}
	}
}

// scriptSetting is what scriptProperties describe.
type scriptSetting struct {
	arguments, environment []string
	user, group, dir       string
}

func buildScriptSetting(p properties) scriptSetting {
	s := scriptSetting{arguments: p.list("Arguments"), user: p.text["User"], group: p.text["Group"], dir: p.text["Directory"]}
	variables := p.mapping("Environment")
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		s.environment = append(s.environment, name+"="+variables[name])
	}
	return s
}

// program returns what runs script, and stops at the first line that fails.
func (s scriptSetting) program(r *run, script string) (program, error) {
	script = strings.ReplaceAll(script, "\r\n", "\n")
	p := command(append([]string{"/bin/sh", "-ec", "--", script, "sh"}, s.arguments...)...)
	if info, err := os.Stat(s.dir); err != nil || !info.IsDir() {
		return p, unmet(fmt.Errorf("cannot work in %s: %w", s.dir, cmp.Or(errors.Unwrap(err), error(syscall.ENOTDIR))))
	}
	p.dir = s.dir
	err := s.assume(r, &p)
	p.env = append(p.env, s.environment...)
	return p, err
}

// assume makes p run under the user and group.
func (s scriptSetting) assume(r *run, p *program) error {
	uid, err := r.users.id(s.user)
	if err != nil {
		return err
	}
	gid, err := r.groups.id(s.group)
	if err != nil {
		return err
	}
	if (uid == disk.Keep || uid == os.Geteuid()) && (gid == disk.Keep || gid == os.Getegid()) {
		return nil
	}
	if uid == disk.Keep {
		uid = os.Geteuid()
	}
	p.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	account, err := user.LookupId(fmt.Sprint(uid))
	if err != nil {
		if gid == disk.Keep {
			return fmt.Errorf("the user %d %w on this machine, so give a Group too", uid, errNoAccount)
		}
		p.env = []string{"HOME=/"}
		return nil
	}
	p.env = []string{"HOME=" + account.HomeDir, "USER=" + account.Username, "LOGNAME=" + account.Username}
	// The primary group comes first.
	ids, err := account.GroupIds()
	if err != nil {
		return fmt.Errorf("list the groups of %s: %w", account.Username, err)
	}
	for _, text := range ids {
		id, err := parseID(text)
		if err != nil {
			return err
		}
		p.as.Groups = append(p.as.Groups, uint32(id))
	}
	if gid == disk.Keep {
		p.as.Gid = p.as.Groups[0]
	}
	return nil
}

// scriptName is the start of a script, to name a state by.
func scriptName(script string) string {
	const length = 60
	script = strings.TrimSpace(script)
	first, _, _ := strings.Cut(script, "\n")
	name := fmt.Sprintf("%.*s", length, strings.Join(strings.Fields(first), " "))
	if name != strings.Join(strings.Fields(script), " ") {
		name += "…"
	}
	return printable(name)
}
