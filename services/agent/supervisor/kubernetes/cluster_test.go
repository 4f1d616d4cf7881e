//go:build long && linux

package kubernetes

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/kubernetes/kubetest"
	"drover/services/agent/supervisor/runner"
)

// rig is a runtime on a real control plane, with one instance.
type rig struct {
	*kubetest.Cluster
	t       *testing.T
	cfg     Config
	runtime *Runtime
	want    runner.Instance
	frozen  bool
}

// reopen stands for a restart of the agent.
func (r *rig) reopen() {
	if r.runtime != nil {
		_ = r.runtime.Close()
	}
	opened, err := Open(r.cfg)
	if err != nil {
		r.t.Fatal(err)
	}
	r.runtime = opened
	r.t.Cleanup(func() { _ = opened.Close() })
}

// until keeps the instance until check passes.
func (r *rig) until(what string, check func(protocol.InstanceStatus) bool) (s protocol.InstanceStatus) {
	r.t.Helper()
	r.Eventually(what, func() (err error) {
		if s, err = r.runtime.Keep(r.t.Context(), r.want, r.frozen); err == nil && !check(s) {
			err = fmt.Errorf("it is %+v", s)
		}
		return err
	})
	return s
}

func (r *rig) await(state spec.InstanceState, reason string) protocol.InstanceStatus {
	r.t.Helper()
	return r.until(fmt.Sprintf("it is %s with %q", state, reason), func(s protocol.InstanceStatus) bool {
		return s.State == state && strings.Contains(s.Reason, reason) && (reason != "" || s.Reason == "")
	})
}

// costs returns the requests of twenty looks, but for the watches that are renewed from time to time.
func (r *rig) costs() []string {
	before := len(r.Requests())
	for range 20 {
		r.until("it is looked at", func(protocol.InstanceStatus) bool { return true })
	}
	return slices.DeleteFunc(r.Requests()[before:], func(request string) bool { return strings.HasPrefix(request, "watch ") })
}

func (r *rig) name() string { return r.cfg.name(r.want.Instance) }

func (r *rig) pods(generation, n int) []string {
	r.t.Helper()
	return r.AwaitPods(fmt.Sprintf("%s=%s,%s=%d", labelInstance, r.want.ID, labelGeneration, generation), n)
}

func (r *rig) deployment() appsv1.Deployment {
	return kubetest.Call[appsv1.Deployment](r.Cluster, http.MethodGet, kubetest.Deployments+"/"+r.name(), "")
}

func (r *rig) admin(method, path, body string) {
	r.t.Helper()
	kubetest.Call[struct{}](r.Cluster, method, path, body)
}

func (r *rig) remove() {
	r.t.Helper()
	if err := r.runtime.Remove(r.t.Context(), r.want.ID); err != nil {
		r.t.Fatal(err)
	}
	r.AwaitPods(labelInstance+"="+r.want.ID.String(), 0)
}

func TestOnARealControlPlane(t *testing.T) {
	r := &rig{Cluster: kubetest.Start(t), t: t, cfg: testConfig(), want: testInstance()}
	r.cfg.Kubeconfig = r.Kubeconfig
	r.reopen()
	// Each step goes on from where the last left off.
	for _, step := range []func(*rig){followsReadiness, isTakenUp, putsBack, staysFrozen, rolls, outlastsTheAPI, isRemoved, saysWhyNot, leavesOthersAlone, usesEachRight} {
		if step(r); t.Failed() {
			return
		}
	}
}

func followsReadiness(r *rig) {
	equal(r.t, "endpoints before any pod is ready", r.await(spec.InstanceProvisioning, "waiting for").Endpoints, nil)
	pods := r.pods(1, 2)
	r.SetPod(pods[0], true, kubetest.Running)
	r.await(spec.InstanceActive, "1 of 2 copies")
	r.SetPod(pods[1], true, kubetest.Running)
	equal(r.t, "status", r.await(spec.InstanceActive, ""), protocol.InstanceStatus{
		ID: r.want.ID, Generation: 1, State: spec.InstanceActive, Ready: 2, Endpoints: []string{"http://" + r.name() + ".drover-plugins.svc:8080"},
	})
	r.Eventually("the Service leads to both pods", func() error {
		list := kubetest.Call[discoveryv1.EndpointSliceList](r.Cluster, http.MethodGet, "/apis/discovery.k8s.io/v1/endpointslices?labelSelector=kubernetes.io/service-name="+r.name(), "")
		if len(list.Items) != 1 || len(list.Items[0].Endpoints) != 2 || *list.Items[0].Ports[0].Port != 8080 {
			return fmt.Errorf("its slices are %+v", list.Items)
		}
		return nil
	})
	equal(r.t, "requests while quiet", r.costs(), []string{})

	for _, ready := range []bool{false, true} {
		r.SetPod(pods[0], ready, kubetest.Running)
		r.SetPod(pods[1], ready, kubetest.Running)
		if !ready {
			equal(r.t, "endpoints with no pod ready", r.await(spec.InstanceError, "does not pass its http check").Endpoints, nil)
		}
	}
	r.await(spec.InstanceActive, "")
}

func isTakenUp(r *rig) {
	before := r.deployment().Generation
	r.reopen()
	ids, err := r.runtime.Instances(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	equal(r.t, "instances", ids, []uuid.UUID{r.want.ID})
	r.await(spec.InstanceActive, "")
	r.costs()
	equal(r.t, "the Deployment's generation", r.deployment().Generation, before)
	equal(r.t, "requests once taken up", r.costs(), []string{})
}

func putsBack(r *rig) {
	service, secret := kubetest.Services+"/"+r.name(), kubetest.Secrets+"/"+r.name()
	getService := func() corev1.Service { return kubetest.Call[corev1.Service](r.Cluster, http.MethodGet, service, "") }
	address, pods := getService().Spec.ClusterIP, r.pods(1, 2)
	r.admin(http.MethodPatch, kubetest.Deployments+"/"+r.name(), `{"metadata": {"annotations": {"note": "kept"}}, "spec": {"template": {"spec": {"hostname": "added"}}}}`)
	r.admin(http.MethodPatch, service, `{"spec": {"selector": {"extra": "x"}}}`)
	r.admin(http.MethodPatch, secret, `{"stringData": {"TOKEN": "other"}}`)
	r.until("the edits are undone", func(protocol.InstanceStatus) bool {
		return r.deployment().Spec.Template.Spec.Hostname == "" && len(getService().Spec.Selector) == 2 &&
			string(kubetest.Call[corev1.Secret](r.Cluster, http.MethodGet, secret, "").Data["TOKEN"]) == "hunter22"
	})
	equal(r.t, "what stays", []string{r.deployment().Annotations["note"], getService().Spec.ClusterIP}, []string{"kept", address})
	equal(r.t, "pods", r.pods(1, 2), pods)
}

func staysFrozen(r *rig) {
	r.frozen = true
	for _, collection := range []string{kubetest.Services, kubetest.Secrets, kubetest.Deployments} {
		r.admin(http.MethodDelete, collection+"/"+r.name(), "")
	}
	r.pods(1, 0)
	r.await(spec.InstanceError, "starts nothing at present")
	equal(r.t, "requests while frozen", r.costs(), []string{})

	r.frozen = false
	r.costs()
	for _, pod := range r.pods(1, 2) {
		r.SetPod(pod, true, kubetest.Running)
	}
	r.await(spec.InstanceActive, "")
	equal(r.t, "secrets", r.Names(kubetest.Secrets), []string{r.name()})
}

func rolls(r *rig) {
	old := r.pods(1, 2)
	r.Print(old[0], "earlier")
	ctx, stop := context.WithCancel(r.t.Context())
	lines := make(chan protocol.PluginLine, 100)
	var following sync.WaitGroup
	following.Go(func() { _ = r.runtime.Follow(ctx, r.want.ID, func(l protocol.PluginLine) { lines <- l }) })
	defer following.Wait()
	defer stop()
	hears := func(pod, text string) {
		select {
		case got := <-lines:
			equal(r.t, "line", got.Copy+" "+got.Text, pod[len(pod)-5:]+" "+text)
		case <-time.After(time.Minute):
			r.t.Fatalf("%q did not come", text)
		}
	}
	hears(old[0], "earlier")
	r.Print(old[1], "live")
	hears(old[1], "live")

	r.want.Generation++
	s := r.await(spec.InstanceReprovisioning, "waiting for")
	equal(r.t, "ready copies and endpoints while rolling", []int{s.Ready, len(s.Endpoints)}, []int{0, 1})
	fresh := r.pods(2, 2)
	r.Print(fresh[0], "panic: no database")
	r.SetPod(fresh[0], false, `"restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 2}}`)
	equal(r.t, "crash loop", r.await(spec.InstanceError, "exited"), protocol.InstanceStatus{
		ID: r.want.ID, Generation: 2, State: spec.InstanceError, Endpoints: s.Endpoints, Reason: "it exited with status 2", Restarts: 3, ExitCode: new(2), Output: "panic: no database",
	})
	hears(fresh[0], "panic: no database")
	equal(r.t, "requests in a crash loop", r.costs(), []string{})
	equal(r.t, "the old pods", r.pods(1, 2), old)

	for _, pod := range fresh {
		r.SetPod(pod, true, kubetest.Running)
	}
	r.await(spec.InstanceActive, "")
	r.pods(1, 0)
}

func outlastsTheAPI(r *rig) {
	r.StopAPI()
	r.Eventually("the outage is an error", func() error {
		ids, listing := r.runtime.Instances(r.t.Context())
		s, keeping := r.runtime.Keep(r.t.Context(), r.want, false)
		if listing == nil && len(ids) != 1 || keeping == nil && s.Ready != 2 {
			r.t.Fatalf("the outage was read as %v and %+v", ids, s)
		}
		if listing == nil || keeping == nil {
			return fmt.Errorf("they give %v and %v", listing, keeping) //nolint:errorlint // one is nil
		}
		return nil
	})
	r.StartAPI()
	r.want.Copies = 1
	r.until("one copy is left", func(s protocol.InstanceStatus) bool { return s.State == spec.InstanceActive && s.Ready == 1 })
}

func isRemoved(r *rig) {
	r.remove()
	r.remove()
	for _, collection := range []string{kubetest.Deployments, kubetest.Services, kubetest.Secrets, strings.Replace(kubetest.Deployments, "deployments", "replicasets", 1)} {
		equal(r.t, collection, r.Names(collection), nil)
	}
}

func saysWhyNot(r *rig) {
	// The other probes, and the credentials of pods, must be accepted too.
	r.cfg.ServiceAccount, r.cfg.PullSecret = "default", "registry"
	r.reopen()
	r.want = testInstance()
	r.want.Copies, r.want.Run.Health.Check = 1, spec.SpeakGRPC
	r.admin(http.MethodPost, kubetest.Core+"/resourcequotas", `{metadata: {name: none}, spec: {hard: {pods: "0"}}}`)
	r.await(spec.InstanceProvisioning, "exceeded quota: none")
	r.want.Run.Health.Start = spec.Duration(time.Second)
	r.await(spec.InstanceError, "it was not healthy within 1 second: Kubernetes cannot make its pod")
	r.remove()
	r.admin(http.MethodDelete, kubetest.Core+"/resourcequotas/none", "")

	r.want = testInstance()
	r.want.Copies, r.want.Run.Health.Check = 1, spec.SpeakTCP
	r.costs()
	r.SetPod(r.pods(1, 1)[0], false, `"state": {"waiting": {"reason": "ErrImagePull", "message": "manifest unknown"}}`)
	equal(r.t, "unfetched", r.await(spec.InstanceError, "cannot pull its image: manifest unknown").Unfetched, true)
	r.remove()
}

func leavesOthersAlone(r *rig) {
	r.want = testInstance()
	// Another supervisor has the same instance, and somebody's Deployment has the name that this one would use.
	other := *r
	other.cfg.Node, other.runtime = uuid.New(), nil
	other.reopen()
	other.await(spec.InstanceProvisioning, "waiting for")
	r.admin(http.MethodPost, kubetest.Deployments, `{metadata: {name: `+r.name()+`}, spec: {replicas: 0, selector: {matchLabels: {app: theirs}},
  template: {metadata: {labels: {app: theirs}}, spec: {containers: [{name: theirs, image: theirs}]}}}}`)
	before := r.deployment()

	r.await(spec.InstanceError, "already exists without this supervisor's labels")
	if err := r.runtime.Remove(r.t.Context(), r.want.ID); err != nil {
		r.t.Fatal(err)
	}
	if ids, err := r.runtime.Instances(r.t.Context()); err != nil || len(ids) > 0 {
		r.t.Errorf("its instances are %v, %v", ids, err)
	}
	equal(r.t, "their Deployment", r.deployment().Spec, before.Spec)
	equal(r.t, "Deployments", len(r.Names(kubetest.Deployments)), 2)
	equal(r.t, "Services", r.Names(kubetest.Services), []string{other.name()})
}

// usesEachRight shows that the manual asks for no more than is needed.
func usesEachRight(r *rig) {
	var granted []string
	for _, rule := range kubetest.Call[rbacv1.Role](r.Cluster, http.MethodGet, kubetest.Roles+"/"+kubetest.Account, "").Rules {
		for _, resource := range rule.Resources {
			for _, verb := range rule.Verbs {
				granted = append(granted, verb+" "+resource)
			}
		}
	}
	equal(r.t, "rights used", slices.Compact(slices.Sorted(slices.Values(r.Requests()))), slices.Sorted(slices.Values(granted)))
}
