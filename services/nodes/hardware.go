package nodes

import (
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// FindByHardware returns the one node that reports an SMBIOS UUID, or one of some MACs with "_" between them.
func FindByHardware(db *gorm.DB, actor models.Actor, text string) (uuid.UUID, error) {
	var uuids, macs []string
	for part := range strings.SplitSeq(text, "_") {
		part = strings.TrimSpace(part)
		if id, err := uuid.Parse(part); err == nil {
			uuids = append(uuids, id.String())
		} else if mac := spec.CleanMAC(part); mac != "" {
			macs = append(macs, mac)
		}
	}
	id, err := query.Only(query.InDomain(db, "nodes JOIN node_facts ON node_id = id", actor).Where(`
		(facts->>'smbios_uuid' = ANY (?::text[]) OR jsonb_exists_any(jsonb_path_query_array(facts, '$.nics[*].mac'), ?::text[]))`,
		database.Array(uuids), database.Array(macs)), "node", text)
	if models.Refused(err, models.NotFound) {
		err = models.Refuse(models.NotFound, "no node has the SMBIOS UUID or MAC %s", spec.Quote(text))
	}
	return id, err
}
