package secrets

import "fmt"

// Column is one that holds sealed values. Nothing can be sealed without one, and a rotation goes through them all.
type Column struct {
	Table, Name string
	// noun and the SQL of owners make a row's purpose.
	noun   string
	owners []string
	// key is the table's primary key, of the type keyType.
	key, keyType string
}

// The sealed columns, with what each one's Of takes.
var (
	// Connections, Profiles and Receivers take the domain's id.
	Connections = Column{"connections", "sealed", "connection", []string{"domain_id"}, "id", "uuid"}
	Profiles    = Column{"profiles", "sealed", "profile", []string{"domain_id"}, "id", "uuid"}
	Receivers   = Column{"receivers", "sealed", "receiver", []string{"domain_id"}, "id", "uuid"}
	// Operations takes the action's id.
	Operations = Column{"actions", "sealed", "operation", []string{"id"}, "id", "uuid"}

	secretValues  = Column{"secret_values", "sealed", "secret", []string{"(SELECT domain_id FROM secrets WHERE id = secret_id)", "hash"}, "hash", "text"}
	authorityKey  = Column{"installation", "ca_sealed_key", "certificate authority", nil, "only_row", "boolean"}
	successorsKey = Column{"installation", "next_ca_sealed_key", authorityKey.noun, nil, "only_row", "boolean"}
)

// Columns lists them all. A test holds it to the schema.
var Columns = []Column{Connections, Profiles, Receivers, Operations, secretValues, authorityKey, successorsKey}

// Place binds a sealed value to where it is kept, so that it cannot be moved to another.
type Place struct{ purpose string }

// Of returns the place of a row.
func (c Column) Of(owners ...fmt.Stringer) Place {
	purpose := c.noun
	for _, owner := range owners {
		purpose += " " + owner.String()
	}
	return Place{purpose}
}
