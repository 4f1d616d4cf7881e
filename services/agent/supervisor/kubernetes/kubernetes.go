// Package kubernetes runs each plugin instance as a Deployment, a Service and a Secret in one namespace.
//
// It reads from watches, so a quiet instance costs no request. Of client-go it links only the REST
// client and the reader of kubeconfigs: every drover command pays for what a package does at start.
package kubernetes

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/runner"
)

// Config says where and as whom plugins run.
type Config struct {
	Node uuid.UUID
	// Kubeconfig is a file's path. Without it, the credentials are those of the agent's pod.
	Kubeconfig string
	// Namespace is that of the kubeconfig's context, or of the agent's pod, if it is empty.
	Namespace string
	// ServiceAccount, with its token, and PullSecret are given to the plugins of the supervisor's own domain.
	ServiceAccount, PullSecret string
	Log                        *slog.Logger
}

// CleanNamespace reads a namespace's name as it was typed.
func CleanNamespace(text string) (string, error) { return cleanName(text, validation.IsDNS1123Label) }

// CleanName does the same for a service account or a Secret.
func CleanName(text string) (string, error) { return cleanName(text, validation.IsDNS1123Subdomain) }

func cleanName(text string, faults func(string) []string) (string, error) {
	name := strings.ToLower(text)
	if len(faults(name)) > 0 {
		return "", fmt.Errorf("%q is not a name that Kubernetes allows, such as drover-plugins", text)
	}
	return name, nil
}

// Runtime is a runner.Runtime.
type Runtime struct {
	cfg      Config
	client   client
	mirrors  map[kind]*mirror
	stop     context.CancelFunc
	watching sync.WaitGroup

	// mu guards the map. Each instance is used by one call at a time.
	mu        sync.Mutex
	instances map[uuid.UUID]*instance
}

// instance is what is remembered between looks. An agent that starts anew does without it.
type instance struct {
	writes
	history
	last lastOutput
}

// Open starts watching. Whether the cluster answers is learnt from Instances.
func Open(cfg Config) (*Runtime, error) {
	c, err := connect(cfg)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &Runtime{cfg: cfg, client: c, mirrors: map[kind]*mirror{}, stop: stop, instances: map[uuid.UUID]*instance{}}
	for _, k := range []kind{deployments, services, secrets, pods} {
		m := newMirror(c, k, cfg.Node)
		r.mirrors[k] = m
		r.watching.Go(func() { m.run(ctx) })
	}
	return r, nil
}

// Close stops watching. The plugins run on.
func (r *Runtime) Close() error {
	r.stop()
	r.watching.Wait()
	return nil
}

// Instances leaves out those of which only pods remain, since Kubernetes is removing them.
func (r *Runtime) Instances(ctx context.Context) (all []uuid.UUID, err error) {
	for _, k := range owned {
		ids, err := r.mirrors[k].all(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, ids...)
	}
	if _, err := r.mirrors[pods].all(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(all), nil
}

// Keep writes the objects that are missing or changed, and reads the status from the pods.
func (r *Runtime) Keep(ctx context.Context, want runner.Instance, frozen bool) (protocol.InstanceStatus, error) {
	if want.Run.Image == "" {
		return protocol.InstanceStatus{ID: want.ID, Generation: want.Generation, State: spec.InstanceError, Reason: "Kubernetes runs images, and this version has none"}, nil
	}
	r.mu.Lock()
	in := r.instances[want.ID]
	if in == nil {
		in = &instance{}
		r.instances[want.ID] = in
	}
	r.mu.Unlock()

	if !frozen {
		if err := r.converge(ctx, want, &in.writes); err != nil {
			return protocol.InstanceStatus{}, err
		}
	}
	seen, err := r.look(ctx, want.Instance)
	if err != nil {
		return protocol.InstanceStatus{}, err
	}
	if seen.frozen = frozen; !frozen {
		seen.failure = in.failure
	}
	status, ended := in.status(want.Instance, seen, time.Now())
	if ended != nil {
		status.Output = in.last.of(ctx, r.client, *ended)
	}
	return status, nil
}

func (r *Runtime) look(ctx context.Context, want protocol.Instance) (seen sight, err error) {
	name := r.cfg.name(want)
	if seen.deployment, err = r.find(ctx, deployments, want.ID, name); err != nil {
		return seen, err
	}
	service, err := r.find(ctx, services, want.ID, name)
	if err != nil {
		return seen, err
	}
	if service != nil {
		// The cluster's own domain is left to the caller's search path, since the API does not tell it.
		seen.endpoint = fmt.Sprintf("%s://%s.%s.svc:%d", want.Run.Protocol, name, r.client.namespace, want.Run.Port)
	}
	seen.pods, err = r.mirrors[pods].of(ctx, want.ID)
	return seen, err
}

// find returns nil if the instance has no such object.
func (r *Runtime) find(ctx context.Context, k kind, id uuid.UUID, name string) (*object, error) {
	all, err := r.mirrors[k].of(ctx, id)
	if i := slices.IndexFunc(all, func(o object) bool { return o.Name == name }); i >= 0 {
		return &all[i], nil
	}
	return nil, err
}

// Remove does not wait for the pods to end.
func (r *Runtime) Remove(ctx context.Context, id uuid.UUID) error {
	for _, k := range owned {
		all, err := r.mirrors[k].of(ctx, id)
		if err != nil {
			return err
		}
		for _, o := range all {
			if o.DeletionTimestamp != nil {
				continue
			}
			if err := r.client.delete(ctx, k, o); err != nil && !apierrors.IsNotFound(err) {
				return fmt.Errorf("deleting the %s %s: %w", k.name, o.Name, err)
			}
			if err := r.mirrors[k].awaitDelete(ctx, o); err != nil {
				return err
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.instances, id)
	return nil
}
