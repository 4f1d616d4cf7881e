// Package power switches machines on and off through their management controllers, by IPMI or Redfish.
package power

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"drover/models/spec"
	"drover/services/netboot/answers"
	"drover/services/outbound"
)

// Timeout limits one call of Do.
const Timeout = 30 * time.Second

// controller is a session with a BMC.
type controller interface {
	isOn(context.Context) (bool, error)
	// send takes any command but PowerStatus.
	send(context.Context, spec.PowerCommand) error
	close(context.Context)
}

// Clean tidies and checks a BMC's settings, but for whether its secret exists.
func Clean(bmc *spec.BMC) error {
	var errs spec.Errors
	bmc.Protocol = spec.BMCProtocol(strings.ToLower(strings.TrimSpace(string(bmc.Protocol))))
	bmc.User, bmc.Secret = strings.TrimSpace(bmc.User), strings.TrimSpace(bmc.Secret)
	if !slices.Contains(bmc.Protocol.Choices(), string(bmc.Protocol)) {
		errs.Add("protocol", "must be ipmi or redfish")
	}
	if address, err := cleanAddress(bmc.Address); err != nil {
		errs.Nest("address", err)
	} else {
		bmc.Address = address
	}
	longest := 256
	if bmc.Protocol == spec.IPMI {
		longest = 16
	}
	if bmc.User == "" || len(bmc.User) > longest || strings.ContainsFunc(bmc.User, unicode.IsControl) {
		errs.Add("user", "must be a name of 1 to %d bytes", longest)
	}
	if bmc.Secret == "" {
		errs.Add("secret", "must name the secret that holds the password")
	}
	return errs.Err()
}

// cleanAddress also takes the URL of a BMC's own pages. It never quotes the text, which may hold a password.
func cleanAddress(text string) (string, error) {
	text = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "https://")
	text = strings.TrimSuffix(strings.TrimSuffix(text, "/"), "/redfish/v1")
	if ip, err := netip.ParseAddr(text); err == nil && ip.Is6() {
		text = "[" + text + "]"
	}
	bad := errors.New("must be a host name or an IP address, with a port if it is not the usual one")
	u, err := url.Parse("//" + text)
	if err != nil || u.Host != text || strings.HasSuffix(text, ":") {
		return "", bad
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return "", bad
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return text, outbound.Allowed(ip)
	} else if answers.CheckHostname(strings.TrimSuffix(u.Hostname(), ".")) != nil {
		return "", bad
	}
	return text, nil
}

// Do carries out a command, and reports whether the machine is on or, after on, off and cycle, is about to be.
// A machine that is already as a command would leave it is left alone.
func Do(ctx context.Context, bmc spec.BMC, password string, command spec.PowerCommand) (on bool, err error) {
	if err := Clean(&bmc); err != nil {
		return false, err
	} else if !slices.Contains(command.Choices(), string(command)) {
		return false, fmt.Errorf("%s is not a power command", spec.Quote(string(command)))
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	if on, err = do(ctx, bmc, password, command); err == nil {
		return on, nil
	}
	// The cause is not wrapped: a BMC may repeat what it was sent.
	cause := err.Error()
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		cause = "it does not answer"
	} else if password != "" {
		cause = strings.ReplaceAll(cause, password, "[password]")
	}
	return false, fmt.Errorf("the BMC at %s: %.300s", bmc.Address, strings.Join(strings.Fields(cause), " "))
}

func do(ctx context.Context, bmc spec.BMC, password string, command spec.PowerCommand) (bool, error) {
	open := openRedfish
	if bmc.Protocol == spec.IPMI {
		open = openIPMI
	}
	c, err := open(ctx, bmc, password)
	if err != nil {
		return false, err
	}
	defer c.close(ctx)
	on, err := c.isOn(ctx)
	switch {
	case err != nil, command == spec.PowerStatus:
		return on, err
	case command == spec.PowerNetboot, command == spec.PowerSoft && on, command == spec.PowerCycle && on:
		return on, c.send(ctx, command)
	case command == spec.PowerOff && on:
		return false, c.send(ctx, command)
	case !on && (command == spec.PowerOn || command == spec.PowerCycle):
		return true, c.send(ctx, spec.PowerOn)
	}
	return on, nil
}
