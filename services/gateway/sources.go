package gateway

import (
	"context"

	"github.com/google/uuid"

	"drover/models/protocol"
)

// Sources is a Source made of several, whose sections come in this order.
type Sources []Source

// Sections implements Source.
func (all Sources) Sections(ctx context.Context, nodeIDs []uuid.UUID) (map[uuid.UUID][]protocol.Section, error) {
	merged := make(map[uuid.UUID][]protocol.Section, len(nodeIDs))
	for _, source := range all {
		sections, err := source.Sections(ctx, nodeIDs)
		if err != nil {
			return nil, err
		}
		for id, more := range sections {
			if merged[id] != nil {
				more = append(merged[id], more...)
			}
			merged[id] = more
		}
	}
	return merged, nil
}

// Content implements Source.
func (all Sources) Content(ctx context.Context, domainID uuid.UUID, hash string) (body []byte, err error) {
	for i := 0; i < len(all) && body == nil && err == nil; i++ {
		body, err = all[i].Content(ctx, domainID, hash)
	}
	return body, err
}
