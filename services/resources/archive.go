package resources

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"drover/models/spec"
	"drover/services/resources/disk"
)

var archiveType = Type{
	Name:    "Archive",
	Summary: "The contents of a tar or zip file, unpacked in a directory.",
	Timeout: 30 * time.Minute,
	Properties: []Property{
		{Name: "DestinationPath", Kind: KindPath, Required: true,
			Help: "The directory. If it is missing, it is made with mode 0755."},
		{Name: "SourcePath", Kind: KindLine, Required: true, valid: checkSource,
			Help: "An HTTP or HTTPS URL, or a file on the node: zip, or tar that is plain or compressed by gzip, xz, zstd or bzip2."},
		{Name: "Checksum", Kind: KindLine, valid: checkChecksum,
			Help: "What the source must have, as for a [File](#sources). A URL needs one."},
		{Name: "StripComponents", Kind: KindNumber, Default: "0", Max: MaxPathDepth,
			Help: "How many leading names to drop from each member's path, as tar does."},
		{Name: "Owner", Kind: KindAccount,
			Help: "The user that owns what is unpacked. Unset, it is Drover's own."},
		{Name: "Group", Kind: KindAccount,
			Help: "The group that owns what is unpacked."},
		backupProperty,
	},
	check: func(p properties, errs *spec.Errors) {
		if s := sourceOf(p); s != nil && s.url != nil && !p.given("Checksum") {
			errs.Add(propertyPath("Checksum"), "is required for a URL")
		}
	},
	build: func(p properties) planner {
		return &archive{
			path: p.text["DestinationPath"], source: sourceOf(p), strip: int(p.number("StripComponents")),
			owner: p.text["Owner"], group: p.text["Group"], backup: p.flag("Backup"),
		}
	},
}

// archive is what should be unpacked at one directory.
type archive struct {
	path         string
	source       *source
	strip        int
	owner, group string
	backup       bool
}

func (a *archive) Name() string { return "archive " + a.path }

func (a *archive) Claims() []Claim {
	return append(a.source.claims(), shares(a.path, "the archive"), inside(a.path))
}

func (a *archive) recipe(sum checksum, owner disk.Meta) string {
	return fmt.Sprintf("%s, %d stripped, owner %d:%d", sum, a.strip, owner.UID, owner.GID)
}

func (a *archive) destination(r *run) (top disk.Entry, err error) {
	if top, err = r.tree.Look(a.path); err == nil && top.Kind == disk.Link {
		top, err = top.Follow()
	}
	if err == nil && top.Kind != disk.Directory && top.Kind != disk.Missing {
		err = fmt.Errorf("%s %w", a.path, disk.ErrNotDirectory)
	}
	return top, err
}

func (a *archive) plan(r *run) (_ *change, err error) {
	owner := keepMeta
	if owner.UID, err = r.users.id(a.owner); err != nil {
		return nil, err
	}
	if owner.GID, err = r.groups.id(a.group); err != nil {
		return nil, err
	}
	sum, err := a.source.wanted(r)
	if err != nil {
		return nil, err
	}
	top, err := a.destination(r)
	if err != nil {
		return nil, err
	}
	old := r.loadMarker(top.Path())
	found, err := surveyTree(r, top, old.Members, nil)
	if err != nil {
		return nil, err
	}

	var out report
	if old.Recipe != a.recipe(sum, owner) || top.Kind == disk.Missing {
		if was, _, _ := strings.Cut(old.Recipe, ","); was != "" && was != sum.String() {
			out.header("old checksum %s", was)
		}
		out.header("new checksum %s\nnew source %s", sum, printable(a.source.String()))
		out.note(r.tense("unpacked", "not unpacked"))
	} else if count := found.diff(&out, top.Path()); count > 0 {
		out.note(entries(count) + " missing or changed")
	} else {
		return nil, nil
	}
	// The tree is built on the file system where it will stay.
	site := top.Path()
	if top.Kind == disk.Missing || found.seen["."].disposable {
		site = path.Dir(site)
	}
	return out.change(func() error { return a.install(r, site, old.Members, owner) }), nil
}

// built is the folder of a workshop that becomes the destination.
const built = "tree"

// install touches the destination only once the whole new tree is on disk.
func (a *archive) install(r *run, site string, old members, owner disk.Meta) error {
	shop, err := r.tree.NewWorkshop(site)
	if err != nil {
		return err
	}
	defer shop.Close()
	sum, coming, err := a.unpack(r, shop, owner)
	if err != nil {
		return err
	}
	top, err := a.destination(r)
	if err != nil {
		return err
	}
	found, err := surveyTree(r, top, old, coming)
	if err != nil {
		return err
	}
	m := merge{survey: found, dir: top.Path(), coming: coming}
	if err := m.decide(); err != nil {
		return err
	}
	if err := r.onTrial(func() error { return m.carryOut(shop, owner, a.backup) }); err != nil {
		return err
	}
	if err := m.stamp(); err != nil {
		return err
	}
	return r.saveMarker(m.dir, marker{Recipe: a.recipe(sum, owner), Members: coming})
}

// unpack reads a private copy of the source, and only after its checksum is known to be right.
func (a *archive) unpack(r *run, shop *disk.Workshop, owner disk.Meta) (sum checksum, _ members, err error) {
	f, err := shop.OpenFile("archive", os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return sum, nil, err
	}
	defer f.Close()
	if err := cmp.Or(shop.Remove("archive"), shop.Mkdir(built, 0o700)); err != nil {
		return sum, nil, err
	}
	if sum, err = a.source.copy(r, f); err != nil {
		return sum, nil, err
	}
	into, err := shop.OpenRoot(built)
	if err != nil {
		return sum, nil, err
	}
	defer into.Close()
	u := &unpacker{ctx: r.ctx, into: into, strip: a.strip, owner: owner, members: members{".": {Kind: disk.Directory}}}
	if err = readArchive(f, u.add); err == nil && len(u.members) == 1 {
		err = errors.New("it is empty, or StripComponents leaves nothing of it")
	}
	if err != nil {
		return sum, nil, fmt.Errorf("unpack %s: %w", a.source, err)
	}
	return sum, u.members, cmp.Or(u.give("."), into.Chmod(".", 0o755), f.Truncate(0), shop.Sync())
}
