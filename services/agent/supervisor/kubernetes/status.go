package kubernetes

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"drover/models/protocol"
	"drover/models/spec"
)

// sight is what exists of an instance.
type sight struct {
	deployment *object
	// endpoint is empty if there is no Service.
	endpoint string
	pods     []object
	// failure is why its objects could not be written.
	failure error
	frozen  bool
}

// history is what is known of a generation that its pods do not show.
type history struct {
	generation int
	// since is when the wait for a ready pod began, and served says that there has been one.
	since  time.Time
	served bool
	// pullFailure is the cause, which an older kubelet drops while it backs off.
	pullFailure string
}

// obstacle is why a copy is not ready.
type obstacle struct {
	weight weight
	reason string
}

// weight orders obstacles by how much they tell.
type weight int

const (
	starting weight = iota + 1
	// blocked may pass, as when the cluster gains a node. From broken on, the instance has failed.
	blocked
	broken
	unfetched
)

func (o *obstacle) weigh(other obstacle) {
	if other.weight > o.weight {
		*o = other
	}
}

// status also returns the pod whose container ended last, if there is one.
func (h *history) status(want protocol.Instance, seen sight, now time.Time) (s protocol.InstanceStatus, ended *object) {
	if h.generation != want.Generation || h.since.IsZero() {
		*h = history{generation: want.Generation, since: now}
	}
	s = protocol.InstanceStatus{ID: want.ID, Generation: want.Generation, State: spec.InstanceProvisioning}
	worst := seen.obstacle()
	for _, pod := range seen.pods {
		if pod.DeletionTimestamp != nil {
			continue
		}
		_, ready := pod.condition("Ready", metav1.ConditionTrue)
		if ready && seen.endpoint != "" {
			s.Endpoints = []string{seen.endpoint}
		}
		if pod.Labels[labelGeneration] != strconv.Itoa(want.Generation) {
			s.State = spec.InstanceReprovisioning
			continue
		}
		s.Restarts += pod.plugin().RestartCount
		if e := pod.plugin().exit(); e != nil && (ended == nil || e.FinishedAt.After(ended.plugin().exit().FinishedAt.Time)) {
			ended, s.ExitCode = &pod, &e.ExitCode
		}
		if ready {
			s.Ready++
		} else {
			worst.weigh(h.obstacle(pod, want.Run.Health.Check))
		}
	}
	if worst.weight == 0 && seen.frozen {
		// Its time to start does not run while nothing may be started.
		h.since, worst = now, obstacle{starting, "its supervisor starts nothing at present"}
	}
	worst.weigh(obstacle{starting, "waiting for Kubernetes to make a pod"})

	start := want.Run.Health.Start
	switch {
	case s.Ready > 0 && seen.endpoint != "":
		h.served, s.State = true, spec.InstanceActive
		if s.Ready < want.Copies {
			s.Reason = fmt.Sprintf("%d of %d copies are healthy; of another: %s", s.Ready, want.Copies, worst.reason)
		} else if seen.failure != nil {
			s.Reason = seen.failure.Error()
		}
	case s.Ready > 0:
		s.State, s.Ready, s.Reason = spec.InstanceError, 0, "its Service is gone"
		if seen.failure != nil {
			s.Reason += "; " + seen.failure.Error()
		}
	case worst.weight >= broken || h.served:
		s.State, s.Reason, s.Unfetched = spec.InstanceError, worst.reason, worst.weight == unfetched
	case now.Sub(h.since) >= time.Duration(start):
		s.State, s.Reason = spec.InstanceError, fmt.Sprintf("it was not healthy within %s: %s", start, worst.reason)
	default:
		s.Reason = worst.reason
	}
	return s, ended
}

// obstacle returns what keeps pods from being made.
func (seen sight) obstacle() obstacle {
	switch {
	case refused(seen.failure):
		return obstacle{broken, seen.failure.Error()}
	case seen.failure != nil:
		return obstacle{blocked, seen.failure.Error()}
	case seen.deployment != nil:
		if message, failed := seen.deployment.condition("ReplicaFailure", metav1.ConditionTrue); failed {
			return obstacle{blocked, "Kubernetes cannot make its pod: " + message}
		}
	}
	return obstacle{}
}

// obstacle returns what keeps a pod from being ready.
func (h *history) obstacle(pod object, check spec.PluginProtocol) obstacle {
	c := pod.plugin()
	wait := cmp.Or(c.State.Waiting, &waiting{})
	switch wait.Reason {
	case "ErrImagePull", "InvalidImageName", "ErrImageNeverPull", "RegistryUnavailable", "ImageInspectError", "SignatureValidationFailed":
		h.pullFailure = cmp.Or(wait.Message, wait.Reason)
		fallthrough
	case "ImagePullBackOff":
		return obstacle{unfetched, "cannot pull its image: " + cmp.Or(h.pullFailure, wait.Message)}
	}
	if message, unplaced := pod.condition("PodScheduled", metav1.ConditionFalse); unplaced {
		return obstacle{blocked, "its pod is not scheduled: " + message}
	}
	switch {
	case pod.Status.Phase == "Failed" || pod.Status.Phase == "Succeeded":
		// It was evicted, or its node shut down. It lingers, and says nothing of the pod that replaces it.
		return obstacle{}
	case c.exit() != nil:
		return obstacle{broken, c.exit().String()}
	case c.State.Running != nil && h.served:
		return obstacle{blocked, fmt.Sprintf("it does not pass its %s check", check)}
	case c.State.Running != nil && check == spec.SpeakGRPC:
		return obstacle{starting, "waiting for it to pass its grpc check, which on Kubernetes needs the health service"}
	case c.State.Running != nil:
		return obstacle{starting, fmt.Sprintf("waiting for it to pass its %s check", check)}
	case wait.Message != "":
		return obstacle{blocked, wait.Reason + ": " + wait.Message}
	case wait.Reason != "":
		return obstacle{starting, "Kubernetes is pulling its image or making its container"}
	}
	return obstacle{starting, "waiting for its pod to start"}
}

// exit returns how the container last ended, or nil.
func (c containerStatus) exit() *exit { return cmp.Or(c.State.Terminated, c.LastState.Terminated) }

func (e exit) String() string {
	text := fmt.Sprintf("it exited with status %d", e.ExitCode)
	if e.Reason == "OOMKilled" {
		text += ", killed for lack of memory"
	}
	if message := strings.TrimSpace(e.Message); message != "" {
		text += ": " + message
	}
	return text
}
