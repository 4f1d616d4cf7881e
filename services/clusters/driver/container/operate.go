package container

import (
	"context"
	"errors"
	"regexp"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/docker"
)

// stopPatience is how long a command has to end before it is killed, in seconds.
const stopPatience = 10

var (
	errGone = driver.Refuse("the container is gone")
	fullID  = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// look describes a container, by any of its names.
func (d *containers) look(ctx context.Context, name string) (container.InspectResponse, error) {
	found, err := d.engine.ContainerInspect(ctx, name, client.ContainerInspectOptions{})
	c := found.Container
	switch {
	case docker.NoContainer(err):
		return c, errGone
	case err == nil && (c.State == nil || c.Config == nil || c.HostConfig == nil):
		return c, errors.New("the answer is not a container engine's: check the connection")
	}
	return c, err
}

// inspect describes m's container, and no other. Every call that changes one starts here.
func (d *containers) inspect(ctx context.Context, m driver.Machine) (container.InspectResponse, error) {
	if !fullID.MatchString(m.ID) {
		return container.InspectResponse{}, driver.Refuse("%s is not a container's full id", spec.Quote(m.ID))
	}
	c, err := d.look(ctx, m.ID)
	if err == nil && (c.ID != m.ID || m.Key != "" && c.Config.Labels[labelKey] != m.Key) {
		err = driver.Refuse("the container %.12s was not made for this node", c.ID)
	}
	return c, err
}

// Delete implements driver.Driver. Volumes with a name stay.
func (d *containers) Delete(ctx context.Context, m driver.Machine) (bool, error) {
	c, err := d.inspect(ctx, m)
	if err == nil {
		_ = d.stop(ctx, c) // a courtesy to the command; removing kills it anyway
		_, err = d.engine.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	}
	switch {
	case errors.Is(err, errGone) || docker.NoContainer(err):
		return true, nil
	case docker.Said(err, "already in progress"):
		return false, nil
	}
	return err == nil, err
}

// Reboot implements driver.Driver.
func (d *containers) Reboot(ctx context.Context, m driver.Machine, soft bool) error {
	c, err := d.inspect(ctx, m)
	if err != nil {
		return err
	}
	if err := d.unpause(ctx, c); err != nil {
		return err
	}
	patience := 0
	if soft {
		patience = stopPatience
	}
	// One request, as a stop of its own would be the end of a container that removes itself.
	_, err = d.engine.ContainerRestart(ctx, c.ID, client.ContainerRestartOptions{Timeout: &patience})
	return judge(err)
}

// Rebuild implements driver.Driver.
func (*containers) Rebuild(context.Context, driver.Machine) error {
	return driver.Refuse("a container cannot be rebuilt under the same id: recreate it")
}

// Update implements driver.Driver. What changes in place bears only on the next pull.
func (*containers) Update(context.Context, driver.Machine, spec.Values) (bool, error) {
	return true, nil
}

// Operate implements driver.Driver. A container that is as asked already is left alone.
func (d *containers) Operate(ctx context.Context, m driver.Machine, op spec.Operation) error {
	if op.Name == "reboot" {
		return d.Reboot(ctx, m, op.Parameters["type"].Text() != "HARD")
	}
	c, err := d.inspect(ctx, m)
	if err != nil {
		return err
	}
	switch op.Name {
	case "start":
		if c.State.Paused || c.State.Running {
			return d.unpause(ctx, c)
		}
		return d.start(ctx, c.ID)
	case "stop":
		return d.stop(ctx, c)
	case "unpause":
		return d.unpause(ctx, c)
	case "pause":
		switch {
		case c.State.Paused:
		case !c.State.Running:
			err = driver.Refuse("the container is not running")
		default:
			_, err = d.engine.ContainerPause(ctx, c.ID, client.ContainerPauseOptions{})
		}
		return err
	}
	return driver.Refuse("a container has no operation %s", spec.Quote(op.Name))
}

func (d *containers) stop(ctx context.Context, c container.InspectResponse) error {
	if err := d.unpause(ctx, c); err != nil {
		return err
	}
	_, err := d.engine.ContainerStop(ctx, c.ID, client.ContainerStopOptions{Timeout: new(stopPatience)})
	return err
}

func (d *containers) unpause(ctx context.Context, c container.InspectResponse) error {
	if !c.State.Paused {
		return nil
	}
	_, err := d.engine.ContainerUnpause(ctx, c.ID, client.ContainerUnpauseOptions{})
	return err
}
