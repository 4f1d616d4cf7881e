package kubernetes

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/runner"
)

const (
	labelNode     = "drover.supervisor.node"
	labelInstance = "drover.supervisor.instance"
	// labelGeneration is on pods alone. A new value makes the Deployment roll.
	labelGeneration = "drover.supervisor.generation"

	containerName = "plugin"
	maxLabel      = 63
	// maxStem keeps a name within 46 characters, so that Kubernetes need not cut it to name a pod.
	maxStem = 35
)

// part is one of an instance's objects.
type part struct {
	kind kind
	manifest
}

// parts returns an instance's objects, each after those that it needs.
func (cfg Config) parts(want runner.Instance) (all []part) {
	meta := metav1.ObjectMeta{Name: cfg.name(want.Instance), Labels: cfg.labels(want.Instance)}
	if len(want.Secrets) > 0 {
		data := map[string][]byte{}
		for name, value := range want.Secrets {
			data[name] = []byte(value)
		}
		all = append(all, part{secrets, manifest{Meta: meta, Data: data}})
	}
	service := serviceSpec{Selector: cfg.selector(want.ID), Ports: []servicePort{{Name: string(want.Run.Protocol), Port: want.Run.Port}}}
	return append(all, part{services, manifest{Meta: meta, Spec: service}}, part{deployments, manifest{Meta: meta, Spec: cfg.deployment(want)}})
}

// name is that of each of an instance's objects.
func (cfg Config) name(want protocol.Instance) string {
	sum := sha256.Sum256(append(cfg.Node[:], want.ID[:]...))
	return fmt.Sprintf("%s-%x", sanitise(strings.ToLower("drover-"+want.Plugin+"-"+want.Run.Version), "", maxStem), sum[:5])
}

// sanitise makes a hyphen of all but ASCII letters, digits and marks, and leaves a letter or digit at each end.
func sanitise(text, marks string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(marks, r) {
			return r
		}
		return '-'
	}, text)
	return strings.Trim(text[:min(len(text), limit)], "-"+marks)
}

func (cfg Config) selector(id uuid.UUID) map[string]string {
	return map[string]string{labelNode: cfg.Node.String(), labelInstance: id.String()}
}

func (cfg Config) labels(want protocol.Instance) map[string]string {
	labels := cfg.selector(want.ID)
	labels["app.kubernetes.io/managed-by"] = "drover"
	labels["app.kubernetes.io/name"] = sanitise(want.Plugin, "._", maxLabel)
	labels["app.kubernetes.io/version"] = sanitise(want.Run.Version, "._", maxLabel)
	return labels
}

func (cfg Config) deployment(want runner.Instance) deploymentSpec {
	d := deploymentSpec{Replicas: want.Copies, Selector: metav1.LabelSelector{MatchLabels: cfg.selector(want.ID)}, RevisionHistoryLimit: 1}
	// An old pod goes only when a new one is ready in its place.
	d.Strategy.RollingUpdate = rollingUpdate{MaxUnavailable: 0, MaxSurge: "100%"}
	d.Template.Meta.Labels = cfg.labels(want.Instance)
	d.Template.Meta.Labels[labelGeneration] = strconv.Itoa(want.Generation)
	pod := &d.Template.Spec
	pod.Containers = []container{cfg.container(want)}
	// Another domain gets none of this one's credentials.
	if !want.Foreign {
		pod.ServiceAccountName, pod.AutomountServiceAccountToken = cfg.ServiceAccount, cfg.ServiceAccount != ""
		if cfg.PullSecret != "" {
			pod.ImagePullSecrets = []reference{{Name: cfg.PullSecret}}
		}
	}
	return d
}

func (cfg Config) container(want runner.Instance) container {
	run := want.Run
	c := container{Name: containerName, Image: run.Image, Ports: []containerPort{{run.Port}}}
	args, env := copies.Command(want, "0.0.0.0", run.Port)
	for _, arg := range args {
		c.Args = append(c.Args, literal(arg))
	}
	// Any change of order would roll the pods.
	for _, pair := range slices.Sorted(slices.Values(env)) {
		name, value, _ := strings.Cut(pair, "=")
		v := variable{Name: name}
		if secret, is := want.Secrets[name]; is && secret == value {
			v.ValueFrom.SecretKeyRef = reference{Name: cfg.name(want.Instance), Key: name}
		} else {
			v.Value = literal(value)
		}
		c.Env = append(c.Env, v)
	}

	if run.Limits.Memory > 0 {
		c.Resources.Limits.Memory = strconv.FormatUint(uint64(run.Limits.Memory), 10)
	}
	if run.Limits.CPUs > 0 {
		c.Resources.Limits.CPU = fmt.Sprintf("%.0fm", run.Limits.CPUs*1000)
	}
	c.ReadinessProbe, c.LivenessProbe, c.StartupProbe = healthProbe(run), healthProbe(run), healthProbe(run)
	c.StartupProbe.PeriodSeconds, c.StartupProbe.FailureThreshold = 1, seconds(time.Duration(run.Health.Start))
	c.SecurityContext.Capabilities.Drop, c.SecurityContext.SeccompProfile.Type = []string{"NET_RAW"}, "RuntimeDefault"
	return c
}

// literal stops the kubelet from putting a variable's value in place of $(NAME), and from making $ of $$.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func healthProbe(run protocol.Run) probe {
	h := run.Health
	p := probe{PeriodSeconds: seconds(time.Duration(h.Interval)), TimeoutSeconds: seconds(time.Duration(h.Timeout)), FailureThreshold: h.Failures}
	switch h.Check {
	case spec.SpeakGRPC:
		p.GRPC = probeTarget{Port: run.Port}
	case spec.SpeakHTTP:
		p.HTTPGet = probeTarget{Port: run.Port, Path: h.Path}
	default:
		p.TCPSocket = probeTarget{Port: run.Port}
	}
	return p
}

func seconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }
