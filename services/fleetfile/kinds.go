package fleetfile

import (
	"reflect"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// kind is one kind of document.
type kind struct {
	name   string
	spec   reflect.Type
	save   func(*database.Tx, models.Actor, document) (models.Change, error)
	export func(*database.Tx, models.Actor) ([][]byte, error)
	// remove deletes one, and returns the nodes that it leaves.
	remove func(*database.Tx, models.Actor, string) (models.Reach, error)
	check  func(*checker, document) error
}

// kinds lists every kind, each after those that it can refer to.
// Names holds the names of the documents being applied or pruned, by kind.
func (s *Service) kinds(names map[string][]string) []kind {
	return []kind{
		kindOf(models.KindTag, s.nodes.SaveRule, s.nodes.ExportRules, s.nodes.RemoveRule, (*checker).tag),
		kindOf(models.KindNode, s.netboot.SaveNode, s.netboot.ExportNodes, s.netboot.RemoveNode, (*checker).node),
		kindOf(models.KindProfile, s.clusters.SaveProfile, s.clusters.ExportProfiles, s.clusters.RemoveProfile, (*checker).profile),
		kindOf(models.KindCluster, s.clusters.SaveCluster, s.clusters.ExportClusters, s.clusters.RemoveCluster, (*checker).cluster),
		kindOf(models.KindTemplate, s.states.SaveTemplateBefore(names[models.KindConfiguration]), s.states.ExportTemplates, s.states.RemoveTemplate, (*checker).template),
		kindOf(models.KindConfiguration, s.states.SaveConfiguration, s.states.ExportConfigurations, s.states.RemoveConfiguration, (*checker).configuration),
		kindOf(models.KindModel, s.policies.SaveModel, s.policies.ExportModels, s.policies.RemoveModel, (*checker).model),
		kindOf(models.KindPolicy, s.policies.SavePolicyAmong(names[models.KindPolicy]), s.policies.ExportPolicies, s.policies.RemovePolicy, (*checker).policy),
		kindOf(models.KindPlugin, s.plugins.SavePlugin, s.plugins.ExportPlugins, s.plugins.RemovePlugin, (*checker).plugin),
	}
}

// offlineKinds is the table with no services behind it, of which only name, spec and check may be used.
func offlineKinds() []kind { return new(Service).kinds(nil) }

func kindOf[S any](
	name string, save database.Saver[S], all func(*database.Tx, models.Actor) ([]models.Edit[S], error),
	remove func(*database.Tx, models.Actor, string) (models.Reach, error), check func(*checker, models.Edit[S]) error,
) kind {
	return kind{
		name: name, spec: reflect.TypeFor[S](), remove: remove,
		save: func(tx *database.Tx, actor models.Actor, d document) (models.Change, error) {
			edit := models.Edit[S]{Name: d.Name}
			if err := d.Spec.Decode(&edit.Spec); err != nil {
				return models.Change{}, err
			}
			change, err := save(tx, actor, edit)
			return change, d.Spec.Locate(err)
		},
		check: func(c *checker, d document) error {
			edit := models.Edit[S]{Name: d.Name}
			if err := d.Spec.Decode(&edit.Spec); err != nil {
				return err
			}
			return d.Spec.Locate(check(c, edit))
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
