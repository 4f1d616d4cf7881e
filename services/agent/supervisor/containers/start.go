package containers

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/runner"
)

// maxProcesses keeps a plugin that forks without end from taking the machine with it.
const maxProcesses = 4096

func (b *backend) Start(ctx context.Context, want runner.Instance, name copies.Name, at copies.Address) error {
	options, err := b.options(want, name, at)
	if err != nil {
		return err
	}
	created, err := b.engine.ContainerCreate(ctx, options)
	if err != nil {
		return err
	}
	// An engine that cannot enforce a limit only warns.
	if len(created.Warnings) > 0 {
		b.mu.Lock()
		b.caveats[want.ID] = "the engine warns: " + strings.Join(created.Warnings, " ")
		b.mu.Unlock()
	}
	if _, err := b.engine.ContainerStart(ctx, created.ID, client.ContainerStartOptions{}); err != nil {
		return errors.Join(err, b.Delete(ctx, want.ID, name))
	}
	return nil
}

func (b *backend) options(want runner.Instance, name copies.Name, at copies.Address) (client.ContainerCreateOptions, error) {
	// Each label is set, even if empty, so that none can come from the image.
	config := &container.Config{Image: want.Run.Image, Labels: map[string]string{
		labelNode: b.Node.String(), labelInstance: want.ID.String(), labelCopy: name.String(), labelPlugin: want.Plugin, labelVersion: want.Run.Version,
		labelHost: at.Host, labelListen: at.Listen.String(), labelPort: "",
	}}
	if at.Port != 0 {
		config.Labels[labelPort] = strconv.Itoa(at.Port)
	}
	memory := int64(want.Run.Limits.Memory)
	host := &container.HostConfig{
		SecurityOpt: []string{"no-new-privileges"},
		// With raw sockets it could pass for its neighbours on the bridge.
		CapDrop:   []string{"NET_RAW"},
		LogConfig: container.LogConfig{Type: "json-file", Config: map[string]string{"max-size": "2m", "max-file": "2"}},
		Resources: container.Resources{Memory: memory, MemorySwap: memory, PidsLimit: new(int64(maxProcesses))},
	}
	// As a quota, since an engine refuses NanoCPUs above the number that the machine has.
	if cpus := want.Run.Limits.CPUs; cpus > 0 {
		host.CPUPeriod, host.CPUQuota = copies.CPUPeriod, copies.CPUQuota(cpus)
	}
	if b.HostNetwork {
		host.NetworkMode = network.NetworkHost
		config.Cmd, config.Env = copies.Command(want, at.Listen.String(), at.Port)
	} else {
		port, err := network.ParsePort(fmt.Sprintf("%d/tcp", want.Run.Port))
		if err != nil {
			return client.ContainerCreateOptions{}, err
		}
		host.NetworkMode, config.ExposedPorts = network.NetworkBridge, network.PortSet{port: {}}
		host.PortBindings = network.PortMap{port: {{HostIP: at.Listen, HostPort: config.Labels[labelPort]}}}
		config.Cmd, config.Env = copies.Command(want, "0.0.0.0", want.Run.Port)
	}
	return client.ContainerCreateOptions{Name: b.containerName(want.ID, name), Config: config, HostConfig: host}, nil
}
