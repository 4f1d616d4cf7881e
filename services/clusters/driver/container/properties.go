package container

import (
	"fmt"
	"maps"
	"math"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/go-connections/nat"
	"github.com/docker/go-units"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"drover/models/spec"
	"drover/services/docker"
)

// The labels that Drover gives a container.
const (
	labelPrefix = "drover."
	labelKey    = "drover.key"
	labelNode   = "drover.node"
	labelName   = "drover.name"
	// labelSecrets names the variables that came from secret_env, with spaces between.
	labelSecrets = "drover.secret-env"
)

// The bounds that Docker sets.
const (
	minMemory        = 6 << 20
	minCPUs, maxCPUs = 0.01, 4096
)

type properties struct {
	Image         string            `json:"image"`
	Pull          docker.Pull       `json:"pull,omitempty"`
	RegistryLogin string            `json:"registry_login,omitempty"`
	Agent         bool              `json:"agent"`
	Command       []string          `json:"command,omitempty"`
	Entrypoint    []string          `json:"entrypoint,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
	SecretEnv     map[string]string `json:"secret_env,omitempty"`
	User          string            `json:"user,omitempty"`
	Workdir       string            `json:"workdir,omitempty"`
	Network       string            `json:"network,omitempty"`
	Ports         []string          `json:"ports,omitempty"`
	Volumes       []string          `json:"volumes,omitempty"`
	Memory        string            `json:"memory,omitempty"`
	CPUs          string            `json:"cpus,omitempty"`
	Labels        map[string]string `json:"labels,omitempty"`
	Restart       string            `json:"restart,omitempty"`
	Privileged    bool              `json:"privileged,omitempty"`
}

var (
	// variableName also keeps a name from being read as syntax in a snapshot's ENV line.
	variableName = regexp.MustCompile(`^[\w.:/@+-]+$`)
	volumeName   = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*$`)
	volumeMode   = regexp.MustCompile(`^(ro|rw|z|Z|nocopy|r?(shared|slave|private))$`)
)

func (p properties) image() docker.Image {
	return docker.Image{Name: p.Image, Pull: p.Pull, Login: p.RegistryLogin}
}

// sharesNetwork reports whether the container's loopback is someone else's.
func (p properties) sharesNetwork() bool {
	return p.Network == network.NetworkHost || container.NetworkMode(p.Network).IsContainer()
}

// options returns all that the properties say without the image's help, or all their faults.
func (p properties) options() (client.ContainerCreateOptions, error) {
	var errs spec.Errors
	// With its input held open, an image whose command is a bare shell keeps running.
	config := &container.Config{Image: p.Image, WorkingDir: p.Workdir, OpenStdin: true, Labels: map[string]string{}}
	host := &container.HostConfig{
		NetworkMode: container.NetworkMode(p.Network), Privileged: p.Privileged,
		RestartPolicy: container.RestartPolicy{Name: container.RestartPolicyMode(p.Restart)},
	}
	if err := docker.CheckName(p.Image); err != nil {
		errs.Add("image", "%s is not an image's name: %v", spec.Quote(p.Image), err)
	}
	if p.RegistryLogin != "" && !strings.Contains(p.RegistryLogin, ":") {
		errs.Add("registry_login", "write this as user:password")
	}
	if p.Workdir != "" && !path.IsAbs(p.Workdir) {
		errs.Add("workdir", "this must start with /")
	}
	if p.Agent && p.Network == network.NetworkNone {
		errs.Add("network", "an agent needs a network: choose one, or set agent to false")
	}
	for name, value := range p.Labels {
		if config.Labels[name] = value; strings.HasPrefix(name, labelPrefix) {
			errs.Add("labels", "%s starts with %s, which is kept for Drover's own", spec.Quote(name), labelPrefix)
		}
	}
	config.Env = append(variables("env", p.Env, &errs), variables("secret_env", p.SecretEnv, &errs)...)
	for name := range p.SecretEnv {
		if _, twice := p.Env[name]; twice {
			errs.Add("secret_env", "%s is also in env", spec.Quote(name))
		}
	}
	p.limit(&host.Resources, &errs)
	p.publish(config, host, &errs)
	p.mount(host, &errs)
	return client.ContainerCreateOptions{Config: config, HostConfig: host}, errs.Err()
}

func variables(property string, values map[string]string, errs *spec.Errors) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if env = append(env, name+"="+values[name]); !variableName.MatchString(name) {
			// What follows = may be a secret.
			name, _, _ = strings.Cut(name, "=")
			errs.Add(property, "the name that starts %s cannot be a variable's: use letters, digits and _", spec.Quote(name))
		}
	}
	return env
}

func (p properties) limit(resources *container.Resources, errs *spec.Errors) {
	if p.Memory != "" {
		if resources.Memory, _ = units.RAMInBytes(p.Memory); resources.Memory < minMemory {
			errs.Add("memory", "%s is not a size of 6m or more, such as 512m or 2g", spec.Quote(p.Memory))
		}
	}
	if p.CPUs != "" {
		if cpus, err := strconv.ParseFloat(p.CPUs, 64); err == nil && cpus >= minCPUs && cpus <= maxCPUs {
			resources.NanoCPUs = int64(math.Round(cpus * 1e9))
		} else {
			errs.Add("cpus", "%s is not a number from %v to %v, such as 1.5", spec.Quote(p.CPUs), minCPUs, maxCPUs)
		}
	}
}

func (p properties) publish(config *container.Config, host *container.HostConfig, errs *spec.Errors) {
	if len(p.Ports) > 0 && (p.sharesNetwork() || p.Network == network.NetworkNone) {
		errs.Add("ports", "no port can be published on the network %s", p.Network)
	}
	config.ExposedPorts, host.PortBindings = network.PortSet{}, network.PortMap{}
	for i, text := range p.Ports {
		mappings, err := nat.ParsePortSpec(text)
		for _, mapping := range mappings {
			var port network.Port
			if port, err = network.ParsePort(string(mapping.Port)); err != nil {
				break
			}
			address, _ := netip.ParseAddr(mapping.Binding.HostIP) // none means all
			config.ExposedPorts[port] = struct{}{}
			host.PortBindings[port] = append(host.PortBindings[port], network.PortBinding{HostIP: address, HostPort: mapping.Binding.HostPort})
		}
		if err != nil {
			errs.Add(fmt.Sprintf("ports[%d]", i), "%s is not [[address:]port:]port[/udp]: %v", spec.Quote(text), err)
		}
	}
}

func (p properties) mount(host *container.HostConfig, errs *spec.Errors) {
	for i, text := range p.Volumes {
		parts := strings.Split(text, ":")
		target, place := parts[min(1, len(parts)-1)], fmt.Sprintf("volumes[%d]", i)
		switch {
		case len(parts) > 3 || !path.IsAbs(target) || !path.IsAbs(parts[0]) && !volumeName.MatchString(parts[0]):
			errs.Add(place, "%s is not /path, volume:/path or /host/path:/path", spec.Quote(text))
		case len(parts) == 3 && slices.ContainsFunc(strings.Split(parts[2], ","), func(mode string) bool { return !volumeMode.MatchString(mode) }):
			errs.Add(place, "%s is not a mode such as ro, rw or z", spec.Quote(parts[2]))
		case p.Agent && strings.HasPrefix(path.Clean(target)+"/", agentData+"/"):
			errs.Add(place, "%s is the agent's own volume", agentData)
		case len(parts) == 1:
			host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeVolume, Target: target})
		default:
			host.Binds = append(host.Binds, text)
		}
	}
}
