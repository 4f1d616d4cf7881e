package nodes

import (
	"context"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

const (
	commonTags = 200
	// What a list offers costs more to find than its page does. So beyond rememberAbove nodes it is kept for
	// rememberFor, and whoever finds it older than freshFor has it read again for those who come after.
	rememberAbove     = 1000
	freshFor          = 30 * time.Second
	rememberFor       = time.Hour
	rememberedDomains = 100
)

type remembered struct {
	names []string
	read  time.Time
}

func (s *Service) remember(ctx context.Context, actor models.Actor, memory *lru.Cache[uuid.UUID, remembered], read func(context.Context) ([]string, error)) ([]string, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	renew := func(ctx context.Context) ([]string, error) {
		names, err := read(ctx)
		if err != nil {
			return nil, err
		}
		size, err := Size(s.db.Read(ctx), actor)
		if memory.Remove(actor.DomainID); size > rememberAbove {
			memory.Add(actor.DomainID, remembered{names, time.Now()})
		}
		return names, err
	}
	known, _ := memory.Get(actor.DomainID)
	switch age := time.Since(known.read); {
	case age > rememberFor:
		return renew(ctx)
	case age > freshFor:
		memory.Add(actor.DomainID, remembered{known.names, time.Now()})
		go func() { _, _ = renew(context.WithoutCancel(ctx)) }() // a failure leaves the old ones
	}
	return known.names, nil
}

// CommonTags returns the tags that most nodes have, the most used first. The caller must not change them.
func (s *Service) CommonTags(ctx context.Context, actor models.Actor) ([]string, error) {
	return s.remember(ctx, actor, s.tags, func(ctx context.Context) (tags []string, err error) {
		err = query.InDomain(s.db.Read(ctx), "tag_counts", actor).Order("nodes DESC, name").Limit(commonTags).Pluck("name", &tags).Error
		return tags, err
	})
}

// Keys returns the facts and metadata that the newest nodes have, as keys of Language. The caller must not change them.
func (s *Service) Keys(ctx context.Context, actor models.Actor) ([]string, error) {
	return s.remember(ctx, actor, s.keys, func(ctx context.Context) (keys []string, err error) {
		for _, parent := range []string{"facts.", "metadata."} {
			entries, err := s.SuggestColumns(ctx, actor, parent)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				if !entry.Partial {
					keys = append(keys, entry.Text)
				}
			}
		}
		return keys, nil
	})
}
