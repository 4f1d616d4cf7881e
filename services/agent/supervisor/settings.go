package supervisor

import (
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"strings"

	"drover/models/spec"
	"drover/services/agent/supervisor/containers"
	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/kubernetes"
)

const (
	// None is the runtime that stops an agent offering to be a supervisor.
	None spec.Runtime = "none"
	// Auto is the value that brings back a setting's default.
	Auto = "auto"
	// hostNetwork is the Network that is the machine's own.
	hostNetwork = "host"
)

// Settings say how an agent runs plugins. Each is named after its flag, and is empty for the default.
type Settings struct {
	Labels spec.Labels `json:"labels,omitempty"`
	// Host is the one in endpoints.
	Host string `json:"host,omitempty"`
	// Ports is a range, as in 50060-50090.
	Ports string `json:"ports,omitempty"`
	// User runs processes.
	User string `json:"user,omitempty"`
	// Engine is the container engine's address, and Network is bridge or host.
	Engine  string `json:"engine,omitempty"`
	Network string `json:"network,omitempty"`
	// The rest are for Kubernetes.
	Kubeconfig     string `json:"kubeconfig,omitempty"`
	Namespace      string `json:"namespace,omitempty"`
	ServiceAccount string `json:"service_account,omitempty"`
	PullSecret     string `json:"pull_secret,omitempty"`
}

// ParseRuntime reads a runtime's name. None gives the empty one.
func ParseRuntime(text string) (spec.Runtime, error) {
	name := spec.Runtime(strings.ToLower(strings.TrimSpace(text)))
	if name == None {
		return "", nil
	}
	if runtimes[name] == nil {
		return "", fmt.Errorf("--supervisor: %q is not one of %s or %s", text, strings.Join(name.Choices(), ", "), None)
	}
	return name, nil
}

// With returns the settings as given changes them. What given leaves empty stays.
func (s Settings) With(given Settings) (Settings, error) {
	var errs []error
	if given.Labels != nil {
		var err error
		if s.Labels, err = spec.CleanLabels(given.Labels); err != nil {
			errs = append(errs, fmt.Errorf("--supervisor-label: %w", err))
		}
	}
	for _, setting := range []struct {
		flag  string
		into  *string
		given string
		clean func(string) (string, error)
	}{
		{"host", &s.Host, given.Host, cleanHost},
		{"ports", &s.Ports, given.Ports, func(text string) (string, error) {
			_, err := copies.ParsePortRange(text)
			return text, err
		}},
		{"user", &s.User, given.User, func(text string) (string, error) { return text, nil }},
		{"engine", &s.Engine, given.Engine, cleanEngine},
		{"network", &s.Network, given.Network, cleanNetwork},
		{"kubeconfig", &s.Kubeconfig, given.Kubeconfig, filepath.Abs},
		{"namespace", &s.Namespace, given.Namespace, kubernetes.CleanNamespace},
		{"service-account", &s.ServiceAccount, given.ServiceAccount, kubernetes.CleanName},
		{"pull-secret", &s.PullSecret, given.PullSecret, kubernetes.CleanName},
	} {
		var err error
		switch text := strings.TrimSpace(setting.given); {
		case strings.EqualFold(text, Auto):
			*setting.into = ""
		case text != "":
			*setting.into, err = setting.clean(text)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--supervisor-%s: %w", setting.flag, err))
		}
	}
	return s, errors.Join(errs...)
}

func cleanHost(text string) (string, error) {
	ip, err := netip.ParseAddr(strings.Trim(text, "[]"))
	switch {
	case ip.IsUnspecified():
		return "", fmt.Errorf("callers cannot connect to %s: give an address or a name of this machine", text)
	case err == nil:
		return ip.Unmap().String(), nil
	case !regexp.MustCompile(`^\w[\w.-]{0,252}$`).MatchString(text):
		return "", fmt.Errorf("%q is not a host name or an address; leave out any scheme and port", text)
	}
	return strings.ToLower(text), nil
}

func cleanEngine(text string) (string, error) {
	if strings.HasPrefix(text, "/") {
		text = "unix://" + text
	}
	return text, containers.CheckEngine(text)
}

func cleanNetwork(text string) (string, error) {
	if name := strings.ToLower(text); name == "bridge" || name == hostNetwork {
		return name, nil
	}
	return "", fmt.Errorf("%q is neither bridge nor %s", text, hostNetwork)
}
