package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Plugin is a program that supervisors keep running, in one or more versions.
type Plugin struct {
	Description string `json:"description,omitempty"`
	// Version is the one to run. Left out, it is the first of Versions.
	Version string `json:"version,omitempty"`
	// Replicas is how many copies always run. With 0, it runs only while callers ask for its endpoint. Left out, it is 1.
	Replicas *int `json:"replicas,omitempty"`
	// Labels are those that a supervisor must have, with the same values.
	Labels Labels `json:"labels,omitempty"`
	// ResourceType is Cloudforet's, as in inventory.Collector. It names the service whose init gives the plugin's metadata.
	ResourceType string  `json:"resource_type,omitempty"`
	Rollout      Rollout `json:"rollout,omitzero"`
	// The settings here hold for each version that does not have its own.
	PluginSettings
	Versions []PluginVersion `json:"versions"`
}

// Labels place plugins on supervisors.
type Labels map[string]string

// ParseLabels reads labels written as KEY=VALUE or KEY. An entry may hold several, with commas or line breaks between them.
func ParseLabels(entries []string) Labels {
	labels := Labels{}
	for _, entry := range entries {
		for _, label := range SplitList(entry) {
			key, value, _ := strings.Cut(label, "=")
			labels[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return labels
}

// MaxLabels is how many labels one thing can have.
const MaxLabels = 100

// CleanLabels returns labels without stray spaces, and with keys in lower case.
func CleanLabels(given Labels) (Labels, error) {
	if len(given) > MaxLabels {
		return nil, fmt.Errorf("there are at most %d labels", MaxLabels)
	}
	var errs Errors
	clean := Labels{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name, err := CleanNodeName(strings.ToLower(key))
		value := strings.TrimSpace(given[key])
		if err == nil && value != "" {
			value, err = CleanNodeName(value)
		}
		if _, doubled := clean[name]; doubled && err == nil {
			err = fmt.Errorf("the label %s is given twice", name)
		}
		errs.Nest(strings.ToValidUTF8(key[:min(len(key), MaxName)], ""), err)
		clean[name] = value
	}
	return clean, errs.Err()
}

// PluginVersion is one version: an image, a binary or both. A supervisor takes the one that it can run.
type PluginVersion struct {
	Version string  `json:"version"`
	Image   string  `json:"image,omitempty"`
	Binary  *Binary `json:"binary,omitempty"`
	PluginSettings
}

// Binary is a program in one file.
type Binary struct {
	// URL is http, https, or file for a path on the supervisor's machine.
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// PluginSettings say how a plugin is run.
type PluginSettings struct {
	// Args go to the binary, or replace the image's command. In them {port} is the port to listen on, as is the variable PORT.
	Args []string `json:"args,omitempty"`
	// Port is the one inside a container. A process is given a free one.
	Port     int               `json:"port,omitempty"`
	Protocol PluginProtocol    `json:"protocol,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	// Secrets gives, for each variable, the name of a secret.
	Secrets map[string]string `json:"secrets,omitempty"`
	Limits  PluginLimits      `json:"limits,omitzero"`
	Health  PluginHealth      `json:"health,omitzero"`
}

// PluginProtocol is what a plugin speaks, and so the scheme of its endpoint.
type PluginProtocol string

// The protocols.
const (
	SpeakGRPC PluginProtocol = "grpc"
	SpeakHTTP PluginProtocol = "http"
	SpeakTCP  PluginProtocol = "tcp"
)

// Choices lists the protocols.
func (PluginProtocol) Choices() []string { return []string{"grpc", "http", "tcp"} }

// PluginLimits bound each copy. Zero is no limit.
type PluginLimits struct {
	Memory Bytes   `json:"memory,omitempty"`
	CPUs   float64 `json:"cpus,omitempty"`
}

// PluginHealth says how a copy is probed.
type PluginHealth struct {
	// Check is the plugin's protocol if it is left out. A gRPC server without the health service passes.
	Check PluginProtocol `json:"check,omitempty"`
	// Path is for an HTTP check, which passes with any status below 400.
	Path     string   `json:"path,omitempty"`
	Interval Duration `json:"interval,omitzero"`
	Timeout  Duration `json:"timeout,omitzero"`
	// Failures is how many probes in a row a healthy copy must fail to be restarted.
	Failures int `json:"failures,omitempty"`
	// Start is how long a new copy has to pass for the first time.
	Start Duration `json:"start,omitzero"`
}

// Over returns the settings laid over a plugin's, with every default.
func (s PluginSettings) Over(base PluginSettings) PluginSettings {
	if s.Args == nil {
		s.Args = base.Args
	}
	s.Port, s.Protocol = cmp.Or(s.Port, base.Port, 50051), cmp.Or(s.Protocol, base.Protocol, SpeakGRPC)
	s.Env, s.Secrets = overlay(base.Env, s.Env), overlay(base.Secrets, s.Secrets)
	s.Limits = PluginLimits{cmp.Or(s.Limits.Memory, base.Limits.Memory), cmp.Or(s.Limits.CPUs, base.Limits.CPUs)}
	h, b := s.Health, base.Health
	s.Health = PluginHealth{
		Check: cmp.Or(h.Check, b.Check, s.Protocol), Path: cmp.Or(h.Path, b.Path, "/"), Failures: cmp.Or(h.Failures, b.Failures, 3),
		Interval: cmp.Or(h.Interval, b.Interval, Duration(5*time.Second)), Timeout: cmp.Or(h.Timeout, b.Timeout, Duration(2*time.Second)),
		Start: cmp.Or(h.Start, b.Start, Duration(time.Minute)),
	}
	return s
}

func overlay(base, over map[string]string) map[string]string {
	if len(base)+len(over) == 0 {
		return nil
	}
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// Bytes is a size that people write as "256MiB" or "1 GB".
type Bytes uint64

// UnmarshalText reads a number with or without a unit.
func (b *Bytes) UnmarshalText(text []byte) error {
	// The library reads a comma as a separator of thousands, which would make "1,5 GB" fifteen.
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n >= 1<<60 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%s is not a size such as 256MiB or 1.5GB", Quote(string(text)))
	}
	*b = Bytes(n)
	return nil
}

// String prints b in the largest unit that holds it exactly.
func (b Bytes) String() string {
	for _, unit := range []struct {
		name string
		size Bytes
	}{{"GiB", 1 << 30}, {"GB", 1e9}, {"MiB", 1 << 20}, {"MB", 1e6}, {"KiB", 1 << 10}} {
		if b > 0 && b%unit.size == 0 {
			return fmt.Sprintf("%d%s", b/unit.size, unit.name)
		}
	}
	return fmt.Sprintf("%dB", uint64(b))
}

// MarshalText writes b as String does.
func (b Bytes) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// EndpointRequest asks where a plugin answers, and starts it if need be.
type EndpointRequest struct {
	// Version is the one that the plugin runs if it is left out.
	Version string `json:"version,omitempty"`
	// Labels narrow where it is started, if it has to be.
	Labels Labels `json:"labels,omitempty"`
}
