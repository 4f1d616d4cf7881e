package kubernetes

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/runner"
)

func testConfig() Config { return Config{Node: uuid.New(), Log: slog.New(slog.DiscardHandler)} }

func testInstance() runner.Instance {
	settings := spec.PluginSettings{
		Args: []string{"--listen=:{port}", "$(TOKEN)"}, Env: map[string]string{"PRICE": "$$5"}, Port: 8080, Protocol: spec.SpeakHTTP,
		Limits: spec.PluginLimits{Memory: 256 << 20, CPUs: 0.25},
		Health: spec.PluginHealth{Path: "/health", Timeout: spec.Duration(1500 * time.Millisecond), Start: spec.Duration(time.Hour)},
	}
	return runner.Instance{Secrets: map[string]string{"TOKEN": "hunter22"}, Instance: protocol.Instance{
		ID: uuid.New(), Plugin: "Echo_Server", Copies: 2, Generation: 1,
		Run: protocol.Run{Version: "1.4.0+build.7", Image: "registry.example.com/echo:1.4", PluginSettings: settings.Over(spec.PluginSettings{})},
	}}
}

// asTyped reads a part with Kubernetes' own type, which must know each of its fields.
func asTyped[T any](t *testing.T, p part) (typed T) {
	t.Helper()
	text, err := json.Marshal(p.manifest)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&typed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return typed
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestObjects(t *testing.T) {
	cfg, want := testConfig(), testInstance()
	parts := cfg.parts(want)
	secret, service, d := asTyped[corev1.Secret](t, parts[0]), asTyped[corev1.Service](t, parts[1]), asTyped[appsv1.Deployment](t, parts[2])
	c := d.Spec.Template.Spec.Containers[0]

	equal(t, "name", d.Name[:len(d.Name)-10], "drover-echo-server-1-4-0-build-7-")
	equal(t, "version", d.Labels["app.kubernetes.io/version"], "1.4.0-build.7")
	selector := map[string]string{labelNode: cfg.Node.String(), labelInstance: want.ID.String()}
	equal(t, "selectors", []map[string]string{service.Spec.Selector, d.Spec.Selector.MatchLabels}, []map[string]string{selector, selector})
	equal(t, "secret", secret.Data, map[string][]byte{"TOKEN": []byte("hunter22")})
	equal(t, "service", service.Spec.Ports, []corev1.ServicePort{{Name: "http", Port: 8080}})
	equal(t, "replicas", *d.Spec.Replicas, 2)
	equal(t, "arguments", c.Args, []string{"--listen=:8080", "$$(TOKEN)"})
	equal(t, "environment", c.Env, []corev1.EnvVar{
		{Name: "HOST", Value: "0.0.0.0"}, {Name: "PORT", Value: "8080"}, {Name: "PRICE", Value: "$$$$5"},
		{Name: "TOKEN", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}, Key: "TOKEN"}}},
	})
	equal(t, "limits", []int64{c.Resources.Limits.Memory().Value(), c.Resources.Limits.Cpu().MilliValue()}, []int64{256 << 20, 250})
	equal(t, "escalation", c.SecurityContext.AllowPrivilegeEscalation, new(false))
	for name, p := range map[string]struct {
		*corev1.Probe
		want []int32
	}{"start-up": {c.StartupProbe, []int32{1, 2, 3600}}, "readiness": {c.ReadinessProbe, []int32{5, 2, 3}}, "liveness": {c.LivenessProbe, []int32{5, 2, 3}}} {
		equal(t, name, []int32{p.PeriodSeconds, p.TimeoutSeconds, p.FailureThreshold}, p.want)
		equal(t, name, p.HTTPGet.Port.String()+p.HTTPGet.Path, "8080/health")
	}

	want.Secrets, want.Run.Health.Check = nil, spec.SpeakGRPC
	equal(t, "gRPC probe", asTyped[appsv1.Deployment](t, cfg.parts(want)[1]).Spec.Template.Spec.Containers[0].ReadinessProbe.ProbeHandler, corev1.ProbeHandler{GRPC: &corev1.GRPCAction{Port: 8080}})
	want.Run.Health.Check = spec.SpeakTCP
	equal(t, "TCP probe", asTyped[appsv1.Deployment](t, cfg.parts(want)[1]).Spec.Template.Spec.Containers[0].ReadinessProbe.TCPSocket.Port.IntValue(), 8080)
}

func TestCredentialsOfPods(t *testing.T) {
	for name, c := range map[string]struct {
		asked, foreign, given bool
	}{"by default": {}, "asked for": {asked: true, given: true}, "another domain's": {asked: true, foreign: true}} {
		cfg, want := testConfig(), testInstance()
		if want.Foreign = c.foreign; c.asked {
			cfg.ServiceAccount, cfg.PullSecret = "plugins", "registry"
		}
		pod := asTyped[appsv1.Deployment](t, cfg.parts(want)[2]).Spec.Template.Spec
		equal(t, name, []bool{*pod.AutomountServiceAccountToken, pod.ServiceAccountName == "plugins", len(pod.ImagePullSecrets) == 1}, []bool{c.given, c.given, c.given})
	}
}

func TestAnyNameGivesValidNamesAndLabels(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(6, 3)), []rune("aZ09-._+ /:é世İ")
	text := func() string {
		var b strings.Builder
		for range random.IntN(1 << random.IntN(9)) {
			b.WriteRune(alphabet[random.IntN(len(alphabet))])
		}
		return b.String()
	}
	cfg, names := testConfig(), map[string]bool{}
	for range 2000 {
		want := protocol.Instance{ID: uuid.New(), Plugin: text(), Run: protocol.Run{Version: text()}}
		name := cfg.name(want)
		faults := validation.IsDNS1035Label(name + "-0123456789-abcde")
		for key, value := range cfg.labels(want) {
			faults = append(append(faults, validation.IsQualifiedName(key)...), validation.IsValidLabelValue(value)...)
		}
		if len(faults) > 0 || names[name] {
			t.Fatalf("%q %q is named %q, which is taken or wrong: %v", want.Plugin, want.Run.Version, name, faults)
		}
		names[name] = true
	}
}
