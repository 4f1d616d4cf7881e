package resources

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// Masked stands in for a secret's value.
	Masked = "[secret]"
	// MinMasked is the length of the shortest value that is masked. Blotting out
	// a shorter one would wreck the text, and give the value away by the gaps.
	MinMasked = 4
	// minMaskedLine is the same for one line of a longer value.
	minMaskedLine = 8
)

// Mask blots out known secrets. It is the last defence, for a value that turns
// up where no state put it. The zero Mask is ready, and safe for concurrent use.
type Mask struct {
	mu       sync.Mutex
	forms    []string
	replacer *strings.Replacer
}

// Add makes a value known for good, as it is and as messages, URLs and headers spell it.
func (m *Mask) Add(value string) {
	var forms []string
	add := func(text string, shortest int) {
		if text = strings.TrimSpace(text); len(text) >= shortest {
			quoted := strconv.Quote(text)
			forms = append(forms, text, quoted[1:len(quoted)-1], url.QueryEscape(text), base64.RawStdEncoding.EncodeToString([]byte(text)))
		}
	}
	add(value, MinMasked)
	// Diffs and output come line by line.
	for line := range strings.Lines(value) {
		add(line, minMaskedLine)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	forms = append(forms, m.forms...)
	// The longest goes first, so that a value is not spared for starting with another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	if forms = slices.Compact(forms); len(forms) > len(m.forms) {
		m.forms, m.replacer = forms, nil
	}
}

// Apply returns text with every known value replaced. A nil Mask knows none.
func (m *Mask) Apply(text string) string {
	if m == nil || text == "" {
		return text
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.forms) == 0 {
		return text
	}
	if m.replacer == nil {
		// Masking again must change nothing, even if a value is part of the stand-in.
		pairs := []string{Masked, Masked}
		for _, form := range m.forms {
			pairs = append(pairs, form, Masked)
		}
		m.replacer = strings.NewReplacer(pairs...)
	}
	return m.replacer.Replace(text)
}
