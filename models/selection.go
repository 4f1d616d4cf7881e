package models

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/google/uuid"
)

// IDsOf returns the ids of nodes, in their order.
func IDsOf(nodes []Node) uuid.UUIDs {
	ids := make(uuid.UUIDs, len(nodes))
	for i, node := range nodes {
		ids[i] = node.ID
	}
	return ids
}

// DigestOf returns a short text that stands for a set of nodes, whatever their order.
func DigestOf(nodes []Node) string {
	sum := sha256.New()
	for _, id := range slices.Sorted(slices.Values(IDsOf(nodes).Strings())) {
		sum.Write([]byte(id))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
