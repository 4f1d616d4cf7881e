package spec

import (
	"strings"
	"unicode/utf8"
)

// The keys of a mapping that stands for the text of a file kept beside the document.
const (
	// FileKey reads it as if it were written in place: without a byte order mark, and with LF line ends.
	FileKey = "$file"
	// ExactKey keeps every byte.
	ExactKey = "$exact"
)

// reference returns the entry of a mapping that stands for a file.
func (n *node) reference() (entry, bool) {
	for _, e := range n.entries {
		if strings.HasPrefix(e.key, "$") && (fold(e.key) == FileKey || fold(e.key) == ExactKey) {
			return e, true
		}
	}
	return entry{}, false
}

// Include puts the text of each file that d refers to in the reference's place, and
// reports whether there were any. Read is given the path as it was written.
func (d Document) Include(read func(path string) ([]byte, error)) (bool, error) {
	if d.root == nil {
		return false, nil
	}
	in := includer{read: read}
	in.walk(d.root)
	if in.found && in.size > MaxDocument {
		in.errs = append(in.errs, d.root.tooLarge("document with its files", MaxDocument)...)
	}
	return in.found, in.errs.Capped().inFile(d.file).Err()
}

type includer struct {
	read  func(string) ([]byte, error)
	found bool
	// size counts text each time that an alias repeats it.
	size int
	errs Errors
}

func (in *includer) walk(n *node) {
	if e, ok := n.reference(); ok {
		if in.found = true; in.size <= MaxDocument && !in.errs.Full() {
			in.replace(n, e)
		}
	}
	in.size += len(n.text)
	for _, item := range n.items {
		in.walk(item)
	}
	for _, e := range n.entries {
		in.walk(e.value)
	}
}

func (in *includer) replace(n *node, e entry) {
	path := strings.TrimSpace(e.value.text)
	if len(n.entries) > 1 || path == "" {
		in.errs = append(in.errs, e.fault("%s takes a path, and no other key beside it", e.key)...)
		return
	}
	data, err := in.read(path)
	switch text := string(data); {
	case err != nil:
		in.errs = append(in.errs, e.fault("%s cannot be read: %s", Quote(path), err)...)
	case !utf8.Valid(data):
		in.errs = append(in.errs, e.fault("%s is not UTF-8 text; for other files use SourcePath", Quote(path))...)
	case fold(e.key) == FileKey:
		*n = node{position: n.position, kind: String, text: strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")}
	default:
		*n = node{position: n.position, kind: String, text: text}
	}
}
