//go:build long && linux

// Package kubetest runs a private Kubernetes control plane on loopback for a test: etcd, the
// API server and the controller manager. There is no scheduler or kubelet; the test plays their part.
package kubetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Namespace and Account are those of the manual's example.
const (
	Namespace = "drover-plugins"
	Account   = "drover-agent"
)

// The paths of collections in Namespace.
const (
	Core        = "/api/v1/namespaces/" + Namespace
	Pods        = Core + "/pods"
	Services    = Core + "/services"
	Secrets     = Core + "/secrets"
	Deployments = "/apis/apps/v1/namespaces/" + Namespace + "/deployments"
	Roles       = "/apis/rbac.authorization.k8s.io/v1/namespaces/" + Namespace + "/roles"
)

// patience bounds every wait. It is a limit for a stuck test, not a measure of speed.
const patience = 3 * time.Minute

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - {level: Metadata, omitStages: [ResponseStarted, ResponseComplete], users: ["system:serviceaccount:` + Namespace + ":" + Account + `"]}
`

// Cluster is a running control plane.
type Cluster struct {
	// Kubeconfig is the agent's. It has the rights that docs/kubernetes.md gives, and no others.
	Kubeconfig string
	// StopAPI kills the API server.
	StopAPI func()

	t                     testing.TB
	dir, url, etcd, token string
	admin                 *http.Client
	kubelet               kubelet
}

// Start needs the programs that `make test-all` puts on the PATH.
func Start(t testing.TB) *Cluster {
	c := &Cluster{t: t, dir: t.TempDir(), url: "https://" + freeAddress(t), etcd: "http://" + freeAddress(t), token: rand.Text()}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	for name, text := range map[string]string{
		"key":        string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		"tokens":     c.token + ",admin,1,system:masters\n",
		"audit.yaml": auditPolicy,
	} {
		check(t, os.WriteFile(c.path(name), []byte(text), 0o600))
	}
	peer := "http://" + freeAddress(t)
	c.launch("etcd", "--data-dir=etcd", "--listen-client-urls="+c.etcd, "--advertise-client-urls="+c.etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.StartAPI()
	c.launch("kube-controller-manager", "--kubeconfig="+c.writeKubeconfig("admin", c.token), "--secure-port=0", "--leader-elect=false",
		"--controllers=deployment,replicaset,endpointslice,serviceaccount,garbagecollector,resourcequota")

	c.grantDocumentedRights()
	granted := Call[struct{ Status struct{ Token string } }](c, http.MethodPost, Core+"/serviceaccounts/"+Account+"/token", `{"spec": {}}`)
	c.Kubeconfig = c.writeKubeconfig("agent", granted.Status.Token)
	c.startKubelet()
	c.Eventually("the controllers run", func() error { return c.Try(http.MethodGet, Core+"/serviceaccounts/default", "", nil) })
	return c
}

// StartAPI starts the API server, as again after StopAPI.
func (c *Cluster) StartAPI() {
	c.StopAPI = c.launch("kube-apiserver", "--etcd-servers="+c.etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--secure-port="+c.url[strings.LastIndex(c.url, ":")+1:], "--endpoint-reconciler-type=none", "--cert-dir=.", "--token-auth-file=tokens",
		"--authorization-mode=RBAC", "--service-account-key-file=key", "--service-account-signing-key-file=key", "--service-account-issuer="+c.url,
		"--service-cluster-ip-range=10.96.0.0/24", "--audit-policy-file=audit.yaml", "--audit-log-path=audit.log")
	c.Eventually("the API server is ready", func() (err error) {
		authority, err := os.ReadFile(c.path("apiserver.crt"))
		if err != nil {
			return err
		}
		if c.admin, err = rest.HTTPClientFor(&rest.Config{BearerToken: c.token, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}); err != nil {
			return err
		}
		return c.Try(http.MethodGet, "/readyz", "", nil)
	})
}

// grantDocumentedRights makes the objects of the manual's first YAML example.
func (c *Cluster) grantDocumentedRights() {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	check(c.t, err)
	manual, err := os.ReadFile(filepath.Join(filepath.Dir(string(module)), "docs/kubernetes.md"))
	check(c.t, err)
	paths := map[string]string{
		"Namespace": "/api/v1/namespaces", "ServiceAccount": Core + "/serviceaccounts", "Role": Roles, "RoleBinding": strings.TrimSuffix(Roles, "s") + "bindings",
	}
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(manual))[1]
	for document := range strings.SplitSeq(example, "---\n") {
		Call[struct{}](c, http.MethodPost, paths[regexp.MustCompile(`(?m)^kind: (\w+)`).FindStringSubmatch(document)[1]], document)
	}
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) writeKubeconfig(user, token string) string {
	check(c.t, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"test": {Server: c.url, CertificateAuthority: "apiserver.crt"}},
		AuthInfos:      map[string]*api.AuthInfo{user: {Token: token}},
		Contexts:       map[string]*api.Context{"test": {Cluster: "test", AuthInfo: user, Namespace: Namespace}},
		CurrentContext: "test",
	}, c.path(user)))
	return c.path(user)
}

func (c *Cluster) launch(program string, args ...string) (stop func()) {
	log, err := os.Create(c.path(program + ".log"))
	check(c.t, err)
	defer log.Close()
	cmd := exec.Command(program, args...)
	// With no environment, it can take nothing for a cluster of the developer's.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, []string{"HOME=" + c.dir}, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		c.t.Fatalf("%v; make test-all fetches it", err)
	}
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	c.t.Cleanup(func() {
		if stop(); c.t.Failed() {
			said, _ := os.ReadFile(log.Name())
			c.t.Logf("%s ended with:\n%s", program, said[max(len(said)-1000, 0):])
		}
	})
	return stop
}

// Try makes a request as the admin. The body is YAML or JSON, and for PATCH a strategic merge in JSON.
func (c *Cluster) Try(method, path, body string, answer any) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/yaml")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/strategic-merge-patch+json")
	}
	response, err := c.admin.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode/100 != 2:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	case answer != nil:
		return json.Unmarshal(text, answer)
	}
	return nil
}

// Call is Try for a request that must succeed.
func Call[T any](c *Cluster, method, path, body string) (answer T) {
	c.t.Helper()
	check(c.t, c.Try(method, path, body, &answer))
	return answer
}

// Names lists a collection.
func (c *Cluster) Names(path string) (names []string) {
	c.t.Helper()
	for _, item := range Call[struct {
		Items []struct{ Metadata struct{ Name string } }
	}](c, http.MethodGet, path, "").Items {
		names = append(names, item.Metadata.Name)
	}
	return names
}

// Requests returns the agent's so far, from the audit log, each as in "get pods/log".
func (c *Cluster) Requests() (all []string) {
	log, err := os.ReadFile(c.path("audit.log"))
	check(c.t, err)
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event struct {
			Verb      string
			ObjectRef struct{ Resource, Subresource string }
		}
		check(c.t, json.Unmarshal(line, &event))
		all = append(all, strings.TrimSuffix(event.Verb+" "+event.ObjectRef.Resource+"/"+event.ObjectRef.Subresource, "/"))
	}
	return all
}

// Eventually waits until passes returns nil, and fails with its last complaint if it never does.
func (c *Cluster) Eventually(what string, passes func() error) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		err := passes()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("waiting until %s: %v", what, err)
		}
	}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
