package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	dockerspec "github.com/moby/docker-image-spec/specs-go/v1"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/api/types/network"

	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/docker"
)

var (
	containerName = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*$`)
	// soundsSecret picks the variables of an adopted container that go to secret_env.
	soundsSecret = regexp.MustCompile(`(?i)pass|secret|token|credential|key|auth|dsn|://[^/]*:[^/]*@`)
	// enginesOwn are the variables that podman adds.
	enginesOwn = regexp.MustCompile(`^(container=podman|TERM=xterm|HOSTNAME=.*|HOME=(|/|/root|/home/[^/]+)|PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin)$`)
)

// Read implements driver.Driver.
func (d *containers) Read(ctx context.Context, identity string) (driver.Found, error) {
	name := strings.TrimPrefix(strings.TrimSpace(identity), "/")
	c, err := container.InspectResponse{}, errGone
	if containerName.MatchString(name) {
		c, err = d.look(ctx, name)
	}
	switch {
	case errors.Is(err, errGone):
		return driver.Found{}, driver.Refuse("the engine has no container %s", spec.Quote(identity))
	case docker.Said(err, "multiple ids", "more than one result"):
		return driver.Found{}, driver.Refuse("the ids of several containers start with %s: give more of it", name)
	case err != nil:
		return driver.Found{}, err
	}
	p, from, err := d.read(ctx, c)
	if err != nil {
		return driver.Found{}, err
	}
	found := driver.Found{ID: c.ID, Warnings: losses(c, from)}
	if key := c.Config.Labels[labelKey]; key != from.Config.Labels[labelKey] {
		found.Key = key
	}
	switch now, err := d.engine.ImageInspect(ctx, p.Image); {
	case err != nil && !docker.NoImage(err):
		return found, err
	case now.ID != from.ID:
		found.Warnings = append(found.Warnings, fmt.Sprintf("%s no longer names the container's image, so the profile has that image's id.", p.Image))
		p.Image = from.ID
	}
	found.Properties, err = driver.Encode(p)
	return found, err
}

// read returns what a container has beyond its image, and that image, whose Config is not nil.
func (d *containers) read(ctx context.Context, c container.InspectResponse) (properties, image.InspectResponse, error) {
	inspected, err := d.engine.ImageInspect(ctx, c.Image)
	from := inspected.InspectResponse
	if err != nil {
		return properties{}, from, err
	}
	if from.Config == nil {
		from.Config = new(dockerspec.DockerOCIImageConfig)
	}
	run, wrapped := unwrap(c.Config.Entrypoint, c.Config.Cmd, c.Config.User)
	p := properties{
		Image: c.Config.Image, Agent: wrapped, Privileged: c.HostConfig.Privileged,
		Ports: portsOf(c.HostConfig.PortBindings), Volumes: volumesOf(c, from.Config.Volumes), Labels: map[string]string{},
	}
	usual := processOf(from)
	if !slices.Equal(run.entrypoint, usual.entrypoint) {
		if p.Entrypoint, usual.command = run.entrypoint, nil; len(run.entrypoint) == 0 {
			p.Entrypoint = noEntrypoint
		}
	}
	if !slices.Equal(run.command, usual.command) {
		p.Command = run.command
	}
	if run.user != usual.user {
		p.User = run.user
	}
	if cmp.Or(c.Config.WorkingDir, "/") != cmp.Or(from.Config.WorkingDir, "/") {
		p.Workdir = c.Config.WorkingDir
	}
	for name, value := range c.Config.Labels {
		if inherited, has := from.Config.Labels[name]; (!has || inherited != value) && !strings.HasPrefix(name, labelPrefix) {
			p.Labels[name] = value
		}
	}
	if policy := c.HostConfig.RestartPolicy; !policy.IsNone() {
		p.Restart = string(policy.Name)
	}
	if p.Network = networkOf(c); p.sharesNetwork() {
		p.Ports = nil
	}
	p.Env, p.SecretEnv = envOf(c, from.Config.Env)
	p.Memory, p.CPUs = limitsOf(c.HostConfig.Resources)
	return p, from, nil
}

func splitEnv(env []string) map[string]string {
	values := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	return values
}

func envOf(c container.InspectResponse, inherited []string) (plain, secret map[string]string) {
	plain, secret = map[string]string{}, map[string]string{}
	declared, ours := c.Config.Labels[labelSecrets], strings.HasPrefix(c.Name, "/"+nameFor(""))
	podman := slices.Contains(c.Config.Env, "container=podman")
	for name, value := range splitEnv(c.Config.Env) {
		switch variable := name + "=" + value; {
		case slices.Contains(strings.Fields(declared), name):
			secret[name] = value
		case slices.Contains(inherited, variable), podman && enginesOwn.MatchString(variable):
		case !ours && soundsSecret.MatchString(variable):
			secret[name] = value
		default:
			plain[name] = value
		}
	}
	return plain, secret
}

// networkOf returns "" for the engine's default.
func networkOf(c container.InspectResponse) string {
	if mode := c.HostConfig.NetworkMode; mode != "" && !mode.IsDefault() && !mode.IsBridge() {
		return string(mode)
	}
	// Podman calls every network's mode bridge.
	if c.NetworkSettings != nil {
		for _, name := range slices.Sorted(maps.Keys(c.NetworkSettings.Networks)) {
			if name != "podman" && name != network.NetworkBridge {
				return name
			}
		}
	}
	return ""
}

func portsOf(bindings network.PortMap) (ports []string) {
	for port, published := range bindings {
		for _, binding := range published {
			text := strings.TrimSuffix(port.String(), "/tcp")
			switch {
			case binding.HostIP.IsValid() && !binding.HostIP.IsUnspecified():
				text = net.JoinHostPort(binding.HostIP.String(), binding.HostPort) + ":" + text
			case binding.HostPort != "":
				text = binding.HostPort + ":" + text
			}
			ports = append(ports, text)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// anonymous reports whether the engine named a volume.
func anonymous(m container.MountPoint) bool {
	return m.Type == mount.TypeVolume && fullID.MatchString(m.Name)
}

// volumesOf leaves out the agent's volume, and those that the image declares.
func volumesOf(c container.InspectResponse, declared map[string]struct{}) (volumes []string) {
	for _, m := range c.Mounts {
		mode := ""
		if !m.RW {
			mode = ":ro"
		}
		switch _, inImage := declared[m.Destination]; {
		case anonymous(m) && (inImage || m.Destination == agentData):
		case anonymous(m):
			volumes = append(volumes, m.Destination)
		case m.Type == mount.TypeVolume:
			volumes = append(volumes, m.Name+":"+m.Destination+mode)
		case m.Type == mount.TypeBind:
			volumes = append(volumes, m.Source+":"+m.Destination+mode)
		}
	}
	slices.Sort(volumes)
	return volumes
}

func limitsOf(r container.Resources) (memory, cpus string) {
	switch {
	case r.Memory <= 0:
	case r.Memory%(1<<20) == 0:
		memory = fmt.Sprintf("%dm", r.Memory>>20)
	default:
		memory = strconv.FormatInt(r.Memory, 10)
	}
	switch {
	case r.NanoCPUs > 0:
		cpus = strconv.FormatFloat(float64(r.NanoCPUs)/1e9, 'f', -1, 64)
	case r.CPUQuota > 0:
		cpus = strconv.FormatFloat(float64(r.CPUQuota)/float64(cmp.Or(r.CPUPeriod, 100_000)), 'f', -1, 64)
	}
	return memory, cpus
}

// losses says what a container that is made from the profile would lack.
func losses(c container.InspectResponse, from image.InspectResponse) (warnings []string) {
	h, check := c.HostConfig, c.Config.Healthcheck
	for what, has := range map[string]bool{
		"added or dropped capabilities": len(h.CapAdd)+len(h.CapDrop) > 0 && !h.Privileged,
		"devices":                       len(h.Devices)+len(h.DeviceRequests) > 0,
		"DNS settings and extra hosts":  len(h.DNS)+len(h.DNSSearch)+len(h.DNSOptions)+len(h.ExtraHosts)+len(h.Links) > 0,
		"extra groups":                  len(h.GroupAdd) > 0,
		"health check":                  check != nil && len(check.Test) > 0 && (from.Config.Healthcheck == nil || !slices.Equal(check.Test, from.Config.Healthcheck.Test)),
		"init process":                  h.Init != nil && *h.Init,
		"kernel settings":               len(h.Sysctls) > 0,
		"other networks":                c.NetworkSettings != nil && len(c.NetworkSettings.Networks) > 1,
		"processor pinning":             h.CpusetCpus != "",
		"publishing of all ports":       h.PublishAllPorts,
		"read-only root":                h.ReadonlyRootfs,
		"security options":              len(h.SecurityOpt) > 0 && !h.Privileged,
		"shared namespaces":             h.PidMode.IsHost() || h.PidMode.IsContainer() || h.IpcMode.IsHost() || h.IpcMode.IsContainer(),
		"terminal":                      c.Config.Tty,
		"tmpfs mounts":                  len(h.Tmpfs) > 0 || slices.ContainsFunc(c.Mounts, func(m container.MountPoint) bool { return m.Type == mount.TypeTmpfs }),
	} {
		if has {
			warnings = append(warnings, fmt.Sprintf("The profile cannot hold the container's %s.", what))
		}
	}
	slices.Sort(warnings)
	if h.AutoRemove {
		warnings = append(warnings, "The engine removes this container when it stops.")
	}
	for _, m := range c.Mounts {
		if anonymous(m) && m.Destination != agentData {
			warnings = append(warnings, fmt.Sprintf("The volume at %s has no name, so its files are in no snapshot, and are deleted with the container.", m.Destination))
		}
	}
	return warnings
}
