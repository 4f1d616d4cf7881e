package components

import (
	"context"

	"drover/models"
	"drover/models/spec"
)

type actorKey struct{}

// WithActor returns a context in which pages are drawn for actor.
func WithActor(ctx context.Context, actor models.Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// Actor returns whom the page is drawn for.
func Actor(ctx context.Context) models.Actor {
	actor, _ := ctx.Value(actorKey{}).(models.Actor)
	return actor
}

// Can reports whether to offer something. It only tidies the page: the services do the refusing.
func Can(ctx context.Context, permission spec.Permission) bool { return Actor(ctx).Can(permission) }
