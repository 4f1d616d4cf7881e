package kubernetes

import (
	"context"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"drover/services/agent/supervisor/runner"
)

// writes is what came of writing an instance's objects.
type writes struct {
	written map[kind]receipt
	// failure is why an object could not be written, and retryAt when that is tried again.
	failure error
	retryAt time.Time
}

// receipt pairs what was sent with what the server stored, after its defaults and the cluster's admission
// rules. Comparing with that finds any edit, and never takes those additions for one.
type receipt struct{ sent, spec, data digest }

// converge returns an error only if it cannot see what exists.
func (r *Runtime) converge(ctx context.Context, want runner.Instance, w *writes) error {
	if time.Now().Before(w.retryAt) {
		return nil
	}
	if w.failure = nil; w.written == nil {
		w.written = map[kind]receipt{}
	}
	for _, p := range r.cfg.parts(want) {
		found, err := r.find(ctx, p.kind, want.ID, p.Meta.Name)
		if err != nil {
			return err
		}
		sent, err := digestOf(p.manifest)
		if err != nil {
			return err
		}
		if found != nil {
			// What others have added to the metadata stays.
			labels := maps.Clone(found.Labels)
			maps.Copy(labels, p.Meta.Labels)
			if found.DeletionTimestamp != nil || w.written[p.kind] == (receipt{sent, found.Spec, found.Data}) && maps.Equal(labels, found.Labels) {
				continue
			}
			p.Meta = found.ObjectMeta
			p.Meta.Labels = labels
		}
		stored, err := r.client.write(ctx, p.kind, p.manifest)
		switch {
		case found != nil && (apierrors.IsConflict(err) || apierrors.IsNotFound(err)):
			return nil // it changed meanwhile, as the next look will see
		case apierrors.IsAlreadyExists(err):
			err = fmt.Errorf("%w without this supervisor's labels, and is left alone", err)
		}
		if err != nil {
			w.failure, w.retryAt = fmt.Errorf("cannot write its %s: %w", p.kind.name, err), time.Now().Add(retryPause)
			return nil
		}
		w.written[p.kind] = receipt{sent, stored.Spec, stored.Data}
		if err := r.mirrors[p.kind].awaitWrite(ctx, stored); err != nil {
			return err
		}
	}
	return nil
}

// refused reports whether a write failed in a way that a person must mend.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsAlreadyExists(err) ||
		apierrors.IsNotFound(err) || apierrors.IsRequestEntityTooLargeError(err)
}
