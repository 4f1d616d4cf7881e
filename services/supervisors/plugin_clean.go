package supervisors

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/states"
)

// Limits on a plugin: its versions, and its spec in bytes of JSON.
const (
	MaxVersions   = 200
	MaxPluginSize = 1 << 20
	minMemory     = spec.Bytes(6 << 20)
	maxCPUs       = 1024
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	versionPattern  = pattern(`^[A-Za-z0-9][A-Za-z0-9_.+-]{0,127}$`)
	imagePattern    = pattern(`^[A-Za-z0-9][A-Za-z0-9_.:/@\[\]-]{0,511}$`)
	checksumPattern = pattern(`^[0-9a-f]{64}$`)
	variablePattern = pattern(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// CheckPlugin puts a plugin into its stored form, and returns the faults that can be known without a server.
func CheckPlugin(edit *models.Edit[spec.Plugin]) (err error) {
	var errs spec.Errors
	in := &edit.Spec
	edit.Name, err = spec.CleanName(edit.Name)
	errs.Nest("name", err)
	switch text, _ := json.Marshal(in); {
	case len(text) > MaxPluginSize:
		return spec.Invalid("", "a plugin has at most %d bytes", MaxPluginSize)
	case strings.Contains(strings.ReplaceAll(string(text), `\\`, ""), `\u0000`):
		return spec.Invalid("", "a plugin cannot hold a NUL character")
	case len(in.Versions) == 0 || len(in.Versions) > MaxVersions:
		return spec.Invalid("versions", "a plugin has from 1 to %d versions, each with an image or a binary", MaxVersions)
	}
	in.Description, in.ResourceType, in.Version = models.Description(in.Description), strings.TrimSpace(in.ResourceType), strings.TrimSpace(in.Version)
	if n := replicasOf(*in); n < 0 || n > protocol.MaxCopies {
		errs.Add("replicas", "this must be from 0 to %d", protocol.MaxCopies)
	}
	in.Labels, err = spec.CleanLabels(in.Labels)
	errs.Nest("labels", err)
	if errs.Nest("rollout", states.CleanRollout(&in.Rollout)); in.Rollout.By != "" {
		errs.Add("rollout.by", "a plugin's upgrade goes by instance, failing ones first")
	}
	errs.Nest("", cleanSettings(&in.PluginSettings))
	in.Versions = slices.Clone(in.Versions)
	var known []string
	for i := range in.Versions {
		v, at := &in.Versions[i], fmt.Sprintf("versions[%d]", i)
		if errs.Nest(at, cleanVersion(v, in.PluginSettings)); slices.Contains(known, v.Version) {
			errs.Add(at+".version", "%s is listed twice", spec.Quote(v.Version))
		}
		known = append(known, v.Version)
	}
	if in.Version != "" && !slices.Contains(known, in.Version) {
		errs.Add("version", "%s is not among the versions: %s", spec.Quote(in.Version), spec.Offer(known))
	}
	return errs.Capped().Err()
}

func replicasOf(p spec.Plugin) int { return *cmp.Or(p.Replicas, new(1)) }

func cleanVersion(v *spec.PluginVersion, base spec.PluginSettings) error {
	var errs spec.Errors
	if v.Version, v.Image = strings.TrimSpace(v.Version), strings.TrimSpace(v.Image); !versionPattern().MatchString(v.Version) {
		errs.Add("version", "a version is required, such as 1.4.0: letters, digits and . _ + -")
	}
	if v.Image != "" && !imagePattern().MatchString(v.Image) {
		errs.Add("image", "%s is not the name of an image, such as registry.example.com/team/tool:1.4", spec.Quote(v.Image))
	}
	if v.Binary != nil {
		v.Binary = new(*v.Binary)
		errs.Nest("binary", cleanBinary(v.Binary))
	} else if v.Image == "" {
		errs.Add("", "a version needs an image, or a binary with its url and sha256")
	}
	errs.Nest("", cleanSettings(&v.PluginSettings))
	all := v.Over(base)
	for _, name := range slices.Sorted(maps.Keys(all.Secrets)) {
		if _, both := all.Env[name]; both {
			errs.Add("secrets."+name, "this variable is in env too")
		}
	}
	return errs.Err()
}

func fetchable(u *url.URL) bool {
	return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") || u.Scheme == "file" && u.Host == "" && path.IsAbs(u.Path)
}

func cleanBinary(b *spec.Binary) error {
	var errs spec.Errors
	if b.URL = strings.TrimSpace(b.URL); path.IsAbs(b.URL) {
		b.URL = (&url.URL{Scheme: "file", Path: b.URL}).String()
	}
	switch u, err := url.Parse(b.URL); {
	case err != nil || !fetchable(u):
		errs.Add("url", "this must be an http or https URL, or a whole path on the supervisor's machine")
	case u.User != nil:
		errs.Add("url", "leave the user and password out of the URL, where they would be shown")
	}
	// It is often pasted as sha256sum prints it, or as a registry does.
	sum, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(b.SHA256)), "sha256:"), " ")
	if b.SHA256 = sum; !checksumPattern().MatchString(sum) {
		errs.Add("sha256", "this must be the 64 hexadecimal digits that sha256sum prints")
	}
	return errs.Err()
}

func cleanSettings(s *spec.PluginSettings) error {
	var errs spec.Errors
	if s.Port < 0 || s.Port > 65535 {
		errs.Add("port", "this must be from 1 to 65535")
	}
	s.Env, s.Secrets = cleanVariables(&errs, "env", s.Env), cleanVariables(&errs, "secrets", s.Secrets)
	for name, secret := range s.Secrets {
		s.Secrets[name] = strings.TrimSpace(secret)
	}
	if s.Limits.Memory != 0 && s.Limits.Memory < minMemory {
		errs.Add("limits.memory", "%s is too little to start in; write a unit, as in 256MiB", s.Limits.Memory)
	}
	if s.Limits.CPUs != 0 && (s.Limits.CPUs < 0.01 || s.Limits.CPUs > maxCPUs) {
		errs.Add("limits.cpus", "this must be from 0.01 to %d", maxCPUs)
	}
	h := &s.Health
	if h.Path = strings.TrimSpace(h.Path); h.Path != "" {
		if _, err := url.ParseRequestURI(h.Path); err != nil || h.Path[0] != '/' {
			errs.Add("health.path", "this must be a path such as /health")
		}
	}
	for _, d := range []struct {
		name  string
		value spec.Duration
	}{{"interval", h.Interval}, {"timeout", h.Timeout}, {"start", h.Start}} {
		if d.value != 0 && (d.value < spec.Duration(time.Second) || d.value > spec.Duration(time.Hour)) {
			errs.Add("health."+d.name, "this must be from 1 second to 1 hour")
		}
	}
	if h.Failures < 0 || h.Failures > 100 {
		errs.Add("health.failures", "this must be from 1 to 100")
	}
	return errs.Err()
}

func cleanVariables(errs *spec.Errors, at string, given map[string]string) map[string]string {
	if len(given) == 0 {
		return nil
	}
	clean := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name := strings.TrimSpace(key)
		if _, doubled := clean[name]; doubled || !variablePattern().MatchString(name) {
			errs.Add(at+"."+models.Text(key, spec.MaxName), "a variable is named once, with letters, digits and _")
		} else if name == "PORT" {
			errs.Add(at+"."+key, "the supervisor sets PORT; for a container, give port instead")
		}
		clean[name] = given[key]
	}
	return clean
}
