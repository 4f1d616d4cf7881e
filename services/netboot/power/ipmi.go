package power

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/bougou/go-ipmi/pkg/client"
	"github.com/bougou/go-ipmi/pkg/command/chassis"
	"github.com/bougou/go-ipmi/pkg/types"

	"drover/models/spec"
	"drover/services/outbound"
)

type ipmi struct {
	client *client.Client
	conn   net.Conn
}

// Dial hands the library the connection that was checked, so that it makes none of its own.
func (c *ipmi) Dial(_, _ string) (net.Conn, error) { return c.conn, nil }

func openIPMI(ctx context.Context, bmc spec.BMC, password string) (controller, error) {
	if len(password) > 20 {
		return nil, errors.New("an IPMI password has at most 20 bytes")
	}
	const usualPort = 623
	address := url.URL{Host: bmc.Address}
	session, err := client.NewClient(address.Hostname(), usualPort, bmc.User, password)
	if err != nil {
		return nil, err
	}
	c := &ipmi{client: session}
	if c.conn, err = outbound.Dialer().DialContext(ctx, "udp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), fmt.Sprint(usualPort)))); err != nil {
		return nil, err
	}
	// Both suites sign and encrypt. They are named because some BMCs never answer when asked for theirs.
	session.WithCipherSuiteID(types.CipherSuiteID17, types.CipherSuiteID3)
	if err := session.WithInterface(client.InterfaceLanplus).WithUDPProxy(c).WithTimeout(2 * time.Second).WithRetry(2).Connect(ctx); err != nil {
		_ = c.conn.Close()
		return nil, fmt.Errorf("cannot sign in; check the address, the user and the password: %w", err)
	}
	return c, nil
}

// close ends the session, of which a BMC has only a few, even if the caller has given up.
func (c *ipmi) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = c.client.Close(ctx)
	_ = c.conn.Close()
}

func (c *ipmi) isOn(ctx context.Context) (bool, error) {
	status, err := c.client.GetChassisStatus(ctx)
	return err == nil && status.PowerIsOn, err
}

func (c *ipmi) send(ctx context.Context, command spec.PowerCommand) error {
	if command == spec.PowerNetboot {
		// A BMC that does not tell its mode gets the standard's default, which is BIOS.
		var flags types.BootOptionParam_BootFlags
		_ = c.client.GetSystemBootOptionsParamFor(ctx, &flags)
		// Without this, the BMC forgets the request unless the machine starts within a minute. Not every BMC has it.
		_ = c.client.SetSystemBootOptionsParamFor(ctx, &types.BootOptionParam_BMCBootFlagValidBitClear{DontClearOnCommandReceivedTimeout: true})
		return c.client.SetBootDevice(ctx, types.BootDeviceSelectorForcePXE, flags.BIOSBootType, false)
	}
	_, err := c.client.ChassisControl(ctx, map[spec.PowerCommand]chassis.ChassisControl{
		spec.PowerOn: chassis.ChassisControlPowerUp, spec.PowerOff: chassis.ChassisControlPowerDown,
		spec.PowerSoft: chassis.ChassisControlSoftShutdown, spec.PowerCycle: chassis.ChassisControlPowerCycle,
	}[command])
	return err
}
