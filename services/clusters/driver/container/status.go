package container

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"

	"drover/models/spec"
	"drover/services/agent/beside"
	"drover/services/clusters/driver"
)

// Status implements driver.Driver.
func (d *containers) Status(ctx context.Context, m driver.Machine) (driver.Status, error) {
	c, err := d.inspect(ctx, m)
	switch {
	case errors.Is(err, errGone):
		return driver.Status{State: driver.Gone, Reason: err.Error()}, nil
	case err != nil:
		return driver.Status{}, err
	}
	state, reason := stateOf(c)
	return driver.Status{State: state, Reason: "the container " + reason, Address: d.address(ctx, c)}, nil
}

func stateOf(c container.InspectResponse) (driver.State, string) {
	switch s := c.State; {
	case neverRan(c):
		return driver.Sick, "has not started"
	case s.Paused:
		return driver.Sick, "is paused"
	case s.Restarting:
		// Not Busy: one that fails for ever would never be judged.
		return driver.Sick, ending(s) + ", and the engine is restarting it"
	case s.Status == container.StateExited || s.Status == container.StateDead || s.Status == "stopped":
		return driver.Sick, ending(s)
	case !s.Running:
		return driver.Busy, "is " + string(s.Status)
	case s.Health != nil && s.Health.Status == container.Unhealthy:
		return driver.Sick, "fails its health check" // whose output may hold a secret
	case s.Health != nil && s.Health.Status == container.Starting:
		return driver.Busy, "has yet to pass its health check"
	}
	return driver.Healthy, "is running"
}

func ending(s *container.State) string {
	text := fmt.Sprintf("exited with status %d", s.ExitCode)
	switch {
	case s.OOMKilled:
		return "ran out of memory and " + text
	case s.ExitCode == beside.StatusNotFound:
		return text + " (command not found)"
	case s.ExitCode == beside.StatusCannotRun:
		return text + " (command cannot be run)"
	}
	return text
}

func (d *containers) address(ctx context.Context, c container.InspectResponse) string {
	if c.State.Running && c.HostConfig.NetworkMode == network.NetworkHost {
		if found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", d.host); len(found) > 0 { // else it is not known
			return found[0].Unmap().String()
		}
	}
	if own := addresses(c); len(own) > 0 {
		return own[0]
	}
	return ""
}

func addresses(c container.InspectResponse) []string {
	own := []string{}
	if c.NetworkSettings == nil {
		return own
	}
	for _, name := range slices.Sorted(maps.Keys(c.NetworkSettings.Networks)) {
		if joined := c.NetworkSettings.Networks[name]; joined != nil {
			for _, address := range []netip.Addr{joined.IPAddress, joined.GlobalIPv6Address} {
				if address.IsValid() {
					own = append(own, address.String())
				}
			}
		}
	}
	return own
}

// Details implements driver.Driver. It names the variables, and keeps back their values.
func (d *containers) Details(ctx context.Context, m driver.Machine) (spec.Values, error) {
	c, err := d.inspect(ctx, m)
	if err != nil {
		return nil, err
	}
	run, wrapped := unwrap(c.Config.Entrypoint, c.Config.Cmd, c.Config.User)
	_, reason := stateOf(c)
	var published []string
	if c.NetworkSettings != nil {
		published = portsOf(c.NetworkSettings.Ports)
	}
	return driver.Encode(struct {
		ID        string   `json:"id"`
		Name      string   `json:"name"`
		Status    string   `json:"status"`
		Reason    string   `json:"status_reason"`
		Image     string   `json:"image"`
		ImageID   string   `json:"image_id"`
		Agent     bool     `json:"agent"`
		Command   []string `json:"command,omitempty"`
		User      string   `json:"user,omitempty"`
		Variables []string `json:"env_names,omitempty"`
		Network   string   `json:"network"`
		Addresses []string `json:"addresses"`
		Ports     []string `json:"ports,omitempty"`
		Volumes   []string `json:"volumes,omitempty"`
		Created   string   `json:"created_at"`
		Started   string   `json:"started_at"`
		Restarts  int      `json:"restarts"`
	}{
		c.ID, strings.TrimPrefix(c.Name, "/"), string(c.State.Status), "the container " + reason, c.Config.Image, c.Image, wrapped,
		slices.Concat(run.entrypoint, run.command), run.user, slices.Sorted(maps.Keys(splitEnv(c.Config.Env))),
		string(c.HostConfig.NetworkMode), addresses(c), published, volumesOf(c, nil), c.Created, c.State.StartedAt, c.RestartCount,
	})
}
