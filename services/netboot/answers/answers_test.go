package answers

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"drover/models/protocol"
	"drover/models/spec"
)

const testKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"

func example(format spec.AnswerFormat) System {
	return System{
		Hostname: "no.example.com", SSHKeys: []string{testKey}, Join: "true", Callback: "http://127.0.0.1:1/t",
		Installer: spec.Installer{Format: format, Mirror: "http://127.0.0.1:1/os"}, Disks: []protocol.Disk{{ID: "A", Bytes: 1024}},
		Network: &spec.Network{DNS: []string{"10.0.0.2, 10.0.0.3"}, Interfaces: []spec.Interface{
			{Name: "lan0", MAC: " 52-54-00-12-34-56"}, {Name: "lan1", MAC: "5254.0012.34AB"},
			{Name: "bond0", Members: []string{"lan0, lan1"}, Mode: "LACP", Addresses: []string{"10.0.0.5 netmask 255.255.255.0"}, Gateway: "10.0.0.1\r\n"},
			{Name: "bond0.7", Link: "bond0", VLAN: 7, Addresses: []string{"10.7.0.5/0xffff0000"}},
		}},
	}
}

func TestCleaning(t *testing.T) {
	n := example("").Network
	if err := CleanNetwork(n); err != nil {
		t.Fatal(err)
	}
	if got, want := n.Interfaces[1].MAC, "52:54:00:12:34:ab"; got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
	if diff := cmp.Diff(spec.Interface{Name: "bond0", Members: []string{"lan0", "lan1"}, Mode: "802.3ad", Addresses: []string{"10.0.0.5/24"}, Gateway: "10.0.0.1"}, n.Interfaces[2]); diff != "" {
		t.Error(diff)
	}
	n.Interfaces[3].Addresses = []string{"10.7.0.5/255.0.255.0"}
	if err := CleanNetwork(n); !strings.Contains(fmt.Sprint(err), "interfaces[3].addresses[0]") {
		t.Errorf("got %v", err)
	}
	for _, in := range []spec.Installer{
		{Format: spec.Preseed, Answers: "# x\r\nd-i \\\r\n partman/early_command string true"},
		{Format: spec.Preseed, Args: []string{"quiet url=http://other"}},
		{Format: spec.Kickstart, Mirror: "http://m", Answers: "'clearpart' --all"},
	} {
		if err := CleanInstaller(&in); !strings.Contains(fmt.Sprint(err), "cannot be set") {
			t.Errorf("got %v", err)
		}
	}
}

// The file's own commands run in a shell, on a made-up /sys.
func TestHostileTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	pieces := []string{"\n", "\r", "'", `"`, `\`, "${x}", "$(touch owned)", "`touch owned`", "%end", "#", ";", " ", "-"}
	for round := range 24 {
		text := "a"
		for range 8 {
			text += pieces[random.IntN(len(pieces))]
		}
		s := example([]spec.AnswerFormat{spec.Preseed, spec.Kickstart}[round%2])
		clean, err := AnswerFile(s)
		if err != nil {
			t.Fatal(err)
		}
		cleanSeed, err := Seed(s)
		if err != nil {
			t.Fatal(err)
		}
		if CheckHostname(text+"'") == nil {
			t.Errorf("%q passes for a host name", text)
		}

		present, allowed := round%3 != 1, round%3 != 2
		calls := make(chan string, 20)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if calls <- path.Base(r.URL.Path); !allowed && r.URL.Path == "/start" {
				w.WriteHeader(http.StatusConflict)
			}
		}))
		t.Cleanup(server.Close)
		id := strings.Join(strings.Fields(text), " ")
		s.Callback, s.SSHKeys = server.URL, []string{testKey + " " + id}
		s.Disks = []protocol.Disk{{ID: id, Model: text, Name: "sdb", Bytes: 1024}, {ID: "pci-0000:00:1f.2-ata-3-scsi-0:0:0", Bytes: 1024}}
		if !present {
			s.Disks[0].ID = "\n" + text
		}
		seed, err := Seed(s)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := strings.Count(seed.UserData, "\n"), strings.Count(cleanSeed.UserData, "\n"); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
		answers, err := AnswerFile(s)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := strings.Count(answers, "\n"), strings.Count(clean, "\n"); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}

		root := t.TempDir()
		const port = "sys/devices/0000:00:1f.2/ata5/"
		for name, content := range map[string]string{
			"sys/block/sda/device/vpd_pg80": "head " + text, "sys/block/sda/size": "2", "sys/block/sdb/device/serial": "other", "sys/block/sdb/size": "2",
			"sys/block/sdc/size": "2", port + "ata_port/ata5/port_no": "3", port + "4:0:0:0/model": "",
			"bin/sleep": "#!/bin/sh\nexit 1", "bin/debconf-set": "#!/bin/sh\necho \"$@\"", "bin/wget": "#!/bin/sh\nexec busybox wget -q -O /dev/null \"$6\"",
		} {
			if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Symlink(filepath.Join(root, port, "4:0:0:0"), root+"/sys/block/sdc/device"); err != nil {
			t.Fatal(err)
		}
		run := func(script string) error {
			cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
			cmd.Dir, cmd.Env = root, []string{"DROVER_ROOT=" + root, "PATH=" + root + "/bin:" + os.Getenv("PATH")}
			return cmd.Run()
		}
		_, write, _ := strings.Cut(answers, "printf '")
		write, _, _ = strings.Cut(write, ">"+scriptPath)
		err = run("busybox printf '" + write + ">d.sh; sh ./d.sh disks")
		if got, want := err == nil, present && allowed; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
		if present {
			if got, want := <-calls, Start; got != want {
				t.Fatalf("got %v, want %v", got, want)
			}
			chosen, _ := os.ReadFile(root + "/drover-disks")
			if !regexp.MustCompile(`(?s)(/dev/sda2#/dev/sdc2|only-use=sda,sdc.*--level=1)`).Match(chosen) {
				t.Errorf("it chose %s", chosen)
			}
		}
		if err != nil {
			if got, want := <-calls, Fail; got != want {
				t.Fatalf("got %v, want %v", got, want)
			}
		} else if s.Installer.Format == spec.Kickstart {
			if err := run("sh ./d.sh system " + root + "/new"); err != nil {
				t.Fatal(err)
			}
			keys, _ := os.ReadFile(root + "/new/root/.ssh/authorized_keys")
			if got, want := string(keys), s.SSHKeys[0]+"\n"; got != want {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		if _, err := os.Stat(root + "/owned"); err == nil {
			t.Fatalf("%q was run", text)
		}
	}
}

func TestAnInstallerUsesTheCardThatBooted(t *testing.T) {
	static := &spec.Network{DNS: []string{"10.0.0.2"}, Interfaces: []spec.Interface{{Name: "lan0", MAC: "52:54:00:00:00:01", Addresses: []string{"10.0.0.5/24"}, Gateway: "10.0.0.1"}}}
	const preseed, kickstart = "auto=true priority=critical url=U/file interface=auto hostname=a domain=b.c ", "inst.ks=U/file inst.repo=M "
	for _, c := range []struct {
		format    spec.AnswerFormat
		mac, want string
	}{
		{spec.Preseed, "52:54:00:00:00:02", preseed + "BOOTIF=01-52-54-00-00-00-02 more"},
		{spec.Preseed, "52:54:00:00:00:01", preseed + "netcfg/disable_autoconfig=true netcfg/get_ipaddress=10.0.0.5 netcfg/get_netmask=255.255.255.0 " +
			"netcfg/get_gateway=10.0.0.1 netcfg/get_nameservers=10.0.0.2 netcfg/confirm_static=true BOOTIF=01-52-54-00-00-00-01 more"},
		{spec.Kickstart, "52:54:00:00:00:02", kickstart + "ip=dhcp BOOTIF=01-52-54-00-00-00-02 more"},
		{spec.Kickstart, "52:54:00:00:00:01", kickstart + "ip=10.0.0.5::10.0.0.1:255.255.255.0::bootnet:none ifname=bootnet:52:54:00:00:00:01 nameserver=10.0.0.2 more"},
	} {
		if got := strings.Join(KernelArgs(spec.Installer{Format: c.format, Mirror: "M", Args: []string{"more"}}, "U", "a.b.c", c.mac, static), " "); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
