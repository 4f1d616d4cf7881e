package supervisor

import (
	"reflect"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestSettingsAsTyped(t *testing.T) {
	before := Settings{Labels: spec.Labels{"zone": "eu"}, Host: "old", User: "app"}
	got, err := before.With(Settings{Host: " [::1] ", Ports: "50060 – 50090", User: "AUTO", Engine: "/run/engine.sock", Network: "Host\r", Namespace: " Plugins"})
	want := Settings{Labels: before.Labels, Host: "::1", Ports: "50060 – 50090", Engine: "unix:///run/engine.sock", Network: "host", Namespace: "plugins"}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for want, given := range map[string]Settings{
		"--supervisor-host: callers cannot":     {Host: "0.0.0.0"},
		"leave out any scheme and port":         {Host: "web-1:80"},
		`--supervisor-ports: "50090-50060"`:     {Ports: "50090-50060"},
		"within 1024-65535":                     {Ports: "80"},
		`--supervisor-engine: "ssh://me@there"`: {Engine: "ssh://me@there"},
		"--supervisor-network":                  {Network: "none"},
		`--supervisor-namespace: "a.b"`:         {Namespace: "a.b"},
		"--supervisor-service-account":          {ServiceAccount: "plugins/agent"},
		"--supervisor-pull-secret":              {PullSecret: "my secret"},
		"--supervisor-label":                    {Labels: spec.Labels{"": "eu"}},
	} {
		if _, err := before.With(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %s", given, err, want)
		}
	}
	for text, want := range map[string]spec.Runtime{"Docker\r": spec.RunDocker, "NONE": "", "podman": "refused"} {
		if got, err := ParseRuntime(text); err == nil && got != want || err != nil && want != "refused" {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestPluginsNeverRunAsRoot(t *testing.T) {
	t.Parallel()
	for user, fault := range map[string]string{"root": "plugins run unprivileged", "0": "plugins run unprivileged", "no-such-user": "has no user no-such-user"} {
		r := newRig(t, spec.RunProcess)
		r.cfg.Settings.User = user
		shop := r.add(serve)
		r.start()
		r.awaitFault(fault)
		r.await(shop, spec.InstanceProvisioning, because(fault))
	}
}
