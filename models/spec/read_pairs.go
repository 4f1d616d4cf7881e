package spec

import (
	"regexp"
	"strings"
	"sync"
)

var (
	pairLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:export\s+)?([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*)\s*=(.*)$`)
	})
	pairQuote = regexp.MustCompile(`^(?:"(.*?)"|'(.*?)')(?:\s+#.*)?$`)
	pairNote  = regexp.MustCompile(`\s#.*$`)
	lineBreak = regexp.MustCompile(`\r\n?|\n`)
)

// ParseSettings is Parse for a file that may also be key=value lines, as its first line shows.
func ParseSettings(file string, data []byte) ([]Document, error) {
	text, errs := asText(data)
	if errs != nil {
		return nil, errs.inFile(file)
	}
	root, errs := readPairs(string(text))
	switch {
	case errs != nil:
		return nil, errs.Capped().inFile(file)
	case root == nil:
		return Parse(file, text)
	}
	return []Document{{file: file, root: root}}, nil
}

// readPairs returns nothing if text does not start with a key=value line.
func readPairs(text string) (root *node, errs Errors) {
	for i, line := range lineBreak.Split(text, -1) {
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line == "" || line[0] == '#' {
			continue
		}
		at, pair := position{i + 1, 1}, pairLine().FindStringSubmatch(line)
		switch {
		case pair == nil && root == nil:
			return nil, nil
		case pair == nil:
			errs = append(errs, at.fault("write this line as key=value, or start it with #")...)
			continue
		case root == nil:
			root = &node{position: at, kind: Object}
		}
		value, fault := pairValue(at, pair[2])
		root.entries, errs = append(root.entries, entry{position: at, key: pair[1], value: value}), append(errs, fault...)
	}
	return root, errs
}

// pairValue types a value as YAML would, except that what is in quotes has no escapes and nothing is null.
func pairValue(at position, written string) (*node, Errors) {
	n := &node{position: at, kind: String, text: strings.TrimSpace(pairNote.ReplaceAllString(written, ""))}
	if quoted := pairQuote.FindStringSubmatch(strings.TrimSpace(written)); quoted != nil {
		n.text = quoted[1] + quoted[2]
	} else if strings.IndexAny(n.text, `"'`) == 0 {
		return n, at.fault("a value that starts with a quote must end with it, on the same line")
	} else if kind := plainKind(n.text); kind != Null {
		n.kind = kind
	}
	return n, nil
}
