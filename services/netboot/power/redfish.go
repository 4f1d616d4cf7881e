package power

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/stmcginnis/gofish"
	"github.com/stmcginnis/gofish/common"
	"github.com/stmcginnis/gofish/redfish"

	"drover/models/spec"
	"drover/services/outbound"
)

// maxReply is how many bytes of one answer are read.
const maxReply = 4 << 20

type redfishSystem struct {
	system    *redfish.ComputerSystem
	transport *http.Transport
	address   string
}

// RoundTrip keeps the password from following a link or a redirect away from the address that a person confirmed.
func (c *redfishSystem) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != "https" || r.URL.Host != c.address && r.URL.Host != c.address+":443" {
		return nil, errors.New("it points to another address, which is not followed")
	}
	response, err := c.transport.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}

func openRedfish(ctx context.Context, bmc spec.BMC, password string) (_ controller, err error) {
	c := &redfishSystem{address: bmc.Address, transport: outbound.Transport(&tls.Config{InsecureSkipVerify: bmc.Insecure})} //nolint:gosec // The user asked for it.
	defer func() {
		if err != nil {
			c.close(ctx)
		}
	}()
	// Basic authentication leaves no session behind.
	api, err := gofish.ConnectContext(ctx, gofish.ClientConfig{
		Endpoint: "https://" + bmc.Address, Username: bmc.User, Password: password, BasicAuth: true, HTTPClient: &http.Client{Transport: c},
	})
	if err != nil {
		return nil, explain(err)
	}
	systems, err := api.Service.Systems()
	if err != nil {
		return nil, explain(err)
	}
	// Some BMCs list their accelerators as systems too. Those cannot be told what to boot.
	if len(systems) > 1 {
		systems = slices.DeleteFunc(systems, func(s *redfish.ComputerSystem) bool { return s.Boot.BootSourceOverrideEnabled == "" })
	}
	if len(systems) != 1 {
		return nil, fmt.Errorf("it manages %d systems that boot, and Drover needs it to be one", len(systems))
	}
	c.system = systems[0]
	return c, nil
}

func explain(err error) error {
	if all, ok := errors.AsType[*common.CollectionError](err); ok {
		for _, one := range all.Failures {
			err = one
		}
	}
	if reply, ok := errors.AsType[*common.Error](err); ok && reply.HTTPReturnedStatusCode == http.StatusUnauthorized {
		return errors.New("it refuses the user or the password")
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted, and insecure is not set: %w", err)
	}
	return err
}

func (c *redfishSystem) close(context.Context) { c.transport.CloseIdleConnections() }

func (c *redfishSystem) isOn(context.Context) (bool, error) {
	if c.system.PowerState == "" {
		return false, errors.New("it does not say whether the machine is on")
	}
	return c.system.PowerState != redfish.OffPowerState, nil
}

func (c *redfishSystem) send(_ context.Context, command spec.PowerCommand) error {
	if command == spec.PowerNetboot {
		// The mode is left out, and so stays as it is.
		return explain(c.system.SetBoot(redfish.Boot{
			BootSourceOverrideEnabled: redfish.OnceBootSourceOverrideEnabled, BootSourceOverrideTarget: redfish.PxeBootSourceOverrideTarget,
		}))
	}
	kinds := map[spec.PowerCommand][]redfish.ResetType{
		spec.PowerOn: {redfish.OnResetType, redfish.ForceOnResetType}, spec.PowerOff: {redfish.ForceOffResetType},
		spec.PowerSoft: {redfish.GracefulShutdownResetType}, spec.PowerCycle: {redfish.ForceRestartResetType, redfish.PowerCycleResetType},
	}[command]
	at := slices.IndexFunc(kinds, func(kind redfish.ResetType) bool { return slices.Contains(c.system.SupportedResetTypes, kind) })
	return explain(c.system.Reset(kinds[max(at, 0)]))
}
