package fleetfile

import (
	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// kind is one kind of document.
type kind struct {
	name   string
	save   func(*database.Tx, models.Actor, document) (models.Change, error)
	export func(*database.Tx, models.Actor) ([][]byte, error)
}

// kinds lists every kind, each after those that it can refer to.
// Names holds the names of the documents being applied, by kind.
func (s *Service) kinds(names map[string][]string) []kind {
	return []kind{
		kindOf(models.KindTag, s.nodes.SaveRule, s.nodes.ExportRules),
		kindOf(models.KindTemplate, s.states.SaveTemplateBefore(names[models.KindConfiguration]), s.states.ExportTemplates),
		kindOf(models.KindConfiguration, s.states.SaveConfiguration, s.states.ExportConfigurations),
		kindOf(models.KindModel, s.policies.SaveModel, s.policies.ExportModels),
		kindOf(models.KindPolicy, s.policies.SavePolicyAmong(names[models.KindPolicy]), s.policies.ExportPolicies),
	}
}

func kindOf[S any](name string, save database.Saver[S], all func(*database.Tx, models.Actor) ([]models.Edit[S], error)) kind {
	return kind{
		name: name,
		save: func(tx *database.Tx, actor models.Actor, d document) (models.Change, error) {
			edit := models.Edit[S]{Name: d.Name}
			if err := d.Spec.Decode(&edit.Spec); err != nil {
				return models.Change{}, err
			}
			change, err := save(tx, actor, edit)
			return change, d.Spec.Locate(err)
		},
		export: func(tx *database.Tx, actor models.Actor) ([][]byte, error) {
			edits, err := all(tx, actor)
			texts := make([][]byte, len(edits))
			for i := 0; i < len(edits) && err == nil; i++ {
				texts[i], err = spec.YAML(struct {
					Kind string `json:"kind"`
					Name string `json:"name"`
					Spec S      `json:"spec"`
				}{name, edits[i].Name, edits[i].Spec})
			}
			return texts, err
		},
	}
}
