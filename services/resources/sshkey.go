package resources

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"drover/models/spec"
	"drover/services/resources/disk"
)

var sshKeyType = Type{
	Name:    "SSHKey",
	Summary: "One key among those that may log in as a user.",
	Properties: []Property{
		{Name: "User", Kind: KindLine, Required: true, valid: checkAccountName,
			Help: "Whose `~/.ssh/authorized_keys` it is in."},
		{Name: "Key", Kind: KindText, Required: true, valid: func(text string) error { _, err := parsePublicKey(text); return err },
			Help: "The line of a `.pub` file. It may have options and a comment."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "Absent removes every line with this key, whatever its options and comment."},
		{Name: "Options", Kind: KindList, Item: KindText,
			Help: "Such as `restrict` and `from=\"10.0.0.0/8\"`, in place of those in Key."},
		{Name: "Comment", Kind: KindLine,
			Help: "In place of the one in Key."},
		{Name: "DestinationPath", Kind: KindPath,
			Help: "Another file, if sshd's AuthorizedKeysFile names one."},
	},
	check: func(p properties, errs *spec.Errors) {
		if p.has("Key") {
			_, err := wantedKey(p)
			errs.Nest(propertyPath("Options"), err)
		}
	},
	build: func(p properties) planner {
		key, _ := wantedKey(p)
		return &authorizedKey{keyLine: key, user: p.text["User"], path: p.text["DestinationPath"], absent: p.text["Ensure"] == "Absent"}
	},
}

// keyLine is one line of authorized_keys.
type keyLine struct {
	key     ssh.PublicKey
	options []string
	comment string
}

func parseKeyLine(text string) (k keyLine, err error) {
	k.key, k.comment, k.options, _, err = ssh.ParseAuthorizedKey([]byte(text))
	return k, err
}

// parsePublicKey does not repeat the text, in case it is the wrong half of the pair.
func parsePublicKey(text string) (keyLine, error) {
	switch text = strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark)); {
	case strings.Contains(text, "PRIVATE KEY"):
		return keyLine{}, errors.New("is a private key: give the public one, from the .pub file")
	case strings.ContainsAny(text, "\r\n\x00"):
		return keyLine{}, errors.New("has a line break: give one key, on one line")
	}
	k, err := parseKeyLine(text)
	if err != nil {
		return k, errors.New("is not a whole public key, such as ssh-ed25519 AAAAC3Nz… name")
	}
	return k, nil
}

func wantedKey(p properties) (keyLine, error) {
	k, err := parsePublicKey(p.text["Key"])
	k.comment = cmp.Or(p.text["Comment"], k.comment)
	options := p.list("Options")
	for i := range options {
		options[i] = strings.TrimSpace(options[i])
	}
	if options = slices.DeleteFunc(options, func(option string) bool { return option == "" }); err != nil || len(options) == 0 {
		return k, err
	}
	// What sshd would read back must be this key, with these options and no less.
	k.options = options
	read, err := parsePublicKey(k.String())
	if err != nil || read.String() != k.String() || !read.sameKey(k) {
		return k, errors.New(`is not a list such as [restrict, command="uptime -p"]: spaces may stand only between quotation marks`)
	}
	return read, nil
}

func (k keyLine) sameKey(other keyLine) bool {
	return bytes.Equal(k.key.Marshal(), other.key.Marshal())
}

func (k keyLine) String() string {
	return strings.TrimSpace(strings.Join(k.options, ",") + " " + oneLine(string(ssh.MarshalAuthorizedKey(k.key))) + " " + k.comment)
}

// authorizedKey is one key of one user.
type authorizedKey struct {
	keyLine
	// path is empty for the file in the user's home.
	user, path string
	absent     bool
}

const keysInHome = ".ssh/authorized_keys"

func (a *authorizedKey) Name() string {
	return "key " + printable(cmp.Or(a.comment, ssh.FingerprintSHA256(a.key))) + " of " + a.user
}

func (a *authorizedKey) Claims() []Claim {
	if a.path != "" {
		return []Claim{shares(a.path, "the key "+ssh.FingerprintSHA256(a.key))}
	}
	// Only the node knows the home. The usual one is watched, and any other is left to the schedule.
	home := path.Join("/home", a.user)
	if a.user == "root" {
		home = "/root"
	}
	return []Claim{holds("key", ssh.FingerprintSHA256(a.key)+" of "+a.user), watches(path.Join(home, keysInHome))}
}

func (a *authorizedKey) places(r *run) []string {
	if home, _, err := a.account(r); err == nil && a.path == "" {
		return []string{path.Join(home, keysInHome), path.Dir(path.Join(home, keysInHome))}
	}
	return nil
}

// account returns the user's home, and the mode and owner of their keys.
func (a *authorizedKey) account(r *run) (home string, want disk.Meta, err error) {
	// As for an Owner, a root without a list of its own has the machine's users.
	list := users.file
	if own, err := r.tree.Reach(list); err != nil {
		return "", want, err
	} else if own.Kind == disk.File {
		list = path.Join(r.host.root, own.Path())
	}
	table, err := readAccounts(r, list, 6)
	if err != nil {
		return "", want, err
	}
	row := table[a.user]
	if row == nil {
		return "", want, fmt.Errorf("the user %q %w in %s", a.user, errNoAccount, users.file)
	}
	uid, uidErr := parseID(row[2])
	gid, gidErr := parseID(row[3])
	return path.Clean("/" + row[5]), disk.Meta{Mode: 0o600, UID: uid, GID: gid}, cmp.Or(uidErr, gidErr)
}

func (a *authorizedKey) plan(r *run) (*change, error) {
	home, want, err := a.account(r)
	if a.absent && errors.Is(err, errNoAccount) {
		if err = nil; a.path == "" {
			return nil, nil
		}
	}
	if err != nil {
		return nil, err
	}
	e, err := startEdit(r, cmp.Or(a.path, path.Join(home, keysInHome)))
	if a.absent && nothingThere(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}

	p := filePlan{file: &file{kind: disk.File}, run: r, found: e.found, want: want}
	folder := &change{commit: func() error { return nil }}
	if a.absent {
		p.want = keepMeta
	} else if c, err := a.planFolder(r, home, want); err != nil {
		return nil, err
	} else if c != nil {
		folder = c
		p.report.note(".ssh: " + c.message)
		p.report.header(".ssh: %s", c.message)
	}
	after := a.edited(e.before)
	if after != e.before {
		p.report.note("contents")
		e.diff(&p.report, after)
	}
	if p.diffMeta(); len(p.report.notes) == 0 {
		return nil, nil
	}
	return p.report.change(func() error {
		switch err := folder.commit(); {
		case err != nil:
			return err
		case after != e.before:
			return e.save(r, safeguards{backup: true}, after, p.want)
		case e.found.Differs(p.want):
			return e.found.Adjust(p.want)
		}
		return nil
	}), nil
}

// planFolder has ~/.ssh private, as sshd demands.
func (a *authorizedKey) planFolder(r *run, home string, want disk.Meta) (*change, error) {
	if a.path != "" {
		return nil, nil
	}
	if found, err := r.tree.Reach(home); err != nil {
		return nil, err
	} else if found.Kind != disk.Directory {
		return nil, unmet(fmt.Errorf("%s has no home directory at %s", a.user, home))
	}
	folder := &file{path: path.Dir(path.Join(home, keysInHome)), kind: disk.Directory, mode: 0o700, owner: fmt.Sprint(want.UID), group: fmt.Sprint(want.GID)}
	return folder.plan(r)
}

// edited leaves alone every line that is not this key, and the first that is if it says the same.
func (a *authorizedKey) edited(text string) string {
	f, wanted := splitRows(text), a.String()
	if a.absent {
		wanted = ""
	}
	found := f.settle(wanted, func(i int) bool {
		k, err := parseKeyLine(f.list[i].text)
		return err == nil && k.sameKey(a.keyLine)
	})
	if !found && !a.absent {
		f.replace(len(f.list), len(f.list), wanted)
	}
	return f.String()
}
