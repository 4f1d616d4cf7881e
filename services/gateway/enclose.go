package gateway

import (
	"context"
	"slices"

	"drover/models/protocol"
)

const (
	// maxEnclosed bounds, in bytes, the contents that go with one manifest.
	maxEnclosed = 16 << 10
	// maxLookUps is how many different contents are read for one chunk of nodes. The rest are fetched, and so delay no other push.
	maxLookUps = 16
)

// enclosures holds, by hash, the contents that have been read for one chunk of manifests.
type enclosures map[string][]byte

// enclose returns the small contents that are new in a session's manifest, which spares its agent a round trip.
// It is only a short cut: the agent fetches whatever it still lacks.
func (e enclosures) enclose(ctx context.Context, s *Session, before, now protocol.Manifest) (contents []protocol.Content) {
	room := maxEnclosed
	for _, section := range now.Sections {
		shared := section.Kind == protocol.SectionConfiguration || section.Kind == protocol.SectionTemplate
		if !shared || slices.ContainsFunc(before.Sections, func(had protocol.Section) bool { return had.Hash == section.Hash }) {
			continue
		}
		body, known := e[section.Hash]
		if !known && len(e) < maxLookUps {
			body, _ = s.gateway.source.Content(ctx, s.Actor.DomainID, section.Hash) // the agent's fetch meets any error
			e[section.Hash] = body
		}
		if body != nil && len(body) <= room {
			contents, room = append(contents, protocol.Content{Hash: section.Hash, Body: body}), room-len(body)
		}
	}
	return contents
}
