package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

// settings holds the flags that give values to a profile type's properties, or to an operation's parameters.
type settings struct{ plain, files []string }

const settingsHelp = "In --set, KEY.NAME=VALUE sets one entry of a map, and a list takes one item each time that its key is given.\n" +
	"A whole list or map may be written in YAML, as in 'command=[sleep, 1d]'. A secret comes only from --set-file."

func declareSettings(cmd *cobra.Command, what string) *settings {
	set := &settings{}
	cmd.Flags().StringArrayVar(&set.plain, "set", nil, what+", as `KEY=VALUE`; repeat for more")
	cmd.Flags().StringArrayVar(&set.files, "set-file", nil, "the same from a file, as `KEY=FILE`; - is standard input")
	return set
}

// values leaves the keys that are not declared for the server to refuse.
func (set *settings) values(s *session, declared []models.Property) (spec.Values, error) {
	all := spec.Values{}
	for i, pair := range slices.Concat(set.plain, set.files) {
		key, text, ok := strings.Cut(pair, "=")
		fromFile := i >= len(set.plain)
		if !ok || fromFile && text == "" {
			// It is not quoted, since it may be a secret.
			return nil, errors.New("write --set as KEY=VALUE, and --set-file as KEY=FILE")
		}
		name, entry, _ := strings.Cut(strings.TrimSpace(key), ".")
		p := models.Property{Name: name}
		if at := slices.IndexFunc(declared, func(p models.Property) bool { return sameWord(name, p.Name) }); at >= 0 {
			p = declared[at]
		}
		var err error
		if fromFile {
			text, err = readSecret(s, text, p.Kind == models.PropertyText)
		} else if p.Secret {
			err = fmt.Errorf("this is a secret, and any user could see it on a command line: use --set-file %s=FILE", key)
		}
		if err == nil {
			all[p.Name], err = withSetting(all[p.Name], p, entry, text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return all, nil
}

// sameWord reports whether the server would take text for a name.
func sameWord(text, name string) bool {
	_, err := spec.Choose(text, []string{name})
	return err == nil
}

// withSetting returns a property's value with one more setting in it.
func withSetting(had spec.Value, p models.Property, entry, text string) (none spec.Value, err error) {
	value := spec.StringValue(text)
	if entry != "" {
		fields := had.Fields()
		if fields == nil {
			fields = spec.Values{}
		}
		fields[entry] = value
		return spec.ObjectValue(fields), nil
	}
	bracketed := strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
	if p.Kind == models.PropertyMap || p.Kind == models.PropertyList && (bracketed || len(p.Fields) > 0) {
		if _, err := spec.Decode("", []byte(text), &value); err != nil && p.Secret {
			return none, errors.New("this is not YAML, and is not quoted here because it holds a secret")
		} else if err != nil {
			return none, err
		}
	}
	switch {
	case p.Kind == models.PropertyList && value.Kind() == spec.List:
		return spec.ListValue(append(had.Items(), value.Items()...)...), nil
	case p.Kind == models.PropertyList:
		return spec.ListValue(append(had.Items(), value)...), nil
	case !had.IsZero():
		return none, errors.New("this is given twice")
	}
	return value, nil
}

// forType is values for the properties of a profile type.
func (set *settings) forType(s *session, name string) (spec.Values, error) {
	typ, err := set.typeNamed(s, name)
	if err != nil {
		return nil, err
	}
	return set.values(s, typ.Properties)
}

// typeNamed asks for a type only if there is a setting to read.
func (set *settings) typeNamed(s *session, name string) (models.ProfileType, error) {
	if len(set.plain)+len(set.files) == 0 {
		return models.ProfileType{}, nil
	}
	typ, err := fetch[models.ProfileType](s.client, get(itemPath("profile-types", name)))
	return typ.value, err
}

// operation returns an operation on the node or the cluster at a path, with its parameters.
func (set *settings) operation(s *session, path, name string) (op spec.Operation, err error) {
	target, err := fetch[struct {
		Type string `json:"profile_type"`
	}](s.client, get(path))
	if err != nil {
		return op, err
	}
	typ, err := set.typeNamed(s, target.value.Type)
	if err != nil {
		return op, err
	}
	var declared []models.Property
	if at := slices.IndexFunc(typ.Operations, func(o models.Operation) bool { return sameWord(name, o.Name) }); at >= 0 {
		declared = typ.Operations[at].Parameters
	}
	op.Name = name
	op.Parameters, err = set.values(s, declared)
	return op, err
}

// addPairs stores each KEY=VALUE as text.
func addPairs(into spec.Values, pairs []string) error {
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return fmt.Errorf("%s: write it as KEY=VALUE", spec.Quote(pair))
		}
		into[key] = spec.StringValue(value)
	}
	return nil
}

// pairs is a flag that adds KEY=VALUE to some values.
type pairs spec.Values

func (pairs) String() string          { return "" }
func (pairs) Type() string            { return "pair" }
func (p pairs) Set(pair string) error { return addPairs(spec.Values(p), []string{pair}) }

func declareMetadata(cmd *cobra.Command) spec.Values {
	metadata := spec.Values{}
	cmd.Flags().Var(pairs(metadata), "metadata", "a note, as `KEY=VALUE`; repeat for more")
	return metadata
}

// given returns the value of a flag, or nil if it was left out.
func given[T any](cmd *cobra.Command, flag string, value *T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return value
}

// require marks flags that a command cannot do without.
func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag) // it fails only for a flag that is not declared
	}
}

// refuseBlank refuses a flag that is given and empty, as from an unset shell variable, where empty would mean something else.
func refuseBlank(cmd *cobra.Command, flags ...string) {
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range flags {
			if flag := cmd.Flags().Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
				return fmt.Errorf("--%s is empty: give it a value, or leave it out", name)
			}
		}
		return nil
	}
}
