package power

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/models/spec"
)

func TestIPMI(t *testing.T) {
	dir := t.TempDir()
	free, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	for name, text := range map[string]string{
		"lan.conf": fmt.Sprintf("name \"t\"\nset_working_mc 0x20\nstartlan 1\naddr 127.0.0.1 %d\npriv_limit admin\nguid a123456789abcdefa123456789abcdef\nendlan\n"+
			"chassis_control \"%s/chassis\"\nuser 2 true \"admin\" \"sesame\" admin 10\n", free.LocalAddr().(*net.UDPAddr).Port, dir),
		"emu":     "mc_setbmc 0x20\nmc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02\nmc_enable 0x20\n",
		"chassis": "#!/bin/sh\ncd " + dir + "\nif [ $1 = set ]; then echo $3 >$2; else echo $2:$(cat $2); fi\n",
		"power":   "0", "boot": "default",
	} {
		require.NoError(t, os.WriteFile(dir+"/"+name, []byte(text), 0o700))
	}
	sim := exec.CommandContext(t.Context(), "ipmi_sim", "-n", "-c", dir+"/lan.conf", "-f", dir+"/emu", "-s", dir)
	sim.Stderr = os.Stderr
	require.NoError(t, sim.Start())
	t.Cleanup(func() { _ = sim.Wait() })
	bmc := spec.BMC{Protocol: spec.IPMI, Address: free.LocalAddr().String(), User: "admin", Secret: "s"}
	require.Eventually(t, func() bool { _, err := Do(t.Context(), bmc, "sesame", spec.PowerStatus); return err == nil }, Timeout/3, Timeout/300)
	for _, step := range [][3]string{{"on", "power", "1"}, {"netboot", "boot", "pxe"}, {"off", "power", "0"}, {"cycle", "power", "1"}} {
		on, err := Do(t.Context(), bmc, "sesame", spec.PowerCommand(step[0]))
		require.NoError(t, err)
		require.Equal(t, step[0] != "off", on)
		got, _ := os.ReadFile(dir + "/" + step[1])
		require.Equal(t, step[2]+"\n", string(got))
	}
	_, err = Do(t.Context(), bmc, "mistake", spec.PowerOff)
	require.ErrorContains(t, err, "cannot sign in")
	require.NotContains(t, err.Error(), "mistake")
}

func TestRedfish(t *testing.T) {
	changes := make(chan string, 10)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" && r.URL.Path != "/redfish/v1/" {
			http.Error(w, password, http.StatusUnauthorized)
		} else if body, _ := io.ReadAll(r.Body); r.Method != http.MethodGet {
			changes <- r.Method + " " + r.URL.Path + " " + string(body)
			w.WriteHeader(http.StatusNoContent)
		} else {
			_, _ = io.WriteString(w, map[string]string{
				"/redfish/v1/":        `{"Systems":{"@odata.id":"/redfish/v1/Systems"}}`,
				"/redfish/v1/Systems": `{"Members@odata.count":1,"Members":[{"@odata.id":"/redfish/v1/Systems/1"}]}`,
				"/redfish/v1/Systems/1": `{"@odata.id":"/redfish/v1/Systems/1","PowerState":"On","Actions":{"#ComputerSystem.Reset":
					{"target":"/reset","ResetType@Redfish.AllowableValues":["On","ForceOff","PowerCycle"]}}}`,
			}[r.URL.Path])
		}
	}))
	defer server.Close()
	bmc := spec.BMC{Protocol: " Redfish", Address: server.URL + "/", User: "admin", Secret: "s"}
	_, err := Do(t.Context(), bmc, "sesame", spec.PowerOff)
	require.ErrorContains(t, err, "not trusted")
	bmc.Insecure = true
	_, err = Do(t.Context(), bmc, "mistake", spec.PowerOff)
	require.ErrorContains(t, err, "refuses the user or the password")
	for command, want := range map[spec.PowerCommand]string{
		spec.PowerOff: `POST /reset {"ResetType":"ForceOff"}`, spec.PowerCycle: `POST /reset {"ResetType":"PowerCycle"}`,
		spec.PowerNetboot: `PATCH /redfish/v1/Systems/1 {"Boot":{"BootSourceOverrideEnabled":"Once","BootSourceOverrideTarget":"Pxe"}}`,
	} {
		_, err := Do(t.Context(), bmc, "sesame", command)
		require.NoError(t, err)
		require.Equal(t, want, <-changes)
	}
}
