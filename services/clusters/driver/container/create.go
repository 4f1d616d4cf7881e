package container

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"drover/services/clusters/driver"
	"drover/services/docker"
)

var notInHostname = regexp.MustCompile(`[^a-zA-Z0-9-]+`)

// nameFor depends on the key alone, so the engine refuses a second container for it.
func nameFor(key string) string { return "drover-" + key }

// judge turns the engine's answers that blame the profile into refusals.
func judge(err error) error {
	if errors.Is(err, docker.ErrNoImage) || cerrdefs.IsInvalidArgument(err) ||
		docker.Said(err, "executable file not found", "exec: ", "unable to find user", "unable to find group", "network not found") {
		return driver.Refuse("%w", err)
	}
	return err
}

// Verify implements driver.Driver.
func (d *containers) Verify(ctx context.Context, m driver.Machine) error {
	_, err := d.plan(ctx, m)
	return err
}

// plan fetches the image, and returns the request that makes m.
func (d *containers) plan(ctx context.Context, m driver.Machine) (options client.ContainerCreateOptions, err error) {
	p, err := driver.Decode[properties](m.Properties)
	if err == nil {
		options, err = p.options()
	}
	if err != nil {
		return options, driver.Refuse("%w", err)
	}
	if err := d.verifySetting(ctx, m, p); err != nil {
		return options, err
	}
	image, err := docker.EnsureImage(ctx, d.engine, p.image())
	if errors.Is(err, docker.ErrNoImage) {
		return options, driver.Refuse("%w", err)
	} else if err != nil {
		return options, err
	}

	run := processOf(image).with(p)
	switch {
	case p.Agent:
		run = run.wrap()
		options.HostConfig.Mounts = append(options.HostConfig.Mounts, mount.Mount{Type: mount.TypeVolume, Target: agentData})
	case len(run.entrypoint)+len(run.command) == 0:
		return options, driver.Refuse("%s has no command: give one, or set agent to true", p.Image)
	case len(run.entrypoint) == 0 && image.Config != nil && len(image.Config.Entrypoint) > 0:
		run.entrypoint = noEntrypoint
	}
	config := options.Config
	config.Entrypoint, config.Cmd, config.User = run.entrypoint, run.command, run.user
	if !p.sharesNetwork() {
		name := notInHostname.ReplaceAllString(m.Name, "-")
		config.Hostname = strings.Trim(name[:min(len(name), 63)], "-")
	}
	options.Name = nameFor(m.Key)
	maps.Copy(config.Labels, map[string]string{
		labelKey: m.Key, labelNode: m.NodeID.String(), labelName: m.Name, labelSecrets: strings.Join(slices.Sorted(maps.Keys(p.SecretEnv)), " "),
	})
	return options, nil
}

// verifySetting checks what a container needs beside its image.
func (d *containers) verifySetting(ctx context.Context, m driver.Machine, p properties) error {
	if p.Agent {
		if m.Join != nil {
			if err := verifyJoin(m.Join, p); err != nil {
				return err
			}
		}
		if err := d.verifyAgent(ctx); err != nil {
			return err
		}
	}
	if p.Network == "" || !container.NetworkMode(p.Network).IsUserDefined() {
		return nil
	}
	_, err := d.engine.NetworkInspect(ctx, p.Network, client.NetworkInspectOptions{})
	if cerrdefs.IsNotFound(err) && docker.Said(err, "network") {
		return driver.Refuse("the engine has no network %s", p.Network)
	}
	return err
}

// Create implements driver.Driver. Its stages are to create, to copy the agent in and to start.
// A container that has never run has its copy made again, as the last may have been cut short.
func (d *containers) Create(ctx context.Context, m driver.Machine) (string, error) {
	if m.Key == "" {
		return "", driver.Refuse("a container needs a key")
	}
	ids, err := d.Find(ctx, m)
	if err != nil {
		return "", err
	}
	if len(ids) > 0 {
		m.ID = ids[0]
	} else if m.ID, err = d.create(ctx, m); err != nil {
		return "", err
	}
	c, err := d.inspect(ctx, m)
	if err != nil || !neverRan(c) {
		return m.ID, err
	}
	if _, wrapped := unwrap(c.Config.Entrypoint, nil, ""); wrapped {
		if err := verifyJoin(m.Join, properties{Network: string(c.HostConfig.NetworkMode)}); err != nil {
			return m.ID, err
		}
		if err := d.invite(ctx, m.ID, m, true); err != nil {
			return m.ID, err
		}
	}
	return m.ID, d.start(ctx, m.ID)
}

// neverRan includes podman's own word for a container that was cut short while starting.
func neverRan(c container.InspectResponse) bool {
	return c.State.Status == container.StateCreated || c.State.Status == "initialized"
}

func (d *containers) create(ctx context.Context, m driver.Machine) (string, error) {
	options, err := d.plan(ctx, m)
	if err != nil {
		return "", err
	}
	created, err := d.engine.ContainerCreate(ctx, options)
	return created.ID, judge(err)
}

func (d *containers) start(ctx context.Context, id string) error {
	_, err := d.engine.ContainerStart(ctx, id, client.ContainerStartOptions{})
	return judge(err)
}

// Find implements driver.Driver. The label alone would not do: it passes
// to an image that someone commits, and from there to their containers.
func (d *containers) Find(ctx context.Context, m driver.Machine) (ids []string, err error) {
	if m.Key == "" {
		return nil, nil
	}
	list, err := d.engine.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", labelKey+"="+m.Key)})
	for _, c := range list.Items {
		if c.ID == m.ID || slices.Contains(c.Names, "/"+nameFor(m.Key)) {
			ids = append(ids, c.ID)
		}
	}
	return ids, err
}
