//go:build long

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"drover/models"
	"drover/models/spec"
	"drover/services/agent/supervisor/kubernetes/kubetest"
)

func TestAPluginIsKeptOnKubernetes(t *testing.T) {
	t.Parallel()
	const key, generation = "correct-horse-battery", "drover.supervisor.generation="
	s, cluster := startServer(t), kubetest.Start(t)
	a := s.startAgent("cluster-1", "--supervisor", "kubernetes", "--supervisor-kubeconfig", cluster.Kubeconfig,
		"--supervisor-namespace", kubetest.Namespace, "--supervisor-service-account", "default", "--supervisor-pull-secret", "registry")
	if got := s.piping(key, "secret", "set", "key"); got.status != 0 {
		t.Fatalf("got %+v", got)
	}
	s.apply(`{kind: Plugin, name: hello, spec: {secrets: {KEY: key}, health: {start: 1h}, versions: [{version: 1.0.0+b7, image: 'localhost/hello:1'}]}}`)
	s.registerOffer(a.name)

	first := cluster.AwaitPods(generation+"1", 1)[0]
	pod := kubetest.Call[corev1.Pod](cluster, http.MethodGet, kubetest.Pods+"/"+first, "")
	if strings.Contains(pod.String(), key) || !*pod.Spec.AutomountServiceAccountToken || pod.Spec.ImagePullSecrets[0].Name != "registry" {
		t.Errorf("the pod is %s", &pod)
	}
	s.awaitOnlyInstance("hello", spec.InstanceProvisioning, func(i models.Instance) bool { return i.Reason == "waiting for its pod to start" })
	cluster.SetPod(first, true, kubetest.Running)
	s.awaitOnlyInstance("hello", spec.InstanceActive, nil)
	endpoint := "grpc://" + cluster.Names(kubetest.Services)[0] + ".drover-plugins.svc:50051"
	if got := strings.TrimSpace(s.cli("plugin", "endpoint", "hello")); got != endpoint {
		t.Errorf("the endpoint is %s, want %s", got, endpoint)
	}
	logs := launch(t, command(s.adminEnv(), "plugin", "logs", "hello", "-f"))
	cluster.Print(first, "the key is "+key)
	logs.await(t, "the key is [secret]")

	// A new agent takes the objects up, and finds what happened meanwhile.
	a.kill()
	cluster.SetPod(first, false, `"restartCount": 2, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 7}}`)
	a.restart()
	failed := s.awaitOnlyInstance("hello", spec.InstanceError, nil)
	if failed.Restarts != 2 || *failed.ExitCode != 7 || failed.Output != "the key is [secret]" || !slices.Equal(cluster.Names(kubetest.Pods), []string{first}) {
		t.Errorf("it is %+v, with the pods %v", failed, cluster.Names(kubetest.Pods))
	}

	s.cli("plugin", "recover", "hello")
	second := cluster.AwaitPods(generation+"2", 1)[0]
	s.awaitOnlyInstance("hello", spec.InstanceReprovisioning, nil)
	cluster.SetPod(second, true, kubetest.Running)
	s.awaitOnlyInstance("hello", spec.InstanceActive, func(i models.Instance) bool { return i.Endpoint == endpoint })
	cluster.AwaitPods(generation+"1", 0)
	cluster.Print(second, "back again")
	logs.await(t, "back again")

	s.cli("plugin", "delete", "hello", "--yes")
	cluster.AwaitPods("", 0)
	for _, collection := range []string{kubetest.Deployments, kubetest.Services, kubetest.Secrets} {
		eventually(t, collection+" is empty", func() error { return holds(len(cluster.Names(collection)) == 0) })
	}
}
