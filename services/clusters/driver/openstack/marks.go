package openstack

import (
	"slices"
	"strconv"

	"drover/services/clusters/driver"
)

// The keys that Drover sets in a server's metadata, and as key=value tags of a stack. The first three are Senlin's.
const (
	markNode    = "cluster_node_id"
	markCluster = "cluster_id"
	markIndex   = "cluster_node_index"
	markKey     = "drover_key"
	// markResize is on a server while its flavor changes, and markUpdate names a stack's last update.
	markResize = "drover_resize"
	markUpdate = "drover_update"
)

func reserved(key string) bool {
	return slices.Contains([]string{markNode, markCluster, markIndex, markKey, markResize, markUpdate}, key)
}

// marks returns the keys that a machine should have. An orphan has none of a cluster.
func marks(m driver.Machine) map[string]string {
	all := map[string]string{markNode: m.NodeID.String()}
	if m.Key != "" {
		all[markKey] = m.Key
	}
	if m.ClusterID != "" {
		all[markCluster], all[markIndex] = m.ClusterID, strconv.Itoa(m.Index)
	}
	return all
}

// keyTag is what lists are filtered by: a tag of a server or stack, and the description of a port or floating IP.
func keyTag(key string) string { return markKey + "=" + key }

var errNoKey = driver.Refuse("a machine cannot be made without a key")
