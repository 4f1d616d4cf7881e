// Package containers runs plugins as containers, on an engine that serves the Docker API.
package containers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/runner"
	"drover/services/docker"
)

// The labels of a copy. They are all that is remembered of it.
const (
	labelNode     = "drover.supervisor.node"
	labelInstance = "drover.supervisor.instance"
	labelCopy     = "drover.supervisor.copy"
	labelPlugin   = "drover.supervisor.plugin"
	labelVersion  = "drover.supervisor.version"
	labelHost     = "drover.supervisor.host"
	labelListen   = "drover.supervisor.listen"
	// labelPort is empty if the engine picks the port.
	labelPort = "drover.supervisor.port"
)

const (
	// listLimit is how long the engine has to say what there is.
	listLimit = 20 * time.Second
	pullLimit = time.Hour
)

// Config says how containers are run.
type Config struct {
	Node uuid.UUID
	// Engine is the engine's address. If it is empty, it is looked for.
	Engine string
	// HostNetwork puts containers on the machine's own network, and publishes no port.
	HostNetwork bool
	Network     copies.Network
}

type backend struct {
	Config
	engine *client.Client

	mu sync.Mutex
	// exits spares the engine a question about each ended container at every look. It is by instance and container id.
	exits map[uuid.UUID]map[string]*copies.Exit
	// caveats are what the engine warned of, by instance.
	caveats map[uuid.UUID]string
}

// Open returns the runtime. It makes no request.
func Open(cfg Config) (runner.Runtime, error) {
	engine, remote, err := connect(cfg.Engine)
	if err != nil {
		return nil, err
	}
	if cfg.HostNetwork && remote != "" && cfg.Network.Ports.First == 0 {
		return nil, errors.New("the host network of an engine on another machine needs --supervisor-ports")
	}
	cfg.Network.Remote, cfg.Network.BackendPicks = remote, !cfg.HostNetwork
	return copies.New(&backend{Config: cfg, engine: engine, exits: map[uuid.UUID]map[string]*copies.Exit{}, caveats: map[uuid.UUID]string{}}, cfg.Network), nil
}

// containerName makes the engine refuse a second container for one copy.
func (b *backend) containerName(id uuid.UUID, name copies.Name) string {
	return fmt.Sprintf("drover-plugin-%x-%s-%s", b.Node[12:], id, name)
}

// owned is a container of this node's.
type owned struct {
	container.Summary
	instance uuid.UUID
	name     copies.Name
}

// find goes by name too, as labels pass to an image that someone commits, and from there to their containers.
func (b *backend) find(ctx context.Context, labels ...string) (all []owned, err error) {
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	filters := client.Filters{}.Add("label", append(labels, labelNode+"="+b.Node.String())...)
	list, err := b.engine.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: filters})
	if err != nil {
		return nil, fmt.Errorf("the container engine does not answer: %w", err)
	}
	for _, c := range list.Items {
		id, err := uuid.Parse(c.Labels[labelInstance])
		name, ok := copies.ParseName(c.Labels[labelCopy])
		if err == nil && ok && slices.Contains(c.Names, "/"+b.containerName(id, name)) {
			all = append(all, owned{c, id, name})
		}
	}
	return all, nil
}

func (b *backend) Instances(ctx context.Context) (ids []uuid.UUID, err error) {
	all, err := b.find(ctx)
	for _, c := range all {
		if !slices.Contains(ids, c.instance) {
			ids = append(ids, c.instance)
		}
	}
	return ids, err
}

func (b *backend) Admit(want runner.Instance) error {
	switch {
	case want.Foreign && b.HostNetwork:
		return copies.ErrForeign
	case want.Run.Image == "":
		return fmt.Errorf("version %s has no image, and this supervisor runs containers", want.Run.Version)
	}
	return nil
}

func (b *backend) Fetch(ctx context.Context, want runner.Instance) error {
	ctx, cancel := context.WithTimeout(ctx, pullLimit)
	defer cancel()
	_, err := docker.EnsureImage(ctx, b.engine, docker.Image{Name: want.Run.Image})
	return err
}

func (b *backend) List(ctx context.Context, id uuid.UUID) (list []copies.Copy, err error) {
	all, err := b.find(ctx, labelInstance+"="+id.String())
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	known, caveat := b.exits[id], b.caveats[id]
	b.mu.Unlock()
	exits := map[string]*copies.Exit{}
	for _, found := range all {
		c := copies.Copy{Name: found.name, Address: addressOf(found.Summary), Relayed: len(found.Ports) > 0, Caveat: caveat}
		switch found.State {
		case container.StateCreated, "initialized", "configured": // podman has words of its own
		case container.StateExited, container.StateDead, container.StateRemoving, "stopped":
			if c.Exit = known[found.ID]; c.Exit == nil {
				if c.Exit, err = b.exitOf(ctx, found.ID); docker.NoContainer(err) {
					continue
				} else if err != nil {
					return nil, err
				}
			}
			exits[found.ID] = c.Exit
		default:
			c.Running = true
		}
		list = append(list, c)
	}
	b.mu.Lock()
	b.exits[id] = exits
	b.mu.Unlock()
	return list, nil
}

func addressOf(c container.Summary) copies.Address {
	at := copies.Address{Host: c.Labels[labelHost]}
	at.Listen, _ = netip.ParseAddr(c.Labels[labelListen])
	at.Port, _ = strconv.Atoi(c.Labels[labelPort])
	for _, published := range c.Ports {
		at.Port = cmp.Or(at.Port, int(published.PublicPort))
	}
	return at
}

func (b *backend) exitOf(ctx context.Context, id string) (*copies.Exit, error) {
	found, err := b.engine.ContainerInspect(ctx, id, client.ContainerInspectOptions{})
	if err != nil {
		return nil, err
	}
	state := found.Container.State
	exit := &copies.Exit{Code: state.ExitCode}
	exit.At, _ = time.Parse(time.RFC3339Nano, state.FinishedAt) // it only orders the exits
	if state.OOMKilled {
		exit.Cause = "ran out of memory"
	}
	return exit, nil
}

func (b *backend) Stop(ctx context.Context, id uuid.UUID, name copies.Name) error {
	ctx, cancel := context.WithTimeout(ctx, copies.Grace+time.Minute)
	defer cancel()
	target := b.containerName(id, name)
	options := client.ContainerStopOptions{Timeout: new(int(copies.Grace.Seconds()))}
	_, err := b.engine.ContainerStop(ctx, target, options)
	// Podman does not stop a container that is paused.
	if docker.Said(err, "paused", "state improper") {
		_, _ = b.engine.ContainerUnpause(ctx, target, client.ContainerUnpauseOptions{}) // the next stop tells
		_, err = b.engine.ContainerStop(ctx, target, options)
	}
	if docker.NoContainer(err) {
		return nil
	}
	return err
}

func (b *backend) Delete(ctx context.Context, id uuid.UUID, name copies.Name) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, err := b.engine.ContainerRemove(ctx, b.containerName(id, name), client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	if docker.NoContainer(err) {
		return nil
	}
	return err
}

// Forget leaves the image, which others may use.
func (b *backend) Forget(id uuid.UUID) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.exits, id)
	delete(b.caveats, id)
	return nil
}
