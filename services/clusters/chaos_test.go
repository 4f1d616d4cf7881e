package clusters_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/query"
)

// dice is a seeded source that many goroutines share.
type dice struct {
	mu     sync.Mutex
	random *rand.Rand
}

func (d *dice) roll(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.IntN(n)
}

type killKey struct{}

// keepKillingWorkers runs a server's workers, and new ones each time that a driver's call ends them.
// Ended workers store nothing more, as after kill -9, so others must wait out their leases.
func (r *rig) keepKillingWorkers(ctx context.Context) {
	for ctx.Err() == nil {
		life, kill := context.WithCancel(ctx)
		_ = clusters.New(r.DB, r.Nodes, r.Auth, r.Vault.Key(), clusters.Options{
			Types: append(clusters.Types(), r.yard.kind()), Lease: time.Second, Retry: time.Millisecond, Log: slog.New(slog.NewTextHandler(r.T.Output(), nil)),
		}).Run(context.WithValue(life, killKey{}, kill))
		kill()
	}
}

// ask makes one request at random. Any refusal is a fair answer.
func (r *rig) ask(d *dice) (a models.Action, err error) {
	ctx, admin, s, name := r.ctx, r.Admin, r.Clusters, fmt.Sprint("c", d.roll(2))
	node := func() string {
		if all := must(r.Nodes.List(ctx, admin, query.List{}))(r.T).Items; len(all) > 0 {
			return all[d.roll(len(all))].ID.String()
		}
		return "none"
	}
	switch force := d.roll(2) == 0; d.roll(14) {
	case 0, 1:
		return s.Resize(ctx, admin, name, spec.Resize{Number: new(float64(d.roll(8))), Strict: new(false)})
	case 2:
		return s.CreateNode(ctx, admin, spec.NewNode{Name: "made", Profile: "good", Cluster: []string{"", "", name}[d.roll(3)]})
	case 3:
		return s.AddNodes(ctx, admin, name, spec.Members{Nodes: []string{node()}})
	case 4:
		return s.RemoveNodes(ctx, admin, name, spec.Members{Nodes: []string{node()}, Destroy: force})
	case 5:
		return s.ReplaceNodes(ctx, admin, name, spec.Replacement{Nodes: map[string]string{node(): node()}})
	case 6, 7:
		return s.RecoverNode(ctx, admin, node(), spec.Recover{})
	case 8:
		return s.RecoverCluster(ctx, admin, name, spec.Recover{Check: force})
	case 9:
		return s.DeleteNode(ctx, admin, node(), spec.Deletion{Force: force})
	case 10:
		return s.UpdateCluster(ctx, admin, name, spec.ClusterUpdate{Profile: []string{"good", "better", "crashing"}[d.roll(3)]})
	case 11:
		if open := must(s.Actions(ctx, admin, query.List{}.Where("open", "true")))(r.T).Items; len(open) > 0 {
			return s.Cancel(ctx, admin, open[d.roll(len(open))].ID.String())
		}
	case 12:
		if d.roll(4) == 0 {
			return s.DeleteCluster(ctx, admin, name, spec.Deletion{Force: force})
		}
	}
	return s.CreateCluster(ctx, admin, name, spec.Cluster{
		Profile: "good", MinSize: 1, MaxSize: new(5), DesiredCapacity: new(3), Rollout: spec.Rollout{Pause: new(spec.Duration(0))},
		Health: &spec.Health{Interval: spec.Duration(time.Second), Failures: 1, Backoff: spec.Duration(time.Second)},
	})
}

func TestConcurrentRequestsAndDyingWorkersLeaveMachinesAndNodesOneToOne(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, d := newRig(t), &dice{random: rand.New(rand.NewPCG(seed, 1))}
			r.StopClusters()
			kills := r.storm(d)
			r.yard.with(func() { r.yard.meddle = nil })
			r.atRest()
			made, wiped, _ := r.yard.counts()
			if t.Logf("%d workers were killed, %d machines made and %d destroyed", kills, made, wiped); kills == 0 || wiped == 0 {
				t.Error("the storm was too calm to show anything")
			}
		})
	}
}

// storm fires requests from four callers at two servers, until enough have been accepted, and returns how many workers died.
func (r *rig) storm(d *dice) (kills int) {
	r.yard.with(func() {
		r.yard.meddle = func(ctx context.Context, _ string, _ bool) error {
			switch roll := d.roll(100); {
			case roll < 2:
				r.yard.with(func() { kills++ })
				ctx.Value(killKey{}).(context.CancelFunc)()
			case roll < 6:
				return errDown
			}
			return ctx.Err()
		}
	})
	var servers, callers sync.WaitGroup
	r.T.Cleanup(servers.Wait)
	for range 2 {
		servers.Go(func() { r.keepKillingWorkers(r.ctx) })
	}
	for range 4 {
		callers.Go(func() {
			for accepted := 0; accepted < 20; time.Sleep(20 * time.Millisecond) {
				switch _, err := r.ask(d); {
				case err == nil:
					accepted++
				case !errors.As(err, new(*models.Refusal)) && !errors.As(err, new(spec.Errors)):
					r.T.Errorf("a request failed: %v", err)
					return
				}
			}
		})
	}
	callers.Wait()
	var total int
	r.yard.with(func() { total = kills })
	return total
}

// atRest waits until all is as it must be whenever no action is open, and fails the test with what is not.
func (r *rig) atRest() {
	var faults []string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if faults = r.faults(); len(faults) == 0 {
			return
		}
	}
	r.T.Errorf("at rest: %q", faults)
}

func (r *rig) faults() (faults []string) {
	err := r.DB.Read(r.ctx).Raw(`
		SELECT name || ' is ' || status || ': ' || status_reason FROM actions WHERE ended_at IS NULL OR owner IS NOT NULL
		UNION ALL SELECT name || ' is ' || status FROM nodes WHERE status NOT IN ('ACTIVE', 'ERROR')
		UNION ALL SELECT 'index ' || index || ' is doubled' FROM nodes WHERE cluster_id IS NOT NULL GROUP BY cluster_id, index HAVING count(*) > 1
		UNION ALL SELECT name || ' has ' || members || ' of ' || desired_capacity FROM cluster_readings
			WHERE members > max_size OR desired_capacity NOT BETWEEN min_size AND max_size OR members <> desired_capacity AND NOT doomed`).Scan(&faults).Error
	must(0, err)(r.T)
	var nodes []struct {
		PhysicalID, BuildKey string
		Status               models.NodeStatus
	}
	must(0, r.DB.Read(r.ctx).Table("nodes").Scan(&nodes).Error)(r.T)
	left := r.yard.ids()
	for _, n := range nodes {
		own := []string{n.PhysicalID}
		if n.PhysicalID == "" {
			// The last look for it failed too, and the node's key is what finds it.
			r.yard.with(func() { own = r.yard.withKey(n.BuildKey) })
		}
		before := len(left)
		if left = slices.DeleteFunc(left, func(id string) bool { return slices.Contains(own, id) }); before-len(left) > 1 || before == len(left) && n.Status == models.NodeActive {
			faults = append(faults, fmt.Sprintf("a node that is %s has %d machines", n.Status, before-len(left)))
		}
	}
	for _, id := range left {
		faults = append(faults, "no node has the machine "+id)
	}
	return faults
}
