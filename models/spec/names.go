package spec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Limits on names, in characters.
const (
	MaxName     = 200
	MaxNodeName = 253
	MaxTag      = 128
	// MaxTags is how many tags one list may hold.
	MaxTags = 256
)

var (
	namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)
	tagPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:=/+-]*$`) })
)

// CleanName returns the name of a definition without stray spaces, or why it cannot be one.
func CleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		return "", errors.New("a name is required")
	case len(name) > MaxName:
		return "", fmt.Errorf("a name has at most %d characters", MaxName)
	case !namePattern.MatchString(name):
		return "", fmt.Errorf("%q is not a name: start with a letter or digit, then use letters, digits, '-', '_' and '.'", name)
	}
	return name, nil
}

// CleanWideName is CleanName for profiles and clusters, whose names may have the letters of any script, as Senlin's do.
func CleanWideName(name string) (string, error) {
	name, err := CleanNodeName(name)
	if err == nil && strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("-_.~", r)
	}) || name == "." || name == ".." {
		return "", fmt.Errorf("%q is not a name: use letters, digits, '-', '_', '.' and '~'", name)
	}
	return name, err
}

// CleanNodeName is CleanName for nodes, whose names may be any one line of text.
// Templates write the name into files, so it must not be able to add a line.
func CleanNodeName(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		return "", errors.New("a name is required")
	case utf8.RuneCountInString(name) > MaxNodeName:
		return "", fmt.Errorf("this has at most %d characters", MaxNodeName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "", fmt.Errorf("%q has a line break or a character that cannot be printed", name)
	}
	return name, nil
}

// CleanTag returns a tag as it is stored: trimmed and in lower case.
func CleanTag(tag string) (string, error) {
	tag = strings.ToLower(strings.TrimSpace(tag))
	switch {
	case utf8.RuneCountInString(tag) > MaxTag:
		return "", fmt.Errorf("a tag has at most %d characters", MaxTag)
	case !tagPattern().MatchString(tag):
		return "", fmt.Errorf("%q is not a tag: start with a letter or digit, then use letters, digits and _ . : = / + -", tag)
	}
	return tag, nil
}

// CleanTags cleans and sorts a list of tags, dropping blanks and repeats.
// An entry may hold several tags with commas, semicolons or line breaks between them.
func CleanTags(tags []string) ([]string, error) {
	var clean []string
	var errs Errors
	for i, entry := range tags {
		for _, tag := range SplitList(entry) {
			tag, err := CleanTag(tag)
			errs.Nest(fmt.Sprintf("[%d]", i), err)
			clean = append(clean, tag)
		}
	}
	slices.Sort(clean)
	clean = slices.Compact(clean)
	if len(clean) > MaxTags {
		errs.Add("", "a list has at most %d tags", MaxTags)
	}
	return clean, errs.Err()
}
