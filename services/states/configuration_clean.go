package states

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/secrets"
	"drover/services/template"
)

// Limits on a configuration.
const (
	// MaxTargetNodes is how many nodes its targets, or one of its overrides, can name one by one.
	MaxTargetNodes = 1000
	MaxOverrides   = 5000
	// MaxRolloutWait bounds a roll-out's pause and timeout.
	MaxRolloutWait = 7 * 24 * time.Hour
)

// cleaner puts an edit into the one form that is stored, so that saving it again changes nothing.
type cleaner struct {
	// tx is nil away from a server, where nothing is looked up.
	tx    *database.Tx
	actor models.Actor
	errs  spec.Errors
	// broken is an error that is not the caller's doing.
	broken error

	used     usedTemplate
	secrets  map[string]string
	warnings []string
	// targets gives the node that each name among the targets means at present, or the nil id.
	targets map[string]uuid.UUID
}

func (c *cleaner) fault(path string, err error) {
	c.broken = cmp.Or(c.broken, models.NestFaults(&c.errs, path, err))
}

func cleanConfiguration(tx *database.Tx, actor models.Actor, edit *models.Edit[spec.Configuration]) (*cleaner, error) {
	c := &cleaner{tx: tx, actor: actor}
	if c.settings(edit); edit.Spec.Template != "" && c.template(&edit.Spec) {
		c.values(&edit.Spec, c.used.spec)
	}
	return c, cmp.Or(c.broken, c.errs.Capped().Err())
}

// CheckConfiguration returns the faults that saving a configuration would, as far as they
// can be known without a server. If its template is nil, its parameters are not checked.
func CheckConfiguration(edit models.Edit[spec.Configuration], t *spec.Template) error {
	var c cleaner
	if c.settings(&edit); t != nil {
		c.values(&edit.Spec, *t)
	}
	return c.errs.Capped().Err()
}

// settings cleans all that does not depend on the template.
func (c *cleaner) settings(edit *models.Edit[spec.Configuration]) {
	in := &edit.Spec
	var err error
	edit.Name, err = spec.CleanName(edit.Name)
	c.errs.Nest("name", err)
	in.Description = models.Description(in.Description)
	// A misspelt mode is refused, and a missing one never repairs anything unasked.
	mode, err := spec.Choose(string(cmp.Or(in.Mode, spec.ApplyAndMonitor)), in.Mode.Choices())
	c.errs.Nest("mode", err)
	in.Mode = spec.Mode(mode)
	in.Schedule, err = schedule.Clean(in.Schedule)
	c.errs.Nest("schedule", err)
	c.errs.Nest("windows", cleanWindows(in.Windows))
	c.errs.Nest("rollout", CleanRollout(&in.Rollout))
	in.Targets.Tags, err = spec.CleanTags(in.Targets.Tags)
	c.errs.Nest("targets.tags", err)
	in.Targets.Exclude, err = spec.CleanTags(in.Targets.Exclude)
	c.errs.Nest("targets.exclude", err)
	in.Targets.Cluster = c.cluster("targets.cluster", in.Targets.Cluster)
	in.Targets.Nodes, c.targets = c.nodes("targets.nodes", in.Targets.Nodes)
	if in.Template = strings.TrimSpace(in.Template); in.Template == "" {
		c.errs.Add("template", "a template is required")
	}
}

// template finds the template and its secrets, and reports whether the template exists.
func (c *cleaner) template(in *spec.Configuration) bool {
	var err error
	if c.used, err = resolveTemplate(c.tx.DB, c.actor, in.Template); err != nil {
		c.fault("template", err)
		return false
	}
	in.Template = c.used.ref()
	c.secrets, err = secrets.Hashes(c.tx.DB, c.actor, template.Secrets(c.used.spec))
	c.fault("template", err)
	return true
}

func (c *cleaner) values(in *spec.Configuration, t spec.Template) {
	var err error
	if in.Parameters, err = cleanParameters(t, nil, in.Parameters); err != nil {
		c.errs.Nest("parameters", err)
		return
	}
	if len(in.Overrides) > MaxOverrides {
		c.errs.Add("overrides", "there are at most %d", MaxOverrides)
		return
	}
	in.Overrides = slices.Clone(in.Overrides)
	for i := 0; i < len(in.Overrides) && !c.errs.Full(); i++ {
		c.override(fmt.Sprintf("overrides[%d]", i), t, in.Parameters, &in.Overrides[i])
	}
}

func (c *cleaner) override(path string, t spec.Template, base spec.Values, o *spec.Override) {
	var err error
	o.Tags, err = spec.CleanTags(o.Tags)
	c.errs.Nest(path+".tags", err)
	o.Cluster = c.cluster(path+".cluster", o.Cluster)
	if min(len(o.Tags), 1)+min(len(o.Cluster), 1)+min(len(o.Nodes), 1) != 1 {
		c.errs.Add(path, "an override is either for tags, for a cluster or for nodes")
	}
	o.Nodes, _ = c.nodes(path+".nodes", o.Nodes)
	if o.Parameters, err = cleanParameters(t, base, o.Parameters); err == nil && len(o.Parameters) == 0 {
		err = spec.Invalid("", "an override needs at least one parameter")
	}
	c.errs.Nest(path+".parameters", err)
}

// cleanParameters checks values as they lie over base, and gives each its declared type, however it was typed.
func cleanParameters(t spec.Template, base, given spec.Values) (spec.Values, error) {
	all, clean := spec.Values{}, spec.Values{}
	maps.Copy(all, base)
	for name, value := range given {
		if _, inherited := all[name]; !inherited || !value.IsZero() {
			all[name] = value
		}
	}
	if err := template.Check(t, all); err != nil {
		return given, err
	}
	bound, err := template.Bind(t, all)
	for name, value := range bound {
		if given[name].IsZero() {
			continue
		}
		if clean[name] = value; strings.Contains(strings.ReplaceAll(spec.ListValue(value).Text(), `\\`, ""), `\u0000`) {
			return given, spec.Invalid(name, "a value cannot hold a NUL character")
		}
	}
	return clean, err
}

// cluster cleans the name or id of a cluster, which like a tag need not exist yet.
func (c *cleaner) cluster(path, ref string) string {
	if strings.TrimSpace(ref) == "" {
		return ""
	}
	ref, err := spec.CleanWideName(ref)
	if c.errs.Nest(path, err); err != nil || c.tx == nil {
		return ref
	}
	id, err := query.Find(query.InDomain(c.tx.DB, "clusters", c.actor), "cluster", ref)
	switch {
	case models.Refused(err, models.NotFound):
		c.warnings = append(c.warnings, fmt.Sprintf("There is no cluster %q yet. The members of one made under that name will match.", ref))
	case err != nil:
		c.fault(path, err)
	case strings.HasPrefix(id.String(), strings.ToLower(ref)) && len(ref) >= query.ShortestID:
		return id.String()
	}
	return ref
}

// nodes cleans a list of names and ids, and returns what each name, in lower case, means at present.
func (c *cleaner) nodes(path string, given []string) (refs []string, meant map[string]uuid.UUID) {
	if len(given) > MaxTargetNodes {
		c.errs.Add(path, "name at most %d nodes; use a tag for more", MaxTargetNodes)
		return given, nil
	}
	meant = map[string]uuid.UUID{}
	for i, ref := range given {
		item := fmt.Sprintf("%s[%d]", path, i)
		ref, err := spec.CleanNodeName(ref)
		if c.errs.Nest(item, err); err != nil || c.tx == nil {
			continue
		}
		id, err := nodes.Find(c.tx.DB, c.actor, ref)
		if models.Refused(err, models.NotFound) {
			c.warnings = append(c.warnings, fmt.Sprintf("There is no node %q yet. One that joins under that name will match.", ref))
		} else {
			c.fault(item, err)
		}
		// A short id could come to mean another node.
		if id != uuid.Nil && strings.HasPrefix(id.String(), strings.ToLower(ref)) && len(ref) >= query.ShortestID {
			ref = id.String()
		}
		refs, meant[strings.ToLower(ref)] = append(refs, ref), id
	}
	slices.Sort(refs)
	return slices.Compact(refs), meant
}

func cleanWindows(given []spec.Window) error {
	for i := range given {
		given[i].Cron = strings.Join(strings.Fields(given[i].Cron), " ")
	}
	windows, err := schedule.ParseWindows(given)
	if err != nil {
		return err
	}
	if _, ok := windows.Opens(time.Now()); !ok {
		return spec.Invalid("", "none of them will ever open")
	}
	return nil
}

var groupName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_-]+(\.[\pL\pN_-]+)*$`) })

// CleanRollout puts a rollout block into its stored form.
func CleanRollout(r *spec.Rollout) error {
	if r.None {
		*r = spec.Rollout{None: true}
		return nil
	}
	var errs spec.Errors
	full := r.WithDefaults()
	if full.Batch.N == 0 {
		errs.Add("batch", "a batch cannot be empty")
	}
	if time.Duration(*full.Pause) > MaxRolloutWait {
		errs.Add("pause", "this is at most %s", spec.Duration(MaxRolloutWait))
	}
	if timeout := time.Duration(full.Timeout); timeout < time.Second || timeout > MaxRolloutWait {
		errs.Add("timeout", "this must be from 1 second to %s", spec.Duration(MaxRolloutWait))
	}
	if r.By = strings.TrimPrefix(strings.TrimSpace(r.By), "facts."); r.By != "" && (len(r.By) > spec.MaxName || !groupName().MatchString(r.By)) {
		errs.Add("by", "%s is not the name of a fact or the start of a tag, such as rack", spec.Quote(r.By))
	}
	return errs.Err()
}
