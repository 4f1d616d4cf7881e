// Package runner says what a plugin runtime must do.
package runner

import (
	"context"

	"github.com/google/uuid"

	"drover/models/protocol"
)

// Instance is an instance with its secrets.
type Instance struct {
	protocol.Instance
	// Secrets gives the value of each variable that Run.Secrets names.
	Secrets map[string]string
}

// Runtime runs instances for one node, and touches only what carries that node's labels. What it
// starts outlives the agent, and those labels are how the next agent takes it up.
//
// Each instance has a goroutine of its own, so a call may be slow; calls for one instance, but for Follow, never overlap.
type Runtime interface {
	// Instances returns those of which anything exists. An error means that the runtime cannot be reached, never that there are none.
	Instances(ctx context.Context) ([]uuid.UUID, error)
	// Keep brings an instance towards what is wanted, and says how it stands. It is called about once a
	// second, and when the instance changes. If frozen, it only looks. An error leaves the last status standing.
	Keep(ctx context.Context, want Instance, frozen bool) (protocol.InstanceStatus, error)
	// Remove stops an instance and deletes all of it. One that is gone already is no error.
	Remove(ctx context.Context, id uuid.UUID) error
	// Follow passes on an instance's last protocol.PluginBacklog lines and then each new one, those of later copies too, until ctx ends.
	Follow(ctx context.Context, id uuid.UUID, line func(protocol.PluginLine)) error
}
