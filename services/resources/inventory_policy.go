package resources

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"drover/models/protocol"
	"drover/models/spec"
)

// idleGatherers are accepted, so that a policy written for OOS loads, and collect nothing.
var idleGatherers = []string{"ACS:InstanceInformation", "ACS:WindowsRole", "ACS:WindowsRegistry", "ACS:WindowsUpdate"}

func readPolicy(p properties) (*inventory, error) {
	v := &inventory{}
	if !p.has("Policy") {
		v.kinds = []protocol.InventoryKind{protocol.Applications, protocol.Network, protocol.Hardware, protocol.Services}
		return v, nil
	}
	var errs spec.Errors
	entries, err := unpack(p.nested["Policy"])
	errs.Nest("", err)
	for _, entry := range entries {
		if entry.Kind() != spec.Object {
			for _, name := range spec.SplitList(entry.Text()) {
				errs.Nest("", v.read(name, spec.BoolValue(true)))
			}
		}
		for _, name := range entry.Fields().Names() {
			errs.Nest(name, v.read(name, entry.Fields()[name]))
		}
	}
	return v, errs.Err()
}

// unpack returns the items of a list, or else the one value. Either may come as JSON within a string.
func unpack(v spec.Value) (items []spec.Value, err error) {
	if text := strings.TrimSpace(v.Text()); v.Kind() == spec.String && strings.IndexAny(text, "[{") == 0 {
		if err := v.UnmarshalJSON([]byte(text)); err != nil {
			return nil, fmt.Errorf("this is not valid JSON: %w", err)
		}
	}
	if v.Kind() != spec.List {
		if v.IsZero() || strings.TrimSpace(v.Text()) == "" {
			return nil, nil
		}
		return []spec.Value{v}, nil
	}
	for _, item := range v.Items() {
		inner, err := unpack(item)
		if err != nil {
			return nil, err
		}
		items = append(items, inner...)
	}
	return items, nil
}

// respelt returns a mapping's fields under the proper names of its keys.
func respelt(v spec.Value, errs *spec.Errors, keys ...string) spec.Values {
	fields := spec.Values{}
	for _, name := range v.Fields().Names() {
		key, err := spec.Choose(name, keys)
		errs.Nest(name, err)
		fields[key] = v.Fields()[name]
	}
	return fields
}

// read takes in one gatherer, whose settings may be just whether it runs.
func (v *inventory) read(name string, settings spec.Value) error {
	var names []string
	for _, g := range gatherers {
		names = append(names, string(g.kind), g.oos)
	}
	name, err := spec.Choose(name, append(names, idleGatherers...))
	if err != nil {
		return err
	}
	var errs spec.Errors
	fields := respelt(settings, &errs, "Collection", "Filters", "Location")
	switch settings.Kind() {
	case spec.Object:
	case spec.List:
		fields["Filters"] = settings
	default:
		fields["Collection"] = settings
	}
	// Under its OOS name, a gatherer runs only when it is told to.
	enabled := !strings.HasPrefix(name, typePrefix)
	if word := strings.TrimSpace(fields["Collection"].Text()); word != "" && !fields["Collection"].IsZero() {
		if enabled, err = spec.ParseBool(word); err != nil {
			word, err = spec.Choose(word, []string{"Enabled", "Disabled"})
			enabled = word == "Enabled"
		}
		errs.Nest("Collection", err)
	}
	at := slices.Index(names, name)
	if !enabled || at < 0 {
		return errs.Err()
	}
	kind := gatherers[at/2].kind
	v.kinds = append(v.kinds, kind)
	if kind == protocol.Files {
		errs.Nest("Filters", v.readFilters(fields["Filters"]))
	}
	return errs.Err()
}

func (v *inventory) readFilters(written spec.Value) error {
	list, err := unpack(written)
	switch {
	case err != nil:
		return err
	case len(list) == 0:
		return errors.New("files need at least one, such as {Path: /opt}")
	case len(list) > MaxFileFilters:
		return fmt.Errorf("there are at most %d", MaxFileFilters)
	}
	var errs spec.Errors
	for i, one := range list {
		filter, err := readFilter(one)
		errs.Nest(fmt.Sprintf("[%d]", i), err)
		v.filters = append(v.filters, filter)
	}
	return errs.Err()
}

func readFilter(written spec.Value) (fileFilter, error) {
	var errs spec.Errors
	fields := respelt(written, &errs, "Path", "Pattern", "Recursive", "DirScanLimit")
	if written.Kind() != spec.Object {
		fields["Path"] = written
	}
	read := func(p Property) string {
		if p.blank(fields[p.Name]) {
			return p.Default
		}
		text, err := p.clean(fields[p.Name])
		errs.Nest(p.Name, err)
		return text
	}
	if (Property{}).blank(fields["Path"]) {
		errs.Add("Path", "is required")
	}
	f := fileFilter{path: read(Property{Name: "Path", Kind: KindPath}), recursive: read(Property{Name: "Recursive", Kind: KindBool}) == "true"}
	f.folders, _ = strconv.Atoi(read(Property{Name: "DirScanLimit", Kind: KindNumber, Min: 1, Max: MaxDirScan, Default: strconv.Itoa(DefaultDirScan)}))
	if !(Property{}).blank(fields["Pattern"]) {
		patterns, err := Property{Kind: KindList, Item: KindLine, valid: checkGlob}.cleanNested(fields["Pattern"])
		errs.Nest("Pattern", err)
		for _, pattern := range patterns.Items() {
			f.patterns = append(f.patterns, pattern.Text())
		}
	}
	return f, errs.Err()
}

func checkGlob(text string) error {
	if _, err := path.Match(text, ""); err != nil || strings.Contains(text, "/") {
		return fmt.Errorf("%s is not a pattern for a file's name, such as *.jar", spec.Quote(text))
	}
	return nil
}
