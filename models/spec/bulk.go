package spec

import (
	"bytes"
	"regexp"
)

// A value takes hundreds of bytes once it is read, and can be written in two. So a limit on bytes does not bound memory.
const (
	// MaxValues is how many texts, numbers, lists and mappings a document holds, with its aliases expanded. Keys do not count.
	MaxValues = 200_000
	// MaxFileValues is the same limit for all the documents of a file together.
	MaxFileValues = 2 * MaxValues
	// maxMembers is how many keys a program's JSON holds.
	maxMembers = 1_000_000
)

func (p position) tooMany() Errors {
	return p.fault("the document has more than %d values, with any aliases expanded", MaxValues)
}

// Both begin a word, which the & of 2>&1 does not, and are no shell's && or cron's *.
var (
	anchor = regexp.MustCompile(`(^|[\s\[{,:])&[^\s&]`)
	alias  = regexp.MustCompile(`(^|[\s\[{,:])\*[^\s*]`)
)

// Bulk estimates from above how many values Parse would make of a file, in a fraction of its time.
func Bulk(data []byte) int {
	if bytes.IndexByte(data, '*') >= 0 && anchor.Match(data) && alias.Match(data) {
		return MaxFileValues
	}
	return min(marks(data), MaxFileValues)
}

// Count returns how many values d holds.
func (d Document) Count() int { return d.root.count() }

func (n *node) count() int {
	if n == nil {
		return 0
	}
	total := 1
	for _, item := range n.items {
		total += item.count()
	}
	for _, e := range n.entries {
		total += e.value.count()
	}
	return total
}

// CountJSON returns how many values a program's JSON holds, or refuses it for that, before a decoder makes room for each.
func CountJSON(data []byte) (int, error) {
	var values, members int
	for i, quoted := 0, false; i < len(data); i++ {
		switch b := data[i]; {
		case b == '"':
			quoted = !quoted
		case quoted:
			if b == '\\' {
				i++
			}
		case b == ',' || b == '[' || b == '{':
			values++
		case b == ':':
			members++
		}
	}
	if values-members > MaxValues || members > maxMembers {
		return 0, Invalid("", "the JSON has more than %d items in lists, or %d keys", MaxValues, maxMembers)
	}
	return values, nil
}
