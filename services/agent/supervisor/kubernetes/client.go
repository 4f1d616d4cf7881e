package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"drover/models/protocol"
)

const (
	// requestLimit ends a request that is not a stream.
	requestLimit = 20 * time.Second
	// podNamespaceFile names the namespace of the pod in which the agent runs.
	podNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// client calls the API within one namespace.
type client struct {
	rest      *rest.RESTClient
	namespace string
}

func connect(cfg Config) (client, error) {
	access, namespace, err := credentials(cfg.Kubeconfig)
	if err != nil {
		return client{}, err
	}
	// The library itself decodes only the API's errors.
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	access.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	access.ContentType, access.UserAgent = runtime.ContentTypeJSON, "drover/"+protocol.Release
	access.QPS, access.Burst, access.WarningHandler = 50, 100, warnings{cfg.Log}
	api, err := rest.UnversionedRESTClientFor(access)
	return client{api, cmp.Or(cfg.Namespace, namespace)}, err
}

// credentials never falls back from a file to anything else, lest plugins land in another cluster.
func credentials(kubeconfig string) (access *rest.Config, namespace string, err error) {
	if kubeconfig == "" {
		if access, err = rest.InClusterConfig(); errors.Is(err, rest.ErrNotInCluster) {
			return nil, "", errors.New("the agent is not in a pod, and so needs --supervisor-kubeconfig")
		} else if err != nil {
			return nil, "", fmt.Errorf("reading the pod's credentials: %w", err)
		}
		own, err := os.ReadFile(podNamespaceFile)
		return access, strings.TrimSpace(string(own)), err
	}
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if file.CurrentContext == "" {
		return nil, "", fmt.Errorf("the kubeconfig %s has no current-context", kubeconfig)
	}
	loaded := clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{})
	if access, err = loaded.ClientConfig(); err != nil {
		return nil, "", fmt.Errorf("the kubeconfig %s: %w", kubeconfig, err)
	}
	namespace, _, err = loaded.Namespace()
	return access, namespace, err
}

// warnings logs what the API server says beside its answers, as of Pod Security.
type warnings struct{ log *slog.Logger }

func (w warnings) HandleWarningHeader(_ int, _, text string) {
	w.log.Warn("Kubernetes warns", "warning", text)
}

func (c client) request(method string, k kind) *rest.Request {
	return c.rest.Verb(method).AbsPath(k.path).Namespace(c.namespace).Resource(k.resource)
}

// fetch makes a request and returns the body of its answer.
func fetch(ctx context.Context, request *rest.Request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	result := request.Do(ctx)
	body, _ := result.Raw() // Error gives the same failure in the server's words
	return body, result.Error()
}

func fetchJSON[T any](ctx context.Context, request *rest.Request) (answer T, err error) {
	body, err := fetch(ctx, request)
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	return answer, err
}

// write makes an object, or replaces the one whose UID and version m has.
func (c client) write(ctx context.Context, k kind, m manifest) (object, error) {
	m.Kind, m.APIVersion = k.name, k.apiVersion
	body, err := json.Marshal(m)
	if err != nil {
		return object{}, err
	}
	request := c.request(http.MethodPost, k)
	if m.Meta.UID != "" {
		request = c.request(http.MethodPut, k).Name(m.Meta.Name)
	}
	return fetchJSON[object](ctx, request.Param("fieldValidation", metav1.FieldValidationStrict).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body))
}

// delete leaves another object that has taken the name. Kubernetes then removes a Deployment's pods.
func (c client) delete(ctx context.Context, k kind, o object) error {
	body, err := json.Marshal(metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &o.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if err == nil {
		_, err = fetch(ctx, c.request(http.MethodDelete, k).Name(o.Name).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body))
	}
	return err
}

// log asks for what a pod's plugin has printed.
func (c client) log(pod string) *rest.Request {
	return c.request(http.MethodGet, pods).Name(pod).SubResource("log").Param("container", containerName)
}
