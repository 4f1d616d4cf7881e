package power_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"drover/models/spec"
	"drover/services/netboot/power"
	"drover/services/netboot/power/powertest"
)

func TestIPMI(t *testing.T) {
	bmc := powertest.Start(t)
	for _, step := range []struct {
		command spec.PowerCommand
		want    string
	}{{spec.PowerOn, "1 default"}, {spec.PowerNetboot, "1 pxe"}, {spec.PowerOff, "0 pxe"}, {spec.PowerCycle, "1 pxe"}} {
		on, err := power.Do(t.Context(), bmc.Spec(), powertest.Password, step.command)
		if got := bmc.Chassis(); err != nil || got != step.want || on != (step.command != spec.PowerOff) {
			t.Fatalf("%s: on is %v, with %v, and the chassis is %q", step.command, on, err, got)
		}
	}
	if _, err := power.Do(t.Context(), bmc.Spec(), "mistake", spec.PowerOff); !strings.Contains(fmt.Sprint(err), "cannot sign in") || strings.Contains(err.Error(), "mistake") {
		t.Errorf("a wrong password: %v", err)
	}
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
	_, err := power.Do(t.Context(), bmc, "sesame", spec.PowerOff)
	if !strings.Contains(fmt.Sprint(err), "not trusted") {
		t.Errorf("got %v", err)
	}
	bmc.Insecure = true
	_, err = power.Do(t.Context(), bmc, "mistake", spec.PowerOff)
	if !strings.Contains(fmt.Sprint(err), "refuses the user or the password") {
		t.Errorf("got %v", err)
	}
	for command, want := range map[spec.PowerCommand]string{
		spec.PowerOff: `POST /reset {"ResetType":"ForceOff"}`, spec.PowerCycle: `POST /reset {"ResetType":"PowerCycle"}`,
		spec.PowerNetboot: `PATCH /redfish/v1/Systems/1 {"Boot":{"BootSourceOverrideEnabled":"Once","BootSourceOverrideTarget":"Pxe"}}`,
	} {
		_, err := power.Do(t.Context(), bmc, "sesame", command)
		if err != nil {
			t.Fatal(err)
		}
		if got := <-changes; got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
