package resources

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"drover/models/protocol"
)

// tarOf takes "dir/", "file=text", "program*=text", "link->target", "twin==file" and "fifo|".
func tarOf(t *testing.T, members ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	must(t, w.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "as git writes"}}))
	for _, m := range members {
		h, text := &tar.Header{Typeflag: tar.TypeDir, Name: m, Mode: 0o777, Uid: 777, ModTime: time.Unix(1e9, 0)}, ""
		if name, target, ok := strings.Cut(m, "->"); ok {
			h.Typeflag, h.Name, h.Linkname = tar.TypeSymlink, name, target
		} else if name, twin, ok := strings.Cut(m, "=="); ok {
			h.Typeflag, h.Name, h.Linkname = tar.TypeLink, name, twin
		} else if h.Name, text, ok = strings.Cut(m, "="); ok {
			h.Typeflag, h.Size, h.Mode = tar.TypeReg, int64(len(text)), 0o666
			if h.Name, ok = strings.CutSuffix(h.Name, "*"); ok {
				h.Mode = 0o4777
			}
		} else if strings.HasSuffix(m, "|") {
			h.Typeflag = tar.TypeFifo
		}
		must(t, w.WriteHeader(h))
		_, err := io.WriteString(w, text)
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func compressed(t *testing.T, program, data string) string {
	cmd := exec.Command(program, "-c")
	cmd.Stdin = strings.NewReader(data)
	out, err := cmd.Output()
	must(t, err)
	return string(out)
}

const local = "DestinationPath: /opt/app, SourcePath: /app.pack"

func TestArchiveFormats(t *testing.T) {
	plain := tarOf(t, "app-1/", "app-1/bin/app*=run", "app-1/doc=read", "app-1/bin/doc->../doc")
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	for _, f := range []struct {
		name, text string
		mode       fs.FileMode
	}{{`app-1\bin\app`, "run", 0o777 | fs.ModeSetuid}, {"app-1/doc", "read", 0o666}, {"app-1/bin/doc", "../doc", fs.ModeSymlink | 0o777}} {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate}
		header.SetMode(f.mode)
		body, err := w.CreateHeader(header)
		must(t, err)
		_, err = io.WriteString(body, f.text)
		must(t, err)
	}
	must(t, w.Close())

	for _, data := range []string{plain, zipped.String(), compressed(t, "gzip", plain), compressed(t, "xz", plain), compressed(t, "zstd", plain), compressed(t, "bzip2", plain)} {
		m, o := newMachine(t), newOrigin(t, data)
		m.settles("Archive", "DestinationPath: /opt/app, StripComponents: 1, SourcePath: '"+o.URL+"/latest', Checksum: "+sha(data))
		m.lists("/opt", "app app/bin app/bin/app app/bin/doc app/doc")
		m.holds("/opt/app/bin/app", "run", 0o755)
		m.holds("/opt/app/doc", "read", 0o644)
		if target, _ := os.Readlink(m.at("/opt/app/bin/doc")); target != "../doc" || o.hits.Load() != 1 || m.stat("/opt/app").Mode&0o7777 != 0o755 {
			t.Errorf("link to %q, after %d downloads", target, o.hits.Load())
		}
		if data != plain {
			m.write("/app.pack", data[:len(data)-6], 0o644)
			m.refuses("Archive", local, "unpack /app.pack")
		}
	}
}

func TestArchiveNoticesAChangedTree(t *testing.T) {
	m := newMachine(t)
	m.write("/app.pack", tarOf(t, "./-x=x", "./d/f=one", "./d/twin==./d/f", "./l->d/f"), 0o644)
	m.settles("Archive", local)
	f := m.at("/opt/app/d/f")
	for name, disturb := range map[string]func() error{
		"/opt/app/d/f": func() error {
			return errors.Join(os.WriteFile(f, []byte("two"), 0), os.Chtimes(f, time.Time{}, time.Unix(1e9, 1)))
		},
		"/opt/app/-x":     func() error { return os.Chmod(m.at("/opt/app/-x"), 0o666) },
		"/opt/app/d/twin": func() error { return os.RemoveAll(m.at("/opt/app/d")) },
		"/opt/app/l":      func() error { return errors.Join(os.Remove(m.at("/opt/app/l")), os.Symlink("/", m.at("/opt/app/l"))) },
		"/opt/app/d": func() error {
			return errors.Join(os.RemoveAll(m.at("/opt/app/d")), os.Symlink("/", m.at("/opt/app/d")))
		},
		"new checksum": func() error { return os.RemoveAll(m.at("/opt")) },
	} {
		must(t, disturb())
		contains(t, m.settles("Archive", local).Diff, name)
		m.lists("/opt/app", "-x d d/f d/twin l")
		m.holds("/opt/app/d/twin", "one", 0o644)
	}
	must(t, os.Chtimes(f, time.Now(), time.Now()))
	m.write("/opt/app/d/log", "extra", 0o644)
	m.one(protocol.Apply, "Archive", local, "unchanged")

	must(t, os.Chmod(m.at("/opt/app/d"), 0o777))
	m.settles("Archive", local)
	if mode := m.stat("/opt/app/d").Mode & 0o777; mode != 0o755 {
		t.Errorf("mode %o", mode)
	}
	m.StateDir = t.TempDir()
	m.settles("Archive", local)
	m.lists("/opt/app", "-x d d/f d/log d/twin l")
}

func TestAnUpgradeKeepsWhatOthersPutThere(t *testing.T) {
	m := newMachine(t)
	m.write("/opt/app/bin/theirs", "theirs", 0o755)
	m.write("/opt/app/bin/app", "by hand", 0o755)
	must(t, os.Chmod(m.at("/opt/app/bin"), 0o711))
	m.write("/app.pack", tarOf(t, "bin/", "bin/app*=1", "old/f=1", "data/seed=1", "turns/f=1", "conf=1"), 0o644)
	got := m.settles("Archive", local)
	if out, err := exec.Command("tar", "-xOf", keptAs(t, got.Message), "bin/app").Output(); string(out) != "by hand" {
		t.Errorf("kept %q: %v", out, err)
	}

	m.write("/opt/app/data/db", "precious", 0o600)
	m.write("/app.pack", tarOf(t, "bin/app*=2", "turns=2", "conf=2"), 0o644)
	resource, err := Build(yamlState(t, "Archive", local))
	must(t, err)
	for _, want := range []protocol.Result{protocol.ResultRepaired, protocol.ResultUnchanged} {
		if got := m.Run(t.Context(), append([]Resource{resource}, build(t, "/opt/app/conf|Contents=ours")...), protocol.Apply); got[0].Result != want || got[1].Result != want {
			t.Fatalf("want %s, got %+v", want, got)
		}
	}
	m.lists("/opt/app", "bin bin/app bin/theirs conf data data/db turns")
	m.holds("/opt/app/bin/app", "2", 0o755)
	if mode := m.stat("/opt/app/bin").Mode & 0o777; mode != 0o711 {
		t.Errorf("another's directory got mode %o", mode)
	}

	m.write("/app.pack", tarOf(t, "bin/app*=3", "data=3"), 0o644)
	m.refuses("Archive", local, "/opt/app/data is a directory")
	must(t, os.Symlink("/", m.at("/opt/app/out")))
	m.write("/app.pack", tarOf(t, "out/f=3"), 0o644)
	m.refuses("Archive", local, "/opt/app/out is a link")
}

func TestArchiveOwner(t *testing.T) {
	needRoot(t)
	m := newMachine(t)
	m.write("/app.pack", tarOf(t, "d/f=1", "d/twin==d/f", "l->d"), 0o644)
	for owner, properties := range []string{"", ", Owner: 1, Group: 1", ", Owner: 2, Group: 2"} {
		m.settles("Archive", local+properties)
		for _, name := range []string{"", "/d", "/d/f", "/l"} {
			if st := m.stat("/opt/app" + name); int(st.Uid) != owner || int(st.Gid) != owner {
				t.Errorf("%q belongs to %d:%d, not %d", name, st.Uid, st.Gid, owner)
			}
		}
		if owner == 1 {
			m.write("/opt/app/d/log", "", 0o644)
		}
	}
}

func TestABadArchiveLeavesTheOldTree(t *testing.T) {
	m := newMachine(t)
	m.write("/app.pack", tarOf(t, "f=old"), 0o644)
	m.settles("Archive", local)
	var bomb bytes.Buffer
	must(t, tar.NewWriter(&bomb).WriteHeader(&tar.Header{Name: "zeros", Size: MaxUnpacked + 1}))
	for data, reason := range map[string]string{
		tarOf(t, "f=new", "../x=1"):                    "lead out",
		tarOf(t, "f=new", "/x=1"):                      "lead out",
		tarOf(t, "l->/etc"):                            "lead out",
		tarOf(t, "d/l->../.."):                         "lead out",
		tarOf(t, "d/up->..", "l->d/up/.."):             "lead out",
		tarOf(t, "d/up->..", "d/up/l->../.."):          "nothing is written below",
		tarOf(t, "h==../../app.pack"):                  "lead out",
		tarOf(t, "d/up->..", "h==d/up"):                "no earlier file",
		tarOf(t, "fifo|"):                              "FIFO",
		tarOf(t, "d/", "d=1"):                          "both",
		tarOf(t, strings.Repeat("d/", MaxPathDepth+1)): "64 names",
		tarOf(t): "empty",
		tarOf(t, "f="+strings.Repeat("x", 900))[:2000]: "unexpected EOF",
		"<html>Not found</html>":                       "not a zip file",
		bomb.String():                                  "32 GiB",
	} {
		m.write("/app.pack", data, 0o644)
		m.refuses("Archive", local, reason)
	}
	m.refuses("Archive", local+", Checksum: "+sha("other"), "checksum is wrong")
	m.refuses("Archive", "DestinationPath: /opt/app/f, SourcePath: /app.pack", "not a directory")
	wantFaults(t, "Archive", map[string]string{"DestinationPath: /a, SourcePath: 'https://example.com/a', StripComponents: -1": "StripComponents Checksum"})

	u := unpacker{ctx: t.Context(), strip: 1, count: MaxMembers}
	if err := u.add(packed{name: "one"}); err == nil || !strings.Contains(err.Error(), "members") {
		t.Errorf("one member too many: %v", err)
	}
}

func TestAKilledUnpackingIsSweptAway(t *testing.T) {
	m := newMachine(t)
	leftover := "/opt/.drover-" + strings.Repeat("A", 26) + ".tmp"
	m.write(leftover+"/tree/half", "", 0o644)
	must(t, os.Chmod(m.at(leftover), 0o700))
	m.write("/app.pack", tarOf(t, "f=1"), 0o644)
	m.settles("Archive", local)
}
