//go:build long

package answers

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"drover/models/spec"
)

// cloud-init is unpacked and not installed, as it would take this machine over at its next boot.
func TestRealReaders(t *testing.T) {
	dir := t.TempDir()
	seed, err := Seed(example(""))
	if err != nil {
		t.Fatal(err)
	}
	preseed, err := AnswerFile(example(spec.Preseed))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"user-data": seed.UserData, "network": seed.NetworkConfig, "preseed": preseed} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `
apt-get -qq download cloud-init python3-yaml python3-jsonschema python3-attr python3-pyrsistent python3-jinja2 python3-markupsafe python3-configobj python3-jsonpatch python3-json-pointer
for deb in *.deb; do dpkg -x "$deb" root; done
export PYTHONPATH=root/usr/lib/python3/dist-packages
/usr/bin/python3 -c '
import jsonschema, yaml
from cloudinit.config import schema
from cloudinit.net import eni, network_state
schema.validate_cloudconfig_schema(yaml.safe_load(open("user-data")), schema.get_schema(), strict=True)
print(eni.network_state_to_eni(network_state.parse_net_config_data(yaml.safe_load(open("network")), skip_broken=False)))'
test -z "$(debconf-set-selections -c preseed 2>&1 | tee /dev/stderr)"`)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatal(err, string(out))
	}
	for _, want := range []string{"10.0.0.5/24", "802.3ad", "bond-master bond0", "10.7.0.5/16", "vlan-raw-device bond0", "gw 10.0.0.1"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("%q is not in:\n%s", want, out)
		}
	}
}
