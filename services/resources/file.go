package resources

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"drover/models/spec"
	"drover/services/resources/disk"
)

var fileType = Type{
	Name:    "File",
	Summary: "A file, a directory or a symbolic link.",
	Properties: []Property{
		{Name: "DestinationPath", Kind: KindPath, Required: true,
			Help: "Where it is. Missing parents are made with mode 0755."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "Absent removes a file, a link or an empty directory, whatever State says."},
		{Name: "State", Kind: KindChoice, Default: "File", Choices: []string{"File", "Directory", "Link"},
			Help: "What it is."},
		{Name: "Target", Kind: KindTarget,
			Help: "Where a Link points. It need not exist."},
		{Name: "Contents", Kind: KindText,
			Help: "The exact text of a File. Unset, the contents are left alone and a missing file is made empty."},
		{Name: "SourcePath", Kind: KindLine, valid: checkSource,
			Help: "In place of Contents: an HTTP or HTTPS URL, or a file on the node, to [copy](#sources)."},
		{Name: "Checksum", Kind: KindLine, valid: checkChecksum,
			Help: "What the source must have: `sha256:` or `sha512:`, and the digits."},
		{Name: "Mode", Kind: KindMode,
			Help: "Three or four octal digits. Unset, it is kept; a new file gets 0644 and a new directory 0755."},
		{Name: "Owner", Kind: KindAccount,
			Help: "The user that owns it. Unset, it is kept."},
		{Name: "Group", Kind: KindAccount,
			Help: "The group that owns it. Unset, it is kept."},
		{Name: "Recurse", Kind: KindBool, Default: "false",
			Help: "Give what a Directory holds its Mode, Owner and Group too."},
		{Name: "Purge", Kind: KindBool, Default: "false",
			Help: "Remove from a Directory whatever no state declares."},
		validateProperty,
		backupProperty,
	},
	check: checkFile,
	build: buildFile,
}

var fileStates = map[string]disk.Kind{"File": disk.File, "Directory": disk.Directory, "Link": disk.Link}

// checkFile lets anything stand beside Absent, so that Ensure can be a parameter.
func checkFile(p properties, errs *spec.Errors) {
	state, known := p.text["State"]
	if !known || p.text["Ensure"] == "Absent" {
		return
	}
	if state == "Link" && !p.given("Target") && p.has("Ensure") {
		errs.Add(propertyPath("Target"), "is required for a Link")
	}
	if state != "Link" && p.given("Target") {
		errs.Add(propertyPath("Target"), "is only for State: Link, and this is a %s", state)
	}
	for _, name := range []string{"Contents", "SourcePath"} {
		if state != "File" && p.given(name) {
			errs.Add(propertyPath(name), "is only for State: File, and this is a %s", state)
		}
	}
	if p.has("Contents") && p.has("SourcePath") {
		errs.Add(propertyPath("SourcePath"), "cannot stand beside Contents: give one of them")
	}
	if p.has("Checksum") && !p.given("SourcePath") {
		errs.Add(propertyPath("Checksum"), "is only for a SourcePath")
	}
	if state != "File" && safeguardsOf(p).staged {
		errs.Add(propertyPath("Validate"), "has %%s, which names a new file, and this is a %s: leave it out to validate in place", state)
	}
	for _, name := range []string{"Recurse", "Purge"} {
		switch {
		case !p.flag(name):
		case state != "Directory":
			errs.Add(propertyPath(name), "is only for State: Directory, and this is a %s", state)
		default:
			errs.Nest(propertyPath(name), checkNotSystem(p.text["DestinationPath"]))
		}
	}
	if state == "Link" && p.given("Mode") {
		errs.Add(propertyPath("Mode"), "a Link has no mode of its own")
	}
}

func buildFile(p properties) planner {
	f := &file{path: p.text["DestinationPath"], kind: disk.Missing, mode: disk.Keep, safeguards: safeguardsOf(p)}
	if p.text["Ensure"] == "Absent" {
		return f
	}
	f.kind = fileStates[p.text["State"]]
	f.target, f.owner, f.group = p.text["Target"], p.text["Owner"], p.text["Group"]
	f.contents, f.hasContents = p.text["Contents"]
	f.source, f.purge, f.recurse = sourceOf(p), p.flag("Purge"), p.flag("Recurse")
	f.hasContents = f.hasContents || f.source != nil
	if p.has("Mode") {
		f.mode, _ = parseMode(p.text["Mode"]) // already validated
		if f.recurse {
			f.mode = searchable(f.mode)
		}
	}
	return f
}

// file is what should be at one path.
type file struct {
	path   string
	kind   disk.Kind
	target string
	// If hasContents is set, they are those of source, or without one this text.
	contents       string
	source         *source
	hasContents    bool
	mode           int
	owner, group   string
	purge, recurse bool
	safeguards
}

func (f *file) Name() string { return f.path }

// Claims leaves the contents to others if the state does not set them.
func (f *file) Claims() []Claim {
	switch {
	case f.purge || f.recurse:
		return []Claim{owns(f.path), inside(f.path)}
	case f.kind == disk.Directory, f.kind == disk.File && !f.hasContents:
		return []Claim{shares(f.path, attributes)}
	}
	return append(f.source.claims(), owns(f.path))
}

func (f *file) plan(r *run) (*change, error) {
	if c := f.interrupted(r, f.path); c != nil {
		return c, nil
	}
	found, err := r.tree.Look(f.path)
	switch {
	case f.kind == disk.Missing && errors.Is(err, disk.ErrNotDirectory):
		return nil, nil
	case err != nil:
		return nil, err
	case f.kind == disk.Missing && found.Kind == disk.Missing:
		return nil, nil
	case f.kind == disk.Directory && found.Kind == disk.Link:
		// Putting an empty directory in the place of /lib or /var/run would wreck the machine.
		link := found
		if found, err = link.Follow(); err != nil {
			return nil, err
		}
		if found.Kind == disk.Directory && (f.purge || f.recurse) {
			return nil, fmt.Errorf("%s is a link to %s, and Purge and Recurse follow no link: name the real path", f.path, printable(link.Target))
		}
	}
	want := disk.Meta{Mode: f.mode}
	if want.UID, err = r.users.id(f.owner); err != nil {
		return nil, err
	}
	if want.GID, err = r.groups.id(f.group); err != nil {
		return nil, err
	}

	p := filePlan{file: f, run: r, found: found, want: want}
	switch {
	case found.Kind != f.kind:
		return p.replaceKind()
	case f.kind == disk.Link && found.Target != f.target:
		p.report.altered("target", printable(found.Target), f.target)
		return p.replace()
	case f.hasContents:
		return p.compareContents()
	case f.purge || f.recurse:
		return p.planBelow()
	default:
		return p.adjust()
	}
}

// filePlan is one comparison of a file with what was found at its path.
type filePlan struct {
	*file
	run    *run
	found  disk.Entry
	want   disk.Meta
	report report
	// foundSum and wantSum are set once a file has been compared with its source.
	foundSum, wantSum checksum
}

// replaceKind deals with a path that holds nothing, or the wrong kind of thing.
func (p *filePlan) replaceKind() (*change, error) {
	found := p.found
	switch {
	case found.Kind == disk.Device, found.Kind == disk.Pipe && p.kind != disk.Missing:
		return nil, fmt.Errorf("%s is a %s, which Drover leaves alone", p.path, found.Kind)
	case found.Kind == disk.Link && p.kind == disk.File && !p.hasContents:
		return nil, fmt.Errorf("%s is a link to %s: manage that path, or set Contents to replace the link", p.path, printable(found.Target))
	case found.Kind == disk.Directory:
		if err := found.CheckEmpty(); err != nil {
			return nil, err
		}
	}

	switch {
	case found.Kind == disk.Missing:
		p.report.note(p.run.tense("created", "missing"))
	case p.kind == disk.Missing:
		p.report.note(p.run.tense("removed", "should be absent"))
	default:
		p.report.note(found.Kind.String() + " → " + p.kind.String())
	}
	if found.Kind != disk.Missing {
		p.report.header("deleted %s", describe(found.Kind, found.Target))
	}
	if p.kind != disk.Missing {
		p.report.header("new %s", describe(p.kind, p.target))
	}
	if found.Kind == disk.File || p.kind == disk.File {
		return p.replaceContents()
	}
	return p.replace()
}

func describe(kind disk.Kind, target string) string {
	if kind == disk.Link {
		return "link to " + printable(target)
	}
	return kind.String()
}

func (r *run) tense(applied, checked string) string {
	if r.apply {
		return applied
	}
	return checked
}

func (p *filePlan) compareContents() (*change, error) {
	if p.found.Planted() {
		// Even whether it matches would tell something about a file that is not ours to read.
		p.report.note("hard link → file")
		return p.replaceContents()
	}
	same, err := p.holdsContents()
	switch {
	case errors.Is(err, fs.ErrPermission) && p.want.Mode != disk.Keep && p.want.Mode != p.found.Mode:
		return p.unlock()
	case err != nil:
		return nil, err
	case !same:
		p.report.note("contents")
		return p.replaceContents()
	case p.found.Links > 1 && p.found.Differs(p.want):
		// Changing it in place would change its other names too.
		return p.replace()
	default:
		return p.adjust()
	}
}

func (p *filePlan) holdsContents() (bool, error) {
	if p.source != nil {
		return p.compareSource()
	}
	return p.found.Holds(p.contents)
}

// unlock deals with a file whose wrong mode hides its contents from a user other than root.
func (p *filePlan) unlock() (*change, error) {
	c, err := p.adjust()
	if err != nil {
		return nil, err
	}
	adjust := c.commit
	c.commit = func() error {
		if err := adjust(); err != nil {
			return err
		}
		if p.found, err = p.run.tree.Look(p.path); err != nil {
			return err
		}
		if same, err := p.holdsContents(); same || err != nil {
			return err
		}
		c.message = "contents, " + c.message
		return p.write(p.run, p.found, p.body(p.run), p.want)
	}
	return p.judged(p.run, c), nil
}

// body writes the wanted contents.
func (f *file) body(r *run) disk.Contents {
	if f.source == nil {
		return disk.Text(f.contents)
	}
	return func(w io.Writer) error {
		_, err := f.source.copy(r, w)
		return err
	}
}

// replaceContents is replace, with a diff of what the file held and will hold.
func (p *filePlan) replaceContents() (*change, error) {
	before := sideOf(p.path, p.found)
	switch {
	case p.source != nil:
		if err := p.diffSource(before); err != nil {
			return nil, err
		}
	case p.kind == disk.File:
		p.report.contents(before, textSide(p.path, p.contents))
	default:
		p.report.contents(before, side{label: noFile})
	}
	return p.replace()
}

func textSide(label, text string) side { return side{label: label, text: text, size: int64(len(text))} }

func sideOf(label string, e disk.Entry) side {
	if e.Kind != disk.File {
		return side{label: noFile}
	}
	s := side{label: label, size: e.Size}
	if s.size <= MaxDiffInput {
		text, err := e.Read(MaxDiffInput)
		s.text, s.unread = string(text), err
	}
	return s
}

// diffMeta reports the attributes that the template sets, where they are new or wrong.
func (p *filePlan) diffMeta() {
	attribute := func(name string, found, want int, show func(int) string) {
		switch {
		case want == disk.Keep:
		case p.found.Kind != p.kind:
			p.report.header("new %s %s", name, show(want))
		case found != want:
			p.report.altered(name, show(found), show(want))
		}
	}
	attribute("mode", p.found.Mode, p.want.Mode, func(mode int) string { return fmt.Sprintf("%04o", mode) })
	attribute("owner", p.found.UID, p.want.UID, p.run.users.name)
	attribute("group", p.found.GID, p.want.GID, p.run.groups.name)
}

// adjust changes attributes in place.
func (p *filePlan) adjust() (*change, error) {
	if !p.found.Differs(p.want) {
		return nil, nil
	}
	if err := p.found.CheckNotPlanted(); err != nil {
		return nil, err
	}
	p.diffMeta()
	found, want := p.found, p.want
	if p.kind == disk.Link {
		// A link cannot be held open, so a new one is the only way to be sure which is changed.
		return p.report.change(func() error { return found.Symlink(found.Target, want) }), nil
	}
	return p.report.change(func() error { return found.Adjust(want) }), nil
}

// replace puts something new, or nothing, at the path.
func (p *filePlan) replace() (*change, error) {
	p.diffMeta()
	f, r, found, want := p.file, p.run, p.found, p.want
	// Later resources must see a new list of accounts, and what a replaced link or directory held.
	listsAccounts := f.path == users.file || f.path == groups.file
	staged := f.kind == disk.File && !listsAccounts && (found.Kind == disk.File || found.Kind == disk.Missing) &&
		f.validate == "" && f.source == nil

	c := p.report.change(func() error {
		if listsAccounts {
			r.users.forget()
			r.groups.forget()
		}
		switch {
		case staged:
			return f.stage(r, found, f.body(r), want)
		case f.kind == disk.File:
			return f.write(r, found, f.body(r), want)
		}
		switch found, err := f.giveUp(r, found); {
		case err != nil:
			return err
		case f.kind == disk.Directory:
			return found.Mkdir(want)
		case f.kind == disk.Link:
			return found.Symlink(f.target, want)
		default:
			return found.Remove()
		}
	})
	c.staged = staged
	return f.judged(r, c), nil
}
