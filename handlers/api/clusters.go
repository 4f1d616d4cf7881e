package api

import (
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

func (s *server) mountClusters() {
	type service = *clusters.Service
	list(s, route{path: "/clusters", id: "list-clusters", summary: "List clusters", needs: spec.PermitRead}, clusters.ClusterSchema, s.Clusters.Clusters)
	show(s, route{path: "/clusters/{ref}", id: "show-cluster", summary: "Show a cluster with its members and their health", needs: spec.PermitRead}, s.Clusters.Cluster)
	cluster := definition[spec.Cluster, models.ClusterDetail]{
		noun: "cluster", path: "/clusters", save: s.Clusters.SaveCluster, get: s.Clusters.Cluster, destroys: true,
		name: func(c models.ClusterDetail) string { return c.Name },
	}
	cluster.mountSave(s)
	s.start(route{
		path: "/clusters", id: "create-cluster", summary: "Make a cluster under a name that is free, and its first members",
		needs: spec.PermitAuthor, body: bodyOf[named[spec.Cluster]](s),
	}, func(c *call, on service) (a models.Action, err error) {
		in, err := cluster.readNamed(c)
		if err != nil {
			return a, err
		}
		a, err = on.CreateCluster(c.ctx, c.actor, in.Name, in.Spec)
		return a, in.locate(err)
	})
	startWith(s, route{
		method: http.MethodPatch, path: "/clusters/{ref}", id: "update-cluster", summary: "Edit a cluster, or start a rolling update to a profile", needs: spec.PermitAuthor,
	}, service.UpdateCluster)
	s.startDeletion(route{path: "/clusters/{ref}", id: "delete-cluster", summary: "Delete a cluster and its members", needs: spec.PermitAuthor}, service.DeleteCluster)

	startWith(s, route{path: "/clusters/{ref}/resize", id: "resize-cluster", summary: "Change a cluster's size or limits"}, service.Resize)
	startWith(s, route{path: "/clusters/{ref}/scale-out", id: "scale-out", summary: "Make more members", body: optionalBodyOf[spec.Scale](s)}, service.ScaleOut)
	startWith(s, route{path: "/clusters/{ref}/scale-in", id: "scale-in", summary: "Delete members, the least well first", body: optionalBodyOf[spec.Scale](s)}, service.ScaleIn)
	startWith(s, route{path: "/clusters/{ref}/members/add", id: "add-members", summary: "Make members of nodes that are in no cluster"}, service.AddNodes)
	startWith(s, route{path: "/clusters/{ref}/members/remove", id: "remove-members", summary: "Take members out of a cluster"}, service.RemoveNodes)
	startWith(s, route{path: "/clusters/{ref}/members/replace", id: "replace-members", summary: "Swap members for nodes that are in no cluster"}, service.ReplaceNodes)
	s.start(route{path: "/clusters/{ref}/check", id: "check-cluster", summary: "Check every member"}, plain(service.CheckCluster))
	startWith(s, route{
		path: "/clusters/{ref}/recover", id: "recover-cluster", summary: "Recover the members that are not ACTIVE, and make up a shortfall", body: optionalBodyOf[spec.Recover](s),
	}, service.RecoverCluster)
	startWith(s, route{path: "/clusters/{ref}/operations", id: "operate-cluster", summary: "Run an operation on the members that fit some filters"}, service.OperateCluster)
}
