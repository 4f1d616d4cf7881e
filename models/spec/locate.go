package spec

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Locate gives each fault of an Errors the file and line that its path leads to
// in d, or those of the nearest enclosing key if it was left out. Faults that
// have a line already, and other errors, pass through.
func (d Document) Locate(err error) error {
	var errs Errors
	if !errors.As(err, &errs) || d.root == nil {
		return err
	}
	errs = slices.Clone(errs)
	l := locator{}
	for i, e := range errs {
		if e.Line == 0 {
			at := l.find(d.root, e.Path)
			errs[i].File, errs[i].Line, errs[i].Column = d.file, at.line, at.column
		}
	}
	return errs
}

// locator indexes the mappings that it passes, by exact and by folded key, so
// that many faults in one large mapping cost no more than one each.
type locator map[*node]map[string]entry

func (l locator) find(n *node, path string) position {
	at := n.position
	for path != "" {
		path = strings.TrimPrefix(path, ".")
		switch n.kind {
		case List:
			digits, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
			i, err := strconv.Atoi(digits)
			if err != nil || i < 0 || i >= len(n.items) {
				return at
			}
			n, at, path = n.items[i], n.items[i].position, rest
		case Object:
			e, rest, ok := l.key(n, path)
			if !ok {
				return at
			}
			n, at, path = e.value, e.position, rest
		default:
			return at
		}
	}
	return at
}

// key finds the longest key that path starts with, since a key may hold dots itself.
func (l locator) key(n *node, path string) (e entry, rest string, ok bool) {
	index, built := l[n]
	if !built {
		index = map[string]entry{}
		for _, e := range slices.Backward(n.entries) {
			index[fold(e.key)] = e
		}
		for _, e := range slices.Backward(n.entries) {
			index[e.key] = e
		}
		l[n] = index
	}
	for end := min(len(path), MaxName); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if e, ok = index[path[:end]]; !ok {
			e, ok = index[fold(path[:end])]
		}
		if ok {
			return e, path[end:], true
		}
	}
	return entry{}, "", false
}
