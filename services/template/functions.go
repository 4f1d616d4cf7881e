package template

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	gotemplate "text/template"

	"drover/models/spec"
)

// functions returns what a page may call. None reaches beyond the renderer's values, and
// each charges for the text that it makes, so those of Go's own that make text are replaced.
// The value to work on comes last, to suit pipelines.
func (r *renderer) functions() gotemplate.FuncMap {
	root := func(name string) func() any { return func() any { return r.values[name] } }
	return gotemplate.FuncMap{
		nodeRoot: root(nodeRoot), factsRoot: root(factsRoot), itemRoot: root(itemRoot), secretRoot: r.secretValue,

		"index": index, "get": get, "has": has, "default": orDefault, "keys": r.keys, "sort": r.sort,
		"join": r.join, "split": r.split, "replace": r.replace, "indent": r.indent,
		"contains": r.test(strings.Contains), "hasPrefix": r.test(strings.HasPrefix), "hasSuffix": r.test(strings.HasSuffix),
		"lower": r.filter(strings.ToLower), "upper": r.filter(strings.ToUpper), "trim": r.filter(strings.TrimSpace),
		"quote":      r.filter(func(s string) string { return asJSON(s) }),
		"shellQuote": r.filter(spec.ShellQuote),
		"b64enc":     r.filter(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
		"sha256":     r.filter(func(s string) string { sum := sha256.Sum256([]byte(s)); return hex.EncodeToString(sum[:]) }),
		"html":       r.filter(gotemplate.HTMLEscapeString), "js": r.filter(gotemplate.JSEscapeString), "urlquery": r.filter(url.QueryEscape),
		"b64dec": r.decode, "toJson": func(v any) (string, error) { return r.made(asJSON(v)) },
		"print":   func(values ...any) (string, error) { return r.join("", values) },
		"println": func(values ...any) (string, error) { text, err := r.join(" ", values); return text + "\n", err },
		"printf":  r.printf,

		"add": arithmetic((*big.Int).Add), "sub": arithmetic((*big.Int).Sub), "mul": arithmetic((*big.Int).Mul),
		"div": dividing((*big.Int).Quo), "mod": dividing((*big.Int).Rem),
		"min":  func(a, b int) int { return min(a, b) },
		"max":  func(a, b int) int { return max(a, b) },
		"int":  toInt,
		"bool": toBool,
		"fail": func(message string) (string, error) { return "", errors.New(spec.Quote(message)) },
	}
}

// secretValue serves both secret.NAME, which is a field of what it gives without a name, and secret "NAME".
func (r *renderer) secretValue(name ...string) any {
	if len(name) == 0 {
		return r.allowed
	}
	return r.allowed[name[0]]
}

func (r *renderer) made(text string) (string, error) { return text, r.spend(len(text)) }

// text spells a value as a placeholder would.
func (r *renderer) text(v any) (string, error) {
	switch v := v.(type) {
	case nil:
		return "", errors.New("there is no value")
	case string:
		return v, nil
	case []any, map[string]any:
		return r.made(asJSON(v))
	}
	return fmt.Sprint(v), nil
}

// read is text, charged as work even if nothing new is made.
func (r *renderer) read(v any) (string, error) {
	text, err := r.text(v)
	r.steps += len(text) >> 10
	return text, cmp.Or(err, r.limit())
}

func asJSON(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // a page's values came from JSON
	return strings.TrimSuffix(out.String(), "\n")
}

func (r *renderer) filter(change func(string) string) func(any) (string, error) {
	return func(v any) (string, error) {
		text, err := r.read(v)
		if err != nil {
			return "", err
		}
		return r.made(change(text))
	}
}

func (r *renderer) test(holds func(text, part string) bool) func(string, any) (bool, error) {
	return func(part string, v any) (bool, error) {
		text, err := r.read(v)
		return holds(text, part), err
	}
}

func (r *renderer) decode(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil {
		return "", err
	}
	return r.made(string(data))
}

// listOf takes a single value for a list of one, as the rest of a template does.
func listOf(v any) ([]any, error) {
	switch v := v.(type) {
	case []any:
		return v, nil
	case map[string]any:
		return nil, errors.New("it takes a list, and this is a mapping")
	}
	return []any{v}, nil
}

func (r *renderer) join(between string, list any) (string, error) {
	items, err := listOf(list)
	if err != nil {
		return "", err
	}
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i], err = r.text(item); err == nil {
			err = r.spend(len(texts[i]) + len(between) + 1)
		}
		if err != nil {
			return "", err
		}
	}
	return strings.Join(texts, between), nil
}

// itemCost is roughly the memory, in bytes, that one more item of a list takes.
const itemCost = 32

func (r *renderer) split(between, text string) ([]any, error) {
	if err := r.spend(len(text) + itemCost*strings.Count(text, between)); err != nil {
		return nil, err
	}
	var parts []any
	for part := range strings.SplitSeq(text, between) {
		parts = append(parts, part)
	}
	return parts, nil
}

func (r *renderer) replace(old, with string, v any) (string, error) {
	text, err := r.text(v)
	if err = cmp.Or(err, r.spend(len(text)+strings.Count(text, old)*len(with))); err != nil {
		return "", err
	}
	return strings.ReplaceAll(text, old, with), nil
}

// indent leaves blank lines blank.
func (r *renderer) indent(spaces int, v any) (string, error) {
	text, err := r.text(v)
	if spaces < 0 || spaces > maxWidth {
		return "", fmt.Errorf("an indent is from 0 to %d spaces", maxWidth)
	}
	if err = cmp.Or(err, r.spend(len(text)+spaces*(1+strings.Count(text, "\n")))); err != nil {
		return "", err
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			out.WriteString(strings.Repeat(" ", spaces))
		}
		out.WriteString(line)
	}
	return out.String(), nil
}

const maxWidth = 999

// unboundedVerb is one with a width or precision above maxWidth, or that picks its own arguments.
var unboundedVerb = regexp.MustCompile(`%[-+# 0-9.]*([*\[]|[1-9]\d{3})`)

func (r *renderer) printf(format string, values ...any) (string, error) {
	if unboundedVerb.MatchString(strings.ReplaceAll(format, "%%", "")) {
		return "", fmt.Errorf("a width is a number up to %d, and values are taken in order", maxWidth)
	}
	size := len(format)
	for i, v := range values {
		text, err := r.text(v)
		if err != nil {
			return "", err
		}
		switch size += len(text); v.(type) {
		case []any, map[string]any:
			values[i] = text
		}
	}
	if err := r.spend(size); err != nil {
		return "", err
	}
	text := fmt.Sprintf(format, values...)
	return text, r.spend(max(len(text)-size, 0))
}

func (r *renderer) keys(mapping map[string]any) ([]any, error) {
	keys := make([]any, 0, len(mapping))
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		keys = append(keys, key)
	}
	return keys, r.spend(itemCost * len(keys))
}

// sort puts whole numbers in order of size, and then text in order of its bytes.
func (r *renderer) sort(list any) ([]any, error) {
	items, err := listOf(list)
	if err != nil {
		return nil, err
	}
	var numbers []int
	var texts []string
	for _, item := range items {
		switch item := item.(type) {
		case int:
			numbers = append(numbers, item)
		case string:
			texts = append(texts, item)
		default:
			return nil, errors.New("only text and whole numbers can be sorted")
		}
	}
	slices.Sort(numbers)
	slices.Sort(texts)
	sorted := make([]any, 0, len(items))
	for _, number := range numbers {
		sorted = append(sorted, number)
	}
	for _, text := range texts {
		sorted = append(sorted, text)
	}
	return sorted, r.spend(itemCost * len(sorted))
}

// index differs from Go's own in that a missing key is an error.
func index(v any, keys ...any) (any, error) {
	for _, key := range keys {
		var found bool
		switch within := v.(type) {
		case map[string]any:
			v, found = within[fmt.Sprint(key)]
		case []any:
			i, whole := key.(int)
			if found = whole && i >= 0 && i < len(within); found {
				v = within[i]
			}
		}
		if !found {
			return nil, fmt.Errorf("there is no key %s", spec.Quote(fmt.Sprint(key)))
		}
	}
	return v, nil
}

// get gives empty text for a key that is missing, which default and if both take for nothing.
func get(mapping map[string]any, key string) any {
	if v, ok := mapping[key]; ok {
		return v
	}
	return ""
}

// has reports whether a mapping has a key, or a list an item.
func has(wanted, within any) (bool, error) {
	switch wanted.(type) {
	case []any, map[string]any:
		return false, errors.New("what to look for comes first, and is a single value")
	}
	switch within := within.(type) {
	case map[string]any:
		_, found := within[fmt.Sprint(wanted)]
		return found, nil
	case []any:
		return slices.Contains(within, wanted), nil
	}
	return false, errors.New("it looks in a list or a mapping")
}

// orDefault keeps false and 0, which are values that someone chose.
func orDefault(fallback, v any) any {
	if v == nil || v == "" {
		return fallback
	}
	return v
}

func toInt(v any) (int, error) {
	switch v := v.(type) {
	case int:
		return v, nil
	case string:
		if whole, err := strconv.Atoi(strings.TrimSpace(v)); err == nil {
			return whole, nil
		}
	}
	return 0, fmt.Errorf("%s is not a whole number", spec.Quote(fmt.Sprint(v)))
}

// toBool is for values of a Json parameter, where no is text, which if would take for true.
func toBool(v any) (bool, error) {
	if v == "" {
		return false, nil
	}
	return spec.ParseBool(fmt.Sprint(v))
}

func arithmetic(operate func(z, a, b *big.Int) *big.Int) func(a, b int) (int, error) {
	return func(a, b int) (int, error) {
		result := operate(new(big.Int), big.NewInt(int64(a)), big.NewInt(int64(b)))
		if !result.IsInt64() {
			return 0, errors.New("the result is too large")
		}
		return int(result.Int64()), nil
	}
}

func dividing(operate func(z, a, b *big.Int) *big.Int) func(a, b int) (int, error) {
	return func(a, b int) (int, error) {
		if b == 0 {
			return 0, errors.New("it divides by zero")
		}
		return arithmetic(operate)(a, b)
	}
}
