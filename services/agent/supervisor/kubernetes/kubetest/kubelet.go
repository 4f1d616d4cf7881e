//go:build long && linux

package kubetest

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Running is the status of a container that runs, for SetPod.
const Running = `"state": {"running": {}}`

// kubelet serves pods' logs to the API server.
type kubelet struct {
	mu    sync.Mutex
	lines map[string][]logLine
}

type logLine struct {
	at   time.Time
	text string
}

func (c *Cluster) startKubelet() {
	c.kubelet.lines = map[string][]logLine{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/"+Namespace+"/{pod}/plugin", c.kubelet.serveLog)
	server := httptest.NewTLSServer(routes)
	c.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	Call[struct{}](c, http.MethodPost, "/api/v1/nodes", fmt.Sprintf(`{"metadata": {"name": "node"}, "status": {
		"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}], "daemonEndpoints": {"kubeletEndpoint": {"Port": %d}}}}`, server.Listener.Addr().(*net.TCPAddr).Port))
}

func (k *kubelet) linesOf(pod string) []logLine {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.lines[pod])
}

func (k *kubelet) serveLog(w http.ResponseWriter, r *http.Request) {
	pod, next := r.PathValue("pod"), 0
	if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
		next = max(len(k.linesOf(pod))-tail, 0)
	}
	for ; r.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		for _, line := range k.linesOf(pod)[next:] {
			if next++; r.FormValue("timestamps") == "true" {
				fmt.Fprint(w, line.at.Format(time.RFC3339Nano), " ")
			}
			fmt.Fprintln(w, line.text)
		}
		if r.FormValue("follow") != "true" {
			return
		}
		w.(http.Flusher).Flush()
	}
}

// Print adds a line to a pod's log.
func (c *Cluster) Print(pod, text string) {
	c.kubelet.mu.Lock()
	defer c.kubelet.mu.Unlock()
	c.kubelet.lines[pod] = append(c.kubelet.lines[pod], logLine{time.Now(), text})
}

// LivePods returns the names of the pods that a label selector finds. It first ends those that are being deleted.
func (c *Cluster) LivePods(selector string) (names []string) {
	c.t.Helper()
	for _, pod := range Call[corev1.PodList](c, http.MethodGet, Pods+"?labelSelector="+selector, "").Items {
		if pod.DeletionTimestamp == nil {
			names = append(names, pod.Name)
		} else {
			_ = c.Try(http.MethodDelete, Pods+"/"+pod.Name+"?gracePeriodSeconds=0", "", nil) // it may be gone already
		}
	}
	return names
}

// AwaitPods waits until a label selector finds n pods.
func (c *Cluster) AwaitPods(selector string, n int) (names []string) {
	c.t.Helper()
	c.Eventually(fmt.Sprintf("%s has %d pods", selector, n), func() error {
		if names = c.LivePods(selector); len(names) != n {
			return fmt.Errorf("it has %v", names)
		}
		return nil
	})
	return names
}

// SetPod schedules a pod and reports its status. container holds fields of its container's status, as JSON.
func (c *Cluster) SetPod(name string, ready bool, container string) {
	c.t.Helper()
	if Call[corev1.Pod](c, http.MethodGet, Pods+"/"+name, "").Spec.NodeName == "" {
		Call[struct{}](c, http.MethodPost, Pods+"/"+name+"/binding", fmt.Sprintf(`{"metadata": {"name": %q}, "target": {"name": "node"}}`, name))
	}
	condition := map[bool]string{true: "True", false: "False"}[ready]
	// The address is one for documentation, and nothing connects to it.
	Call[struct{}](c, http.MethodPatch, Pods+"/"+name+"/status", fmt.Sprintf(`{"status": {"phase": "Running", "podIP": "192.0.2.1",
		"conditions": [{"type": "Ready", "status": %q}], "containerStatuses": [{"name": "plugin", "ready": %t, %s}]}}`, condition, ready, container))
}
