package clusters_test

import (
	"testing"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/fleettest"
)

// BenchmarkClusterGrowth compares making and deleting a full cluster with one a tenth its size, on a driver that takes no time.
func BenchmarkClusterGrowth(b *testing.B) {
	r := &rig{yard: newYard(), ctx: b.Context()}
	r.Fleet = fleettest.New(b, r.yard.kind())
	must(r.Apply("{kind: Profile, name: good, spec: {type: test.yard}}"))(b)
	await := func(a models.Action, err error) {
		for must(0, err)(b); !a.Status.Final(); time.Sleep(50 * time.Millisecond) {
			must(0, r.DB.Read(r.ctx).Take(&a).Error)(b)
		}
	}
	cycle := func(size int) float64 {
		began := time.Now()
		await(r.Clusters.CreateCluster(r.ctx, r.Admin, "web", spec.Cluster{Profile: "good", DesiredCapacity: &size}))
		await(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{}))
		return time.Since(began).Seconds()
	}
	for b.Loop() {
		small, large := cycle(clusters.MaxMembers/10), cycle(clusters.MaxMembers)
		b.ReportMetric(large/small, "x-tenth")
		b.ReportMetric(large*1000/clusters.MaxMembers, "ms/member")
	}
}
