package resources

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"drover/models/protocol"
	"drover/services/resources/disk"
)

// A file that is split is put together byte for byte, and settling a line a second time changes nothing.
func FuzzLines(f *testing.F) {
	for _, text := range []string{"\ufeffa=1\r\nb\r\na=2", "# BEGIN Drover: x\na=0\n# END Drover: x\n", "; END Drover: y\n\r"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := splitRows(text)
		if file.String() != text {
			t.Fatalf("it is put together as %q", file)
		}
		blocks, err := file.blocks()
		if err != nil && !strings.Contains(err.Error(), " line") {
			t.Fatalf("%q names no line", err)
		}
		for _, block := range blocks {
			first, begins := parseMarker(file.list[block.from].text)
			if last, again := parseMarker(file.list[block.to-1].text); first != block.name || last != block.name || !begins || again {
				t.Fatalf("%+v does not lie between its markers", block)
			}
		}
		settle := func(text string) string {
			file := splitRows(text)
			if !file.settle("a=3", func(i int) bool { return strings.HasPrefix(file.list[i].text, "a=") }) {
				file.replace(len(file.list), len(file.list), "a=3")
			}
			return file.String()
		}
		if once := settle(text); settle(once) != once {
			t.Fatalf("it becomes %q, and then %q", once, settle(once))
		}
	})
}

// Whatever a package manager prints first, such as a warning, the package after it is found.
func FuzzPackageLists(f *testing.F) {
	for _, text := range []string{
		"dpkg\tamd64\t1.21\tinstall ok installed\t\nlibc6\ti386\t2\thold ok unpacked\ta (= 1), b", "bash\tx86_64\t0\t5.1\t2.el9\tsh",
		"Package: a\nStatus: purge ok config-files\nDescription: b\n c", "W: no index\nvim:\n  Installed: 1\n  Candidate: (none)", "a.service enabled enabled\nId=a.service",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, noise string) {
		has := func(items []protocol.Item) bool {
			return slices.ContainsFunc(items, func(item protocol.Item) bool { return item.Name == "last" })
		}
		for reader, found := range map[string]bool{
			"dpkg-query":  parseDpkg(noise+"\nlast\tall\t7\tinstall ok installed\t\n").find("last", false).hasVersion("7"),
			"apt-cache":   parseAptPolicy(noise + "\nlast:\n  Installed: 6\n  Candidate: 7\n")["last"] == "7",
			"rpm":         parseRPM(noise+"\nlast\tnoarch\t0\t7\t1\t\n", noise).find("last", false).hasVersion("7-1"),
			"dpkg status": has(dpkgItems(noise + "\n\nPackage: last\nStatus: install ok installed\n")),
			"rpm list":    has(rpmItems(noise + "\nlast\t7\tnoarch\t\t\t\n")),
			"unit list":   has(serviceItems(noise+"\nlast enabled\n", noise)),
			"unit status": parseUnitStatus(noise+"\nActiveState=failed\n").active == "failed",
		} {
			if !found {
				t.Errorf("the reader of %s loses it", reader)
			}
		}
	})
}

// What is written to authorized_keys is one line, and reads as the same key.
func FuzzPublicKey(f *testing.F) {
	key := "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + strings.Repeat("A", 43)
	f.Add(key + " a b\r\n")
	f.Add(`restrict,command="a \" b" ` + key)
	f.Fuzz(func(t *testing.T, text string) {
		if k, err := parsePublicKey(text); err == nil {
			if again, err := parsePublicKey(k.String()); err != nil || !again.sameKey(k) || again.String() != k.String() {
				t.Fatalf("it is written as %q, which reads differently: %v", k, err)
			}
		}
	})
}

func FuzzChecksumAndMode(f *testing.F) {
	for _, text := range []string{"SHA256:" + strings.Repeat("Ab", 32), strings.Repeat("0", 128) + "  file", "0o644", "4755"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if sum, err := parseChecksum(text); err == nil {
			if again, err := parseChecksum(sum.String()); err != nil || again != sum || !strings.Contains(strings.ToLower(text), sum.hex) {
				t.Fatalf("the checksum is %s, and then %s, %v", sum, again, err)
			}
		}
		if mode, err := parseMode(text); err == nil && (mode > 0o7777 || !strings.HasSuffix(text, fmt.Sprintf("%03o", mode))) {
			t.Fatalf("the mode is %o", mode)
		}
	})
}

// Under a root, a name has the number of a row that begins with it, and never one of this machine's.
func FuzzAccounts(f *testing.F) {
	f.Add("# web:x:1\nweb:x:33:33::/:/bin/sh\r\nweb:x:0:0", "web")
	f.Add("web:x:-1\nweb:x", "web")
	f.Add("web:x:4294967295", "web")
	f.Add("", "root")
	m := newMachine(f)
	f.Fuzz(func(t *testing.T, text, name string) {
		machine{t, m.Host}.write(users.file, text, 0o644)
		tree := disk.NewTree(m.at("/"), false)
		defer tree.Close()
		id, err := (&accounts{kind: users, tree: tree}).id(name)
		if err != nil || isNumber(name) {
			return
		}
		listed := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
			row := strings.Split(strings.TrimSpace(line), ":")
			if len(row) < 3 || row[0] != name {
				return false
			}
			number, err := strconv.Atoi(row[2])
			return err == nil && number == id
		})
		if !listed || id < 0 || id > maxAccountID {
			t.Fatalf("it has the number %d", id)
		}
	})
}
