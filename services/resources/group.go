package resources

import "drover/models/spec"

var groupType = Type{
	Name:    "Group",
	Summary: "A local group. Its members are set by User.",
	Properties: []Property{
		{Name: "Name", Kind: KindLine, Required: true, valid: checkAccountName,
			Help: "Its name."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "A user's primary group cannot be removed."},
		{Name: "GID", Kind: KindNumber, Max: maxAccountID,
			Help: "Its number. Unset, it is kept or the next free one."},
		{Name: "System", Kind: KindBool, Default: "false",
			Help: "A new group gets a number from the system's range."},
	},
	check: func(p properties, errs *spec.Errors) { checkKeepsRoot(p, errs, "GID") },
	build: func(p properties) planner {
		return &localGroup{name: p.text["Name"], absent: p.text["Ensure"] == "Absent", gid: p.text["GID"], system: p.flag("System")}
	},
}

// localGroup is one line of /etc/group.
type localGroup struct {
	name, gid      string
	absent, system bool
}

func (g *localGroup) Name() string { return "group " + g.name }

func (g *localGroup) Claims() []Claim { return []Claim{holds("group", g.name), watches(groups.file)} }

func (g *localGroup) plan(r *run) (*change, error) {
	if err := r.wholeMachine("a group"); err != nil {
		return nil, err
	}
	table, err := readAccounts(r, groups.file, 4)
	if err != nil {
		return nil, err
	}
	var edit accountEdit
	row, tool := table[g.name], "groupmod"
	if g.absent {
		return edit.removal(r, "group", "groupdel", row)
	}
	if row == nil {
		row, tool = make([]string, 4), "groupadd"
		if edit.begin("group"); g.system {
			edit.options = append(edit.options, "--system")
		}
	}
	if edit.set("gid", "--gid", row[2], g.gid); len(edit.notes) == 0 {
		return nil, nil
	}
	return edit.change(func() error { return r.exec(edit.program(tool, g.name)) }), nil
}
