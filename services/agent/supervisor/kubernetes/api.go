package kubernetes

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The types here are the few fields of Kubernetes' API that Drover writes or reads. Linking
// k8s.io/api for them would add 5 MB to the binary, and its initialisers to every command.

// kind is a kind of object, and where the API keeps it.
type kind struct{ name, apiVersion, path, resource string }

var (
	secrets     = kind{"Secret", "v1", "/api/v1", "secrets"}
	services    = kind{"Service", "v1", "/api/v1", "services"}
	deployments = kind{"Deployment", "apps/v1", "/apis/apps/v1", "deployments"}
	pods        = kind{"Pod", "v1", "/api/v1", "pods"}

	// owned are the kinds that Drover writes.
	owned = []kind{deployments, services, secrets}
)

// manifest is an object as it is written.
type manifest struct {
	metav1.TypeMeta
	Meta metav1.ObjectMeta `json:"metadata"`
	// Spec is a deploymentSpec or a serviceSpec.
	Spec any               `json:"spec,omitempty"`
	Data map[string][]byte `json:"data,omitempty"`
}

type serviceSpec struct {
	Selector map[string]string `json:"selector"`
	Ports    []servicePort     `json:"ports"`
}

type servicePort struct {
	// Name tells a service mesh the protocol.
	Name string `json:"name"`
	Port int    `json:"port"`
}

type deploymentSpec struct {
	Replicas             int                  `json:"replicas"`
	Selector             metav1.LabelSelector `json:"selector"`
	RevisionHistoryLimit int                  `json:"revisionHistoryLimit"`
	Strategy             struct {
		RollingUpdate rollingUpdate `json:"rollingUpdate"`
	} `json:"strategy"`
	Template struct {
		Meta metav1.ObjectMeta `json:"metadata"`
		Spec podSpec           `json:"spec"`
	} `json:"template"`
}

type rollingUpdate struct {
	MaxUnavailable int    `json:"maxUnavailable"`
	MaxSurge       string `json:"maxSurge"`
}

type podSpec struct {
	Containers                   []container `json:"containers"`
	ServiceAccountName           string      `json:"serviceAccountName,omitempty"`
	AutomountServiceAccountToken bool        `json:"automountServiceAccountToken"`
	ImagePullSecrets             []reference `json:"imagePullSecrets,omitempty"`
	EnableServiceLinks           bool        `json:"enableServiceLinks"`
}

type reference struct {
	Name string `json:"name"`
	Key  string `json:"key,omitempty"`
}

type container struct {
	Name      string          `json:"name"`
	Image     string          `json:"image"`
	Args      []string        `json:"args,omitempty"`
	Env       []variable      `json:"env"`
	Ports     []containerPort `json:"ports"`
	Resources struct {
		Limits limits `json:"limits,omitzero"`
	} `json:"resources"`
	StartupProbe    probe           `json:"startupProbe"`
	ReadinessProbe  probe           `json:"readinessProbe"`
	LivenessProbe   probe           `json:"livenessProbe"`
	SecurityContext securityContext `json:"securityContext"`
}

type variable struct {
	Name      string `json:"name"`
	Value     string `json:"value,omitempty"`
	ValueFrom struct {
		SecretKeyRef reference `json:"secretKeyRef"`
	} `json:"valueFrom,omitzero"`
}

type containerPort struct {
	ContainerPort int `json:"containerPort"`
}

type limits struct {
	Memory string `json:"memory,omitempty"`
	CPU    string `json:"cpu,omitempty"`
}

type probe struct {
	GRPC             probeTarget `json:"grpc,omitzero"`
	HTTPGet          probeTarget `json:"httpGet,omitzero"`
	TCPSocket        probeTarget `json:"tcpSocket,omitzero"`
	PeriodSeconds    int         `json:"periodSeconds"`
	TimeoutSeconds   int         `json:"timeoutSeconds"`
	FailureThreshold int         `json:"failureThreshold"`
}

type probeTarget struct {
	Port int    `json:"port"`
	Path string `json:"path,omitempty"`
}

type securityContext struct {
	AllowPrivilegeEscalation bool `json:"allowPrivilegeEscalation"`
	Capabilities             struct {
		Drop []string `json:"drop"`
	} `json:"capabilities"`
	SeccompProfile struct {
		Type string `json:"type"`
	} `json:"seccompProfile"`
}

// object is an object of any kind as it is read.
type object struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              digest       `json:"spec"`
	Data              digest       `json:"data"`
	Status            objectStatus `json:"status"`
}

// digest stands for a part of an object of which it matters only whether it changes.
type digest [sha256.Size]byte

func (d *digest) UnmarshalJSON(text []byte) error {
	*d = sha256.Sum256(text)
	return nil
}

func digestOf(m manifest) (d digest, err error) {
	text, err := json.Marshal(m)
	return sha256.Sum256(text), err
}

// objectStatus is a pod's. A Deployment's has conditions alone.
type objectStatus struct {
	Phase             string            `json:"phase"`
	Message           string            `json:"message"`
	Conditions        []condition       `json:"conditions"`
	ContainerStatuses []containerStatus `json:"containerStatuses"`
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

type containerStatus struct {
	Name         string         `json:"name"`
	RestartCount int            `json:"restartCount"`
	State        containerState `json:"state"`
	LastState    containerState `json:"lastState"`
}

// containerState has at most one field set.
type containerState struct {
	Waiting    *waiting  `json:"waiting"`
	Running    *struct{} `json:"running"`
	Terminated *exit     `json:"terminated"`
}

type waiting struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type exit struct {
	ExitCode   int         `json:"exitCode"`
	Reason     string      `json:"reason"`
	Message    string      `json:"message"`
	FinishedAt metav1.Time `json:"finishedAt"`
}

// condition returns the message of a condition, and whether it has that status.
func (o object) condition(name string, status metav1.ConditionStatus) (string, bool) {
	i := slices.IndexFunc(o.Status.Conditions, func(c condition) bool { return c.Type == name && c.Status == string(status) })
	if i < 0 {
		return "", false
	}
	return o.Status.Conditions[i].Message, true
}

// plugin returns how a pod's own container stands. The cluster may have added others.
func (o object) plugin() containerStatus {
	for _, c := range o.Status.ContainerStatuses {
		if c.Name == containerName {
			return c
		}
	}
	return containerStatus{}
}
