// Package powertest runs OpenIPMI's simulator as a BMC on loopback.
package powertest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"drover/models/spec"
	"drover/services/netboot/power"
)

// The simulator's one user.
const (
	User     = "admin"
	Password = "sesame"
)

// BMC is a running simulator, whose machine starts powered off.
type BMC struct {
	Address string
	dir     string
}

// Start returns a simulator that answers, and that ends with the test.
func Start(t testing.TB) BMC {
	t.Helper()
	free, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b := BMC{free.LocalAddr().String(), t.TempDir()}
	free.Close()
	for name, text := range map[string]string{
		"lan.conf": fmt.Sprintf("name \"t\"\nset_working_mc 0x20\nstartlan 1\naddr %s\npriv_limit admin\nguid a123456789abcdefa123456789abcdef\nendlan\n"+
			"chassis_control \"sh %s/chassis\"\nuser 2 true %q %q admin 10\n", strings.Replace(b.Address, ":", " ", 1), b.dir, User, Password),
		"emu":     "mc_setbmc 0x20\nmc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02\nmc_enable 0x20\n",
		"chassis": "cd " + b.dir + "\nif [ $1 = set ]; then echo $3 >$2; else echo $2:$(cat $2); fi\n",
		"power":   "0", "boot": "default",
	} {
		if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sim := exec.CommandContext(t.Context(), "ipmi_sim", "-n", "-c", b.dir+"/lan.conf", "-f", b.dir+"/emu", "-s", b.dir)
	if err := sim.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sim.Wait() })
	for tries := 100; ; time.Sleep(100 * time.Millisecond) {
		if _, err := power.Do(t.Context(), b.Spec(), Password, spec.PowerStatus); err == nil {
			return b
		} else if tries--; tries == 0 {
			t.Fatal(err)
		}
	}
}

// Spec declares it, with its password in the secret "bmc".
func (b BMC) Spec() spec.BMC {
	return spec.BMC{Protocol: spec.IPMI, Address: b.Address, User: User, Secret: "bmc"}
}

// Chassis returns what its machine was last told: the power, 0 or 1, and the boot device, as in "1 pxe".
func (b BMC) Chassis() string {
	on, _ := os.ReadFile(filepath.Join(b.dir, "power"))
	boot, _ := os.ReadFile(filepath.Join(b.dir, "boot"))
	return strings.TrimSpace(string(on)) + " " + strings.TrimSpace(string(boot))
}
