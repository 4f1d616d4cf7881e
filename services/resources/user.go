package resources

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"drover/models/spec"
)

var userType = Type{
	Name:    "User",
	Summary: "A local user. What is unset is kept, and a new user gets the system's default for it.",
	Properties: []Property{
		{Name: "Name", Kind: KindLine, Required: true, valid: checkAccountName,
			Help: "The login name."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "Absent keeps the user's files."},
		{Name: "UID", Kind: KindNumber, Max: maxAccountID,
			Help: "The user's number."},
		{Name: "Group", Kind: KindAccount,
			Help: "The primary group. Unset, a new user gets the group of their own name."},
		{Name: "Groups", Kind: KindList, Item: KindAccount,
			Help: "Further groups, which must exist. The user stays in any others."},
		{Name: "ExactGroups", Kind: KindBool, Default: "false",
			Help: "Take the user out of the groups that Groups does not list."},
		{Name: "Home", Kind: KindPath, valid: checkAccountField,
			Help: "The home folder. Changing it moves no files."},
		{Name: "CreateHome", Kind: KindBool,
			Help: "Whether a new user's home folder is made. Unset, it is, except for a System user."},
		{Name: "RemoveHome", Kind: KindBool, Default: "false",
			Help: "Removing the user also deletes their home folder and mail."},
		{Name: "Shell", Kind: KindPath, valid: checkAccountField,
			Help: "The login shell."},
		{Name: "Comment", Kind: KindLine, valid: checkAccountField,
			Help: "The full name."},
		{Name: "System", Kind: KindBool, Default: "false",
			Help: "A new user gets a number from the system's range."},
		{Name: "PasswordHash", Kind: KindText, valid: checkPasswordHash,
			Help: "A hash as `openssl passwd -6` prints it, or `!` for no password that works."},
	},
	check: func(p properties, errs *spec.Errors) { checkKeepsRoot(p, errs, "UID") },
	build: buildUser,
}

var passwordHash = regexp.MustCompile(`^[!*]{0,2}(\$[0-9a-z]+\$[A-Za-z0-9./$=,+_-]{20,})?$`)

// checkPasswordHash does not repeat the text, which may be the password itself.
func checkPasswordHash(text string) error {
	if text = strings.TrimSpace(text); !passwordHash.MatchString(text) || len(text) > 512 {
		return errors.New("is not a hash: make one with openssl passwd -6")
	}
	return nil
}

func buildUser(p properties) planner {
	return &localUser{
		name: p.text["Name"], absent: p.text["Ensure"] == "Absent", uid: p.text["UID"],
		group: p.text["Group"], groups: p.list("Groups"), exactGroups: p.flag("ExactGroups"),
		home: p.text["Home"], shell: p.text["Shell"], comment: p.text["Comment"], hash: strings.TrimSpace(p.text["PasswordHash"]),
		system: p.flag("System"), removeHome: p.flag("RemoveHome"),
		createHome: cmp.Or(p.choice("CreateHome"), wishFor(!p.flag("System"))) == wishYes,
	}
}

// localUser is one line of /etc/passwd, with its password and groups.
type localUser struct {
	name, uid, group               string
	groups                         []string
	home, shell, comment, hash     string
	absent, exactGroups            bool
	system, createHome, removeHome bool
}

func (u *localUser) Name() string { return "user " + u.name }

func (u *localUser) Claims() []Claim {
	claims := []Claim{holds("user", u.name), watches(users.file), watches(groups.file)}
	if u.hash != "" {
		claims = append(claims, watches(shadowFile))
	}
	return claims
}

func (u *localUser) plan(r *run) (*change, error) {
	if err := r.wholeMachine("a user"); err != nil {
		return nil, err
	}
	table, err := readAccounts(r, users.file, 7)
	if err != nil {
		return nil, err
	}
	var edit accountEdit
	row, tool := table[u.name], "usermod"
	if u.absent {
		if u.removeHome && row != nil {
			edit.options = []string{"--remove"}
			edit.header("deleted home %s", printable(row[5]))
		}
		return edit.removal(r, "user", "userdel", row)
	}
	if row == nil {
		row, tool = make([]string, 7), "useradd"
		edit.begin("user")
		edit.options = []string{"--no-create-home"}
		if u.createHome {
			edit.options = []string{"--create-home"}
		}
		if u.system {
			edit.options = append(edit.options, "--system")
		}
	}
	edit.set("uid", "--uid", row[2], u.uid)
	edit.set("comment", "--comment", row[4], u.comment)
	edit.set("home", "--home", row[5], u.home)
	edit.set("shell", "--shell", row[6], u.shell)
	if err := cmp.Or(u.editPrimaryGroup(r, &edit, row[3]), u.editGroups(r, &edit)); err != nil {
		return nil, err
	}
	newPassword, err := u.editPassword(r, &edit)
	if err != nil || len(edit.notes) == 0 {
		return nil, err
	}
	return edit.change(func() error {
		if len(edit.options) > 0 {
			if err := r.exec(edit.program(tool, u.name)); err != nil {
				return err
			}
		}
		if !newPassword {
			return nil
		}
		// Anyone can read a program's arguments.
		return r.exec(program{args: []string{"chpasswd", "--encrypted"}, stdin: u.name + ":" + u.hash + "\n"})
	}), nil
}

func (u *localUser) editPrimaryGroup(r *run, edit *accountEdit, found string) error {
	if u.group == "" {
		if !edit.creates {
			return nil
		}
		// useradd refuses to make a group that is there already.
		table, err := readAccounts(r, groups.file, 4)
		if table[u.name] != nil {
			edit.set("group", "--gid", "", u.name)
		} else {
			edit.options = append(edit.options, "--user-group")
		}
		return err
	}
	gid, err := r.groups.id(u.group)
	if err == nil && strconv.Itoa(gid) != found {
		old, _ := strconv.Atoi(found) // a new user has none, and none is shown
		edit.set("group", "--gid", r.groups.name(old), u.group)
	}
	return err
}

type membershipsKey struct{}

// memberships lists the further groups of each user, sorted.
func memberships(r *run) (map[string][]string, error) {
	return remember(r, membershipsKey{}, func() (map[string][]string, error) {
		table, err := readAccounts(r, groups.file, 4)
		of := map[string][]string{}
		for name, row := range table {
			for member := range strings.SplitSeq(row[3], ",") {
				of[member] = append(of[member], name)
			}
		}
		for member, names := range of {
			slices.Sort(names)
			of[member] = slices.Compact(names)
		}
		return of, err
	})
}

func (u *localUser) editGroups(r *run, edit *accountEdit) error {
	of, err := memberships(r)
	if err != nil {
		return err
	}
	var listed []string
	for _, group := range u.groups {
		gid, err := r.groups.id(group)
		if err != nil {
			return err
		}
		if isNumber(group) {
			group = r.groups.name(gid)
		}
		listed = append(listed, group)
	}
	found, want := of[u.name], slices.Clone(listed)
	if !u.exactGroups {
		want = append(want, found...)
	}
	slices.Sort(want)
	if want = slices.Compact(want); slices.Equal(found, want) {
		return nil
	}
	edit.describe("groups", cmp.Or(strings.Join(found, ","), "none"), cmp.Or(printable(strings.Join(want, ",")), "none"))
	edit.options = append(edit.options, "--groups", strings.Join(listed, ","))
	if !u.exactGroups && !edit.creates {
		edit.options = append(edit.options, "--append")
	}
	return nil
}

// editPassword says that the hash differs, and never what either is.
func (u *localUser) editPassword(r *run, edit *accountEdit) (differs bool, err error) {
	if u.hash == "" {
		return false, nil
	}
	if !edit.creates {
		table, err := readAccounts(r, shadowFile, 2)
		if row := table[u.name]; err != nil || row != nil && row[1] == u.hash {
			return false, err
		}
		edit.note("password")
	}
	edit.header("new password")
	return true, nil
}
