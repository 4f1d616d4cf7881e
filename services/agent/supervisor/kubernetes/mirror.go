package kubernetes

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
)

const (
	// watchFor is how long the server is asked to keep one watch open.
	watchFor = 10 * time.Minute
	// watchPause paces watches that end at once, and retryPause what has failed.
	watchPause, retryPause = time.Second, 5 * time.Second
)

// mirror holds a node's objects of one kind, and follows them by a watch.
type mirror struct {
	client   client
	kind     kind
	selector string

	mu sync.Mutex
	// changed is closed and replaced at each change of what follows.
	changed chan struct{}
	// objects are by instance and name, and instances gives the instance of each name.
	objects   map[uuid.UUID]map[string]object
	instances map[string]uuid.UUID
	version   string
	// tried says that a watch has begun or failed. While there is a failure, objects are out of date.
	tried   bool
	failure error
}

func newMirror(c client, k kind, node uuid.UUID) *mirror {
	return &mirror{client: c, kind: k, selector: labelNode + "=" + node.String(), changed: make(chan struct{})}
}

func (m *mirror) run(ctx context.Context) {
	for ctx.Err() == nil {
		err := m.list(ctx)
		for err == nil && ctx.Err() == nil {
			began := time.Now()
			err = m.watch(ctx)
			sleep(ctx, watchPause-time.Since(began))
		}
		// The server forgets old versions as a matter of course, and a new list mends that.
		if err != nil && !apierrors.IsResourceExpired(err) && !apierrors.IsGone(err) {
			m.change(func() {
				m.tried, m.failure = true, fmt.Errorf("cannot watch %s in the namespace %s: %w", m.kind.resource, m.client.namespace, err)
			})
			sleep(ctx, retryPause)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (m *mirror) request() *rest.Request {
	return m.client.request(http.MethodGet, m.kind).Param("labelSelector", m.selector)
}

func (m *mirror) list(ctx context.Context) error {
	list, err := fetchJSON[struct {
		Metadata metav1.ListMeta
		Items    []object
	}](ctx, m.request())
	if err != nil {
		return err
	}
	m.change(func() {
		m.objects, m.instances, m.version = map[uuid.UUID]map[string]object{}, map[string]uuid.UUID{}, list.Metadata.ResourceVersion
		for _, o := range list.Items {
			m.add(o)
		}
	})
	return nil
}

// watch returns nil if another can go on from where it ended.
func (m *mirror) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, watchFor+requestLimit)
	defer cancel()
	stream, err := m.request().Param("watch", "true").Param("allowWatchBookmarks", "true").
		Param("resourceVersion", m.version).Param("timeoutSeconds", fmt.Sprint(seconds(watchFor))).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	m.change(func() { m.tried, m.failure = true, nil })
	for events := json.NewDecoder(stream); ; {
		var event metav1.WatchEvent
		if events.Decode(&event) != nil {
			return nil // if the server is gone, the next watch says so
		}
		if err := m.apply(watch.EventType(event.Type), event.Object.Raw); err != nil {
			return err
		}
	}
}

func (m *mirror) apply(event watch.EventType, text []byte) error {
	if event == watch.Error {
		failure := &apierrors.StatusError{}
		if err := json.Unmarshal(text, &failure.ErrStatus); err != nil {
			return err
		}
		return failure
	}
	var o object
	if err := json.Unmarshal(text, &o); err != nil {
		return err
	}
	m.change(func() {
		m.version = o.ResourceVersion
		m.drop(o.Name)
		if event == watch.Added || event == watch.Modified {
			m.add(o)
		}
	})
	return nil
}

func (m *mirror) add(o object) {
	id, err := uuid.Parse(o.Labels[labelInstance])
	if err != nil {
		return // Drover did not make it
	}
	if m.objects[id] == nil {
		m.objects[id] = map[string]object{}
	}
	// They are most of its size, and the server keeps them when a write leaves them out.
	o.ManagedFields = nil
	m.objects[id][o.Name], m.instances[o.Name] = o, id
}

func (m *mirror) drop(name string) {
	id := m.instances[name]
	delete(m.instances, name)
	if delete(m.objects[id], name); len(m.objects[id]) == 0 {
		delete(m.objects, id)
	}
}

func (m *mirror) change(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
	close(m.changed)
	m.changed = make(chan struct{})
}

// await calls done, under the lock, whenever the mirror is up to date and has changed, until it returns true.
func (m *mirror) await(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, requestLimit+retryPause)
	defer cancel()
	for {
		m.mu.Lock()
		failure, changed := m.failure, m.changed
		over := failure != nil || m.tried && done()
		m.mu.Unlock()
		if over {
			return failure
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("waiting for news of %s: %w", m.kind.resource, ctx.Err())
		}
	}
}

// all returns the instances that have an object.
func (m *mirror) all(ctx context.Context) (ids []uuid.UUID, err error) {
	err = m.await(ctx, func() bool {
		ids = slices.Collect(maps.Keys(m.objects))
		return true
	})
	return ids, err
}

// of returns an instance's objects in the order of their names.
func (m *mirror) of(ctx context.Context, id uuid.UUID) (objects []object, err error) {
	err = m.await(ctx, func() bool {
		objects = slices.SortedFunc(maps.Values(m.objects[id]), func(a, b object) int { return strings.Compare(a.Name, b.Name) })
		return true
	})
	return objects, err
}

// awaitWrite returns once the mirror has a write, so that nothing is decided by what came before it.
func (m *mirror) awaitWrite(ctx context.Context, written object) error {
	return m.await(ctx, func() bool {
		order, err := resourceversion.CompareResourceVersion(m.version, written.ResourceVersion)
		return err != nil || order >= 0
	})
}

// awaitDelete does the same for a deletion.
func (m *mirror) awaitDelete(ctx context.Context, deleted object) error {
	return m.await(ctx, func() bool {
		o := m.objects[m.instances[deleted.Name]][deleted.Name]
		return o.UID != deleted.UID || o.DeletionTimestamp != nil
	})
}
