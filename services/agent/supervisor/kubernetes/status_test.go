package kubernetes

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"drover/models/protocol"
	"drover/models/spec"
)

func TestStatus(t *testing.T) {
	const endpoint = "http://echo.plugins.svc:8080"
	read := func(text string) (o object) {
		if err := json.Unmarshal([]byte(text), &o); err != nil {
			t.Fatal(err)
		}
		return o
	}
	pod := func(generation int, status string) object {
		return read(fmt.Sprintf(`{"metadata": {"labels": {%q: "%d"}}, "status": {%s}}`, labelGeneration, generation, status))
	}
	plugin := func(fields string) object {
		return pod(2, `"containerStatuses": [{"name": "sidecar", "restartCount": 9}, {"name": "plugin", `+fields+`}]`)
	}
	waits := func(reason, message string) object {
		return plugin(fmt.Sprintf(`"state": {"waiting": {"reason": %q, "message": %q}}`, reason, message))
	}
	with := func(pods ...object) sight { return sight{endpoint: endpoint, pods: pods} }
	const isReady = `"conditions": [{"type": "Ready", "status": "True"}]`
	ready, old, running := pod(2, isReady), pod(1, isReady), plugin(`"state": {"running": {}}`)
	leaving := read(fmt.Sprintf(`{"metadata": {"deletionTimestamp": "2027-01-01T00:00:00Z", "labels": {%q: "2"}}, "status": {%s}}`, labelGeneration, isReady))
	crashing := plugin(`"restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}`)
	unplaced := pod(2, `"conditions": [{"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available"}]`)
	overQuota := read(`{"status": {"conditions": [{"type": "ReplicaFailure", "status": "True", "message": "exceeded quota"}]}}`)
	serving := []string{endpoint}
	type status = protocol.InstanceStatus

	for name, c := range map[string]struct {
		// The looks are 40 minutes apart, and it has an hour to start.
		looks []sight
		want  status
	}{
		"nothing yet":   {[]sight{with()}, status{State: spec.InstanceProvisioning, Reason: "waiting for Kubernetes to make a pod"}},
		"starting":      {[]sight{with(), with(running)}, status{State: spec.InstanceProvisioning, Reason: "waiting for it to pass its http check"}},
		"too slow":      {[]sight{with(), with(), with(running)}, status{State: spec.InstanceError, Reason: "it was not healthy within 1 hour: waiting for it to pass its http check"}},
		"ready, late":   {[]sight{with(), with(), with(), with(ready, ready, leaving)}, status{State: spec.InstanceActive, Ready: 2, Endpoints: serving}},
		"ready no more": {[]sight{with(ready), with(running)}, status{State: spec.InstanceError, Reason: "it does not pass its http check"}},
		"rolling":       {[]sight{with(old, running)}, status{State: spec.InstanceReprovisioning, Endpoints: serving, Reason: "waiting for it to pass its http check"}},
		"rolled":        {[]sight{with(old, ready, ready)}, status{State: spec.InstanceActive, Ready: 2, Endpoints: serving}},
		"unscheduled":   {[]sight{with(unplaced)}, status{State: spec.InstanceProvisioning, Reason: "its pod is not scheduled: 0/3 nodes are available"}},
		"over quota":    {[]sight{{deployment: &overQuota}}, status{State: spec.InstanceProvisioning, Reason: "Kubernetes cannot make its pod: exceeded quota"}},
		"evicted":       {[]sight{with(pod(2, `"phase": "Failed"`), running)}, status{State: spec.InstanceProvisioning, Reason: "waiting for it to pass its http check"}},
		"no Service":    {[]sight{{pods: []object{ready}, frozen: true}}, status{State: spec.InstanceError, Reason: "its Service is gone"}},
		"failed write":  {[]sight{{failure: errors.New("timeout")}}, status{State: spec.InstanceProvisioning, Reason: "timeout"}},
		"refused": {
			[]sight{{failure: apierrors.NewForbidden(schema.GroupResource{Resource: "services"}, "echo", errors.New("no"))}},
			status{State: spec.InstanceError, Reason: `services "echo" is forbidden: no`},
		},
		"long frozen": {
			[]sight{{frozen: true}, {frozen: true}, {frozen: true}, with(running)},
			status{State: spec.InstanceProvisioning, Reason: "waiting for it to pass its http check"},
		},
		"no image": {
			[]sight{with(waits("ErrImagePull", "manifest unknown")), with(waits("ImagePullBackOff", "Back-off pulling image"))},
			status{State: spec.InstanceError, Unfetched: true, Reason: "cannot pull its image: manifest unknown"},
		},
		"crash loop while rolling": {
			[]sight{with(old, crashing)},
			status{State: spec.InstanceError, Endpoints: serving, Restarts: 4, ExitCode: new(137), Reason: "it exited with status 137, killed for lack of memory"},
		},
		"one of two crashes": {[]sight{with(ready, crashing)}, status{
			State: spec.InstanceActive, Ready: 1, Endpoints: serving, Restarts: 4, ExitCode: new(137),
			Reason: "1 of 2 copies are healthy; of another: it exited with status 137, killed for lack of memory",
		}},
	} {
		want, now := testInstance().Instance, time.Now()
		want.Generation = 2
		var h history
		var got status
		for i, seen := range c.looks {
			got, _ = h.status(want, seen, now.Add(time.Duration(i)*40*time.Minute))
		}
		c.want.ID, c.want.Generation = want.ID, 2
		equal(t, name, got, c.want)
	}
}
